// Reads a recipe in stages. A mask may name things that stand anywhere in the recipe, but may read only what
// earlier stages made, so each stage takes the result of the one before:
//
//   Declared  every name that a mask can use; no mask has been read
//   Shaped    the ground, the climate, the biomes and the settlements
//   Covered   the surfaces, holes and volumes
//
// Plants, weather and agents come last. The stages share what they learn through a RecipeContext.
#include "core/pipeline/world.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/base/random.h"
#include "core/base/status_macros.h"
#include "core/ecology/profiles.h"
#include "core/ecology/scatter.h"
#include "core/edit/edited_ground.h"
#include "core/feature/platform.h"
#include "core/formats/toml/toml.h"
#include "core/mask/mask_reader.h"
#include "core/mesh/holes.h"
#include "core/pipeline/landforms.h"
#include "core/pipeline/obstacles.h"
#include "core/settlement/settled.h"
#include "core/settlement/templates.h"
#include "core/volume/volumes.h"

namespace terrane {
namespace {

constexpr size_t kMaxLayers = 200000;
constexpr size_t kMaxNamedMasks = 256;
constexpr double kLargestExactWhole = 0x1p53;  // In a double.

template <class Integer>
bool ParseWhole(const std::string& text, Integer& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

// "42" is 42, since JSON and TOML cannot write every 64-bit number bare.
uint64_t ReadSeed(Section& root) {
  constexpr std::string_view kAllowed = "a whole number, or any text";
  const Value* seed = root.Raw({"seed", "Picks the world. All 64 bits count.", "0"}, kAllowed);
  if (seed == nullptr) return 0;
  if (seed->kind == Value::Kind::kInteger) return static_cast<uint64_t>(seed->integer);
  if (seed->is_number() && std::abs(seed->number) <= kLargestExactWhole &&
      seed->number == std::floor(seed->number)) {
    return static_cast<uint64_t>(static_cast<int64_t>(seed->number));
  }
  if (!seed->is_text()) root.Refuse("seed", kAllowed);
  if (uint64_t number = 0; ParseWhole(seed->text, number)) return number;
  if (int64_t number = 0; ParseWhole(seed->text, number)) return static_cast<uint64_t>(number);
  return SubSeed(0, seed->text);
}

GridSpec ReadGrid(Section& root) {
  Section section = root.Table({"grid", "How the world is cut into tiles."});
  GridSpec grid;
  const int cells =
      section.Integer({"cells", "Along a tile's edge: a power of two."}, grid.cells, {32, 1024});
  if (std::has_single_bit(static_cast<unsigned>(cells))) {
    grid.cells = cells;
  } else {
    section.Refuse("cells", "32, 64, 128, 256, 512 or 1024");
  }
  grid.cell_size =
      section.Number({"cell_size", "Metres between samples at LOD 0."}, grid.cell_size, {0.01, 1000});
  root.Mix(section.Finish());
  return grid;
}

std::optional<Box> ReadBounds(Section& root, const GridSpec& grid) {
  const double span = grid.cell_size * static_cast<double>(kWorldSpanCells);
  const auto corners = root.Rows({"bounds",
                                  "[[x0, z0], [x1, z1]]: the default region for maps, bakes and exports. Its "
                                  "limits grow with `cell_size`."},
                                 {2, 2}, {2, 2}, {-span, span});
  if (corners.empty()) return std::nullopt;
  if (corners[0][0] == corners[1][0] || corners[0][1] == corners[1][1])
    root.Refuse("bounds", "two opposite corners");
  return Box::Spanning({corners[0][0], corners[0][1]}, {corners[1][0], corners[1][1]});
}

// The keys that stand outside any table, which every stage reads.
void ReadSettings(Section& root, std::span<const GeneratorVersion> generators, RecipeContext& recipe,
                  WorldInfo& info) {
  info.name = root.Name({"name", "What clients ask for.", kRequired});
  recipe.seed = ReadSeed(root);
  info.generator = root.Integer({"generator",
                                 "Picks the defaults, the biome templates and the passes that run. A "
                                 "version's terrain never changes, but for corrected faults."},
                                1, {1, static_cast<double>(generators.size())});
  recipe.generator = &generators[info.generator - 1];
  if (const auto level =
          root.OptionalNumber({"sea_level", "Metres. All ground below it is sea.", "no sea"}, kHeights)) {
    recipe.sea_level = info.sea_level = static_cast<float>(RoundedToStep(*level));
  }
  recipe.grid = info.grid = ReadGrid(root);
  info.bounds = ReadBounds(root, info.grid);
}

// Refuses masks that would take too long, or whose halo, the ground that they read around a tile, is too
// wide.
void CheckCost(const Section& root, std::string_view key, std::span<const FieldPtr> fields) {
  if (const double cost = TotalCost(fields); cost > kMaxCost) {
    root.Error(key, fmt::format("these masks cost {:.0f} passes over a tile; allowed: {}", cost, kMaxCost));
  }
  if (const int halo = std::ranges::max(TotalReach(fields).halo); halo > kMaxHalo) {
    root.Error(key, fmt::format("these masks read {} samples around a tile; allowed: {}", halo, kMaxHalo));
  }
}

// A named mask is read when it is first used, from a table that is kept here.
struct Declared {
  Declared(Section& root, RecipeContext& recipe, World& world)
      : layers(
            DeclareLayers(root.Tables({"height", "Height layers, applied in order."}, kMaxLayers), recipe)),
        masks(root.Tables({"mask", "Named masks."}, kMaxNamedMasks)),
        biome_tables(root, *recipe.generator),
        biomes(biome_tables.biomes(), recipe),
        surfaces(NameSurfaces(
            root, biome_tables,
            root.Has("settlement") ? std::span(settle::StockSurfaces().items) : std::span<const Value>(),
            world.surfaces, recipe)) {
    for (Section& section : masks) {
      const std::string name = ReadMaskName(section);
      recipe.masks.Define(section, name, [&section, &recipe, name] {
        Scope scope(recipe, SubSeed(SubSeed(recipe.seed, "mask"), name));
        return ReadMaskTable(section, scope);
      });
    }
  }

  DeclaredLayers layers;
  std::vector<Section> masks;
  BiomeTables biome_tables;
  BiomeReader biomes;
  std::vector<TableGroup> surfaces;
  std::vector<TableGroup> species;  // Set with the settlements, which may add some,
  std::deque<Value> built_species;  // and complete others with these.
};
struct Shaped {
  Declared& declared;
};
struct Covered {
  Declared& declared;
};

// They are founded on the finished terrain, which their roads and pads then change.
void ReadSettlements(Declared& declared, Section& root, RecipeContext& recipe, World& world) {
  declared.species = GroupSpecies(root, declared.biome_tables);
  world.country = settle::ReadCountry(
      root, recipe, {world.terrain.ground, WatersOf(world.terrain, recipe.sea_level).drawn, world.features},
      declared.species, declared.built_species);
  recipe.settlements = settle::MakeSettlementFields(world.country);
  if (!world.country) return;
  std::vector<FieldPtr> masks;
  for (const settle::SettlementRules& table : world.country->tables) masks.push_back(table.where);
  CheckCost(root, "settlement", masks);
  if (declared.species.size() > kMaxSpecies) {
    root.Error(
        "settlement",
        fmt::format("with its stock buildings the recipe has too many species; allowed: {}", kMaxSpecies));
  }
  world.terrain.ground = settle::SettledGround(world.country);
}

Shaped ReadGround(Declared& declared, Section& root, RecipeContext& recipe, World& world) {
  Section climate = declared.biome_tables.Climate(root);
  world.climate = ReadClimate(climate, recipe.generator->climate);
  // Layers may read the regional climate. The rest of it rests on the rivers, so it is made again after them.
  recipe.climate = MakeClimateFields(world.climate, recipe);
  BareTerrain bare = ReadLayers(declared.layers, recipe);
  world.climate_fields = recipe.climate = MakeClimateFields(world.climate, recipe);
  world.biomes = declared.biomes.Read();
  CheckCost(root, "biome", world.biomes.weights);
  const std::vector<Layer> landforms =
      ReadLandforms(declared.biome_tables.biomes(), declared.biomes, recipe, bare.budget);
  world.terrain = FinishTerrain(std::move(bare), landforms);
  world.features =
      WithPlatforms(ListedFeatures(LaidFeatures(world.terrain, declared.layers), world.terrain.ground.digest),
                    root, recipe.grid, recipe.generator->Digest());
  ReadSettlements(declared, root, recipe, world);
  world.ground = world.terrain.ground;
  world.waters = WatersOf(world.terrain, recipe.sea_level);
  return {declared};
}

Covered ReadCovering(Shaped shaped, Section& root, RecipeContext& recipe, World& world) {
  ReadSurfaces(root, shaped.declared.surfaces, world.biomes, recipe, world.surfaces);
  CheckCost(root, "surface", world.surfaces.masks);
  world.holes = ReadHoles(root, recipe);
  CheckCost(root, "hole", {&world.holes, 1});
  if (root.Has("hole")) recipe.holes = world.holes;
  world.volumes = Volumes::Read(root, recipe, world.terrain.ground);
  if (world.volumes) CheckCost(root, "cave", world.volumes->fields());
  return {shaped.declared};
}

void ReadLife(Covered covered, Section& root, RecipeContext& recipe, World& world) {
  BiomeTables& biome_tables = covered.declared.biome_tables;
  world.ecology = ReadEcology(covered.declared.species, world.biomes, recipe);
  CheckCost(root, "species", world.ecology.fields);
  world.covers = ReadCovers(root, biome_tables, world.biomes, recipe);
  for (const Habitat& habitat : world.covers.habitats) {
    std::vector<FieldPtr> fields;
    habitat.ListFields(recipe.grid.cell_size, fields);
    CheckCost(root, "cover", fields);
  }
  world.info.profiles = ReadProfiles(root);
  world.environment = ReadEnvironment(root, biome_tables.biomes(), recipe.seed);
  for (const Section& biome : biome_tables.biomes()) biome.Finish();
  world.agents = ReadAgents(root, recipe);
}

// Fills in what clients are told, and the masks that they may ask for.
void FillInfo(const Section& root, RecipeContext& recipe, World& world) {
  WorldInfo& info = world.info;
  for (const AgentRules& agent : world.agents) info.agents.push_back(agent.info);
  info.surfaces = world.surfaces.info;
  info.species = world.ecology.info;
  info.covers = world.covers.info;
  info.biomes = world.biomes.info;
  info.max_vegetation_lod = kMaxVegetationLod;
  info.masks = recipe.masks.names();
  for (const std::string& name : info.masks)
    CheckCost(root, "mask", {&(world.masks[name] = recipe.masks.Find(root, "mask", name)), 1});
  for (size_t i = 0; i < info.biomes.size(); ++i)  // No mask's own name has a slash.
    world.masks[info.masks.emplace_back("biome/" + info.biomes[i].name)] = world.biomes.weights[i];
  if (recipe.holes) world.masks[info.masks.emplace_back("recipe/holes")] = recipe.holes;
}

// Text and flags as well as numbers, and no line numbers, so that only a change of meaning shows.
void AddValue(const Value& value, KeyBuilder& digest) {
  digest.Add(value.key)
      .Add(value.is_number() ? value.number : static_cast<double>(value.integer))
      .Add(value.text);
  digest.Add(value.items.size());
  for (const Value& item : value.items) AddValue(item, digest);
}

}  // namespace

World ReadWorld(Section& root, const RecipeSource& source, std::span<const GeneratorVersion> generators) {
  World world;
  RecipeContext recipe{.images = ImageLibrary(source)};
  ReadSettings(root, generators, recipe, world.info);
  Declared declared(root, recipe, world);
  const Shaped shaped = ReadGround(declared, root, recipe, world);
  const Covered covered = ReadCovering(shaped, root, recipe, world);
  ReadLife(covered, root, recipe, world);
  FillInfo(root, recipe, world);
  root.Finish();

  KeyBuilder digest;
  AddValue(root.table(), digest);
  world.digest = digest.Add(recipe.generator->Digest()).Add(recipe.seed).Add(recipe.images.Digest()).Finish();
  world.vocabulary = MakeEditVocabulary(root, recipe, world.info, ObstacleReach(world));
  return world;
}

FeatureSource FeaturesOf(const WorldPtr& world) { return WithBridges(PlannedFeaturesOf(world)); }

FeatureSource PlannedFeaturesOf(const WorldPtr& world) {
  return world->country
             ? settle::WithSettledRoads(DrawnFeaturesOf(world), world->country, settle::RoadDetail::kBuilt)
             : DrawnFeaturesOf(world);
}

FeatureSource DrawnFeaturesOf(const WorldPtr& world, double least_width) {
  const auto digest = [world, least_width](const Box& box) {
    const Key edits = world->edits[EditChannel::kFeature].Digest(box, least_width);
    const Key own = world->features.digest(box);
    return edits == Key{} ? own : MakeKey(world->vocabulary->digest, own, edits);
  };
  return {digest, [world, least_width](const Box& box, StepContext& context) {
            Features found = world->features.find(box, context);
            for (const PlacedEdit& edit : world->edits[EditChannel::kFeature].Near(box, least_width))
              found.push_back(edit.effect->feature);
            return found;
          }};
}

World WithEdits(World world, Edits edits) {
  world.edits = std::move(edits);
  world.ground = FloodedGround(world.waters, world.edits);
  return world;
}

absl::StatusOr<WorldPtr> LoadWorld(const RecipeSource& source) {
  TERRANE_ASSIGN_OR_RETURN(const Value table, ParseToml(source.bytes, source.file_name));
  Diagnostics diagnostics;
  Section root(table, "", diagnostics);
  World world = ReadWorld(root, source);
  TERRANE_RETURN_IF_ERROR(diagnostics.status());
  world.warnings = diagnostics.warnings();
  return std::make_shared<const World>(std::move(world));
}

}  // namespace terrane
