#include "client/cpp/stream_link.h"

#include <algorithm>
#include <chrono>
#include <random>

#include "client/cpp/baked_view.h"
#include "client/cpp/messages.h"
#include "client/cpp/regions.h"
#include "core/base/status_macros.h"
#include "core/tile/points.h"

namespace terrane::client {

TERRANE_SAME_FIELDS(Viewer, v1::Viewer, position, height_above_ground, velocity)

namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr const char* kStreamView = "/terrane.v1.StreamService/StreamView";
constexpr milliseconds kRequestInterval(100);
// Requests are most of what a player on cached ground costs the server, so small moves wait longer.
constexpr milliseconds kSmallMoveInterval(1000);
constexpr milliseconds kFirstPause(100);
constexpr milliseconds kLongestPause(3000);
// A game sets its viewers just after the start, and the first of them chooses the replica.
constexpr milliseconds kWaitForViewer(100);

bool IsSmallMove(const Viewer& from, const Viewer& to) {
  constexpr double kSmall = 4;  // In metres, and in metres a second.
  return Apart(from.position, to.position) < kSmall && Apart(from.velocity, to.velocity) < kSmall &&
         std::abs(from.height_above_ground - to.height_above_ground) < kSmall;
}

}  // namespace

absl::StatusOr<std::unique_ptr<StreamLink>> StreamLink::Start(const v1::ViewSettings& settings,
                                                              const StreamerOptions& options) {
  if (options.baked.empty()) TERRANE_RETURN_IF_ERROR(Channel::Check(options.server, options.credentials));
  std::unique_ptr<StreamCache> cache;
  if (!options.cache_directory.empty()) {
    TERRANE_ASSIGN_OR_RETURN(cache, StreamCache::Open(options.cache_directory, options.cache_bytes));
  }
  std::unique_ptr<StreamLink> link(new StreamLink(options, std::move(cache)));
  link->SetSettings(settings);
  link->sender_ = std::thread(&StreamLink::KeepSending, link.get());
  link->caller_ = std::thread(&StreamLink::KeepCalling, link.get());
  return link;
}

StreamLink::StreamLink(const StreamerOptions& options, std::unique_ptr<StreamCache> cache)
    : server_(options.server),
      baked_(options.baked),
      cache_(std::move(cache)),
      reader_(cache_.get()),
      credentials_(options.credentials) {
  if (options.at_least && options.at_least->number > 0)
    reader_.SetFloor(CopyAs<v1::Revision>(*options.at_least));
}

StreamLink::~StreamLink() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  if (call_ != nullptr) call_->Cancel();
  wake_caller_.notify_one();
  wake_sender_.notify_one();
  lock.unlock();
  for (std::thread* thread : {&caller_, &sender_}) {
    if (thread->joinable()) thread->join();
  }
}

void StreamLink::SetViewers(std::span<const Viewer> viewers) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::equal(viewers, viewers_)) return;
  if (viewers_.empty()) wake_caller_.notify_one();
  viewers_.assign(viewers.begin(), viewers.end());
  ++sequence_;
}

void StreamLink::SetSettings(v1::ViewSettings settings) {
  if (settings.budget_bytes() == 0) settings.set_budget_bytes(kDefaultBudgetBytes);
  if (settings.encoding() == v1::ENCODING_UNSPECIFIED) settings.set_encoding(v1::ENCODING_PACKED);
  const std::lock_guard lock(mutex_);
  settings_ = std::move(settings);
  settings_sent_ = false;
  ++sequence_;
}

void StreamLink::SetToken(std::string token) {
  const std::lock_guard lock(mutex_);
  credentials_.token = std::move(token);
}

