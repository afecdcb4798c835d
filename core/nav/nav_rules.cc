#include "core/nav/nav_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>
#include <string>

#include "core/mask/mask_reader.h"
#include "core/mask/mask_types.h"
#include "core/mesh/holes.h"
#include "core/mesh/slab_triangles.h"
#include "core/nav/nav_ground.h"
#include "core/tile/nav_tile.h"

namespace terrane {
namespace {

constexpr size_t kMaxAgents = 16;
constexpr size_t kMaxAreas = 64;  // Detour's limit.
// Nav cells along a world tile: by default at most the first, and never more than the second.
constexpr double kUsualCellsPerTile = 2048;
constexpr double kMostCellsPerTile = 4096;
constexpr double kMostCellsPerRadius = 8;
constexpr double kMostQuadsPerRadius = 128;
constexpr int kReferences = 1 << 22;

// The cost of each name in an agent's `costs`.
std::map<std::string, float> ReadCosts(Section& section, const RecipeContext& recipe) {
  constexpr std::string_view kAllowed = "a table such as { water = 5, road = 0.5, mud = inf }";
  const Value* table =
      section.Raw({"costs",
                   "The cost per metre of `ground`, `water`, `road`, or any surface or named mask, "
                   "each of which becomes an area type. `inf` blocks. If the least is under 1, all are "
                   "served divided by it.",
                   "{ ground = 1, water = 3, road = 0.75 }"},
                  kAllowed);
  std::map<std::string, float> costs;
  if (table == nullptr) return costs;
  if (!table->is_table()) {
    section.Refuse("costs", kAllowed);
    return costs;
  }
  std::vector<std::string_view> known = {"ground", "water", "road"};
  for (const Names* names : {&recipe.surfaces, &recipe.masks}) {
    known.insert(known.end(), names->names().begin(), names->names().end());
  }
  const Section entries = section.Child(*table, "costs");
  for (const Value& entry : table->items) {
    if (std::ranges::find(known, entry.key) == known.end()) {
      section.Error("costs",
                    fmt::format("nothing is named {}; {}", Quoted(entry.key), Suggest(entry.key, known)));
    } else if (entry.is_number() && entry.number >= 0.01 &&
               (entry.number <= 1e6 || entry.number == kInfinity)) {
      costs[entry.key] = static_cast<float>(entry.number);
    } else {
      entries.Refuse(entry.key, "a number from 0.01 to 1,000,000, or inf");
    }
  }
  return costs;
}

// Surfaces lie under roads, and named masks over them.
void ReadAreas(Section& section, RecipeContext& recipe, AgentRules& agent) {
  const std::map<std::string, float> costs = ReadCosts(section, recipe);
  std::vector<NavArea>& areas = agent.info.areas = {{"ground", 1}, {"water", 3}, {"road", 0.75f}};
  const auto add = [&](Names& names) {
    for (const std::string& name : names.names()) {
      if (name == "ground" || (!costs.contains(name) && name != "road")) continue;
      const auto area = static_cast<size_t>(std::ranges::find(areas, name, &NavArea::name) - areas.begin());
      if (area == kMaxAreas) return section.Error("costs", "allowed: 64 area types, which is Detour's limit");
      if (area == areas.size()) areas.push_back({name});
      agent.area_masks.push_back({names.Find(section, "costs", name), static_cast<uint8_t>(area)});
    }
  };
  add(recipe.surfaces);
  agent.area_masks.push_back({recipe.roads, kRoadArea});
  add(recipe.masks);
  for (NavArea& area : areas) {
    if (costs.contains(area.name)) area.cost = costs.at(area.name);
    section.Mix(area.cost == kInfinity);
  }
  // Detour's search assumes that no cost is under 1, and only their ratios matter.
  const float least = Min(std::ranges::min(areas, {}, &NavArea::cost).cost, 1);
  for (NavArea& area : areas) area.cost /= least;
  for (const auto& [mask, area] : agent.area_masks) section.Mix(mask->digest, area);
}

void ReadCellSize(Section& section, const GridSpec& grid, AgentInfo& agent) {
  const double tile = grid.TileSize(0);
  const double least = std::max({tile / kMostCellsPerTile, agent.radius / kMostCellsPerRadius, 0.01});
  const double most = std::max(tile / 8, least);
  const double usual = std::max<double>(std::clamp(agent.radius, 0.25f, 1.0f), tile / kUsualCellsPerTile);
  agent.cell_size = static_cast<float>(
      section
          .OptionalNumber({"cell_size", "Metres across a cell of the grid that the navmesh is baked on.",
                           "`radius`, kept within 0.25 to 1, or 1/2048 of a tile if that is more"},
                          {least, most})
          .value_or(std::clamp(usual, least, most)));
}

void ReadReferenceBits(Section& section, AgentInfo& agent) {
  // Coarser cells put more trees in each Detour tile.
  const int usual = agent.cell_size <= 0.5f ? 2048 : agent.cell_size <= 1 ? 4096 : 16384;
  const auto leaves_room_for = [](int count) {
    return kReferences / static_cast<int>(std::bit_ceil<unsigned>(count));
  };
  const int tiles = section.Integer({"max_tiles", "Detour tiles that one dtNavMesh holds at once.",
                                     "as many as `max_polygons` leaves room for"},
                                    0, {1, kReferences});
  agent.max_polygons =
      section.Integer({"max_polygons", "Polygons in one Detour tile. Times `max_tiles`, at most 2^22.",
                       "2048, more for cells over 0.5 m, or as many as `max_tiles` leaves room for"},
                      tiles > 0 ? std::min(leaves_room_for(tiles), 16384) : usual, {1, 16384});
  agent.max_tiles = tiles > 0 ? tiles : leaves_room_for(agent.max_polygons);
  if (const absl::Status fits = CheckReferenceBits(agent.max_tiles, agent.max_polygons); !fits.ok()) {
    section.Error("max_polygons", std::string(fits.message()));
  }
}

AgentRules ReadAgent(Section& section, RecipeContext& recipe) {
  AgentRules rules{.water_depth = WaterDepthField(recipe)};
  AgentInfo& agent = rules.info;
  const double widest = std::min(50.0, kMostQuadsPerRadius * recipe.grid.cell_size);
  agent.radius = section.Float({"radius", "Metres that it keeps from obstacles."}, agent.radius, {0, widest});
  agent.height = section.Float({"height", "Metres tall."}, agent.height, {0.01, 1000});
  agent.max_slope =
      section.Float({"max_slope", "The steepest ground that it walks on."}, agent.max_slope, {1, 89});
  agent.max_step = section.Float({"max_step", "Metres of ledge or obstacle that it steps over."},
                                 agent.max_step, {0, 100});
  agent.max_depth =
      section.Float({"max_depth", "Metres of water that it wades through.", "half its `height`"},
                    agent.height / 2, {0, 32768});
  ReadCellSize(section, recipe.grid, agent);
  agent.detail_error =
      section.Float({"detail_error", "Metres that the navmesh may be above or below the ground.",
                     "0.25, or half of `cell_size` if that is more"},
                    Max(0.25f, agent.cell_size / 2), {0.02, 1000});
  ReadReferenceBits(section, agent);
  ReadAreas(section, recipe, rules);
  rules.digest = MakeKey(section.Digest(), agent.cell_size, rules.water_depth->digest);
  return rules;
}

}  // namespace

std::vector<FieldPtr> AgentRules::fields() const {
  std::vector<FieldPtr> all = {water_depth};
  for (const AreaMask& area : area_masks) all.push_back(area.mask);
  return all;
}

std::vector<AgentRules> ReadAgents(Section& root, RecipeContext& recipe) {
  std::vector<AgentRules> agents;
  std::set<std::string> names;
  for (Section& section : root.Tables({"agent", "Who walks on the navmesh."}, kMaxAgents)) {
    const std::string name = section.Name({"name", "What requests call it.", kRequired});
    if (!names.insert(name).second && !name.empty()) section.Refuse("name", "a name that no other agent has");
    agents.push_back(ReadAgent(section, recipe));
    agents.back().info.name = name;
    section.Finish();
  }
  if (agents.empty()) {
    const Value no_keys{.place = root.table().place};
    Section section = root.Child(no_keys, "agent");
    agents.push_back(ReadAgent(section, recipe));
    agents.back().info.name = "human";
  }
  return agents;
}

Grid<uint8_t> PaintAreas(const AgentRules& agent, Scene& scene, const Region& region) {
  const auto unless_barred = [&](uint8_t area) {
    return agent.info.areas[area].cost == kInfinity ? kBlockedArea : area;
  };
  Grid<uint8_t> areas(QuadsOf(region.rect), unless_barred(kGroundArea));
  for (const auto& [mask, area] : agent.area_masks) {
    PaintQuads(scene.Evaluate(*mask, region), unless_barred(area), areas);
  }
  const Grid<float> depths = scene.Evaluate(*agent.water_depth, region);
  if (AllEqual(depths, 0)) return areas;
  ForEachPoint(areas.rect(), [&](int64_t x, int64_t z) {
    const float deepest =
        Max(Max(depths.at(x, z), depths.at(x + 1, z)), Max(depths.at(x, z + 1), depths.at(x + 1, z + 1)));
    uint8_t& area = areas.at(x, z);
    if (deepest > 0 && area != kBlockedArea) {
      area = deepest > agent.info.max_depth ? kBlockedArea : unless_barred(kWaterArea);
    }
  });
  return areas;
}

uint8_t SlabArea(const Slab& slab, float depth, const AgentInfo& agent) {
  const uint8_t area = depth > 0 ? kWaterArea : slab.is_road ? kRoadArea : kGroundArea;
  return depth > agent.max_depth || agent.areas[area].cost == kInfinity ? kBlockedArea : area;
}

bool IsTooSteep(const Slab& slab, const AgentInfo& agent) {
  constexpr double kRounding = 1e-3;  // A ramp at the very limit has floats for the heights of its corners.
  return SlabTop(slab).grade() > TanDegrees(agent.max_slope) + kRounding;
}

Grid<float> FindWaterLevels(const AgentRules& agent, Scene& scene, const Region& region) {
  const Grid<float> depths = scene.Evaluate(*agent.water_depth, region);
  const Grid<float> heights = scene.Heights(region);
  Grid<float> levels(QuadsOf(region.rect), -std::numeric_limits<float>::infinity());
  ForEachPoint(levels.rect(), [&](int64_t x, int64_t z) {
    float& level = levels.at(x, z);
    ForEachPoint({x, z, 2, 2}, [&](int64_t column, int64_t row) {
      if (depths.at(column, row) > 0) level = Max(level, heights.at(column, row) + depths.at(column, row));
    });
  });
  return levels;
}

}  // namespace terrane
