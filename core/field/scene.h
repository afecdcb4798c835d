#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/field/field.h"
#include "core/field/ground.h"

namespace terrane {

// What fields are evaluated against during one run of one step: the ground, fetched as it is asked for, and
// the shared fields so far. Not thread-safe.
//
// Results are right whatever is asked, in whatever order. Asking first for the widest ground that will be
// read (the region grown by the fields' halo) only saves making it twice. Once context().stopped(), grids
// have the right size but no meaning.
class Scene {
 public:
  Scene(GroundSource source, StepContext& context) : source_(std::move(source)), context_(context) {}

  // Offers ground that the caller already has, and that is right over `region`. It must outlive the scene.
  void Lend(const Ground& ground, const Region& region) { grounds_.emplace_back(region, &ground); }

  // Ground that covers the region, and maybe more. Valid as long as the scene.
  const Ground& GroundOver(const Region& region);
  // The heights of exactly the region.
  Grid<float> Heights(const Region& region) { return GroundOver(region).height.Cropped(region.rect); }

  Extremes HeightExtremes(const Region& region);

  Values Read(const Field& field, const Region& region);
  Grid<float> Evaluate(const Field& field, const Region& region) {
    return Read(field, region).Over(region.rect);
  }
  // For a reader that changes nothing: spares the copy of a shared field. A grid covers the region, and maybe
  // more.
  std::shared_ptr<const Values> Look(const Field& field, const Region& region);
  // Bounds on a field's values, if they come cheaply or the scene keeps the values anyway.
  std::optional<Extremes> Bounds(const Field& field, const Region& region);

  // Covers the region, unless it is empty. Valid as long as the scene.
  const Overpaint& OverpaintOver(const Region& region);
  // The same place without live edits.
  Scene& Unedited();

  // The heights that a live edit took from the ground when it was made, which stand in for its probes.
  void SetFootings(std::span<const float> footings) { footings_ = footings; }
  std::span<const float> footings() const { return footings_; }

  const GroundSource& source() const { return source_; }
  StepContext& context() const { return context_; }

 private:
  struct Kept {
    Rect rect;
    std::shared_ptr<const Values> values;
    std::optional<Extremes> extremes;
  };

  Values EvaluateInBounds(const Field& field, const Region& region);
  Kept& Keep(const Field& field, const Region& region);

  GroundSource source_;
  StepContext& context_;
  std::vector<std::pair<Region, const Ground*>> grounds_;
  std::list<Ground> owned_;
  std::vector<std::pair<Region, Extremes>> height_extremes_;
  // These two are by digest and level.
  std::map<std::pair<Key, int>, Kept> kept_;
  std::map<std::pair<Key, int>, std::pair<Rect, Extremes>> last_bounds_;
  std::list<std::pair<Region, Overpaint>> overpaints_;
  std::unique_ptr<Scene> unedited_;
  std::span<const float> footings_;
};

}  // namespace terrane