std::vector<ViewStep> StreamLink::Exchange(std::vector<StreamedTilePtr> retired, size_t enough_tiles) {
  std::vector<ViewStep> steps;
  std::unique_lock lock(mutex_);
  garbage_.insert(garbage_.end(), std::make_move_iterator(retired.begin()),
                  std::make_move_iterator(retired.end()));
  for (size_t tiles = 0; !steps_.empty() && (steps.empty() || tiles < enough_tiles); steps_.pop_front()) {
    tiles += steps.emplace_back(std::move(steps_.front())).show.size();
  }
  return steps;
}

std::pair<StreamerStatus, uint32_t> StreamLink::Status() const {
  const std::lock_guard lock(mutex_);
  StreamerStatus status = status_;
  status.held_bytes = live_bytes_ + dropped_bytes_;
  return {status, sequence_};
}

void StreamLink::KeepCalling() {
  std::minstd_rand random(std::random_device{}());
  milliseconds pause = kFirstPause;
  {
    std::unique_lock lock(mutex_);
    wake_caller_.wait_for(lock, kWaitForViewer, [this] { return stopping_ || !viewers_.empty(); });
  }
  while (true) {
    absl::Status ended = Call();
    if (IsFalseFailureToConnect(ended)) ended = Call();
    reader_.Interrupt();
    std::unique_lock lock(mutex_);
    if (stopping_) return;
    live_bytes_ = reader_.bytes();
    // A bake that lacks a file answers each call, and then fails again.
    if (std::exchange(status_.connected, false) && baked_.empty()) pause = kFirstPause;
    if (reader_.TakeCacheMiss()) continue;
    // The world has another history now. A replica that is only behind is Unavailable.
    if (absl::IsFailedPrecondition(ended)) reader_.ForgetRevision();
    status_.error = ended.ok() ? absl::UnavailableError("the server ended the stream") : ended;
    ++status_.failed_calls;
    // At random, so that a restarted server does not get all of its clients back at once.
    const auto wait = pause * std::uniform_real_distribution(0.5, 1.0)(random);
    if (wake_caller_.wait_for(lock, wait, [this] { return stopping_; })) return;
    pause = std::min(2 * pause, kLongestPause);
  }
}

absl::Status StreamLink::Call() {
  std::unique_lock lock(mutex_);
  const Credentials credentials = credentials_;
  const std::string region = viewers_.empty() ? "" : RegionOf(viewers_.front().position);
  lock.unlock();
  std::shared_ptr<Channel> channel;
  if (baked_.empty()) {
    TERRANE_ASSIGN_OR_RETURN(channel, Channel::Open(server_, std::nullopt, credentials));
  }
  const std::shared_ptr<Conversation> call = baked_.empty()
                                                 ? channel->Converse(kStreamView, region)
                                                 : ViewOfBake(BakedFiles::Open(baked_, credentials.ca_pem));
  if (cache_ != nullptr) cache_->Scan();
  lock.lock();
  if (stopping_) call->Cancel();
  call_ = call;
  settings_sent_ = false;
  v1::StreamViewRequest first = NextRequest();
  lock.unlock();
  reader_.AddResumption(first);
  if (cache_ != nullptr) cache_->TakeNews(first);
  call->Write(first);  // If it fails, so does the reading.
  lock.lock();
  opened_ = true;
  lock.unlock();

  absl::Status status;
  for (v1::StreamViewResponse response; status.ok() && call->Read(response);) status = Receive(response);
  if (!status.ok()) call->Cancel();
  lock.lock();
  call_ = nullptr;
  opened_ = false;
  lock.unlock();
  const bool answered = status_.connected;  // Only this thread changes it.
  status.Update(call->Finish());
  if (answered || !IsCutOff(status)) return status;
  absl::Status refusal = AskWhy(channel->Converse(kStreamView, region), first);
  return refusal.ok() ? status : refusal;
}

