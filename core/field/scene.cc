#include "core/field/scene.h"

namespace terrane {

const Ground& Scene::GroundOver(const Region& region) {
  for (const auto& [known, ground] : grounds_) {
    if (known.level == region.level && known.rect.Contains(region.rect)) return *ground;
  }
  Lend(owned_.emplace_back(source_.evaluate(region, context_)), region);
  return owned_.back();
}

const Overpaint& Scene::OverpaintOver(const Region& region) {
  static const Overpaint kNone;
  if (!source_.overpaint) return kNone;
  for (const auto& [known, paint] : overpaints_) {
    if (known.level == region.level && known.rect.Contains(region.rect)) return paint;
  }
  return overpaints_.emplace_back(region, source_.overpaint(region, context_)).second;
}

Scene& Scene::Unedited() {
  if (!source_.unedited) return *this;
  if (!unedited_) unedited_ = std::make_unique<Scene>(*source_.unedited, context_);
  return *unedited_;
}

Extremes Scene::HeightExtremes(const Region& region) {
  for (const auto& [known, extremes] : height_extremes_) {
    if (known.level == region.level && known.rect.Contains(region.rect)) return extremes;
  }
  return height_extremes_.emplace_back(region, ExtremesOf(GroundOver(region).height, region.rect)).second;
}

Values Scene::Read(const Field& field, const Region& region) {
  if (!field.shared) return EvaluateInBounds(field, region);
  const Values& kept = *Keep(field, region).values;
  return kept.is_uniform() ? kept : kept.grid.Cropped(region.rect);
}

std::shared_ptr<const Values> Scene::Look(const Field& field, const Region& region) {
  if (field.shared) return Keep(field, region).values;
  return std::make_shared<const Values>(EvaluateInBounds(field, region));
}

std::optional<Extremes> Scene::Bounds(const Field& field, const Region& region) {
  if (region.rect.empty()) return std::nullopt;
  if (field.extremes) {
    auto& last = last_bounds_[{field.digest, region.level}];
    if (last.first != region.rect) last = {region.rect, field.extremes(*this, region)};
    return last.second;
  }
  if (!field.shared) return std::nullopt;
  auto& [rect, values, extremes] = Keep(field, region);
  if (values->is_uniform()) return Extremes{values->uniform, values->uniform};
  if (!extremes) extremes = ExtremesOf(values->grid, rect);
  return extremes;
}

Scene::Kept& Scene::Keep(const Field& field, const Region& region) {
  Kept& kept = kept_[{field.digest, region.level}];
  if (kept.rect.empty() || !kept.rect.Contains(region.rect)) {
    // Growing to hold both keeps two readers with different halos from undoing each other's work.
    const Rect rect = kept.rect.Overlap(region.rect).empty() ? region.rect : kept.rect.Union(region.rect);
    kept = {rect, std::make_shared<const Values>(EvaluateInBounds(field, region.With(rect)))};
  }
  return kept;
}

Values Scene::EvaluateInBounds(const Field& field, const Region& region) {
  const Region part = field.bounds ? region.Within(*field.bounds) : region;
  if (part.rect == region.rect) return field.evaluate(*this, region);
  if (part.rect.empty()) return Values::Uniform(0);
  Grid<float> values(region.rect, 0.0f);
  values.Paste(field.evaluate(*this, part).Over(part.rect));
  return values;
}

}  // namespace terrane
