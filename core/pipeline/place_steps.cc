#include "core/pipeline/place_steps.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/status_macros.h"
#include "core/ecology/scatter.h"
#include "core/environment/environment.h"
#include "core/field/filters.h"
#include "core/pipeline/edit_keys.h"
#include "core/pipeline/tile_steps.h"

namespace terrane {
namespace {

constexpr size_t kWorkingBytes = size_t{1} << 20;
constexpr double kLowlandSpacing = 1024;

template <class Weights>
int Heaviest(const Weights& weights) {
  return static_cast<int>(std::ranges::max_element(weights) - weights.begin());
}

// It asks for the one quad and the one sample that a tile would hold there, so the two cannot disagree.
Probe ProbeAt(const World& world, Point point, StepContext& context) {
  const double cell_size = world.info.grid.cell_size;
  const Region quad = Region{{}, 0, cell_size}.Covering({point, point}, 0);
  const Region sample =
      quad.With({FloorToInt(point.x / cell_size + 0.5), FloorToInt(point.z / cell_size + 0.5), 1, 1});
  Scene scene = SceneFor(world, quad.Grown(1), world.surfaces.masks, context);
  const Ground& ground = scene.GroundOver(quad);
  if (context.stopped()) return {};
  const Point corner = quad.Bounds().min;
  const auto [height, normal] = GroundAt(ground.height, quad, {point.x - corner.x, point.z - corner.z});
  const auto read = [&](const FieldPtr& field) { return scene.Evaluate(*field, sample)[0]; };
  const ClimateFields& climate = world.climate_fields;
  Probe probe{.height = height,
              .normal = normal,
              .slope = Atan2Degrees(Length(normal.x, normal.z), normal.y),
              .temperature = read(climate.temperature),
              .moisture = read(climate.moisture),
              .sun = read(climate.sun),
              .soil = read(climate.soil)};

  const float bed = ground.height.at(sample.rect.x, sample.rect.z);
  const float level = ground.LevelAt(sample.rect.x, sample.rect.z, world.info.sea_level.value_or(kNoWater));
  if (level > bed) probe.water_level = level;
  probe.water_depth = Max(level - bed, 0);
  for (const FieldPtr& weight : world.biomes.weights) probe.biome_weights.push_back(read(weight));
  const std::vector<float>& weights = probe.biome_weights;
  const float outside = 1 - std::accumulate(weights.begin(), weights.end(), 0.0f);
  if (!weights.empty() && weights[Heaviest(weights)] >= outside) probe.biome = Heaviest(weights);
  probe.surface_weights = PaintSurfaces(world.surfaces, scene, sample).weights;
  probe.surface = Heaviest(probe.surface_weights);
  return probe;
}

absl::StatusOr<Step<Probe>> PointStep(const WorldPtr& world, Point point) {
  TERRANE_RETURN_IF_ERROR(world->info.grid.TileAt(point, 0).status());
  const ClimateFields& climate = world->climate_fields;
  const EditReach reach =
      SurfaceReach(*world)
          .Widest(TotalEditReach({{climate.temperature, climate.moisture, climate.sun, climate.soil}}))
          .Widest(TotalEditReach(world->biomes.weights))
          .Widest(kGroundAlone);
  const Key edits =
      EditsInReach(*world, Region{{}, 0, world->info.grid.cell_size}.Covering({point, point}, 0), reach);
  return MakeStep<Probe>({.key = MakeKey("point", world->digest, point.x, point.z, edits),
                          .name = "point",
                          .working_bytes = kWorkingBytes},
                         [world, point](StepContext& context) { return ProbeAt(*world, point, context); });
}

void Append(const Probe& probe, Probes& all) { all.points.push_back(probe); }
void Append(const Probes& batch, Probes& all) {
  all.points.insert(all.points.end(), batch.points.begin(), batch.points.end());
}

// A point on new ground holds the erosion of its whole region, so only a few `at_once` are under way.
template <class Part>
Step<Probes> Gathered(std::vector<Step<Part>> parts, int at_once) {
  KeyBuilder key;
  for (const Step<Part>& part : parts) key.Add(part.info.key);
  return MakeStep<Probes>(
      {.key = MakeKey("probe", key.Finish()), .name = "probe", .working_bytes = kWorkingBytes},
      [at_once,
       steps = std::make_shared<const std::vector<Step<Part>>>(std::move(parts))](StepContext& context) {
        std::vector<std::shared_ptr<const Part>> made;
        int missing = 0;
        for (const Step<Part>& step : *steps) {
          if (made.emplace_back(context.Need(step)) == nullptr && ++missing == at_once) break;
        }
        Probes probes;
        for (size_t i = 0; missing == 0 && i < made.size(); ++i) Append(*made[i], probes);
        return probes;
      });
}

// The ground, or the sea, as a very coarse level has it.
float LowlandAt(const World& world, Point point, StepContext& context) {
  const double cell_size = world.info.grid.cell_size;
  const Region around = Region{{}, 0, cell_size}
                            .Covering({point, point}, LevelWithSpacing(kLowlandSpacing, cell_size))
                            .Grown(1);
  const auto ground = context.Need(
      MakeStep<Ground>({.key = MakeKey("lowland", world.terrain.ground.digest, around.rect.x, around.rect.z),
                        .name = "lowland",
                        .working_bytes = kWorkingBytes},
                       [source = world.terrain.ground, around](StepContext& inner) {
                         return source.evaluate(around, inner);
                       }));
  if (ground == nullptr) return 0;
  return Max(SplineAt(ground->height, point.x / around.spacing(), point.z / around.spacing()),
             world.info.sea_level.value_or(kNoWater));
}

}  // namespace

absl::StatusOr<Step<Probes>> ProbeStep(const WorldPtr& world, const std::vector<Point>& points) {
  if (points.size() > kMaxProbePoints) {
    return absl::InvalidArgumentError(
        fmt::format("the request has {} points; the limit is {}", points.size(), kMaxProbePoints));
  }
  constexpr size_t kPointsInBatch = 64;
  constexpr int kPointsAtOnce = 8;
  std::vector<Step<Probes>> batches;
  for (size_t first = 0; first < points.size(); first += kPointsInBatch) {
    std::vector<Step<Probe>> steps;
    for (size_t i = first; i < std::min(first + kPointsInBatch, points.size()); ++i) {
      TERRANE_ASSIGN_OR_RETURN(steps.emplace_back(), PointStep(world, points[i]));
    }
    batches.push_back(Gathered(std::move(steps), kPointsAtOnce));
  }
  return batches.size() == 1 ? batches.front() : Gathered(std::move(batches), 1);
}

absl::StatusOr<Step<Environment>> EnvironmentStep(const WorldPtr& world, const EnvironmentQuery& query) {
  TERRANE_ASSIGN_OR_RETURN(const Step<Probe> point, PointStep(world, query.point));
  if (!(std::abs(query.time) <= kMaxTime)) {
    return absl::InvalidArgumentError(
        fmt::format("time is {}; allowed: {:.10g} to {:.10g} days", query.time, -kMaxTime, kMaxTime));
  }
  constexpr float kMaxViewerHeight = 1e5;
  if (!(std::abs(query.height.value_or(0)) <= kMaxViewerHeight)) {
    return absl::InvalidArgumentError(fmt::format("height is {}; allowed: {:.10g} to {:.10g} m",
                                                  *query.height, -kMaxViewerHeight, kMaxViewerHeight));
  }
  // The ecology's digest tells a reader's list of species from the whole one.
  const Key key = MakeKey("environment", point.info.key, world->ecology.digest, query.height.has_value(),
                          query.height.value_or(0), query.time, static_cast<int>(query.preset));
  return MakeStep<Environment>({.key = key, .name = "environment"}, [world, query,
                                                                     point](StepContext& context) {
    const auto probe = context.Need(point);
    const float lowland = LowlandAt(*world, query.point, context);
    if (context.stopped()) return Environment{};
    const float air_height = Max(probe->height, world->info.sea_level.value_or(kNoWater));
    Environment now = EnvironmentAt(world->environment, world->climate, query, *probe, air_height, lowland);
    for (const Species& species : world->ecology.species)
      now.species_colors.push_back(species.colors.At(now.year_share));
    for (const SeasonColors& colors : world->covers.colors)
      now.cover_colors.push_back(colors.At(now.year_share));
    return now;
  });
}

}  // namespace terrane
