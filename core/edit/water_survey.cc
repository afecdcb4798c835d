#include "core/edit/water_survey.h"

#include <algorithm>
#include <iterator>

#include "core/edit/edited_ground.h"
#include "core/feature/spline.h"
#include "core/water/dug_ground.h"
#include "core/water/natural_rivers.h"

namespace terrane {
namespace {

constexpr double kMostSurveyedCells = 1 << 18;
// Samples around an edit in which water counts as touching it.
constexpr int kTouch = 3;

std::span<const Box> BoxesOf(const Effect& effect) {
  return effect.pieces.empty() ? std::span(&effect.bounds, 1) : effect.pieces;
}

// 1 at each sample that is wet or beside a river's line.
Grid<float> NearWater(const Waters& waters, const Ground& ground, const Region& region,
                      StepContext& context) {
  Grid<float> near(region.rect);
  ForEachPoint(region.rect, [&](int64_t x, int64_t z) {
    near.at(x, z) = ground.LevelAt(x, z, waters.sea_level) > ground.height.at(x, z) ? 1 : 0;
  });
  std::vector<RiverCourse> courses = waters.drawn(region, context);
  if (waters.ground.rivers)
    std::ranges::move(waters.ground.rivers->near(region, context), std::back_inserter(courses));
  for (const RiverCourse& course : courses) {
    for (size_t i = 0; i + 1 < course.size(); ++i) {
      ForEachNearSegment(course[i].at, course[i + 1].at, region, 1.5 * region.spacing(),
                         [&near](size_t at, float, float) { near[at] = 1; });
    }
  }
  return near;
}

WaterContact ContactIn(const Waters& waters, const Effect& effect, const Region& region,
                       StepContext& context) {
  const Ground before = waters.ground.evaluate(region, context);
  const Grid<float> near = NearWater(waters, before, region, context);
  if (context.stopped() || AllEqual(near, 0)) return WaterContact::kNone;
  // An edit that does not read the ground, and lays its heights on in one of these ways, keeps their order.
  // So if it does not raise the recipe's ground, it does not raise what other such edits leave either.
  const Blend& blend = effect.ground->blend;
  bool keeps_order =
      blend.strength <= 1 && (blend.mode == BlendMode::kAdd || blend.mode == BlendMode::kSubtract ||
                              blend.mode == BlendMode::kMin || blend.mode == BlendMode::kReplace);
  Scene scene({.evaluate =
                   [&keeps_order](const Region& read, StepContext&) {
                     keeps_order = false;
                     return Ground{{read.rect, 0.0f}};
                   }},
              context);
  scene.SetFootings(effect.ground->footings);
  const Region part = region.Within(effect.bounds);
  if (part.rect.empty()) return WaterContact::kDigs;
  Ground after{before.height};
  Canvas canvas(after, part, blend, effect.where ? scene.Evaluate(*effect.where, part) : Grid<float>());
  effect.ground->paint(scene, canvas);
  for (size_t i = 0; i < near.size(); ++i)
    keeps_order = keeps_order && (near[i] == 0 || after.height[i] <= before.height[i]);
  return keeps_order ? WaterContact::kDigs : WaterContact::kDams;
}

}  // namespace

std::optional<Step<Readings>> WaterSurvey(const Waters& waters, const EffectPtr& effect, double cell_size) {
  if (!waters.any || !effect->ground || effect->ground->floods || effect->width >= kLandformWidth)
    return std::nullopt;
  double cells = 0;
  for (const Box& box : BoxesOf(*effect))
    cells += ((box.max.x - box.min.x) / cell_size + 1) * ((box.max.z - box.min.z) / cell_size + 1);
  if (cells > kMostSurveyedCells) return std::nullopt;
  const Key key = MakeKey("water_survey", waters.digest, effect->digest);
  return MakeStep<Readings>(
      {.key = key, .name = "survey", .working_bytes = 8 * sizeof(float) * static_cast<size_t>(cells)},
      [waters, effect, cell_size](StepContext& context) {
        WaterContact worst = WaterContact::kNone;
        for (Region lattice{{}, 0, cell_size};
             lattice.spacing() <= effect->width && FloodReach(lattice).shown(); ++lattice.level) {
          for (const Box& box : BoxesOf(*effect))
            worst = std::max(worst, ContactIn(waters, *effect,
                                              lattice.Covering(box, lattice.level).Grown(kTouch), context));
        }
        return Readings{.proof = WaterProof::Of(worst, waters.digest)};
      });
}

std::optional<Step<Readings>> DrySurvey(const Waters& waters, const Effect& effect, double cell_size) {
  constexpr int kSide = 32;
  const Region finest{{}, 0, cell_size};
  const Rect squares = finest.Covering(effect.Extent(), 0).rect.Blocks(kSide);
  if (squares.width > 2 || squares.height > 2) return std::nullopt;
  const Box box =
      finest
          .With({squares.x * kSide, squares.z * kSide, squares.width * kSide + 1, squares.height * kSide + 1})
          .Bounds();
  int levels = 0;
  for (Region lattice = finest; lattice.spacing() <= effect.width && FloodReach(lattice).shown();
       ++lattice.level)
    ++levels;
  const Key key =
      MakeKey("dry_survey", waters.digest, squares.x, squares.z, squares.width, squares.height, levels);
  return MakeStep<Readings>({.key = key, .name = "survey"}, [=](StepContext& context) {
    for (int level = 0; level < levels; ++level) {
      const Region region = finest.Covering(box, level).Grown(kTouch);
      const Ground ground = waters.ground.evaluate(region, context);
      if (context.stopped() || !AllEqual(NearWater(waters, ground, region, context), 0)) return Readings{};
    }
    return Readings{.proof = WaterProof::Of(WaterContact::kNone, waters.digest)};
  });
}

std::shared_ptr<const Readings> WithProof(const std::shared_ptr<const Readings>& readings, WaterProof proof) {
  auto proven = std::make_shared<Readings>(readings ? *readings : Readings{});
  proven->proof = proof;
  return proven;
}

}  // namespace terrane
