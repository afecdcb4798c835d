#include "core/mask/range.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/field/sample_maps.h"
#include "core/field/scene.h"

namespace terrane {
namespace {

// Stands for infinity, and is safe to subtract.
constexpr float kEndless = 1e30f;

// One end of a range: 0 or less outside, and 1 or more where the mask is full. A hard edge is a fade of no
// width that starts from 1, so that the end itself is inside.
struct Fade {
  explicit Fade(float width)
      : steepness(width > 1e-20f ? 1 / width : kEndless), start(steepness == kEndless ? 1 : 0) {}
  float At(float inside_by) const { return inside_by * steepness + start; }

  float steepness;
  float start;
};

// A range that wraps has no infinity, so an endless end stops where the turn does, and has no fade.
void StopEndlessEnds(std::vector<double>& ends, Limits turn) {
  if (ends.size() == 4 && ends[0] == -kInfinity) ends[1] = ends[0];
  if (ends.size() == 4 && ends[3] == kInfinity) ends[2] = ends[3];
  for (double& end : ends) {
    if (std::isinf(end)) end = end < 0 ? turn.min : turn.max;
  }
}

}  // namespace

Range Range::Read(Section& section, Limits possible, float period, std::optional<Limits> plain) {
  Range range;
  std::vector<double> ends = section.Ends(
      {"range", "[low, high], which may be `-inf` and `inf`; or [from, low, high, to] to fade in and out."});
  const float soft =
      section.Float({"soft", "Width of the fade across each end of a two-number range."}, 0, kLengthsOrZero);
  range.curve_ = Curve::Read(section, {"curve", "[[value, mask], ...] in place of a range."}, kShare);
  if (section.Has("range") == section.Has("curve") && (section.Has("range") || !plain)) {
    section.Error("", "needs either a `range` or a `curve`");
  }
  if (ends.empty()) {
    if (!range.curve_) range.plain_ = plain;
    return range;
  }

  if (period > 0) StopEndlessEnds(ends, possible);
  for (size_t i = 1; period > 0 && i < ends.size(); ++i) {
    if (ends[i] < ends[i - 1]) ends[i] += period;
  }
  if (!std::ranges::is_sorted(ends)) {
    section.Refuse("range", "2 or 4 numbers, from low to high");
    return range;
  }
  if (period == 0 && (ends.front() > possible.max || ends.back() < possible.min)) {
    section.Refuse("range", fmt::format("a range that meets {:.10g} to {:.10g}", possible.min, possible.max));
  }
  if (ends.size() == 4 && period == 0) {
    if (ends[1] <= possible.min) ends[0] = ends[1] = -kInfinity;
    if (ends[2] >= possible.max) ends[2] = ends[3] = kInfinity;
  }
  // A fade from infinitely far away never arrives, so it is no fade.
  if (ends.size() == 4 && ends[0] == -kInfinity) ends[1] = ends[0];
  if (ends.size() == 4 && ends[3] == kInfinity) ends[2] = ends[3];
  if (ends.size() == 2) {
    // An end at the limit of what is possible is no edge: level ground is wholly within a slope of [0, 30].
    if (period == 0 && ends[0] <= possible.min) ends[0] = -kInfinity;
    if (period == 0 && ends[1] >= possible.max) ends[1] = kInfinity;
    ends = {ends[0] - soft / 2, ends[0] + soft / 2, ends[1] - soft / 2, ends[1] + soft / 2};
  }
  for (size_t i = 0; i < 4; ++i)
    range.edges_[i] = static_cast<float>(std::clamp<double>(ends[i], -kEndless, kEndless));
  range.period_ = period;
  if (period > 0 && ends[2] - ends[1] + soft >= period)
    range.edges_ = {-kEndless, -kEndless, kEndless, kEndless};
  return range;
}

Grid<float> Range::Of(const Grid<float>& quantity, const Rect& rect) const {
  if (curve_) return Mapped(quantity, rect, [this](float value) { return Saturate((*curve_)(value)); });
  if (plain_) {
    const auto low = static_cast<float>(plain_->min);
    const auto scale = static_cast<float>(1 / (plain_->max - plain_->min));
    return Mapped(quantity, rect, [low, scale](float value) { return Saturate((value - low) * scale); });
  }
  const float from = edges_[0];
  const float to = edges_[3];
  const auto faded = [from, to, rise = Fade(edges_[1] - from), fall = Fade(to - edges_[2])](float value) {
    return Ease(Saturate(Min(rise.At(value - from), fall.At(to - value))));
  };
  if (period_ == 0 || to - from >= kEndless) return Mapped(quantity, rect, faded);
  return Mapped(quantity, rect,
                [faded, period = period_, start = from + (to - from - period_) / 2](float value) {
                  return faded(value - period * std::floor((value - start) / period));
                });
}

std::optional<float> Range::UniformOver(const Extremes& quantity) const {
  if (curve_ || plain_ || period_ > 0) return std::nullopt;
  const Fade rise(edges_[1] - edges_[0]);
  const Fade fall(edges_[3] - edges_[2]);
  if (rise.At(quantity.most - edges_[0]) <= 0 || fall.At(edges_[3] - quantity.least) <= 0) return 0;
  if (rise.At(quantity.least - edges_[0]) >= 1 && fall.At(edges_[3] - quantity.most) >= 1) return 1;
  return std::nullopt;
}

float Range::narrowest_fade() const {
  if (curve_) return 0;
  if (plain_) return static_cast<float>(plain_->max - plain_->min);
  return Min(edges_[0] > -kEndless ? edges_[1] - edges_[0] : kEndless,
             edges_[3] < kEndless ? edges_[3] - edges_[2] : kEndless);
}

float Range::last_edge() const {
  if (curve_) return curve_->last_input();
  return edges_[3] < kEndless ? edges_[3] : edges_[1];
}

FieldPtr RangeMask(const Section& section, const Range& range, FieldPtr quantity) {
  return MakeField({.digest = section.Digest(),
                    .inputs = {quantity},
                    .evaluate =
                        [range, quantity](Scene& scene, const Region& region) {
                          const std::optional<Extremes> bounds = scene.Bounds(*quantity, region);
                          if (const auto value = bounds ? range.UniformOver(*bounds) : std::nullopt)
                            return Values::Uniform(*value);
                          const std::shared_ptr<const Values> values = scene.Look(*quantity, region);
                          if (!values->is_uniform())
                            return Values::Settled(range.Of(values->grid, region.rect));
                          constexpr Rect kOne{0, 0, 1, 1};
                          return Values::Uniform(range.Of({kOne, values->uniform}, kOne)[0]);
                        },
                    .cost = 2,
                    // Only noise has a grain, and it changes by about 1 in that distance.
                    .grain = quantity->grain * Min(range.narrowest_fade(), 1)});
}

}  // namespace terrane
