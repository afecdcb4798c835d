#include "core/edit/kept_ground.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "core/edit/edited_ground.h"
#include "core/water/natural_rivers.h"

namespace terrane {
namespace {

std::vector<PlacedEdit> KeepsNear(const Edits& edits, const Region& region) {
  return edits[EditChannel::kKept].Near(EditableBox(region), region.spacing());
}

// LOD 0 has the finest, on any grid. Any other has the coarsest that is as fine as itself.
const KeptArea::Level& LevelFor(const KeptArea& area, const Region& region) {
  size_t level = 0;
  while (region.level > 0 && level + 1 < area.levels.size() &&
         area.levels[level + 1].heights.spacing <= region.spacing())
    ++level;
  return area.levels[level];
}

// In a margin, each side's water has its share of its depth, and never stands over its own level. So it meets
// the ground at every shore, and water that both sides have stays flat.
float FadedDepth(float level, float own_bed, float bed, float share) {
  return Max(Min(level - bed, (level - own_bed) * share), 0);
}

void LayKeptGround(const Keeping& keeping, const Region& part, Ground& ground) {
  const KeptArea& area = keeping.readings->kept;
  const KeptArea::Level& kept = LevelFor(area, part);
  const Grid<float> shares = keeping.readings->mask.Sample(part);
  const Grid<float> heights = kept.heights.Sample(part);
  const float lost_sea = area.sea_level > keeping.sea_level ? area.sea_level : -kMaxHeight;
  if (ground.water.empty()) ground.water = Grid<float>(ground.height.rect(), -kMaxHeight);
  ForEachPoint(part.rect, [&](int64_t x, int64_t z) {
    const float share = shares.at(x, z);
    if (share == 0) return;
    float& height = ground.height.at(x, z);
    float& water = ground.water.at(x, z);
    const auto old_height = static_cast<float>(RoundedToStep(heights.at(x, z)));
    const float old_water = Max(kept.water.Nearest({part.Metres(x), part.Metres(z)}), lost_sea);
    if (share == 1 || (old_height == height && old_water == Max(water, -kMaxHeight))) {
      height = old_height;
      water = old_water;
      return;
    }
    const auto bed = static_cast<float>(RoundedToStep(Lerp(height, old_height, share)));
    const float depth =
        FadedDepth(water, height, bed, 1 - share) + FadedDepth(old_water, old_height, bed, share);
    const float level = Min(bed + depth, Max(water, old_water));
    water = depth > 0 ? static_cast<float>(RoundedToStep(level)) : -kMaxHeight;
    height = bed;
  });
}

using Segment = std::array<double, 6>;

Segment SegmentOf(const RiverVertex& from, const RiverVertex& to) {
  return {from.at.x, from.at.z, from.level, to.at.x, to.at.z, to.level};
}

std::set<Segment> SegmentsOf(const std::vector<RiverCourse>& courses) {
  std::set<Segment> segments;
  for (const RiverCourse& course : courses) {
    for (size_t i = 0; i + 1 < course.size(); ++i) segments.insert(SegmentOf(course[i], course[i + 1]));
  }
  return segments;
}

template <class Test>
void AddStretches(const std::vector<RiverCourse>& courses, Test wanted, std::vector<RiverCourse>& stretches) {
  for (const RiverCourse& course : courses) {
    bool open = false;
    for (size_t i = 0; i + 1 < course.size(); ++i) {
      const bool was_open = std::exchange(open, wanted(course[i], course[i + 1]));
      if (open && !was_open) stretches.push_back({course[i]});
      if (open) stretches.back().push_back(course[i + 1]);
    }
  }
}

// A margin has only the lines on which the recipe and the area agree, since its levels are neither's.
std::vector<RiverCourse> KeptCourses(std::vector<RiverCourse> courses,
                                     std::vector<RiverCourse> KeptArea::Level::*kind, const Edits& edits,
                                     const Region& region) {
  for (const PlacedEdit& edit : KeepsNear(edits, region)) {
    const Keeping& keeping = *edit.effect->keeping;
    const std::vector<RiverCourse>& kept = LevelFor(keeping.readings->kept, region).*kind;
    const std::set<Segment> old_segments = SegmentsOf(kept);
    const std::set<Segment> new_segments = SegmentsOf(courses);
    const auto share = [&](const RiverVertex& from, const RiverVertex& to) {
      return Min(keeping.Share(from.at), keeping.Share(to.at));
    };
    std::vector<RiverCourse> shown;
    AddStretches(
        courses,
        [&](const RiverVertex& from, const RiverVertex& to) {
          return share(from, to) == 0 || old_segments.contains(SegmentOf(from, to));
        },
        shown);
    AddStretches(
        kept,
        [&](const RiverVertex& from, const RiverVertex& to) {
          return share(from, to) == 1 && !new_segments.contains(SegmentOf(from, to));
        },
        shown);
    courses = std::move(shown);
  }
  return courses;
}

}  // namespace

GroundSource KeptGround(const GroundSource& ground, const Edits& edits) {
  if (edits[EditChannel::kKept].empty()) return ground;
  GroundSource kept = ground;
  kept.digest = MakeKey(ground.digest, "kept", edits.history());
  kept.unedited = std::make_shared<const GroundSource>(ground);
  kept.evaluate = [recipe = kept.unedited, edits](const Region& region, StepContext& context) {
    Ground made = recipe->evaluate(region, context);
    if (context.stopped()) return made;
    for (const PlacedEdit& edit : KeepsNear(edits, region)) {
      const Region part = region.Within(edit.effect->bounds);
      if (!part.rect.empty()) LayKeptGround(*edit.effect->keeping, part, made);
    }
    return made;
  };
  NaturalRivers rivers = ground.rivers ? *ground.rivers : NaturalRivers{};
  rivers.near = [natural = ground.rivers, edits](const Region& region, StepContext& context) {
    return KeptCourses(natural ? natural->near(region, context) : std::vector<RiverCourse>{},
                       &KeptArea::Level::rivers, edits, region);
  };
  kept.rivers = std::make_shared<const NaturalRivers>(std::move(rivers));
  return kept;
}

Waters KeptWaters(const Waters& waters, const Edits& edits) {
  if (edits[EditChannel::kKept].empty()) return waters;
  Waters kept = waters;
  kept.ground = KeptGround(waters.ground, edits);
  kept.ground.digest = waters.ground.digest;
  kept.drawn = [drawn = waters.drawn, edits](const Region& region, StepContext& context) {
    return KeptCourses(drawn(region, context), &KeptArea::Level::drawn_rivers, edits, region);
  };
  return kept;
}

}  // namespace terrane
