#pragma once

#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "core/ecology/habitat.h"
#include "core/field/scene.h"

namespace terrane {

// Reads fields at sites, which are far fewer than samples. Each field is made once for all species.
class SiteReader {
 public:
  // Sites are measured from the corner of `tile`, and all that is read lies in `around`.
  SiteReader(Scene& scene, const Region& tile, const Rect& around)
      : scene_(scene), tile_(tile), around_(tile.With(around)), per_metre_(1 / tile.cell_size) {}

  // A grid may be wider than `around`.
  const Values& Read(const Field& field, int level) {
    std::shared_ptr<const Values>& known = values_[{field.digest, level}];
    if (known) return *known;
    known = level == 0 ? scene_.Look(field, around_)
                       : std::make_shared<const Values>(
                             Values::Settled(scene_.Evaluate(field, around_.Coarsened(level).Grown(1))));
    return *known;
  }

  // Whether a liking is sure to score 1 everywhere, so that its field need not be made.
  bool IsFullyMet(const Liking& liking) {
    if (liking.level > 0 || !liking.edges) return false;
    const std::optional<Extremes> bounds = scene_.Bounds(*liking.field, around_);
    return bounds && bounds->least >= (*liking.edges)[1] && bounds->most <= (*liking.edges)[2];
  }

  // The nearest sample, or between those of a coarser level.
  float At(const Grid<float>& values, int level, Point at) const {
    if (level == 0) return values.at(Column(at.x + tile_.cell_size / 2), Row(at.z + tile_.cell_size / 2));
    const int64_t x = Column(at.x);
    const int64_t z = Row(at.z);
    const int64_t step = int64_t{1} << level;
    const float across = static_cast<float>(x & (step - 1)) / static_cast<float>(step);
    const float* north = &values.at(x >> level, z >> level);
    const float* south = north + values.width();
    return Lerp(Lerp(north[0], north[1], across), Lerp(south[0], south[1], across),
                static_cast<float>(z & (step - 1)) / static_cast<float>(step));
  }

  // The corners of every quad within `reach` of a point.
  Rect SamplesNear(Point at, double reach) const {
    return Rect::Spanning(Column(at.x - reach), Row(at.z - reach), Column(at.x + reach) + 1,
                          Row(at.z + reach) + 1);
  }

  // The least and greatest value among those.
  Extremes ExtremesNear(const Grid<float>& values, Point at, double reach) const {
    float least = values.at(Column(at.x), Row(at.z));
    float most = least;
    ForEachPoint(SamplesNear(at, reach), [&](int64_t x, int64_t z) {
      least = Min(least, values.at(x, z));
      most = Max(most, values.at(x, z));
    });
    return {least, most};
  }

  const Grid<float>& heights() { return scene_.GroundOver(around_).height; }

 private:
  // Sites lie on multiples of 1/1024 m. The nudge keeps one that is on a cell's edge on the same side of it,
  // whichever corner it is measured from.
  int64_t Cells(double metres) const { return FloorToInt(metres * per_metre_ + 1e-5); }
  int64_t Column(double metres) const { return tile_.rect.x + Cells(metres); }
  int64_t Row(double metres) const { return tile_.rect.z + Cells(metres); }

  Scene& scene_;
  Region tile_;
  Region around_;
  double per_metre_;
  std::map<std::pair<Key, int>, std::shared_ptr<const Values>> values_;
};

}  // namespace terrane
