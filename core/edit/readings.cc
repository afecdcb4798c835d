#include "core/edit/readings.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "core/step/flat_bytes.h"

namespace terrane {
namespace {

// A place between two neighbouring points of a row or column.
struct Between {
  int first = 0;
  float share = 0;
};

std::optional<Between> Locate(double metres, double spacing, int count) {
  // Keeps a sample on its point, and the last inside, though dividing has rounded.
  constexpr double kSnap = 1e-5;
  double at = metres / spacing;
  if (!(at >= -kSnap && at <= count - 1 + kSnap)) return std::nullopt;
  if (const double nearest = std::floor(at + 0.5); std::abs(at - nearest) <= kSnap) at = nearest;
  const int first = std::min(static_cast<int>(at), count - 2);
  return Between{first, static_cast<float>(at - first)};
}

// Exact at both ends.
float Mixed(float from, float to, float share) { return from * (1 - share) + to * share; }

void AddCourses(const std::vector<RiverCourse>& courses, KeyBuilder& digest) {
  digest.Add(courses.size());
  for (const RiverCourse& course : courses) {
    digest.Add(course.size());
    for (const RiverVertex& point : course)
      digest.Add(point.at.x).Add(point.at.z).Add(point.level).Add(point.width);
  }
}

}  // namespace

Raster Raster::Of(const Grid<float>& samples, const Region& region) {
  Raster raster{region.Bounds().min, region.spacing(),
                Grid<float>({0, 0, samples.width(), samples.height()})};
  std::ranges::copy(samples, raster.values.begin());
  return raster;
}

Box Raster::Bounds() const {
  return {corner, {corner.x + (values.width() - 1) * spacing, corner.z + (values.height() - 1) * spacing}};
}

Grid<float> Raster::Sample(const Region& region, Grid<float>* inside) const {
  Grid<float> result(region.rect, 0.0f);
  if (inside != nullptr) *inside = result;
  ForEachPoint(region.Within(Bounds()).rect, [&](int64_t x, int64_t z) {
    const std::optional<Between> column = Locate(region.Metres(x) - corner.x, spacing, values.width());
    const std::optional<Between> row = Locate(region.Metres(z) - corner.z, spacing, values.height());
    if (!column || !row) return;
    const float* north = &values.at(column->first, row->first);
    const float* south = north + values.width();
    result.at(x, z) =
        Mixed(Mixed(north[0], north[1], column->share), Mixed(south[0], south[1], column->share), row->share);
    if (inside != nullptr) inside->at(x, z) = 1;
  });
  return result;
}

float Raster::Nearest(Point at) const {
  const auto index = [this](double metres, int count) {
    return FloorToInt(std::clamp(metres / spacing + 0.5, 0.0, count - 1.0));
  };
  return values.at(index(at.x - corner.x, values.width()), index(at.z - corner.z, values.height()));
}

Key Readings::Digest() const {
  KeyBuilder digest;
  const auto add = [&digest](std::span<const float> values) {
    std::string bytes;
    AppendFlat(values, bytes);
    digest.Add(bytes);
  };
  add(footings);
  digest.Add(proof.bits);
  const auto add_raster = [&](const Raster& raster) {
    digest.Add(raster.corner.x).Add(raster.corner.z).Add(raster.spacing).Add(raster.values.width());
    add(raster.values.values());
  };
  add_raster(mask);
  add_raster(heights);
  if (kept.levels.empty()) return digest.Finish();
  for (const KeptArea::Level& level : kept.levels) {
    add_raster(level.heights);
    add_raster(level.water);
    AddCourses(level.rivers, digest);
    AddCourses(level.drawn_rivers, digest);
  }
  digest.Add(kept.sea_level);
  for (const KeptArea::Standing& one : kept.instances) {
    digest.Add(one.id).Add(one.species).Add(one.at.x).Add(one.at.z);
    digest.Add(one.yaw).Add(one.scale).Add(one.variant).Add(one.tint);
  }
  return digest.Finish();
}

size_t ByteSize(const Readings& readings) {
  size_t bytes = readings.footings.size() * sizeof(float) + ByteSize(readings.mask.values) +
                 ByteSize(readings.heights.values) +
                 readings.kept.instances.size() * sizeof(KeptArea::Standing);
  for (const KeptArea::Level& level : readings.kept.levels)
    bytes += ByteSize(level.heights.values) + ByteSize(level.water.values);
  return bytes;
}

}  // namespace terrane
