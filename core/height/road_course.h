#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/feature/box_index.h"
#include "core/feature/features.h"

namespace terrane {

// The place on one segment of a road that is nearest to some point.
struct Foot {
  size_t segment = 0;
  double share = 0;  // Of the way along the segment.
  Point at;
  double along = 0;  // Metres of road from its start.
};

// Where a road runs, and what its table asks for: all that is known of it without the ground.
class RoadCourse {
 public:
  struct Settings {
    float depth = 0;        // Metres by which its surface lies below its levels.
    bool causeway = false;  // It fills the water that it would otherwise bridge.
    float sea_level = 0;
    double cell_size = 1;
  };

  RoadCourse(const Feature& feature, const Settings& settings);

  const std::shared_ptr<const Spline>& line() const { return line_; }
  const Settings& settings() const { return settings_; }
  const Key& digest() const { return digest_; }
  float half_width() const { return half_width_; }
  float shoulder() const { return shoulder_; }
  double reach() const { return half_width_ + shoulder_; }
  bool has_fixed_heights() const { return !line_->heights().empty(); }

  size_t segments() const { return along_.size() - 1; }
  Point Vertex(size_t vertex) const { return line_->vertices()[vertex]; }
  double Along(size_t vertex) const { return along_[vertex]; }

  // `share` is of the way along the segment.
  Foot FootAt(size_t segment, double share) const;
  // Where the road comes back beside a vertex, as in a hairpin or a loop: one place on each such leg.
  std::vector<Foot> MeetingsAt(size_t vertex) const;

 private:
  std::shared_ptr<const Spline> line_;
  Settings settings_;
  Key digest_;
  float half_width_;
  float shoulder_;
  std::vector<double> along_;
  BoxIndex index_;
};

// The way by road between two of its places, over the straight line between them.
double Detour(const Foot& a, const Foot& b);
// Places with a greater detour lie on different legs. Round a right angle it is 1.41 at most.
inline constexpr double kLegDetour = 1.5;

// Some numbers in a row, both ends included.
struct Span {
  size_t first = 0;
  size_t last = 0;

  // Those from 0 to `end` that lie from `before` under `middle` to `after` over it.
  static Span Around(size_t middle, size_t before, size_t after, size_t end) {
    return {middle - std::min(middle, before), std::min(middle + after, end)};
  }
};

}  // namespace terrane
