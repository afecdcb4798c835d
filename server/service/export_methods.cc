// The methods of ExportService.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <utility>

#include "core/formats/toml/image_paths.h"
#include "server/changes/requests.h"
#include "server/service/methods.h"
#include "server/service/region_export.h"

namespace terrane {
namespace {

constexpr size_t kFilePieceBytes = size_t{1000} << 10;
// Each takes room on disk until its caller has read it all.
constexpr int kMaxExports = 4;
std::atomic<int> exports_under_way = 0;

// One call's files, in a temporary folder that goes with it.
class ExportedFiles {
 public:
  ExportedFiles() : has_room_(++exports_under_way <= kMaxExports) {}
  ExportedFiles(const ExportedFiles&) = delete;
  ExportedFiles& operator=(const ExportedFiles&) = delete;
  ~ExportedFiles() {
    std::error_code ignored;
    if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
    --exports_under_way;
  }

  bool has_room() const { return has_room_; }
  void Cancel() { cancelled_ = true; }

  absl::Status Write(Service& service, const RequestContext& context, const Snapshot& snapshot,
                     const v1::ExportRegionRequest& request) {
    std::error_code error;
    std::string folder = std::filesystem::temp_directory_path(error) / "terrane-export-XXXXXX";
    if (error || mkdtemp(folder.data()) == nullptr)
      return absl::FailedPreconditionError("the server can make no folder in $TMPDIR or /tmp");
    folder_ = folder;
    TERRANE_ASSIGN_OR_RETURN(names_, WriteRegion(
                                         request, snapshot, service.scheduler(), context.priority,
                                         [&] { return !cancelled_ && !service.draining(); }, folder_));
    return absl::OkStatus();
  }

  Reply NextPiece() {
    v1::ExportRegionResponse piece;
    piece.set_name(*names_.begin());
    if (!file_.is_open()) file_.open(folder_ / piece.name(), std::ios::binary);
    std::string& data = *piece.mutable_data();
    data.resize(kFilePieceBytes);
    data.resize(file_.read(data.data(), std::ssize(data)).gcount());
    if (file_.eof()) {
      file_ = {};
      names_.erase(names_.begin());
    }
    if (file_.fail()) return {.end = absl::InternalError("the server cannot read " + piece.name())};
    return names_.empty() ? LastReply(piece) : Reply{ReplyMessage{piece.SerializeAsString()}};
  }

 private:
  const bool has_room_;
  std::atomic<bool> cancelled_ = false;
  std::filesystem::path folder_;
  std::set<std::string> names_;  // Those that are still to send.
  std::ifstream file_;           // The first of them.
};

// A waiting thread would not hear by itself that the caller has left.
class ExportCall final : public ReplyStream {
 public:
  ExportCall(ReplyStreamPtr replies, std::weak_ptr<ExportedFiles> files)
      : replies_(std::move(replies)), files_(std::move(files)) {}

  void Next(std::function<void(Reply)> receive) override { replies_->Next(std::move(receive)); }
  void Cancel() override {
    if (const auto files = files_.lock()) files->Cancel();
    replies_->Cancel();
  }

 private:
  const ReplyStreamPtr replies_;
  const std::weak_ptr<ExportedFiles> files_;
};

absl::StatusOr<ReplyStreamPtr> ExportRegion(Service& service, const RequestContext& given,
                                            v1::ExportRegionRequest request) {
  TERRANE_ASSIGN_OR_RETURN(const RequestContext context, WithPriority(given, v1::PRIORITY_BULK));
  TERRANE_ASSIGN_OR_RETURN(const Snapshot snapshot,
                           ReadSnapshot(service, context.caller, request.world(), request.revision()));
  const auto files = std::make_shared<ExportedFiles>();
  if (!files->has_room())
    return absl::ResourceExhaustedError(fmt::format("{} exports are under way; try again", kMaxExports));
  const auto start = [&service, context, snapshot, files, request = std::move(request)] {
    if (const absl::Status written = files->Write(service, context, snapshot, request); !written.ok())
      return ReplyWith({.end = written});
    return ReplyOnThreads(service.waiting_threads(), {"exported files", context.priority.client},
                          [files] { return files->NextPiece(); });
  };
  return std::make_shared<ExportCall>(
      StartOnThreads(service.waiting_threads(), {"exports", context.priority.client}, start), files);
}

bool IsTexture(const WorldInfo& world, const std::string& path) {
  return std::ranges::any_of(world.surfaces, [&path](const SurfaceInfo& surface) {
    return PortablePath(surface.texture) == path || PortablePath(surface.normal_texture) == path;
  });
}

absl::StatusOr<std::string> HashOfImage(EditableWorlds& worlds, const Caller& caller,
                                        const Snapshot& snapshot, const std::string& path) {
  const WorldInfo& info = snapshot.world->info;
  v1::RevisionSelector revision;
  revision.mutable_exactly()->set_number(snapshot.revision);
  revision.mutable_exactly()->set_hash(snapshot.revision_hash.Hex());
  TERRANE_ASSIGN_OR_RETURN(const auto world, WorldWith(worlds, info.name, ChoiceOf(revision)));
  TERRANE_ASSIGN_OR_RETURN(const WorldState state, world->ReadState(ChoiceOf(revision)));
  const Images images = ImagesOf(state.recipe->recipe().images());
  if (images.contains(path) && (caller.On(info.name) == Rights::kAdmin || IsTexture(info, path)))
    return images.at(path);
  return absl::NotFoundError(fmt::format("the recipe has no image {} that you may see", Quoted(path)));
}

absl::StatusOr<ReplyStreamPtr> GetImage(Service& service, const RequestContext& context,
                                        v1::GetImageRequest request) {
  TERRANE_ASSIGN_OR_RETURN(EditableWorlds* const worlds, service.editable_worlds());
  TERRANE_ASSIGN_OR_RETURN(const Snapshot snapshot,
                           ReadSnapshot(service, context.caller, request.world(), request.revision()));
  const Errand errand = {"images", context.priority.client};
  const auto start = [=, &service, caller = context.caller]() -> absl::StatusOr<ReplyStreamPtr> {
    v1::GetImageResponse piece;
    TERRANE_ASSIGN_OR_RETURN(*piece.mutable_sha256(),
                             HashOfImage(*worlds, caller, snapshot, PortablePath(request.path())));
    if (piece.sha256() == request.unless_sha256()) return ReplyWith(LastReply(piece));
    TERRANE_ASSIGN_OR_RETURN(std::string bytes, worlds->maker().images().Read(piece.sha256()));
    return ReplyOnThreads(
        service.waiting_threads(), errand, [piece, bytes = std::move(bytes), sent = size_t{0}]() mutable {
          piece.set_data(bytes.substr(sent, kFilePieceBytes));
          sent += piece.data().size();
          return sent == bytes.size() ? LastReply(piece) : Reply{ReplyMessage{piece.SerializeAsString()}};
        });
  };
  return StartOnThreads(service.waiting_threads(), errand, [start] { return OrRefusal(start()); });
}

}  // namespace

std::vector<Method> ExportMethods() {
  return {StreamingMethod("/terrane.v1.ExportService/ExportRegion", ExportRegion),
          StreamingMethod("/terrane.v1.ExportService/GetImage", GetImage)};
}

}  // namespace terrane
