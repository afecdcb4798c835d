#include "core/ecology/habitat.h"

#include <algorithm>
#include <utility>

#include "core/base/random.h"
#include "core/field/smooth_fields.h"
#include "core/mask/mask_reader.h"
#include "core/mask/mask_types.h"
#include "core/noise/noise.h"
#include "core/noise/simd.h"

namespace terrane {
namespace {

constexpr float kEndless = 1e9f;

void ReadHomes(TableGroup& group, const DensityParam& density, const Biomes& biomes, int level,
               Habitat& habitat) {
  const auto read = [&](Section& table, double fallback) {
    return table.Number(density.param, fallback, density.limits);
  };
  // A biome that gives no density takes the one before's, and the recipe's own table has the last word.
  std::vector<std::pair<FieldPtr, double>> homes;
  double last = density.fallback;
  for (TableGroup::Member& member : group.members) {
    last = read(member.table, last);
    if (member.biome) {
      homes.emplace_back(biomes.weights[*member.biome], last);
    } else if (member.table.Has(density.param.key)) {
      for (auto& home : homes) home.second = last;
    }
  }
  habitat.density =
      homes.empty() ? last : std::ranges::max(homes, {}, &std::pair<FieldPtr, double>::second).second;
  if (homes.empty()) return;
  std::vector<FieldPtr> shares;
  shares.reserve(homes.size());
  for (const auto& [weight, own] : homes)
    shares.push_back(AllOf({weight, ConstantField(static_cast<float>(own / habitat.density))}));
  habitat.likings.push_back({.field = SumOf(std::move(shares)), .level = level, .name = "biome"});
}

// Two numbers are the range that it likes fully, and it fades over `tolerance` beyond them.
void ReadPreference(Section& section, const Param& param, float tolerance, Liking liking, Habitat& habitat) {
  std::vector<double> ends = section.Ends(param);
  if (ends.empty()) return;
  if (!std::ranges::is_sorted(ends)) {
    section.Refuse(param.key, "[low, high] or [from, low, high, to], rising");
    return;
  }
  if (ends.size() == 2) ends = {ends[0] - tolerance, ends[0], ends[1], ends[1] + tolerance};
  liking.name = param.key;
  liking.edges.emplace();
  for (size_t i = 0; i < 4; ++i)
    (*liking.edges)[i] = static_cast<float>(std::clamp<double>(ends[i], -kEndless, kEndless));
  habitat.likings.push_back(std::move(liking));
}

void ReadSurfacePreference(Section& section, RecipeContext& recipe, Habitat& habitat) {
  constexpr std::string_view kAllowed = "names of surfaces, or a table such as { grass = 1, scree = 0.2 }";
  const Value* value =
      section.Raw({"surface", "The surfaces that it grows on, and how well.", "any"}, kAllowed);
  if (value == nullptr) return;
  std::vector<FieldPtr> shares;
  for (const Value& item : value->is_text() ? std::span(value, 1) : std::span(value->items)) {
    if (value->is_table() ? !(item.is_number() && item.number >= 0 && item.number <= 1) : !item.is_text()) {
      shares.clear();
      break;
    }
    const FieldPtr weight = recipe.surfaces.Find(section, "surface", item.is_text() ? item.text : item.key);
    shares.push_back(item.is_text() ? weight
                                    : AllOf({weight, ConstantField(static_cast<float>(item.number))}));
  }
  if (shares.empty()) section.Refuse("surface", kAllowed);
  habitat.likings.push_back({.field = SumOf(std::move(shares)), .name = "surface"});
}

void ReadStands(Section& owner, const Scope& scope, Habitat& habitat) {
  Section section = owner.Table({"stands", "Gathers it into patches with thinning edges.", "evenly spread"});
  const double size = section.Number({"size", "Metres from one stand to the next."}, 150, {1, 1e6});
  const double share =
      section.Number({"share", "About how much of the ground they cover."}, 0.5, {0.01, 0.99});
  const float edge =
      section.Float({"edge", "From 0, a sharp edge, to 1, thinning from the middle."}, 0.4, kShare);
  section.Finish();
  if (!owner.Has("stands")) return;
  const NoiseSpec spec{.seed = SubSeed(scope.seed(), "stands"), .wavelength = size, .octaves = 3};
  // The noise is close to a logistic distribution of this scale in bits.
  constexpr double kSpread = 0.085;
  const auto threshold = static_cast<float>(kSpread * Log2((1 - share) / share));
  habitat.likings.push_back(
      {MakeField({.digest = MakeKey("stands", spec.seed, size),
                  .evaluate = [spec](Scene&, const Region& region) { return FillNoise(spec, region); }}),
       LevelWithSpacing(size / 20, scope.cell_size()),
       {{threshold - 0.25f * edge, threshold + 0.25f * edge, kEndless, kEndless}},
       "stands"});
}

}  // namespace

Grid<float> Habitat::Evaluate(Scene& scene, const Region& region) const {
  Grid<float> scores(region.rect, 1.0f);
  for (const Liking& liking : likings) {
    Values found = EvaluateAtLevel(*liking.field, liking.level, scene, region);
    if (found.is_uniform() && liking.Score(found.uniform) == 0) return {region.rect, 0.0f};
    if (found.is_uniform() && liking.Score(found.uniform) == 1) continue;
    const Grid<float> values = std::move(found).Over(region.rect);
    Vectorized([own = Liking{.edges = liking.edges}, count = scores.size(), to = scores.data(),
                from = values.data()] {
      TERRANE_INDEPENDENT_LOOP
      for (size_t i = 0; i < count; ++i) to[i] *= own.Score(from[i]);
    });
    if (AllEqual(scores, 0)) return scores;
  }
  for (const FieldPtr& ban : bans) {
    Values found = scene.Read(*ban, region);
    if (found.Is(0)) continue;
    const Grid<float> values = std::move(found).Over(region.rect);
    for (size_t i = 0; i < scores.size(); ++i) scores[i] = values[i] > 0 ? 0 : scores[i];
  }
  return scores;
}

void Habitat::ListFields(double cell_size, std::vector<FieldPtr>& fields) const {
  for (const Liking& liking : likings)
    fields.push_back(liking.level > 0 ? Upsampled(liking.field, liking.level, cell_size) : liking.field);
  fields.insert(fields.end(), bans.begin(), bans.end());
}

Habitat ReadHabitat(TableGroup& group, const DensityParam& density, const Biomes& biomes, Scope& scope) {
  RecipeContext& recipe = scope.recipe();
  const ClimateFields& climate = recipe.climate;
  Habitat habitat;
  ReadHomes(group, density, biomes, climate.level, habitat);
  Section& section = group.table();
  ReadStands(section, scope, habitat);
  ReadPreference(section,
                 {"temperature", "[low, high] °C that it likes. It thins out over 2 beyond each end.", "any"},
                 2, {climate.temperature}, habitat);
  ReadPreference(section,
                 {"moisture", "[low, high] that it likes. It thins out over 0.15 beyond each end.", "any"},
                 0.15f, {climate.moisture, climate.level}, habitat);
  ReadPreference(section, {"sun", "[low, high] that it likes. It thins out over 0.2 beyond each end.", "any"},
                 0.2f, {climate.sun, climate.level}, habitat);
  ReadPreference(section,
                 {"slope", "[low, high] degrees that it likes. It thins out over 8 beyond each end.", "any"},
                 8, {SlopeField(scope.cell_size())}, habitat);
  ReadPreference(section,
                 {"soil", "[low, high] metres that it likes. It thins out over 0.2 beyond each end.", "any"},
                 0.2f, {climate.soil}, habitat);
  ReadSurfacePreference(section, recipe, habitat);
  Liking where{.name = "where"};
  where.field = ReadMask(section, {"where", "Scales its density.", "everywhere"}, scope, Stage::kSurface,
                         where.factors);
  if (where.field) habitat.likings.push_back(std::move(where));
  const auto ban = [&habitat](std::string_view name, FieldPtr field) {
    habitat.bans.push_back(std::move(field));
    habitat.ban_names.push_back(name);
  };
  if (!section.Flag({"in_water", "Lets it stand in water, on the bed."}, false))
    ban("water", WaterDepthField(recipe));
  habitat.on_roads = section.Flag({"on_roads", "Lets it stand on roads."}, false);
  if (!habitat.on_roads) ban("roads", recipe.roads);
  if (recipe.settlements.part) ban("buildings", recipe.settlements.part(SettlementPart::kFloor, ""));
  if (recipe.holes) ban("holes", recipe.holes);

  KeyBuilder digest;
  digest.Add(habitat.likings.size());
  for (const Liking& liking : habitat.likings) {
    digest.Add(liking.field->digest).Add(liking.level).Add(liking.edges.has_value());
    for (const float edge : liking.edges.value_or(std::array<float, 4>{})) digest.Add(edge);
  }
  for (const FieldPtr& field : habitat.bans) digest.Add(field->digest);
  habitat.digest = digest.Finish();
  return habitat;
}

}  // namespace terrane
