#include "server/history/stored_readings.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/status_macros.h"
#include "core/edit/effect.h"
#include "core/recipe/section.h"

namespace terrane {
namespace {

using StoredCourses = google::protobuf::RepeatedPtrField<stored::KeptArea::Course>;

void ToStored(const Raster& raster, stored::Raster& stored) {
  stored.set_x(raster.corner.x);
  stored.set_z(raster.corner.z);
  stored.set_spacing(raster.spacing);
  stored.set_columns(raster.values.width());
  stored.mutable_values()->Add(raster.values.begin(), raster.values.end());
}

// Wider than any layer's working heights.
constexpr Limits kStoredHeights{-4e6, 4e6};

bool AllWithin(const google::protobuf::RepeatedField<float>& values, Limits limits) {
  return std::ranges::all_of(values,
                             [limits](float value) { return value >= limits.min && value <= limits.max; });
}

absl::StatusOr<Raster> FromStored(const stored::Raster& stored, Limits limits) {
  const int columns = stored.columns();
  const int count = stored.values_size();
  if (count == 0) return Raster{};
  if (columns < 2 || count % columns != 0 || count / columns < 2 || !AllWithin(stored.values(), limits) ||
      !(std::abs(stored.x()) <= 1e15 && std::abs(stored.z()) <= 1e15 && stored.spacing() >= kLengths.min &&
        stored.spacing() <= 1e15)) {
    return absl::DataLossError("an edit has a malformed grid");
  }
  Raster raster{{stored.x(), stored.z()}, stored.spacing(), Grid<float>({0, 0, columns, count / columns})};
  std::ranges::copy(stored.values(), raster.values.begin());
  return raster;
}

void ToStored(const std::vector<RiverCourse>& courses, StoredCourses& stored) {
  for (const RiverCourse& course : courses) {
    stored::KeptArea::Course& line = *stored.Add();
    for (const RiverVertex& point : course) {
      for (const double number : {point.at.x, point.at.z, double{point.level}, double{point.width}})
        line.add_points(number);
    }
  }
}

void ToStored(const KeptArea& area, stored::KeptArea& stored) {
  for (const KeptArea::Level& level : area.levels) {
    stored::KeptArea::Level& to = *stored.add_levels();
    ToStored(level.heights, *to.mutable_heights());
    ToStored(level.water, *to.mutable_water());
    ToStored(level.rivers, *to.mutable_rivers());
    ToStored(level.drawn_rivers, *to.mutable_drawn_rivers());
  }
  stored.set_sea_level(area.sea_level);
  for (const std::string& name : area.species) stored.add_species(name);
  for (const KeptArea::Standing& one : area.instances) {
    stored::KeptArea::Instance& to = *stored.add_instances();
    to.set_id(one.id);
    to.set_species(one.species);
    to.set_x(one.at.x);
    to.set_z(one.at.z);
    to.set_yaw(one.yaw);
    to.set_scale(one.scale);
    to.set_variant(one.variant);
    to.set_tint(one.tint);
  }
}

bool AreWithin(std::initializer_list<double> numbers, double most) {
  return std::ranges::all_of(numbers, [most](double number) { return std::abs(number) <= most; });
}

absl::Status MalformedArea() { return absl::DataLossError("a kept area is malformed"); }

absl::StatusOr<std::vector<RiverCourse>> FromStored(const StoredCourses& stored) {
  std::vector<RiverCourse> courses;
  for (const stored::KeptArea::Course& line : stored) {
    RiverCourse& course = courses.emplace_back();
    for (int i = 0; i + 3 < line.points_size(); i += 4) {
      const double* numbers = line.points().data() + i;
      if (!AreWithin({numbers[0], numbers[1]}, kEverywhere.max.x) ||
          !AreWithin({numbers[2], numbers[3]}, kStoredHeights.max))
        return MalformedArea();
      course.push_back(
          {{numbers[0], numbers[1]}, static_cast<float>(numbers[2]), static_cast<float>(numbers[3])});
    }
  }
  return courses;
}

absl::StatusOr<KeptArea> FromStored(const stored::KeptArea& stored) {
  constexpr Limits kServed{-kMaxHeight, kMaxHeight};
  KeptArea area{.sea_level = stored.sea_level(),
                .species = {stored.species().begin(), stored.species().end()}};
  if (!(area.sea_level <= kMaxHeight)) return MalformedArea();
  for (const stored::KeptArea::Level& from : stored.levels()) {
    KeptArea::Level& level = area.levels.emplace_back();
    TERRANE_ASSIGN_OR_RETURN(level.heights, FromStored(from.heights(), kServed));
    TERRANE_ASSIGN_OR_RETURN(level.water, FromStored(from.water(), kServed));
    TERRANE_ASSIGN_OR_RETURN(level.rivers, FromStored(from.rivers()));
    TERRANE_ASSIGN_OR_RETURN(level.drawn_rivers, FromStored(from.drawn_rivers()));
    if (level.heights.empty() || level.water.empty()) return MalformedArea();
  }
  for (const stored::KeptArea::Instance& one : stored.instances()) {
    if (one.species() >= area.species.size() || !AreWithin({one.x(), one.z()}, kEverywhere.max.x) ||
        !AreWithin({one.yaw(), one.scale(), one.tint()}, 1e3))
      return MalformedArea();
    area.instances.push_back(
        {one.id(), one.species(), {one.x(), one.z()}, one.yaw(), one.scale(), one.variant(), one.tint()});
  }
  return area;
}

}  // namespace

void ToStored(const Readings& readings, stored::Content& stored) {
  stored.mutable_footings()->Add(readings.footings.begin(), readings.footings.end());
  stored.set_species(readings.species);
  stored.set_water_proof(readings.proof.bits);
  if (!readings.mask.empty()) ToStored(readings.mask, *stored.mutable_mask());
  if (!readings.heights.empty()) ToStored(readings.heights, *stored.mutable_heights());
  if (!readings.kept.levels.empty()) ToStored(readings.kept, *stored.mutable_kept());
}

absl::StatusOr<std::shared_ptr<const Readings>> ReadingsOf(const stored::Content& stored) {
  if (stored.footings().empty() && !stored.has_mask() && !stored.has_heights() && stored.species().empty() &&
      stored.water_proof() == 0)
    return nullptr;
  if (!AllWithin(stored.footings(), kStoredHeights))
    return absl::DataLossError("an edit has a malformed height");
  Readings readings{.footings = {stored.footings().begin(), stored.footings().end()},
                    .species = stored.species(),
                    .proof = {stored.water_proof()}};
  TERRANE_ASSIGN_OR_RETURN(readings.mask, FromStored(stored.mask(), kShare));
  TERRANE_ASSIGN_OR_RETURN(readings.heights, FromStored(stored.heights(), kStoredHeights));
  if (stored.has_kept()) {
    TERRANE_ASSIGN_OR_RETURN(readings.kept, FromStored(stored.kept()));
  }
  return std::make_shared<const Readings>(std::move(readings));
}

}  // namespace terrane
