#include "core/height/road.h"

#include <algorithm>
#include <utility>

namespace terrane {
namespace {

// In place of a height. Unlike kNoWater, it is within what the store takes.
constexpr float kNoHeight = -1e6f;

// Stored footings are four lists with a number for each vertex: the ground, the level, and the tops of the
// deck at each end of the segment that starts there, or kNoHeight. Then comes each spared row, after the
// number of its stretch.
constexpr size_t kVertexLists = 4;
constexpr size_t kRowNumbers = 6;
// An edit's road is surveyed all at once, at no more samples than this along its length.
constexpr double kMostStoredSamples = 32768;

size_t StretchCount(const RoadCourse& course) { return (course.segments() - 1) / kStretchSegments + 1; }

}  // namespace

// A road on some ground, during one run of one step.
class Road::Work {
 public:
  Work(const Road& road, const GroundSource& below, int level, StepContext& context)
      : probed_(road.probed_ ? road.probed_(below) : below, context),
        survey_(road.course_, below, level, context),
        grade_(
            *road.course_,
            [this, &road](size_t vertex) { return road.profile_.Heights(probed_, vertex, vertex)[0]; },
            &survey_) {}
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;

  RoadSurvey& survey() { return survey_; }
  RoadGrade& grade() { return grade_; }
  RoadPlan Plan() {
    return {[this](size_t vertex) { return grade_.Level(vertex); },
            [this](size_t stretch) { return std::span(survey_.StretchAt(stretch).spared); }};
  }

