#include "client/cli/flight.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <memory>
#include <thread>

#include "core/base/status_macros.h"

namespace terrane::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr double kFrameSeconds = 1.0 / 60;
constexpr double kShortest = 1e-7;
constexpr double kBucketRatio = 1.02;
constexpr size_t kMemorySamples = 10;
// With many more, the threads that unpack the first viewers' tiles starve the last ones' handshakes.
constexpr int kMostConnecting = 32;

double Since(Clock::time_point start) { return Seconds(Clock::now() - start).count(); }

uint64_t ResidentBytes() {
  uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

double Between(Point a, Point b) { return std::hypot(b.x - a.x, b.z - a.z); }

// Where a viewer is after going so far, and its velocity.
client::Viewer Along(const FlightPlan& plan, double metres) {
  for (size_t i = 0; i + 1 < plan.route.size(); ++i) {
    const Point from = plan.route[i];
    const double length = Between(from, plan.route[i + 1]);
    if (metres < length) {
      const Point unit = {(plan.route[i + 1].x - from.x) / length, (plan.route[i + 1].z - from.z) / length};
      return {{from.x + unit.x * metres, from.z + unit.z * metres},
              plan.height,
              {unit.x * plan.speed, unit.z * plan.speed}};
    }
    metres -= length;
  }
  return {plan.route.back(), plan.height};
}

class Flight {
 public:
  explicit Flight(const FlightPlan& plan) : plan_(plan), players_(plan.viewers), viewers_(plan.viewers) {}

  absl::Status Load() {
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < (plan_.one_stream ? 1 : plan_.viewers); ++i) {
      if (i >= kMostConnecting) TERRANE_RETURN_IF_ERROR(AwaitAnswer(*streamers_[i - kMostConnecting], start));
      TERRANE_ASSIGN_OR_RETURN(streamers_.emplace_back(),
                               client::Streamer::Start(plan_.settings, plan_.options));
      Place(0, /*moving=*/false);
    }
    for (bool complete = false; !complete; std::this_thread::sleep_for(Seconds(kFrameSeconds))) {
      Poll();
      const double now = Since(start);
      bool covered = true;
      complete = true;
      for (const auto& streamer : streamers_) {
        const client::StreamerStatus status = streamer->status();
        if (!status.error.ok()) return status.error;
        covered = covered && status.covered && status.held_bytes > 0;
        complete = complete && status.complete;
      }
      if (covered && report_.covered == 0) report_.covered = now;
      report_.complete = now;
      for (size_t i = 0; i < players_.size(); ++i) {
        const int lod = LodUnder(i);
        if (std::exchange(players_[i].finest_lod, lod) != lod) report_.detailed = now;
      }
      if (!complete) TERRANE_RETURN_IF_ERROR(CheckLoadingTime(now));
    }
    return absl::OkStatus();
  }

  void Travel() {
    for (size_t i = 0; i + 1 < plan_.route.size(); ++i)
      report_.metres += Between(plan_.route[i], plan_.route[i + 1]);
    report_.seconds = report_.metres / plan_.speed;
    report_.resident_bytes.assign(kMemorySamples, 0);
    if (report_.metres == 0) report_.resident_bytes = {ResidentBytes()};
    const Clock::time_point start = Clock::now();
    for (double now = 0; now < report_.seconds; now = Since(start)) {
      Place(now * plan_.speed, /*moving=*/true);
      Poll();
      for (size_t i = 0; i < players_.size(); ++i) Watch(i, now);
      uint64_t& resident =
          report_
              .resident_bytes[std::min<size_t>(kMemorySamples * now / report_.seconds, kMemorySamples - 1)];
      resident = std::max(resident, ResidentBytes());
      std::this_thread::sleep_for(Seconds(now + kFrameSeconds - Since(start)));
    }
    if (frames_ > 0)
      report_.detailed_share = static_cast<double>(detailed_frames_) / static_cast<double>(frames_);
  }

  FlightReport Report() {
    for (const auto& streamer : streamers_) {
      const client::StreamerStatus status = streamer->status();
      report_.received_bytes += status.received_bytes;
      report_.received_tiles += status.received_tiles;
      report_.cached_tiles += status.cached_tiles;
      report_.errors += status.failed_calls;
      report_.last_error.Update(status.error);
      report_.peak_held_bytes = std::max(report_.peak_held_bytes, status.peak_held_bytes);
    }
    return report_;
  }

 private:
  static constexpr int kNoGround = kMaxLod + 1;

  struct Player {
    int finest_lod = kNoGround;
    std::optional<TileAddress> square;
    std::optional<double> waiting_since;
  };

  absl::Status CheckLoadingTime(double seconds) const {
    if (seconds <= plan_.loading_limit.value_or(seconds)) return absl::OkStatus();
    return absl::DeadlineExceededError("the view was not complete within --timeout");
  }

  absl::Status AwaitAnswer(const client::Streamer& streamer, Clock::time_point start) const {
    for (; !streamer.status().connected; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
      TERRANE_RETURN_IF_ERROR(streamer.status().error);
      TERRANE_RETURN_IF_ERROR(CheckLoadingTime(Since(start)));
    }
    return absl::OkStatus();
  }

  client::Streamer& StreamerOf(size_t player) { return *streamers_[plan_.one_stream ? 0 : player]; }

  int LodUnder(size_t player) {
    const auto ground = StreamerOf(player).GroundAt(viewers_[player].position);
    return ground ? ground->lod : kNoGround;
  }

  // The viewers keep their places in a square grid.
  void Place(double metres, bool moving) {
    client::Viewer lead = Along(plan_, metres);
    if (!moving) lead.velocity = {};
    const int side = static_cast<int>(std::ceil(std::sqrt(plan_.viewers)));
    const auto offset = [&](int index) { return plan_.spread * ((index + 0.5) / side - 0.5); };
    for (int i = 0; i < plan_.viewers; ++i) {
      viewers_[i] = lead;
      viewers_[i].position = {lead.position.x + offset(i % side), lead.position.z + offset(i / side)};
    }
    for (size_t i = 0; i < streamers_.size(); ++i) {
      streamers_[i]->SetViewers(plan_.one_stream ? std::span(viewers_) : std::span(viewers_).subspan(i, 1));
    }
  }

  void Poll() {
    for (const auto& streamer : streamers_) {
      const Clock::time_point start = Clock::now();
      const client::ViewChanges& changes = streamer->Poll();
      report_.polls.Add(Since(start));
      for (const client::TileChange& change : changes.tiles) {
        if (change.type == client::TileChange::Type::kRemoved || change.tile->error.ok()) continue;
        ++report_.errors;
        report_.last_error = change.tile->error;
      }
    }
  }

  void Watch(size_t index, double now) {
    Player& player = players_[index];
    const int lod = LodUnder(index);
    const bool detailed = lod <= player.finest_lod;
    ++frames_;
    detailed_frames_ += detailed;
    report_.groundless_frames += lod == kNoGround;
    const TileAddress square =
        StreamerOf(index).world()->grid.TileAt(viewers_[index].position, 0).value_or(TileAddress{});
    if (square != std::exchange(player.square, square)) {
      if (player.waiting_since) report_.waits.Add(now - *player.waiting_since);
      player.waiting_since = now;
    }
    if (detailed && player.waiting_since)
      report_.waits.Add(now - *std::exchange(player.waiting_since, std::nullopt));
  }

  const FlightPlan& plan_;
  std::vector<std::unique_ptr<client::Streamer>> streamers_;
  std::vector<Player> players_;
  std::vector<client::Viewer> viewers_;
  uint64_t frames_ = 0;
  uint64_t detailed_frames_ = 0;
  FlightReport report_;
};

}  // namespace

void Durations::Add(double seconds) {
  const size_t bucket = seconds < kShortest
                            ? 0
                            : 1 + static_cast<size_t>(std::log(seconds / kShortest) / std::log(kBucketRatio));
  counts_.resize(std::max(counts_.size(), bucket + 1));
  ++counts_[bucket];
  ++total_;
  longest_ = std::max(longest_, seconds);
}

double Durations::Percentile(double share) const {
  uint64_t seen = 0;
  for (size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    seen += counts_[bucket];
    if (static_cast<double>(seen) < share * static_cast<double>(total_)) continue;
    return bucket == 0 ? 0 : std::min(kShortest * std::pow(kBucketRatio, bucket), longest_);
  }
  return 0;
}

absl::StatusOr<FlightReport> Fly(const FlightPlan& plan) {
  Flight flight(plan);
  TERRANE_RETURN_IF_ERROR(flight.Load());
  flight.Travel();
  return flight.Report();
}

}  // namespace terrane::cli
