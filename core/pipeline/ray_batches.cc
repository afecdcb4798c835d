// A step holds its inputs until it ends. So a batch of rays over many tiles is cut into groups over a few,
// which are cast one after another.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "core/base/random.h"
#include "core/base/status_macros.h"
#include "core/pipeline/gathered.h"
#include "core/pipeline/ray_steps.h"
#include "core/ray/ray_cast.h"

namespace terrane {
namespace {

constexpr size_t kMaxTilesOfRays = 16384;
// Under the tiles of a group, unless it has one ray alone: about 50 MB.
constexpr size_t kCellsInRayGroup = size_t{100} << 16;

struct RayTileHash {
  size_t operator()(const TileAddress& tile) const { return HashCell(0, tile.x, tile.z); }
};
using RayTileSet = std::unordered_set<TileAddress, RayTileHash>;

// The tiles that one run has asked for.
class RayTiles {
 public:
  RayTiles(const WorldPtr& world, StepContext& context) : world_(world), context_(context) {}

  // Leaves off at the first tile that is not ready, since it may hold the hit.
  RayHit Cast(const Ray& ray) {
    RayCast cast(world_->info.grid, ray);
    for (; !cast.done(); cast.Advance()) {
      const auto [entry, is_new] = known_.try_emplace(cast.tile());
      Known& known = entry->second;
      if (is_new) known.ceiling = context_.Need(RayCeilingStep(world_, cast.tile()));
      if (known.ceiling == nullptr) break;
      if (cast.lowest() > known.ceiling->height) continue;
      if (!std::exchange(known.asked, true)) known.rays = context_.Need(*RaysStep(world_, cast.tile()));
      if (known.rays == nullptr) break;
      cast.Test(*known.rays);
    }
    return cast.hit();
  }

 private:
  struct Known {
    std::shared_ptr<const RayCeiling> ceiling;
    std::shared_ptr<const RaysTile> rays;
    bool asked = false;
  };

