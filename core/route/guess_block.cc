#include "core/route/guess_block.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "core/nav/nav_ground.h"
#include "core/nav/nav_rules.h"

namespace terrane::route {
namespace {

// A cell's quads as bits, row by row.
using Patch = uint16_t;
constexpr unsigned kWestColumn = 0x1111;
constexpr unsigned kEastColumn = 0x8888;
constexpr int kQuads = kQuadsInCell * kQuadsInCell;

// A cell that is too steep all over costs this many times more.
constexpr float kSteepCost = 8;
// A quad that is this many times too steep is taken for a cliff.
constexpr float kSheer = 1.3f;

Patch LargestPatch(unsigned open) {
  unsigned largest = 0;
  while (open != 0) {
    unsigned patch = 1U << std::countr_zero(open);
    for (unsigned before = 0; patch != before;) {
      before = patch;
      patch = open &
              (patch | (patch & ~kEastColumn) << 1 | (patch & ~kWestColumn) >> 1 | patch << 4 | patch >> 4);
    }
    if (std::popcount(patch) > std::popcount(largest)) largest = patch;
    open &= ~patch;
  }
  return largest;
}

template <class Visit>
void ForEachQuad(int64_t cell_x, int64_t cell_z, unsigned patch, Visit visit) {
  for (int quad = 0; quad < kQuads; ++quad) {
    if ((patch >> quad & 1) != 0)
      visit(quad, cell_x * kQuadsInCell + quad % kQuadsInCell, cell_z * kQuadsInCell + quad / kQuadsInCell);
  }
}

float GradeOf(const GuessGround& ground, int64_t x, int64_t z) {
  if (ground.built.at(x, z) != 0) return 0;
  const Grid<float>& heights = ground.heights;
  const float diagonal = heights.at(x + 1, z + 1) - heights.at(x, z);
  const float other_diagonal = heights.at(x + 1, z) - heights.at(x, z + 1);
  return Length(diagonal, other_diagonal) / (1.41421356f * static_cast<float>(ground.spacing));
}

// From 0 to 1: how likely the finest ground of a quad is to be too steep. The coarser the samples, the more
// they hide.
float SteepRisk(const GuessGround& ground, int64_t x, int64_t z, float steepest) {
  const float hidden = Saturate(static_cast<float>(ground.spacing) / 64);
  return SmoothStep(Lerp(0.8f, 0.45f, hidden), Lerp(1.1f, 0.9f, hidden), GradeOf(ground, x, z) / steepest);
}

GuessCell CellOf(const GuessGround& ground, const AgentInfo& agent, int64_t cell_x, int64_t cell_z,
                 Patch patch, float steepest) {
  const Patch quads = patch != 0 ? patch : UINT16_MAX;
  GuessCell cell;
  float costs = 0;
  float risks = 0;
  int roads = 0;
  int nearest = INT32_MAX;
  ForEachQuad(cell_x, cell_z, quads, [&](int quad, int64_t x, int64_t z) {
    const uint8_t area = ground.areas.at(x, z);
    costs += area == kBlockedArea ? PlainCost(agent) : agent.areas[area].cost;
    risks += SteepRisk(ground, x, z, steepest);
    roads += area == kRoadArea ? 1 : 0;
    const int off = std::abs(2 * (quad % kQuadsInCell) - 3) + std::abs(2 * (quad / kQuadsInCell) - 3);
    if (off >= nearest) return;
    nearest = off;
    cell.quad = quad;
    cell.height = (ground.heights.at(x + 1, z) + ground.heights.at(x, z + 1)) / 2;
  });
  const auto count = static_cast<float>(std::popcount(quads));
  cell.cost = costs / count * (1 + kSteepCost * Square(risks / count));
  // A road that crosses the cell is all that an agent needs of it.
  if (roads >= kQuadsInCell) cell.cost = Min(cell.cost, agent.areas[kRoadArea].cost);
  return cell;
}

// Spreads each patch over the open quads that are a few steps from it.
Grid<uint8_t> FindOwners(const Grid<Patch>& patches, const Grid<uint8_t>& areas) {
  struct Owned {
    int64_t x, z;
  };
  Grid<uint8_t> owners(areas.rect(), GuessBlock::kNoOwner);
  std::vector<Owned> loose;
  constexpr uint8_t kOwnCell = 4;
  ForEachPoint(patches.rect(), [&](int64_t cell_x, int64_t cell_z) {
    ForEachQuad(cell_x, cell_z, UINT16_MAX, [&](int quad, int64_t x, int64_t z) {
      if ((patches.at(cell_x, cell_z) >> quad & 1) != 0) {
        owners.at(x, z) = kOwnCell;
      } else if (areas.at(x, z) != kBlockedArea) {
        loose.push_back({x, z});
      }
    });
  });
  for (int steps = 1; steps < kQuadsInCell; ++steps) {
    const Grid<uint8_t> before = owners;
    for (const auto [x, z] : loose) {
      for (const Owned next : {Owned{x + 1, z}, Owned{x, z + 1}, Owned{x - 1, z}, Owned{x, z - 1}}) {
        if (owners.at(x, z) != GuessBlock::kNoOwner || !areas.rect().Contains(next.x, next.z)) continue;
        const uint8_t theirs = before.at(next.x, next.z);
        if (theirs == GuessBlock::kNoOwner) continue;
        owners.at(x, z) = theirs + (FloorDiv(next.x, kQuadsInCell) - FloorDiv(x, kQuadsInCell)) +
                          3 * (FloorDiv(next.z, kQuadsInCell) - FloorDiv(z, kQuadsInCell));
      }
    }
  }
  return std::move(owners).Cropped(areas.rect().Grown(-kQuadsInCell));
}

}  // namespace

float PlainCost(const AgentInfo& agent) {
  const float ground = agent.areas[kGroundArea].cost;
  return ground < kInfinity ? ground : std::ranges::min(agent.areas, {}, &NavArea::cost).cost;
}

GuessBlock MakeGuessBlock(GuessGround ground, const AgentInfo& agent) {
  const auto steepest = static_cast<float>(TanDegrees(agent.max_slope));
  const float sheer = kSheer * steepest + agent.max_step / static_cast<float>(ground.spacing);
  ForEachPoint(ground.areas.rect(), [&](int64_t x, int64_t z) {
    if (GradeOf(ground, x, z) > sheer) ground.areas.at(x, z) = kBlockedArea;
  });
  Grid<Patch> patches(ground.areas.rect().Blocks(kQuadsInCell));
  ForEachPoint(patches.rect(), [&](int64_t cell_x, int64_t cell_z) {
    unsigned open = 0;
    ForEachQuad(cell_x, cell_z, UINT16_MAX, [&](int quad, int64_t x, int64_t z) {
      if (ground.areas.at(x, z) != kBlockedArea) open |= 1U << quad;
    });
    patches.at(cell_x, cell_z) = LargestPatch(open);
  });
  GuessBlock block{Grid<GuessCell>(patches.rect().Grown(-1)), FindOwners(patches, ground.areas)};
  ForEachPoint(block.cells.rect(), [&](int64_t x, int64_t z) {
    const Patch patch = patches.at(x, z);
    GuessCell& cell = block.cells.at(x, z) = CellOf(ground, agent, x, z, patch, steepest);
    cell.joins_east = ((patch & kEastColumn) >> 3 & patches.at(x + 1, z)) != 0;
    cell.joins_south = (patch >> 12 & patches.at(x, z + 1)) != 0;
  });
  return block;
}

}  // namespace terrane::route
