#include "core/settlement/land.h"

#include <algorithm>
#include <iterator>

#include "core/water/natural_rivers.h"

namespace terrane::settle {
namespace {

constexpr int kLandBlock = 48;
// Metres: a narrower river is a brook.
constexpr float kLeastRiver = 4;

void AddReach(const RiverVertex& from, const RiverVertex& to, Land& land) {
  // At this distance no diagonal step can pass over the line.
  const double near = std::max<double>(0.72 * land.region.spacing(), to.width / 2);
  if (!Box::Spanning(from.at, to.at).Grown(near).Touches(land.region.Bounds())) return;
  land.reaches.push_back({from.at, to.at, to.width});
  ForEachNearSegment(from.at, to.at, land.region, near, [&](size_t i, float along, float) {
    land.wet[i] = std::max(land.wet[i], to.width < kLeastRiver ? Wet::kBrook : Wet::kRiver);
    land.water[i] = Max(land.water[i], Lerp(from.level, to.level, along));
  });
}

Land MakeLandBlock(const Country& country, const Region& block, StepContext& context) {
  std::vector<RiverCourse> courses = country.drawn_rivers(block.Grown(1), context);
  if (country.ground.rivers)
    std::ranges::move(country.ground.rivers->near(block, context), std::back_inserter(courses));
  const Ground ground = country.ground.evaluate(block.Grown(1), context);
  if (context.stopped()) return {};
  const Rect& rect = block.rect;
  Land land{block, ground.height.Cropped(rect), {rect, kNoWater}, Grid<float>(rect), {rect, Wet::kDry}};
  const auto per_run = static_cast<float>(0.5 / block.spacing());
  ForEachPoint(rect, [&](int64_t x, int64_t z) {
    const Grid<float>& heights = ground.height;
    land.grade.at(x, z) = per_run * Length(heights.at(x + 1, z) - heights.at(x - 1, z),
                                           heights.at(x, z + 1) - heights.at(x, z - 1));
    const float level = ground.LevelAt(x, z, country.sea_level);
    if (level <= heights.at(x, z)) return;
    land.water.at(x, z) = level;
    land.wet.at(x, z) = Wet::kOpen;
  });
  for (const RiverCourse& course : courses) {
    for (size_t i = 1; i < course.size(); ++i) AddReach(course[i - 1], course[i], land);
  }
  return land;
}

}  // namespace

size_t Land::IndexAt(Point at) const {
  const Rect& rect = region.rect;
  return height.IndexOf(std::clamp(FloorToInt(at.x / region.spacing() + 0.5), rect.x, rect.end_x() - 1),
                        std::clamp(FloorToInt(at.z / region.spacing() + 0.5), rect.z, rect.end_z() - 1));
}

float Land::HeightAt(Point at) const {
  const Rect& rect = region.rect;
  const Point cells = at * (1 / region.spacing());
  const int64_t x = std::clamp(FloorToInt(cells.x), rect.x, rect.end_x() - 2);
  const int64_t z = std::clamp(FloorToInt(cells.z), rect.z, rect.end_z() - 2);
  const float across = Saturate(static_cast<float>(cells.x - static_cast<double>(x)));
  return Lerp(Lerp(height.at(x, z), height.at(x + 1, z), across),
              Lerp(height.at(x, z + 1), height.at(x + 1, z + 1), across),
              Saturate(static_cast<float>(cells.z - static_cast<double>(z))));
}

size_t ByteSize(const Land& land) {
  return 3 * ByteSize(land.height) + ByteSize(land.wet) + land.reaches.capacity() * sizeof(Land::Reach);
}

Land ReadLand(const CountryPtr& country, const Box& box, double spacing, StepContext& context,
              const std::function<bool(const Box&)>& wanted) {
  const Region region =
      Region{{}, 0, country->cell_size}.Covering(box, LevelWithSpacing(spacing, country->cell_size));
  std::vector<std::shared_ptr<const Land>> blocks;
  ForEachPoint(region.rect.Blocks(kLandBlock), [&](int64_t x, int64_t z) {
    const Region block = region.With({x * kLandBlock, z * kLandBlock, kLandBlock, kLandBlock});
    if (wanted && !wanted(block.Grown(1).Bounds())) return;
    // It depends on no settlement, so a change to one does not make it again.
    const Key key = MakeKey("settled_land", country->ground.digest, country->sea_level, region.level, x, z);
    blocks.push_back(context.Need(MakeStep<Land>(
        {.key = key, .name = "settled_land", .working_bytes = size_t{1} << 20},
        [country, block](StepContext& inner) { return MakeLandBlock(*country, block, inner); })));
  });
  if (context.stopped()) return {};
  const Rect& rect = region.rect;
  Land land{region, {rect, 0.0f}, {rect, kNoWater}, {rect, 0.0f}, {rect, Wet::kDry}};
  for (const auto& block : blocks) {
    land.height.Paste(block->height);
    land.water.Paste(block->water);
    land.grade.Paste(block->grade);
    land.wet.Paste(block->wet);
    std::ranges::copy_if(block->reaches, std::back_inserter(land.reaches), [&](const Land::Reach& reach) {
      return Box::Spanning(reach.from, reach.to).Grown(reach.width).Touches(box);
    });
  }
  return land;
}

Discs WaterIn(const Land& land, const Box& box) {
  // A bank wanders, and a finer level draws the line a little differently.
  constexpr double kBankPerWidth = 0.75;
  constexpr double kBank = 5;
  Discs water;
  for (const Land::Reach& reach : land.reaches) {
    if (!Box::Spanning(reach.from, reach.to).Grown(reach.width).Touches(box)) continue;
    const int64_t pieces = CeilToInt(Apart(reach.from, reach.to) / kBank) + 1;
    for (int64_t i = 0; i <= pieces; ++i) {
      water.Add({Between(reach.from, reach.to, static_cast<double>(i) / static_cast<double>(pieces)),
                 std::min(kBankPerWidth * reach.width, 20.0) + kBank});
    }
  }
  ForEachPoint(land.region.Within(box).rect, [&](int64_t x, int64_t z) {
    if (land.wet.at(x, z) == Wet::kOpen) water.Add({land.PlaceOf(x, z), 1.1 * land.region.spacing()});
  });
  return water;
}

Features DrawnRoadsNear(const Country& country, const Box& box, StepContext& context) {
  Features roads = country.drawn.find(box, context);
  std::erase_if(roads, [](const FeaturePtr& one) { return one->kind != FeatureKind::kRoad || !one->line; });
  return roads;
}

}  // namespace terrane::settle
