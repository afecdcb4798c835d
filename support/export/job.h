#pragma once

#include <optional>

#include "support/command_line.h"
#include "support/export/folder.h"
#include "support/export/height_scale.h"
#include "support/export/manifest.h"
#include "support/export/source.h"

namespace terrane::exports {

// One export, as its format sees it.
struct Job {
  Source source;
  Rect samples;  // At the source's LOD. A format may grow them to a size that its engine takes.
  std::optional<HeightRange> range;
  const Arguments& arguments;
  Folder& folder;
  Manifest manifest;

  const WorldInfo& world() const { return source.world; }
  double spacing() const { return world().grid.Spacing(source.lod); }
  // Of a sample's index, or of a number of cells.
  double Metres(int64_t index) const { return static_cast<double>(index) * spacing(); }

  // Grows the region to the east and south, into whole blocks of this many cells. Returns the blocks.
  Rect GrowToMultipleOf(int cells) {
    const Rect blocks = Rect{0, 0, samples.width - 1, samples.height - 1}.Blocks(cells);
    samples.width = blocks.width * cells + 1;
    samples.height = blocks.height * cells + 1;
    return blocks;
  }
  // Grows it on every side, and returns the tiles.
  Rect GrowToWholeTiles() {
    const Rect tiles = source.TilesOf(samples);
    const int cells = world().grid.cells;
    samples = {tiles.x * cells, tiles.z * cells, tiles.width * cells + 1, tiles.height * cells + 1};
    return tiles;
  }
};

}  // namespace terrane::exports
