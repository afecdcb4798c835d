#include "server/changes/idle_carves.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/status_macros.h"
#include "core/pipeline/volume_blocks.h"

namespace terrane {
namespace {

// The finest samples of each block that it may change. None if there are many, since each may be cold.
std::vector<Region> BlocksOfCarve(const Formation& carve, double cell_size) {
  constexpr size_t kMostBlocks = 512;
  const Region finest{{}, 0, cell_size};
  std::set<std::pair<int64_t, int64_t>> seen;
  std::vector<Region> blocks;
  for (const RockShape& shape : carve.shapes) {
    ForEachPoint(finest.Covering(shape.Bounds(cell_size), 0).rect.Grown(1).Blocks(kBlockCells), [&](int64_t x,
                                                                                                    int64_t
                                                                                                        z) {
      if (seen.emplace(x, z).second)
        blocks.push_back(finest.With({x * kBlockCells, z * kBlockCells, kBlockCells + 1, kBlockCells + 1}));
    });
    if (blocks.size() > kMostBlocks) return {};
  }
  return blocks;
}

bool HaveSameRock(const BlockPtr& one, const BlockPtr& other) {
  const auto place = [](const RockVertex& vertex) { return std::array{vertex.x, vertex.y, vertex.z}; };
  return one->holes == other->holes && std::ranges::equal(one->vertices, other->vertices, {}, place, place);
}

// If the two have the same rock in all the blocks, its one footing is the ground's height at `start`.
// Otherwise it has none. A carve that digs usually shows in its first block, which players then need anyway.
Step<Readings> SameRockStep(const WorldPtr& with, const WorldPtr& without, const std::vector<Region>& blocks,
                            const Region& start) {
  KeyBuilder key;
  key.Add("same_rock").Add(with->terrain.ground.digest).Add(start.rect.x).Add(start.rect.z);
  for (const Region& block : blocks)
    key.Add(block.rect.x)
        .Add(block.rect.z)
        .Add(VolumeDigest(*with, block))
        .Add(VolumeDigest(*without, block));
  return MakeStep<Readings>({.key = key.Finish(), .name = "survey"}, [=](StepContext& context) {
    for (const Region& block : blocks) {
      const VolumeBlocks after = BlocksOver(with, block, context);
      const VolumeBlocks before = BlocksOver(without, block, context);
      if (context.stopped() || !std::ranges::equal(after, before, HaveSameRock)) return Readings{};
    }
    const Ground ground = with->ground.evaluate(start, context);
    if (context.stopped()) return Readings{};
    return Readings{.footings = {ground.height.at(start.rect.x, start.rect.z)}};
  });
}

}  // namespace

absl::StatusOr<std::optional<std::string>> WarningIfIdle(const Effect& carve, const WorldPtr& with,
                                                         const WorldPtr& without, const Surveyor& surveyor) {
  const double cell_size = with->info.grid.cell_size;
  const std::vector<Region> blocks = BlocksOfCarve(*carve.formation, cell_size);
  if (blocks.empty()) return std::nullopt;
  const Position start = carve.formation->shapes.front().from.at;
  const Region sample{
      {FloorToInt(start.x / cell_size + 0.5), FloorToInt(start.z / cell_size + 0.5), 1, 1}, 0, cell_size};
  TERRANE_ASSIGN_OR_RETURN(const auto found, surveyor(SameRockStep(with, without, blocks, sample)));
  if (found->footings.empty()) return std::nullopt;
  return fmt::format(
      "it changes no rock, and so does nothing. It starts at y = {:.1f}, where the ground is at y = {:.1f}",
      start.y, found->footings.front());
}

}  // namespace terrane
