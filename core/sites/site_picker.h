// Picks sites greedily: the best place, then the best that is far enough from it, and so on.
//
// The circle is scanned in blocks, at the finest level at which it is at most kScanSamples across. A block
// waits in the queue as though it held a perfect place, so the scan ends as soon as there are enough of
// those. What a coarse level offers is checked on the finest before it is taken.
#pragma once

#include <functional>
#include <optional>
#include <queue>
#include <vector>

#include "core/route/reachability.h"
#include "core/tile/region.h"
#include "core/tile/ways.h"

namespace terrane {

struct ScoredGround {
  Grid<float> scores;
  Grid<float> heights;
};

inline size_t ByteSize(const ScoredGround& ground) {
  return ByteSize(ground.scores) + ByteSize(ground.heights);
}

struct SiteSource {
  double cell_size = 1;
  std::optional<Box> bounds;  // The mask is 0 outside.
  std::function<Step<ScoredGround>(const Region&)> score;
  std::optional<route::NavSource> nav;  // Set if sites must be reachable.
};

// The work of a resumed step.
class SitePicker {
 public:
  static constexpr int kScanSamples = 2048;

  // REQUIRES: the query's least_score is above 0.
  SitePicker(SiteSource source, SiteQuery query);

  FoundSites Resume(StepContext& context);

 private:
  // A sample of the level that is scanned, or a block of them, by its north-west one.
  struct Candidate {
    float score = 1;
    double turn = 0;  // Orders those of equal score.
    bool is_block = false;
    int64_t x = 0;
    int64_t z = 0;
    float height = 0;

    // Whether this one comes later.
    bool operator<(const Candidate& other) const {
      return std::tie(score, other.turn, is_block, other.z, other.x) <
             std::tie(other.score, turn, other.is_block, z, x);
    }
  };

  Point PlaceOf(const Candidate& sample, const Region& lattice) const {
    return {lattice.Metres(sample.x), lattice.Metres(sample.z)};
  }
  double TurnOf(Point place) const;
  bool HasRoomFor(Point place) const;
  std::optional<Candidate> BestIn(const Rect& samples, const ScoredGround& ground, const Region& lattice,
                                  bool needs_room) const;
  void QueueBlocks();
  // These take the first in the queue, unless the context is stopped.
  void ScanBlock(StepContext& context);
  void TrySample(StepContext& context);

  SiteSource source_;
  SiteQuery query_;
  Region scan_;
  int bin_ = 1;  // Each square of this many samples across offers only its best.
  std::priority_queue<Candidate> queue_;
  std::optional<route::Reachability> reachability_;
  int checks_left_;
  FoundSites found_;
};

}  // namespace terrane
