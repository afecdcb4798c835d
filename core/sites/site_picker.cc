#include "core/sites/site_picker.h"

#include <algorithm>
#include <bit>

#include "core/base/random.h"
#include "core/tile/points.h"

namespace terrane {
namespace {

constexpr int kBlockSamples = 128;
constexpr int kMostBinsAcross = 512;
// A coarse sample is checked on a square of the finest that is at most this wide.
constexpr int kCheckSamples = 64;
// How many may be checked, and how many more for each site that is asked for.
constexpr int kChecks = 256;
constexpr int kChecksPerSite = 4;

}  // namespace

SitePicker::SitePicker(SiteSource source, SiteQuery query)
    : source_(std::move(source)),
      query_(std::move(query)),
      checks_left_(kChecks + kChecksPerSite * query_.count) {
  if (source_.nav) reachability_.emplace(*source_.nav, *query_.reachable_from);
  Box area = Box::Around(query_.near, query_.within);
  if (const std::optional<Box>& bounds = source_.bounds) {
    if (!area.Touches(*bounds)) return;
    area = {{std::max(area.min.x, bounds->min.x), std::max(area.min.z, bounds->min.z)},
            {std::min(area.max.x, bounds->max.x), std::min(area.max.z, bounds->max.z)}};
  }
  const double across = std::max(area.max.x - area.min.x, area.max.z - area.min.z);
  scan_ = Region{{}, 0, source_.cell_size}.Covering(
      area, LevelWithSpacing(across / kScanSamples, source_.cell_size));
  while (bin_ * kMostBinsAcross * scan_.spacing() < across) bin_ *= 2;
  QueueBlocks();
}

void SitePicker::QueueBlocks() {
  ForEachPoint(scan_.rect.Blocks(kBlockSamples), [&](int64_t x, int64_t z) {
    const Rect samples{x * kBlockSamples, z * kBlockSamples, kBlockSamples, kBlockSamples};
    const Box box = scan_.With(samples).Bounds();
    const double distance = Apart(query_.near, {std::clamp(query_.near.x, box.min.x, box.max.x),
                                                std::clamp(query_.near.z, box.min.z, box.max.z)});
    if (distance <= query_.within)
      queue_.push(
          {.turn = query_.seed == 0 ? distance : 0, .is_block = true, .x = samples.x, .z = samples.z});
  });
}

double SitePicker::TurnOf(Point place) const {
  if (query_.seed == 0) return Apart(place, query_.near);
  return static_cast<double>(
      HashCell(Scramble(query_.seed), std::bit_cast<int64_t>(place.x), std::bit_cast<int64_t>(place.z)) >>
      11);
}

bool SitePicker::HasRoomFor(Point place) const {
  // The newest are the likeliest to be in the way.
  return std::none_of(found_.sites.rbegin(), found_.sites.rend(), [&](const FoundSite& site) {
    return Apart(place, {site.x, site.z}) < std::max(query_.spacing, source_.cell_size / 2);
  });
}

std::optional<SitePicker::Candidate> SitePicker::BestIn(const Rect& samples, const ScoredGround& ground,
                                                        const Region& lattice, bool needs_room) const {
  std::optional<Candidate> best;
  ForEachPoint(samples, [&](int64_t x, int64_t z) {
    Candidate sample{.score = ground.scores.at(x, z), .x = x, .z = z, .height = ground.heights.at(x, z)};
    const Point place = PlaceOf(sample, lattice);
    if (sample.score < (best ? best->score : query_.least_score) || Apart(place, query_.near) > query_.within)
      return;
    sample.turn = TurnOf(place);
    if ((!best || *best < sample) && (!needs_room || HasRoomFor(place))) best = sample;
  });
  return best;
}

void SitePicker::ScanBlock(StepContext& context) {
  const Rect samples{queue_.top().x, queue_.top().z, kBlockSamples, kBlockSamples};
  const auto ground = context.Need(source_.score(scan_.With(samples)));
  if (context.stopped()) return;
  queue_.pop();
  ForEachPoint(samples.Overlap(scan_.rect).Blocks(bin_), [&](int64_t x, int64_t z) {
    if (const auto best = BestIn({x * bin_, z * bin_, bin_, bin_}, *ground, scan_, /*needs_room=*/false))
      queue_.push(*best);
  });
}

void SitePicker::TrySample(StepContext& context) {
  std::optional<Candidate> sample = queue_.top();
  Region lattice = scan_;
  if (!HasRoomFor(PlaceOf(*sample, lattice))) return queue_.pop();
  if (scan_.level > 0) {
    if (checks_left_ == 0) {
      found_.limit_reached = true;
      queue_ = {};
      return;
    }
    const int64_t scale = int64_t{1} << scan_.level;
    const int side = static_cast<int>(std::min<int64_t>(bin_ * scale, kCheckSamples));
    lattice = {{sample->x * scale - side / 2, sample->z * scale - side / 2, side, side}, 0, scan_.cell_size};
    const auto ground = context.Need(source_.score(lattice));
    if (context.stopped()) return;
    sample = BestIn(lattice.rect, *ground, lattice, /*needs_room=*/true);
  }
  if (sample && reachability_) {
    using Answer = route::Reachability::Answer;
    const Answer answer = reachability_->Reaches({PlaceOf(*sample, lattice), sample->height}, context);
    if (context.stopped()) return;
    if (answer == Answer::kUnknown) found_.limit_reached = true;
    if (answer != Answer::kYes) sample.reset();
  }
  queue_.pop();
  if (scan_.level > 0) --checks_left_;
  if (!sample) return;
  const Point place = PlaceOf(*sample, lattice);
  found_.sites.push_back({place.x, sample->height, place.z, sample->score});
}

FoundSites SitePicker::Resume(StepContext& context) {
  if (reachability_ && !reachability_->Begin(context)) return {.start_blocked = true};
  while (!queue_.empty() && std::ssize(found_.sites) < query_.count) {
    queue_.top().is_block ? ScanBlock(context) : TrySample(context);
    if (context.stopped()) return {};
  }
  if (std::ssize(found_.sites) == query_.count) found_.limit_reached = false;
  std::ranges::stable_sort(found_.sites, {}, [this](const FoundSite& site) {
    return std::pair(-site.score, query_.seed == 0 ? TurnOf({site.x, site.z}) : 0);
  });
  return found_;
}

}  // namespace terrane
