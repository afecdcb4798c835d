#include "core/water/valleys.h"

#include "core/noise/noise.h"
#include "core/water/segment_raster.h"

namespace terrane {
namespace {

// A valley is this many metres wide for each that its river has moved. Its floor starts this many metres over
// the water and rises by this gradient, and its spurs are this many metres apart.
constexpr float kValleyPerMetre = 7;
constexpr float kValleyFloor = 0.3f;
constexpr float kValleyGradient = 0.15f;
constexpr double kSpurLength = 30;

struct Earthworks {
  Grid<float> rough;
  Grid<float> cut;
  Grid<float> fill;
};

RiverVertex VertexAlong(const RiverVertex& from, const RiverVertex& to, int64_t piece, int64_t pieces) {
  const float t = static_cast<float>(piece) / static_cast<float>(pieces);
  return {{from.at.x + t * (to.at.x - from.at.x), from.at.z + t * (to.at.z - from.at.z)},
          Lerp(from.level, to.level, t),
          to.width,
          Lerp(from.moved, to.moved, t)};
}

void AddValley(const RiverVertex& from, const RiverVertex& to, float reach, const Region& region,
               const Grid<float>& heights, Earthworks& works) {
  const auto length = static_cast<float>(Length(to.at.x - from.at.x, to.at.z - from.at.z));
  // Steeper than the river was, or each segment would take its own level to the ground beside those before
  // it.
  const float gradient =
      kValleyGradient + Clamp((from.level - from.moved - (to.level - to.moved)) / Max(length, 1), 0, 1);
  SweepSegment(from.at, to.at, region, reach,
               [=, height = heights.data(), rough = works.rough.data(), cuts = works.cut.data(),
                fills = works.fill.data()](ptrdiff_t at, float along, float distance) {
                 const float moved = Lerp(from.moved, to.moved, along);
                 const float out = Max(distance - to.width / 2, 0);
                 const float width = Clamp(kValleyPerMetre * std::abs(moved), 1, kMostValley);
                 const float follows = moved * (1 + rough[at]) * Square(1 - Min(out / width, 1));
                 const float above = height[at] - Lerp(from.level, to.level, along) - kValleyFloor;
                 cuts[at] = Max(cuts[at], Min(-follows, above - gradient * out));
                 fills[at] = Max(fills[at], Min(follows, -above - gradient * out));
               });
}

}  // namespace

void ShapeValleys(std::span<const RiverCourse> courses, uint64_t seed, float sea_level, const Region& region,
                  Ground& ground) {
  Earthworks works;
  for (const RiverCourse& course : courses) {
    for (size_t i = 0; i + 1 < course.size(); ++i) {
      const float moved = Max(std::abs(course[i].moved), std::abs(course[i + 1].moved));
      const float reach = course[i + 1].width / 2 + Clamp(kValleyPerMetre * moved, 1, kMostValley);
      if (moved == 0 || !Box::Spanning(course[i].at, course[i + 1].at).Grown(reach).Touches(region.Bounds()))
        continue;
      if (works.cut.empty()) {
        works = {FillNoise({.seed = seed + 1, .wavelength = kSpurLength, .octaves = 4, .persistence = 0.4},
                           region, 0.6f),
                 {region.rect, 0.0f},
                 {region.rect, 0.0f}};
      }
      // Each end of a segment cuts a rib into the valley's side, and those of short ones do not show.
      const double length = Length(course[i + 1].at.x - course[i].at.x, course[i + 1].at.z - course[i].at.z);
      const int64_t pieces =
          moved < 1 ? 1 : std::clamp<int64_t>(FloorToInt(length / (2 * region.spacing())), 1, 4);
      for (int64_t piece = 0; piece < pieces; ++piece) {
        AddValley(VertexAlong(course[i], course[i + 1], piece, pieces),
                  VertexAlong(course[i], course[i + 1], piece + 1, pieces), reach, region, ground.height,
                  works);
      }
    }
  }
  for (size_t i = 0; i < works.cut.size(); ++i) {
    const float ashore = ground.height[i] - Max(ground.water[i], sea_level);
    if (ashore > 0)
      ground.height[i] += works.fill[i] * Saturate(ashore) - Min(works.cut[i], Max(ashore - kValleyFloor, 0));
  }
}

}  // namespace terrane
