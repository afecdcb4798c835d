#include "server/service/tile_stream.h"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "proto/codec/tile_codec.h"
#include "proto/codec/world_codec.h"
#include "server/service/methods.h"
#include "server/service/tile_messages.h"
#include "server/tiles/tile_kinds.h"

namespace terrane {
namespace {

// Enough tiles under way to keep every worker busy, and few enough that calls take turns.
constexpr size_t kTilesPerWorker = 4;
constexpr size_t kMinTilesAhead = 16;
// So that a client's bound on bytes also keeps it well short of filling the scheduler's queue.
constexpr size_t kLeastGuess = size_t{16} << 10;
constexpr int kSinglePartField = v1::GetHeightTileResponse::kPartFieldNumber;

class TileStream final : public ReplyStream, public std::enable_shared_from_this<TileStream> {
 public:
  TileStream(Service& service, RequestContext context, Snapshot snapshot, v1::GetTilesRequest request,
             TileCall call)
      : service_(service),
        context_(std::move(context)),
        snapshot_(std::move(snapshot)),
        revision_(RevisionOf(snapshot_)),
        request_(std::move(request)),
        call_(call),
        max_ahead_(std::max(kMinTilesAhead, kTilesPerWorker * service.scheduler().threads())) {}
  ~TileStream() override { CountBytes(-static_cast<int64_t>(bytes_)); }

  void Next(std::function<void(Reply)> receive) override {
    std::unique_lock lock(mutex_);
    receive_ = std::move(receive);
    Pump(lock);
  }

  void Cancel() override {
    std::unique_lock lock(mutex_);
    stop_.Update(absl::CancelledError("the call was cancelled"));
    Pump(lock);
  }

 private:
  struct Tile {
    int index = 0;
    Key key;
    size_t bytes = 0;  // What it counts for: a guess until it is made.
    RequestId request = 0;
    absl::StatusOr<std::shared_ptr<const EncodedTile>> result = nullptr;  // Null if unchanged.
    size_t parts_sent = 0;
  };

  // Does all that can be done now. Each action releases the lock and may call back in, so one thread at a
  // time acts and the others only leave word. That keeps actions in order, and the stack flat.
  void Pump(std::unique_lock<std::mutex>& lock) {
    if (std::exchange(pumping_, true)) return;
    while (DropWork(lock) || StartTile(lock) || Answer(lock)) {
    }
    pumping_ = false;
  }

  bool DropWork(std::unique_lock<std::mutex>& lock) {
    if (stop_.ok() || making_.empty()) return false;
    const std::map<int, Tile> dropped = std::exchange(making_, {});
    lock.unlock();
    for (const auto& [index, tile] : dropped) service_.scheduler().Abandon(tile.request);
    lock.lock();
    return true;
  }

  bool Answer(std::unique_lock<std::mutex>& lock) {
    if (!receive_ || (stop_.ok() && ready_.empty() && !AllSent())) return false;
    Reply reply;
    if (stop_.ok() && !ready_.empty()) {
      if (call_ == TileCall::kSingle) stop_ = ready_.front().result.status();
      if (stop_.ok()) reply.message = TakeMessage();
    }
    if (!stop_.ok() || AllSent()) reply.end = stop_;
    reply.more_is_ready = !ready_.empty();
    const auto receive = std::exchange(receive_, nullptr);
    lock.unlock();
    receive(std::move(reply));
    lock.lock();
    return true;
  }