// HAProxy 2.6 loses the status of a call whose requests have not ended, so a refusal looks like a lost
// replica. This sends the first request as the only one. OK if it is not refused.
absl::Status StreamLink::AskWhy(const std::shared_ptr<Conversation>& call,
                                const v1::StreamViewRequest& first) {
  std::unique_lock lock(mutex_);
  if (stopping_) call->Cancel();
  call_ = call;
  lock.unlock();
  call->WriteLast(first);
  v1::StreamViewResponse response;
  const bool accepted = call->Read(response);
  if (accepted) call->Cancel();
  lock.lock();
  call_ = nullptr;
  lock.unlock();
  absl::Status ended = call->Finish();
  return accepted ? absl::OkStatus() : ended;
}

absl::Status StreamLink::Receive(v1::StreamViewResponse& response) {
  const bool starts_tile = response.has_tile() && response.tile().content().header().part_index() == 0;
  const uint64_t bytes = starts_tile ? response.tile().bytes() : 0;
  const bool cached = response.tile().content().header().unchanged();
  const size_t received = response.ByteSizeLong();
  std::unique_lock lock(mutex_);
  // The server's count leaves out tiles that it has dropped and the game has yet to let go of.
  wake_caller_.wait(lock, [&] {
    return stopping_ || bytes == 0 || dropped_bytes_ == 0 ||
           live_bytes_ + dropped_bytes_ + bytes <= settings_.budget_bytes();
  });
  lock.unlock();
  TERRANE_ASSIGN_OR_RETURN(std::optional<ViewStep> step, reader_.Read(response));

  lock.lock();
  status_.connected = true;
  status_.error = absl::OkStatus();
  status_.received_bytes += received;
  if (starts_tile) ++(cached ? status_.cached_tiles : status_.received_tiles);
  live_bytes_ = reader_.bytes();
  if (step) {
    for (const StreamedTilePtr& tile : step->drop) dropped_bytes_ += tile->bytes;
    // Only the newest of those that change no tile matters.
    if (!steps_.empty() && steps_.back().drop.empty() && steps_.back().show.empty()) steps_.pop_back();
    steps_.push_back(*std::move(step));
  }
  status_.peak_held_bytes = std::max(status_.peak_held_bytes, live_bytes_ + dropped_bytes_);
  return absl::OkStatus();
}

// It looks for work by the clock. On a busy machine, waking it could cost the game's thread its core.
void StreamLink::KeepSending() {
  std::unique_lock lock(mutex_);
  Clock::time_point last_request;
  while (!stopping_) {
    if (!garbage_.empty()) {
      std::vector<StreamedTilePtr> garbage = std::exchange(garbage_, {});
      lock.unlock();
      uint64_t bytes = 0;
      for (StreamedTilePtr& tile : garbage) bytes += std::exchange(tile, nullptr)->bytes;
      lock.lock();
      dropped_bytes_ -= bytes;
      wake_caller_.notify_one();
    }
    const bool cache_news = cache_ != nullptr && cache_->HasNews();
    const bool can_wait =
        settings_sent_ && !cache_news && std::ranges::equal(sent_viewers_, viewers_, IsSmallMove);
    if (opened_ && (cache_news || sequence_ != sent_sequence_) &&
        Clock::now() >= last_request + (can_wait ? kSmallMoveInterval : kRequestInterval)) {
      const std::shared_ptr<Conversation> call = call_;
      v1::StreamViewRequest request = NextRequest();
      if (cache_ != nullptr) cache_->TakeNews(request);
      lock.unlock();
      call->Write(request);  // If it fails, so does the reading.
      last_request = Clock::now();
      lock.lock();
    }
    if (!stopping_)
      wake_sender_.wait_for(lock, dropped_bytes_ > 0 ? kRequestInterval / 10 : kRequestInterval / 3);
  }
}

v1::StreamViewRequest StreamLink::NextRequest() {
  v1::StreamViewRequest request;
  if (!std::exchange(settings_sent_, true)) *request.mutable_settings() = settings_;
  Copy(viewers_, *request.mutable_viewers());
  sent_viewers_ = viewers_;
  request.set_sequence(sent_sequence_ = sequence_);
  return request;
}

}  // namespace terrane::client
