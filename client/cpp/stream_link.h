// The Streamer's threads: one calls the server and decodes, and one sends requests and frees tiles.
#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "client/cpp/channel.h"
#include "client/cpp/stream_reader.h"

namespace terrane::client {

// Thread-safe. The game's thread holds its lock for no longer than it takes to move a few pointers.
class StreamLink {
 public:
  static absl::StatusOr<std::unique_ptr<StreamLink>> Start(const v1::ViewSettings& settings,
                                                           const StreamerOptions& options);
  ~StreamLink();

  void SetViewers(std::span<const Viewer> viewers);
  void SetSettings(v1::ViewSettings settings);
  void SetToken(std::string token);
  // Takes the tiles that the game is done with, and gives it the next steps.
  std::vector<ViewStep> Exchange(std::vector<StreamedTilePtr> retired, size_t enough_tiles);
  // With the sequence number of the newest settings and viewers.
  std::pair<StreamerStatus, uint32_t> Status() const;

 private:
  StreamLink(const StreamerOptions& options, std::unique_ptr<StreamCache> cache);

  void KeepCalling();
  absl::Status Call();
  absl::Status AskWhy(const std::shared_ptr<Conversation>& call, const v1::StreamViewRequest& first);
  absl::Status Receive(v1::StreamViewResponse& response);
  void KeepSending();
  // REQUIRES: `mutex_`.
  v1::StreamViewRequest NextRequest();

  const std::string server_;
  const std::string baked_;
  const std::unique_ptr<StreamCache> cache_;  // May be null.
  StreamReader reader_;                       // For the calling thread alone.

  mutable std::mutex mutex_;
  std::condition_variable wake_caller_;
  std::condition_variable wake_sender_;
  bool stopping_ = false;
  Credentials credentials_;
  v1::ViewSettings settings_;
  std::vector<Viewer> viewers_;
  uint32_t sequence_ = 0;
  uint32_t sent_sequence_ = 0;
  std::vector<Viewer> sent_viewers_;
  bool settings_sent_ = false;
  std::shared_ptr<Conversation> call_;
  bool opened_ = false;  // The call has its first request, so it takes more.
  std::deque<ViewStep> steps_;
  std::vector<StreamedTilePtr> garbage_;
  uint64_t dropped_bytes_ = 0;  // Of tiles that the server counts as gone, but that are not yet freed.
  uint64_t live_bytes_ = 0;     // Of the others.
  StreamerStatus status_;

  std::thread sender_;
  std::thread caller_;
};

}  // namespace terrane::client
