// The navmeshes of a split. A server bakes them, from a world that it holds just for this.
#pragma once

#include <optional>
#include <span>

#include "client/cpp/client.h"
#include "client/split/cuts.h"
#include "support/export/job.h"

namespace terrane::exports {

struct NavSettings {
  double agent_radius = 0.5;
  double max_slope = 45;
  double tree_radius = 0.4;  // With 0, trees block nothing.
  std::optional<double> cell_size;
};

// Writes a TILE_navmesh.bin for each tile. They share one origin, the heightmap's first pixel, so that they
// can be loaded together. `metres` is NaN where there is no ground.
absl::Status BakeNavmeshes(const client::Client& client, const Grid<float>& metres, const HeightRange& ground,
                           std::span<const Point> trees, const NavSettings& settings, const Cuts& cuts,
                           const StartProgress& progress, Folder& folder, Manifest& manifest);

}  // namespace terrane::exports