  bool StartTile(std::unique_lock<std::mutex>& lock) {
    const size_t ahead = making_.size() + ready_.size();
    if (!stop_.ok() || started_ == request_.tiles_size() || ahead >= max_ahead_) return false;
    // With only cached tiles ahead, this can wait for the next Next. Work that goes on after an answer makes
    // gRPC wake another thread to ask for the next.
    if (!receive_ && making_.empty() && !ready_.empty()) return false;
    if (std::chrono::system_clock::now() > context_.deadline) {
      stop_ = absl::DeadlineExceededError("the deadline passed");
      return true;
    }
    const v1::TileQuery& query = request_.tiles(started_);
    absl::StatusOr<TilePlan> plan = PlanTile(snapshot_.world, query, request_.encoding());
    if (!plan.ok()) {
      ready_.push_back({.index = started_++, .result = plan.status()});
      return true;
    }
    if (!query.unless_key().empty() && query.unless_key() == plan->key.Hex()) {
      ready_.push_back({.index = started_++, .key = plan->key});
      return true;
    }
    const size_t guess = std::max({plan->expected_bytes, largest_, kLeastGuess});
    if (ahead > 0 && (bytes_ + guess > size_t{kMaxStreamBytes} || !context_.client->MayWorkAhead()))
      return false;

    const int index = started_++;
    if (const Product hit = service_.scheduler().Finished(plan->step.info.key); hit.value != nullptr) {
      Accept({.index = index, .key = plan->key}, hit);
      return true;
    }
    Resize(making_[index] = {.index = index, .key = plan->key}, guess);
    lock.unlock();
    const RequestId id =
        service_.scheduler().Submit(std::move(plan->step), context_.priority,
                                    std::bind_front(&TileStream::OnMade, shared_from_this(), index));
    lock.lock();
    if (const auto unfinished = making_.find(index); unfinished != making_.end())
      unfinished->second.request = id;
    return true;
  }

  void OnMade(int index, const absl::StatusOr<Product>& product) {
    std::unique_lock lock(mutex_);
    auto made = making_.extract(index);
    if (made.empty()) return;
    Accept(std::move(made.mapped()), product);
    Pump(lock);
  }

  void Accept(Tile made, const absl::StatusOr<Product>& product) {
    Tile& tile = ready_.emplace_back(std::move(made));
    Resize(tile, product.ok() ? product->bytes : 0);
    largest_ = std::max(largest_, tile.bytes);
    if (product.ok()) {
      tile.result = std::static_pointer_cast<const EncodedTile>(product->value);
    } else {
      tile.result = product.status();
    }
  }

  // The next message of the first ready tile. The header has the same field in every kind of response.
  ReplyMessage TakeMessage() {
    Tile& tile = ready_.front();
    const v1::TileQuery& query = request_.tiles(tile.index);
    v1::GetTilesResponse response;
    response.set_index(tile.index);
    v1::TileHeader& header = *response.mutable_header();
    header.set_kind(query.kind());
    *header.mutable_address() = ToProto(FromProto(query.address()));
    *header.mutable_revision() = revision_;
    const std::shared_ptr<const EncodedTile> made = tile.result.value_or(nullptr);
    const std::shared_ptr<const EncodedTile> encoded = request_.headers_only() ? nullptr : made;
    if (tile.result.ok()) {
      header.set_key(tile.key.Hex());
      header.set_unchanged(made == nullptr);
    } else {
      SetError(tile.result.status(), response);
    }
    const int field =
        encoded == nullptr || call_ == TileCall::kSingle ? kSinglePartField : PartField(query.kind());
    ReplyMessage message = TileMessage(std::move(response), encoded, tile.parts_sent++, field);
    if (encoded == nullptr || tile.parts_sent == encoded->parts.size()) {
      Resize(tile, 0);
      ready_.pop_front();
    }
    return message;
  }

  void CountBytes(int64_t change) {
    service_.metrics().AddStreamBytes(change);
    context_.client->AddTileBytes(change);
  }

  void Resize(Tile& tile, size_t bytes) {
    CountBytes(static_cast<int64_t>(bytes) - static_cast<int64_t>(tile.bytes));
    bytes_ += bytes - std::exchange(tile.bytes, bytes);
  }

  bool AllSent() const { return started_ == request_.tiles_size() && making_.empty() && ready_.empty(); }

  Service& service_;
  const RequestContext context_;
  const Snapshot snapshot_;
  const v1::Revision revision_;
  const v1::GetTilesRequest request_;
  const TileCall call_;
  const size_t max_ahead_;

  std::mutex mutex_;
  bool pumping_ = false;
  std::function<void(Reply)> receive_;
  absl::Status stop_;
  int started_ = 0;
  std::map<int, Tile> making_;
  std::deque<Tile> ready_;
  size_t bytes_ = 0;    // Of the tiles in making_ and ready_.
  size_t largest_ = 0;  // Of those made so far.
};

}  // namespace

ReplyStreamPtr StreamTiles(Service& service, RequestContext context, Snapshot snapshot,
                           v1::GetTilesRequest request, TileCall call) {
  return std::make_shared<TileStream>(service, std::move(context), std::move(snapshot), std::move(request),
                                      call);
}

}  // namespace terrane
