// A guess at where an agent can walk, from coarse ground alone. Its cells are 4 x 4 quads of that ground.
//
// Steep ground only makes a cell dear, since coarse heights cannot tell whether there is a way up. Cliffs,
// deep water and holes part the land: a cell stands for its largest connected patch of quads, so a route can
// follow a river's bank without crossing it.
#pragma once

#include <cstdint>

#include "core/tile/grid.h"
#include "core/tile/world_info.h"

namespace terrane::route {

inline constexpr int kQuadsInCell = 4;
inline constexpr int kCellsInBlock = 32;
inline constexpr int kQuadsInBlock = kQuadsInCell * kCellsInBlock;

// Over a block's quads, and those of one more cell on every side.
struct GuessGround {
  double spacing = 1;
  Grid<float> heights;  // At their corners.
  Grid<uint8_t> areas;  // An area type, or kBlockedArea.
  Grid<uint8_t> built;  // 1 on or beside a road or a slab, which may be level whatever the ground does.
};

struct GuessCell {
  float cost = 1;    // For each metre.
  float height = 0;  // At `quad`.
  uint8_t quad = 0;  // The one of its patch that is nearest to its middle, counted row by row.
  bool joins_east = false;
  bool joins_south = false;
};

struct GuessBlock {
  static constexpr uint8_t kNoOwner = 255;

  Grid<GuessCell> cells;
  // For each quad, the cell whose patch it is in or leads to, among the 3 x 3 around its own, row by row.
  Grid<uint8_t> owners;
};

inline size_t ByteSize(const GuessBlock& block) { return ByteSize(block.cells) + ByteSize(block.owners); }

GuessBlock MakeGuessBlock(GuessGround ground, const AgentInfo& agent);

// What a metre of ordinary ground costs the agent, or of the cheapest area if it may not walk on that.
float PlainCost(const AgentInfo& agent);

}  // namespace terrane::route