 private:
  Scene probed_;
  RoadSurvey survey_;
  RoadGrade grade_;
};

Road::Road(std::shared_ptr<const RoadCourse> course)
    : course_(std::move(course)), profile_(course_->line(), course_->settings().cell_size) {}

Road Road::Probing(std::function<GroundSource(const GroundSource&)> probed) const {
  Road other = *this;
  other.probed_ = std::move(probed);
  return other;
}

double Road::reach() const { return kGradeReach * course_->line()->step() + profile_.reach() + kSparedReach; }

void Road::Paint(Scene& scene, Canvas& canvas) const {
  const Region& region = canvas.region();
  if (course_->line()->SegmentsNear(region.Bounds().Grown(course_->reach())).empty()) return;
  Work work(*this, scene.source(), region.level, scene.context());
  canvas.Paint(Earthworks(*course_, work.Plan(), scene.GroundOver(region), region));
}

Features Road::Bridges(const Feature& road, const GroundSource& below, const GroundSource& finished,
                       const Box& box, StepContext& context) const {
  Work work(*this, below, 0, context);
  GroundSource land_alone = finished;
  land_alone.roads = nullptr;
  land_alone.digest = MakeKey("without_roads", finished.digest);
  RoadSurvey after(course_, land_alone, 0, context);
  const FinishedLand land{[&](size_t segment) -> const Station& { return after.At(segment); },
                          [&](size_t vertex) { return after.At(vertex).ground; }};
  return BridgesNear(
      road, [&](size_t segment) { return DeckOf(*course_, work.grade(), land, segment); }, box,
      course_->settings().cell_size, context);
}

std::vector<float> Road::Footings(Scene& scene) const {
  const RoadCourse& course = *course_;
  const size_t vertices = course.segments() + 1;
  const Region lattice{
      {},
      LevelWithSpacing(course.Along(vertices - 1) / kMostStoredSamples, course.settings().cell_size),
      course.settings().cell_size};
  Work work(*this, scene.source(), lattice.level, scene.context());
  std::vector<float> footings = profile_.Heights(scene, 0, vertices - 1);
  for (size_t stretch = 0; stretch < StretchCount(course); ++stretch) work.survey().StretchAt(stretch);
  if (scene.context().stopped()) return {};

  std::map<size_t, float> built;
  const auto ground_once_built = [&](size_t vertex) {
    const auto [known, is_new] = built.try_emplace(vertex);
    if (!is_new) return known->second;
    const Region quad = lattice.Covering(Box::Around(course.Vertex(vertex), 0), lattice.level);
    Ground ground = scene.source().evaluate(quad, scene.context());
    Canvas(ground, quad, {}, {}).Paint(Earthworks(course, work.Plan(), ground, quad));
    return known->second = HeightAtPoint(ground.height, quad, course.Vertex(vertex));
  };
  const FinishedLand land{[&](size_t segment) -> const Station& { return work.survey().At(segment); },
                          ground_once_built};
  footings.resize(kVertexLists * vertices, kNoHeight);
  for (size_t vertex = 0; vertex < vertices; ++vertex) {
    footings[vertices + vertex] = work.grade().Level(vertex);
    if (vertex == course.segments() || course.settings().causeway) continue;
    if (const std::optional<DeckTops> deck = DeckOf(course, work.grade(), land, vertex)) {
      footings[2 * vertices + vertex] = deck->from;
      footings[3 * vertices + vertex] = deck->to;
    }
  }
  for (size_t stretch = 0; stretch < StretchCount(course); ++stretch) {
    for (const SparedRow& row : work.survey().StretchAt(stretch).spared)
      footings.insert(footings.end(), {static_cast<float>(stretch), row.x, row.z, row.length, row.spacing,
                                       Max(row.water, kNoHeight)});
  }
  return footings;
}

LayerEffect RoadEffect(Road road) {
  const auto shared = std::make_shared<const Road>(std::move(road));
  const RoadCourse& course = *shared->course();
  return {.paint = [shared](Scene& scene, Canvas& canvas) { shared->Paint(scene, canvas); },
          .bounds = course.line()->bounds().Grown(course.reach()),
          .width = 2 * course.reach(),
          .reach = Reach::Apart(shared->reach() + 2 * course.reach()),
          .cost = 60,
          .outlasts_erosion = true,
          .footings = [shared](Scene& scene) { return shared->Footings(scene); },
          .road = shared};
}

StoredRoad::StoredRoad(std::shared_ptr<const RoadCourse> course, std::span<const float> footings)
    : course_(std::move(course)), decks_(course_->segments()) {
  const size_t vertices = course_->segments() + 1;
  if (footings.size() < kVertexLists * vertices) {
    RoadGrade grade(
        *course_, [&](size_t vertex) { return footings[std::min(vertex, footings.size() - 1)]; }, nullptr);
    for (size_t vertex = 0; vertex < vertices; ++vertex) levels_.push_back(grade.Level(vertex));
    return;
  }
  const std::span<const float> levels = footings.subspan(vertices, vertices);
  levels_.assign(levels.begin(), levels.end());
  for (size_t segment = 0; segment < decks_.size(); ++segment) {
    if (footings[2 * vertices + segment] != kNoHeight)
      decks_[segment] = DeckTops{footings[2 * vertices + segment], footings[3 * vertices + segment]};
  }
  spared_.resize(StretchCount(*course_));
  for (size_t at = kVertexLists * vertices; at + kRowNumbers <= footings.size(); at += kRowNumbers) {
    const float* row = &footings[at];
    if (row[0] >= 0 && row[0] < static_cast<float>(spared_.size()))
      spared_[static_cast<size_t>(row[0])].push_back(
          {row[1], row[2], row[3], row[4], row[5] == kNoHeight ? kNoWater : row[5]});
  }
}

void StoredRoad::Paint(Scene& scene, Canvas& canvas) const {
  RoadPlan plan{[this](size_t vertex) { return levels_[vertex]; }};
  if (!spared_.empty()) plan.spared = [this](size_t stretch) { return std::span(spared_[stretch]); };
  canvas.Paint(Earthworks(*course_, plan, scene.GroundOver(canvas.region()), canvas.region()));
}

Features StoredRoad::Bridges(const Feature& road, const Box& box, StepContext& context) const {
  return BridgesNear(
      road, [this](size_t segment) { return decks_[segment]; }, box, course_->settings().cell_size, context);
}

}  // namespace terrane