  const WorldPtr& world_;
  StepContext& context_;
  std::unordered_map<TileAddress, Known, RayTileHash> known_;
};

Step<RayHits> RayGroupStep(const WorldPtr& world, const Key& key, std::vector<Ray> group) {
  const auto rays = std::make_shared<const std::vector<Ray>>(std::move(group));
  return MakeStep<RayHits>({.key = key, .name = "cast_rays"}, [world, rays](StepContext& context) {
    RayTiles tiles(world, context);
    RayHits all;
    all.hits.reserve(rays->size());
    for (const Ray& ray : *rays) all.hits.push_back(tiles.Cast(ray));
    return all;
  });
}

Key KeyOfRays(const World& world, const std::vector<Ray>& rays) {
  KeyBuilder key;
  key.Add("cast_rays").Add(WholeWorldKey(world));
  for (const Ray& ray : rays) {
    key.Add(ray.from.x).Add(ray.from.y).Add(ray.from.z).Add(ray.to.x).Add(ray.to.y).Add(ray.to.z);
    key.Add((ray.water ? 1 : 0) + (ray.ground_only ? 2 : 0)).Add(ray.ignore);
  }
  return key.Finish();
}

size_t TilesInRayGroup(const GridSpec& grid) {
  return std::min(kCellsInRayGroup / grid.cells / grid.cells, kMaxTilesOfRays);
}

// REQUIRES: there is a ray.
bool FitOneGroup(const GridSpec& grid, const std::vector<Ray>& rays) {
  Box box = Box::Around({rays[0].from.x, rays[0].from.z}, 0);
  for (const Ray& ray : rays) box = box.Union(Box::Spanning({ray.from.x, ray.from.z}, {ray.to.x, ray.to.z}));
  const double size = grid.TileSize(0);
  return ((box.max.x - box.min.x) / size + 2) * ((box.max.z - box.min.z) / size + 2) <=
         static_cast<double>(TilesInRayGroup(grid));
}

// The indices of each group's rays. Those with their middles close together share one.
absl::StatusOr<std::vector<std::vector<size_t>>> GroupRays(const GridSpec& grid,
                                                           const std::vector<Ray>& rays) {
  std::vector<std::tuple<int64_t, int64_t, size_t>> order;
  for (size_t i = 0; i < rays.size(); ++i) {
    const double two_blocks = 8 * grid.TileSize(0);
    order.emplace_back(FloorToInt((rays[i].from.z + rays[i].to.z) / two_blocks),
                       FloorToInt((rays[i].from.x + rays[i].to.x) / two_blocks), i);
  }
  std::ranges::sort(order);
  std::vector<std::vector<size_t>> groups(1);
  RayTileSet all;
  RayTileSet in_group;
  std::vector<TileAddress> crossed;
  for (const auto& [row, column, index] : order) {
    crossed.clear();
    for (RayCast cast(grid, rays[index]); !cast.done(); cast.Advance()) crossed.push_back(cast.tile());
    const size_t before = in_group.size();
    in_group.insert(crossed.begin(), crossed.end());
    if (in_group.size() > before) {
      all.insert(crossed.begin(), crossed.end());
      if (before > 0 && in_group.size() > TilesInRayGroup(grid)) {
        groups.emplace_back();
        in_group = {crossed.begin(), crossed.end()};
      }
    }
    groups.back().push_back(index);
    if (all.size() > kMaxTilesOfRays) {
      return absl::InvalidArgumentError(fmt::format(
          "the rays cross over {} different tiles, which is the limit; send fewer at once", kMaxTilesOfRays));
    }
  }
  return groups;
}

// As GatherStep, but in two levels, since each missing part runs the step above it again.
Step<RayHits> OneGroupAfterAnother(std::vector<Step<RayHits>> steps) {
  constexpr size_t kBranches = 128;
  const auto append = [](const RayHits& part, RayHits& all) {
    all.hits.insert(all.hits.end(), part.hits.begin(), part.hits.end());
  };
  std::vector<Step<RayHits>> runs;
  for (size_t first = 0; first < steps.size(); first += kBranches) {
    const auto run = std::span(steps).subspan(first, std::min(kBranches, steps.size() - first));
    runs.push_back(GatherStep<RayHits, RayHits>("ray_groups", {run.begin(), run.end()}, 1, append));
  }
  return runs.size() == 1 ? runs[0] : GatherStep<RayHits>("ray_groups", std::move(runs), 1, append);
}

}  // namespace

absl::StatusOr<Step<RayHits>> CastRaysStep(const WorldPtr& world, std::vector<Ray> rays) {
  if (rays.size() > kMaxRays)
    return absl::InvalidArgumentError(
        fmt::format("the request has {} rays; the limit is {}", rays.size(), kMaxRays));
  const GridSpec& grid = world->info.grid;
  for (size_t i = 0; i < rays.size(); ++i) {
    if (const absl::Status status = CheckRay(grid, rays[i]); !status.ok())
      return absl::Status(status.code(), fmt::format("rays[{}]: {}", i, std::string(status.message())));
  }
  const Key key = KeyOfRays(*world, rays);
  if (rays.size() <= 1 || FitOneGroup(grid, rays)) return RayGroupStep(world, key, std::move(rays));

  TERRANE_ASSIGN_OR_RETURN(const auto groups, GroupRays(grid, rays));
  if (groups.size() == 1) return RayGroupStep(world, key, std::move(rays));
  std::vector<Step<RayHits>> steps;
  const auto order = std::make_shared<std::vector<size_t>>();
  for (const std::vector<size_t>& group : groups) {
    std::vector<Ray> own;
    own.reserve(group.size());
    for (const size_t index : group) own.push_back(rays[index]);
    order->insert(order->end(), group.begin(), group.end());
    steps.push_back(RayGroupStep(world, MakeKey(key, steps.size()), std::move(own)));
  }
  return MakeStep<RayHits>({.key = key, .name = "ray_groups"},
                           [order, grouped = OneGroupAfterAnother(std::move(steps))](StepContext& context) {
                             const auto made = context.Need(grouped);
                             if (made == nullptr) return RayHits{};
                             RayHits all{std::vector<RayHit>(order->size())};
                             for (size_t i = 0; i < order->size(); ++i) all.hits[(*order)[i]] = made->hits[i];
                             return all;
                           });
}

}  // namespace terrane
