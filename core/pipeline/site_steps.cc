#include "core/pipeline/site_steps.h"

#include <fmt/core.h>

#include "core/base/status_macros.h"
#include "core/pipeline/gathered.h"
#include "core/pipeline/query_checks.h"
#include "core/pipeline/walker.h"
#include "core/sites/asked_mask.h"
#include "core/sites/site_picker.h"
#include "core/step/resumed_step.h"

namespace terrane {
namespace {

constexpr double kWidestSiteRadius = 65536;  // In cells.
// Of a request's own mask, in passes over a grid, beyond the costliest of the world's.
constexpr double kMostAskedCost = 2000;

absl::Status CheckSiteNumber(std::string_view name, double value, double least, double most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{} is {}; allowed: {:g} to {:g}", name, value, least, most));
}

absl::Status CheckSiteQuery(const GridSpec& grid, const SiteQuery& query) {
  TERRANE_RETURN_IF_ERROR(CheckSiteNumber("count", query.count, 1, kMaxSites));
  TERRANE_RETURN_IF_ERROR(CheckWithin(query.within, kWidestSiteRadius * grid.cell_size));
  TERRANE_RETURN_IF_ERROR(CheckSiteNumber("spacing", query.spacing, 0, kLengths.max));
  TERRANE_RETURN_IF_ERROR(CheckSiteNumber("least_score", query.least_score, 0, 1));
  const Box area = Box::Around(query.near, query.within);
  TERRANE_RETURN_IF_ERROR(grid.TileAt(area.min, 0).status());
  return grid.TileAt(area.max, 0).status();
}

absl::Status CheckAskedCost(const World& world, const FieldPtr& mask) {
  const double cost = TotalCost({&mask, 1});
  double most = kMostAskedCost;
  for (auto named = world.masks.begin(); cost > most && named != world.masks.end(); ++named)
    most = std::max(most, kMostAskedCost + TotalCost({&named->second, 1}));
  if (cost > most) {
    return absl::InvalidArgumentError(
        fmt::format("the mask costs {:.0f} passes over a tile; allowed: {:.0f}", cost, most));
  }
  if (const int halo = std::ranges::max(mask->reach.halo); halo > kMaxHalo) {
    return absl::InvalidArgumentError(
        fmt::format("the mask reads {} samples around a tile; allowed: {}", halo, kMaxHalo));
  }
  return absl::OkStatus();
}

Step<ScoredGround> ScoreStep(const WorldPtr& world, const FieldPtr& mask, const Region& region) {
  const Rect& rect = region.rect;
  const Key key =
      MakeKey("site_scores", world->terrain.ground.digest, mask->digest, region.level, rect.x, rect.z,
              rect.width, EditsInReach(*world, region, mask->edits.Widest(kHeightsAlone)));
  return MakeStep<ScoredGround>({.key = key, .name = "site_scores", .working_bytes = size_t{2} << 20},
                                [world, mask, region](StepContext& context) {
                                  Scene scene = SceneFor(*world, region, {&mask, 1}, context);
                                  if (context.stopped()) return ScoredGround{};
                                  return ScoredGround{scene.Evaluate(*mask, region), scene.Heights(region)};
                                });
}

}  // namespace

absl::StatusOr<Step<FoundSites>> FindSitesStep(const WorldPtr& world, SiteQuery query) {
  const GridSpec& grid = world->info.grid;
  TERRANE_RETURN_IF_ERROR(CheckSiteQuery(grid, query));
  if (query.least_score == 0) query.least_score = 0.5f;
  TERRANE_ASSIGN_OR_RETURN(const FieldPtr mask,
                           ReadAskedMask(query.mask, world->vocabulary->recipe, world->masks));
  TERRANE_RETURN_IF_ERROR(CheckAskedCost(*world, mask));
  TERRANE_ASSIGN_OR_RETURN(const Walker walker, FindWalker(world, query.agent));

  SiteSource source{grid.cell_size, mask->bounds,
                    [world, mask](const Region& region) { return ScoreStep(world, mask, region); }};
  KeyBuilder key;
  key.Add("sites").Add(WholeWorldKey(*world)).Add(mask->digest).Add(query.near.x).Add(query.near.z);
  key.Add(query.within).Add(query.count).Add(query.spacing).Add(query.least_score).Add(query.seed);
  if (query.reachable_from) {
    TERRANE_RETURN_IF_ERROR(AddPathEnd(*world, *query.reachable_from, key.Add(walker.agent->info.name)));
    const double distance = Apart(query.near, query.reachable_from->at);
    if (const double limit = walker.layout.max_path_distance(); distance > limit) {
      return absl::InvalidArgumentError(
          fmt::format("reachable_from is {:.0f} m from near; allowed: {:.0f} m", distance, limit));
    }
    source.nav = NavSourceOf(walker);
  }
  return MakeResumedStep<FoundSites>(
      {.key = key.Finish(), .name = "sites", .working_bytes = size_t{16} << 20},
      [source, query] { return std::make_unique<SitePicker>(source, query); });
}

}  // namespace terrane
