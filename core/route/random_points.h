#pragma once

#include <optional>
#include <vector>

#include "core/route/flood.h"
#include "core/tile/ways.h"

namespace terrane::route {

// The work of a resumed step that draws points from the ground that can be reached within a circle.
class RandomPoints {
 public:
  RandomPoints(NavSource source, const RandomPointsQuery& query) : map_(std::move(source)), query_(query) {}
  RandomPoints(const RandomPoints&) = delete;

  PathPoints Resume(StepContext& context);

 private:
  PathPoints Draw() const;

  WalkMap map_;
  RandomPointsQuery query_;
  std::optional<Foothold> start_;
  std::optional<Flood> flood_;
};

}  // namespace terrane::route
