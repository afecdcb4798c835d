#include "core/edit/edited_water.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/edit/edited_ground.h"
#include "core/edit/kept_ground.h"
#include "core/feature/spline.h"
#include "core/noise/rounding.h"
#include "core/water/channels.h"
#include "core/water/ponds.h"
#include "core/water/trenches.h"

namespace terrane {
namespace {

// Floods are made in blocks, offset by half so that a tile with a halo needs no more than one without.
constexpr int kFloodBlock = 256;
// Metres by which ground must rise to block a river.
constexpr float kLeastDam = 0.05f;

// The ground's edits as one level sees them.
class LevelEdits {
 public:
  LevelEdits(const Waters& waters, const Edits& edits, const Region& lattice)
      : waters_(waters),
        index_(edits[EditChannel::kGround]),
        drawn_(edits[EditChannel::kWater]),
        spacing_(lattice.spacing()) {}

  Box Around(const Box& box, int samples) const { return box.Grown((samples + 1) * spacing_); }
  bool Any(const Box& box) const { return index_.HasMoreThan(0, Around(box, 0), spacing_); }
  Key Digest(const Box& box, int samples) const { return index_.Digest(Around(box, samples), spacing_); }
  WaterContact Contact(const Box& box, int samples) const {
    if (waters_.any) return index_.ContactWith(waters_.digest, Around(box, samples), spacing_);
    return drawn_.HasMoreThan(0, Around(box, samples), spacing_) ? WaterContact::kDams : WaterContact::kNone;
  }

  bool MayFill(const Box& box, const FloodReach& reach) const {
    return Any(box) && Contact(box, reach.trench()) != WaterContact::kNone;
  }
  bool MayPond(const Box& box, const FloodReach& reach) const {
    return Contact(box, reach.pond + 2) == WaterContact::kDams;
  }

 private:
  const Waters& waters_;
  Edits::Channel index_;
  Edits::Channel drawn_;
  double spacing_;
};

struct Floods {
  Waters waters;
  Edits edits;
  GroundSource dug;  // With the edits, before any flood.

