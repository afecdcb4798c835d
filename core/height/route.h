// What the layers that follow a line share: its levels, and the band of ground beside it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/height/ground_probes.h"
#include "core/height/layer.h"

namespace terrane {

// A drawn river's banks stand this many metres above it.
inline constexpr float kFreeboard = 0.4f;

// A line's level beside each sample, in `values`, and the metres to it, in `coverage`. Beyond `half_width`
// the level is blended between near segments, or the inside of a bend would have a step in it. `level` gives
// that of a vertex.
Patch LevelsBeside(const Spline& spline, const std::function<float(size_t)>& level, const Region& region,
                   float half_width, double reach);
// Blending looks past the nearest segment, so it searches further than a layer acts.
double BlendedReach(double reach);

// The line of a river or a channel, with a height at each vertex.
class Route {
 public:
  // It never rises, nor sinks below `lowest`.
  Route(std::shared_ptr<const Spline> spline, double cell_size, float lowest);

  const Spline& spline() const { return *spline_; }

  // Metres from a vertex within which its level reads the ground.
  double reach() const;

  // As for a LayerEffect.
  std::function<std::vector<float>(Scene&)> Footings() const;

  // For vertices `first` to `last`, both included.
  std::vector<float> Levels(Scene& scene, size_t first, size_t last) const;

  // As LevelsBeside.
  Patch Beside(Scene& scene, const Region& region, float half_width, double reach) const;

 private:
  std::shared_ptr<const Spline> spline_;
  Profile profile_;
  float lowest_;
};

// A route, and the ground on each side that it changes.
struct Band {
  std::optional<Route> route;  // Absent if the layer has an error.
  float half_width = 0;
  float shoulder = 0;

  double reach() const { return half_width + shoulder; }
  float Coverage(float distance) const {
    return distance > reach() ? 0 : InsideEdge(reach() - distance, shoulder);
  }

  LayerEffect Effect(std::function<void(Scene&, Canvas&)> paint, BlendMode blend,
                     bool outlasts_erosion) const;
};

Band BandOf(const LayerScope& scope, float lowest);

// A bed's depth, as a share of the deepest, `across` of the way from the middle to the bank.
inline float Bed(float across) { return 1 - Square(Square(Min(across, 1))); }

}  // namespace terrane