  LevelEdits At(const Region& lattice) const { return {waters, edits, lattice}; }
};
using FloodsPtr = std::shared_ptr<const Floods>;

template <class T, class Make>
Step<T> FloodStep(std::string_view name, const Floods& floods, const Region& region, const Key& edits,
                  Make make) {
  constexpr size_t kWorkingBytes = size_t{8} << 20;
  return MakeStep<T>(
      {.key = MakeKey(name, floods.waters.digest, region.level, region.rect.x, region.rect.z, edits),
       .name = name,
       .working_bytes = kWorkingBytes},
      std::move(make));
}

std::vector<RiverCourse> RiversNear(const Floods& floods, const Region& region, StepContext& context) {
  std::vector<RiverCourse> courses = floods.waters.drawn(region, context);
  std::ranges::move(EditedCourses(floods.waters.ground, floods.edits, region, context),
                    std::back_inserter(courses));
  return courses;
}

// A river that is only a line at this level still fills what is dug across it.
void FeedFromLines(const std::vector<RiverCourse>& courses, const Region& page, Grid<DugSample>& samples) {
  for (const RiverCourse& course : courses) {
    for (size_t i = 0; i + 1 < course.size(); ++i) {
      if (ShowsChannel(course[i + 1].width, page)) continue;
      ForEachNearSegment(course[i].at, course[i + 1].at, page, page.spacing(),
                         [&](size_t at, float along, float) {
                           const float level = Lerp(course[i].level, course[i + 1].level, along);
                           DugSample& sample = samples[at];
                           if (sample.changed && sample.height < level)
                             sample.water = Max(sample.water, level);
                         });
    }
  }
}

Grid<DugSample> MakePage(const Floods& floods, const Region& page, bool edited, StepContext& context) {
  const Ground natural =
      WithDrawnEdits(floods.waters.ground, floods.waters.sea_level, floods.edits, page, context);
  const Ground dug = edited ? floods.dug.evaluate(page, context) : natural;
  const std::vector<RiverCourse> lines =
      edited && page.level > 0 ? RiversNear(floods, page, context) : std::vector<RiverCourse>{};
  if (context.stopped()) return {};
  Grid<DugSample> samples(page.rect);
  ForEachPoint(page.rect, [&](int64_t x, int64_t z) {
    const float height = dug.height.at(x, z);
    const float before = natural.height.at(x, z);
    const float level = dug.LevelAt(x, z, floods.waters.sea_level);
    samples.at(x, z) = {height, level > height ? level : kNoWater, height != before,
                        height > before + kLeastDam};
  });
  FeedFromLines(lines, page, samples);
  return samples;
}

DugGround DugGroundOf(const FloodsPtr& floods, const Region& lattice, StepContext& context) {
  return DugGround([floods, lattice, &context](int64_t column, int64_t row) {
    constexpr int kSide = DugGround::kPage;
    const Region page = lattice.With({column * kSide, row * kSide, kSide, kSide});
    const Key edits = floods->At(page).Digest(page.Bounds(), 0);
    return context.Need(FloodStep<Grid<DugSample>>("dug_page", *floods, page, edits, [=](StepContext& inner) {
      return MakePage(*floods, page, edits != Key{}, inner);
    }));
  });
}

template <class Visit>
void ForEachBlock(const Region& region, Visit visit) {
  const Rect& rect = region.rect;
  constexpr int kHalf = kFloodBlock / 2;
  ForEachPoint(
      Rect{rect.x + kHalf, rect.z + kHalf, rect.width, rect.height}.Blocks(kFloodBlock),
      [&](int64_t x, int64_t z) {
        visit(region.With({x * kFloodBlock - kHalf, z * kFloodBlock - kHalf, kFloodBlock, kFloodBlock}));
      });
}

Grid<float> MakeTrenches(const FloodsPtr& floods, const Region& block, StepContext& context) {
  DugGround ground = DugGroundOf(floods, block, context);
  std::vector<Rect> pages;
  ForEachPoint(block.rect.Blocks(DugGround::kPage), [&](int64_t x, int64_t z) {
    const Rect page{x * DugGround::kPage, z * DugGround::kPage, DugGround::kPage, DugGround::kPage};
    if (floods->At(block).Any(block.With(page).Bounds()) && ground.PageAt(x, z) != nullptr)
      pages.push_back(page);
  });
  return FillTrenches(ground, pages, block);
}

struct Dams {
  std::vector<Dam> all;
};

size_t ByteSize(const Dams& dams) { return dams.all.size() * sizeof(Dam); }

Dams MakeDams(const FloodsPtr& floods, const Region& block, StepContext& context) {
  const std::vector<RiverCourse> courses = RiversNear(*floods, block.Grown(1), context);
  if (context.stopped()) return {};
  DugGround ground = DugGroundOf(floods, block, context);
  const LevelEdits edits = floods->At(block);
  Dams dams;
  for (const RiverCourse& course : courses) {
    for (size_t i = 0; i + 1 < course.size(); ++i) {
      const Box box = Box::Spanning(course[i].at, course[i + 1].at);
      if (box.Touches(block.Grown(1).Bounds()) && edits.Contact(box, 1) == WaterContact::kDams)
        FindDams(course[i], course[i + 1], ground, block, dams.all);
    }
  }
  std::erase_if(dams.all, [&block](const Dam& dam) { return !block.rect.Contains(dam.x, dam.z); });
  return dams;
}

// Those that may reach the region, from the north-west. None of them is null.
std::vector<std::shared_ptr<const Pond>> PondsNear(const FloodsPtr& floods, const Region& region,
                                                   StepContext& context) {
  const FloodReach reach(region);
  const LevelEdits edits = floods->At(region);
  std::vector<std::shared_ptr<const Pond>> ponds;
  if (!reach.shown() || !edits.MayPond(region.Bounds(), reach)) return ponds;
  const Region around = region.Grown(reach.pond);
  ForEachBlock(around, [&](const Region& block) {
    if (edits.Contact(block.With(block.rect.Overlap(around.rect)).Bounds(), 2) != WaterContact::kDams) return;
    const auto dams =
        context.Need(FloodStep<Dams>("dams", *floods, block, edits.Digest(block.Bounds(), 2),
                                     [=](StepContext& inner) { return MakeDams(floods, block, inner); }));
    if (dams == nullptr) return;
    for (const Dam& dam : dams->all) {
      if (!around.rect.Contains(dam.x, dam.z)) continue;
      const Region window = region.With({dam.x, dam.z, 1, 1}).Grown(reach.pond);
      const Key key = MakeKey(edits.Digest(window.Bounds(), 0), dam.segment.x, dam.segment.z);
      auto pond = context.Need(FloodStep<Pond>("pond", *floods, window, key, [=](StepContext& inner) {
        const std::vector<RiverCourse> rivers = RiversNear(*floods, window, inner);
        DugGround ground = DugGroundOf(floods, window, inner);
        return inner.stopped() ? Pond{} : FillPond(dam, rivers, ground, window);
      }));
      if (pond != nullptr) ponds.push_back(std::move(pond));
    }
  });
  return ponds;
}

void Pour(const Grid<float>& levels, float sea_level, bool may_lower, Ground& ground) {
  const Rect shared = levels.rect().Overlap(ground.height.rect());
  if (levels.empty() || shared.empty()) return;
  if (ground.water.empty()) ground.water = Grid<float>(ground.height.rect(), -kMaxHeight);
  ForEachPoint(shared, [&](int64_t x, int64_t z) {
    if (levels.at(x, z) == kNoWater) return;
    const auto level = static_cast<float>(RoundedToStep(levels.at(x, z)));
    const float before = ground.LevelAt(x, z, sea_level);
    if (level > before || (may_lower && level < before))
      ground.water.at(x, z) = level + (level < sea_level ? kUnderSea : 0);
  });
}

Ground Flood(const FloodsPtr& floods, const Region& region, StepContext& context) {
  Ground ground = floods->dug.evaluate(region, context);
  const FloodReach reach(region);
  const LevelEdits edits = floods->At(region);
  if (reach.shown() && edits.MayFill(region.Bounds(), reach)) {
    ForEachBlock(region, [&](const Region& block) {
      if (!edits.MayFill(block.With(block.rect.Overlap(region.rect)).Bounds(), reach)) return;
      const auto levels = context.Need(FloodStep<Grid<float>>(
          "trenches", *floods, block, edits.Digest(block.Bounds(), reach.trench_halo()),
          [=](StepContext& inner) { return MakeTrenches(floods, block, inner); }));
      if (!context.stopped()) Pour(*levels, floods->waters.sea_level, /*may_lower=*/true, ground);
    });
  }
  for (const auto& pond : PondsNear(floods, region, context))
    Pour(pond->levels, floods->waters.sea_level, /*may_lower=*/false, ground);
  return ground;
}

FloodsPtr FloodsOf(const Waters& waters, const Edits& edits) {
  const Waters kept = KeptWaters(waters, edits);
  return std::make_shared<const Floods>(
      Floods{kept, edits, EditedGround(kept.ground, waters.sea_level, edits)});
}

bool MayFlood(const Waters& waters, const Edits& edits) {
  return !edits[EditChannel::kGround].empty() && (waters.any || !edits[EditChannel::kWater].empty());
}

}  // namespace

GroundSource FloodedGround(const Waters& waters, const Edits& edits) {
  const FloodsPtr floods = FloodsOf(waters, edits);
  GroundSource ground = floods->dug;
  if (MayFlood(waters, edits))
    ground.evaluate = [floods](const Region& region, StepContext& context) {
      return Flood(floods, region, context);
    };
  return ground;
}

std::vector<RiverCourse> FloodedCourses(const Waters& waters, const Edits& edits, const Region& region,
                                        StepContext& context) {
  const FloodsPtr floods = FloodsOf(waters, edits);
  std::vector<RiverCourse> courses = RiversNear(*floods, region, context);
  if (!MayFlood(waters, edits)) return courses;
  for (const auto& pond : PondsNear(floods, region, context)) courses.push_back(pond->spillway);
  return courses;
}

Key FloodEdits(const Waters& waters, const Edits& edits, const Box& box, const Region& lattice) {
  const FloodReach reach(lattice);
  if (!reach.shown() || !MayFlood(waters, edits)) return {};
  const LevelEdits level(waters, edits, lattice);
  const int samples = std::max(level.MayFill(box, reach) ? reach.trench_halo() : 0,
                               level.MayPond(box, reach) ? 2 * reach.pond + 2 : 0);
  return samples == 0 ? Key{} : level.Digest(box, samples);
}

double FloodedAround(const Waters& waters, const Edits& edits, const Box& box, const Region& lattice,
                     double tile_size) {
  const FloodReach reach(lattice);
  if (!reach.shown() || !MayFlood(waters, edits)) return 0;
  const double halo = (reach.trench_halo() + 1) * lattice.spacing();
  const WaterContact contact =
      LevelEdits(waters, edits, lattice).Contact(box.Grown(halo + tile_size), reach.trench());
  return contact == WaterContact::kNone ? 0 : halo;
}

}  // namespace terrane
