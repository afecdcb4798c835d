#include "client/cpp/editor.h"

#include <openssl/sha.h>

#include <random>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/channel.h"
#include "client/cpp/edit_messages.h"
#include "client/cpp/retries.h"
#include "client/cpp/seen_revisions.h"
#include "core/base/status_macros.h"

namespace terrane::client {
namespace {

std::string EditCall(const char* name) { return absl::StrCat("/terrane.v1.EditService/", name); }
std::string AdminCall(const char* name) { return absl::StrCat("/terrane.v1.WorldAdminService/", name); }

std::string NameOfFile(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, 0);
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return absl::BytesToHexString(digest);
}

template <class Request>
Request Changing(const ChangeOptions& options) {
  Request request;
  request.set_world(options.world);
  Copy(options, *request.mutable_options());
  return request;
}

template <class Request>
Request Reading(const ReadOptions& options) {
  Request request;
  request.set_world(options.world);
  if (options.revision) Copy(*options.revision, *request.mutable_revision()->mutable_exactly());
  return request;
}

std::string NewRequestId() {
  std::random_device random;
  std::string id;
  for (int word = 0; word < 4; ++word) absl::StrAppend(&id, absl::Hex(random(), absl::kZeroPad8));
  return id;
}

absl::Status CallAgainIfLost(Channel& channel, const std::string& path, const Channel::Message& request,
                             Channel::Message& response) {
  return Retries(channel).Run([&] { return channel.Call(path, request, response); });
}

// What `add` makes of all the replies of one call. A lost call starts again.
template <class Result, class Response>
absl::StatusOr<Result> Gather(Channel& channel, const std::string& path, const Channel::Message& request,
                              void (*add)(const Response&, Result&)) {
  Result result;
  Response response;
  TERRANE_RETURN_IF_ERROR(Retries(channel).Run([&] {
    result.clear();
    return channel.Stream(path, request, response, [&] {
      add(response, result);
      return absl::OkStatus();
    });
  }));
  return result;
}

void AddEdits(const v1::ListEditsResponse& response, std::vector<Edit>& all) { Copy(response.edits(), all); }

void AddRevisions(const v1::ListRevisionsResponse& response, std::vector<RevisionInfo>& all) {
  Copy(response.revisions(), all);
}

void AddPiece(const v1::SaveWorldResponse& response, std::string& archive) { archive += response.data(); }

absl::Status SendFile(Channel& channel, const std::string& sha256, std::string_view bytes) {
  constexpr size_t kPieceBytes = size_t{1} << 20;
  v1::FindMissingFilesRequest question;
  question.add_sha256(sha256);
  v1::FindMissingFilesResponse missing;
  TERRANE_RETURN_IF_ERROR(channel.Call("/terrane.v1.FileService/FindMissingFiles", question, missing));
  if (missing.sha256().empty()) return absl::OkStatus();

  const std::unique_ptr<Conversation> call = channel.Converse("/terrane.v1.FileService/UploadFile");
  v1::UploadFileRequest piece;
  piece.set_size(bytes.size());
  piece.set_sha256(sha256);
  bool open = true;  // If not, the server has answered early, and its answer says why.
  do {
    piece.set_data(std::string(bytes.substr(0, kPieceBytes)));
    bytes.remove_prefix(piece.data().size());
    open = call->Write(piece);
    piece.Clear();
  } while (open && !bytes.empty());
  if (open) call->EndRequests();
  for (v1::UploadFileResponse response; call->Read(response);) continue;
  return call->Finish();
}

std::string Describe(const v1::Problem& problem) {
  return absl::StrCat(problem.file_name(), problem.line() > 0 ? absl::StrCat(":", problem.line()) : "", ": ",
                      problem.key(), problem.key().empty() ? "" : ": ", problem.message());
}

}  // namespace

template <class Request, class Response>
absl::StatusOr<bool> Editor::Change(const std::string& path, Request& request, Response& response) const {
  const bool own_id = request.options().request_id().empty();
  if (own_id) request.mutable_options()->set_request_id(NewRequestId());
  Retries retries(client_.channel());
  const absl::Status ended = retries.Run([&] { return client_.channel().Call(path, request, response); });
  if (ended.ok()) return own_id && retries.retried();
  if (!client_.channel().has_connected() || !(absl::IsUnavailable(ended) || absl::IsDeadlineExceeded(ended)))
    return ended;
  return absl::Status(
      ended.code(),
      absl::StrCat(ended.message(), " (it applies only once if it is sent again with request id ",
                   request.options().request_id(), ")"));
}

template <class Request, class Response>
absl::StatusOr<Changed> Editor::Revert(const char* name, const ChangeOptions& options, bool force) const {
  auto request = Changing<Request>(options);
  request.set_force(force);
  Response response;
  TERRANE_ASSIGN_OR_RETURN(const bool retried, Change(EditCall(name), request, response));
  client_.seen_->Note(options.world, Read(response.revision()));
  return Changed{.revision = Read(response.revision()),
                 .changed = retried || !response.unchanged(),
                 .reverted = response.reverted()};
}

Changed Editor::Made(const std::string& world, const Revision& revision) const {
  client_.seen_->Forget(world);
  client_.seen_->Note(world, revision);
  return {world, revision};
}

absl::StatusOr<Changed> Editor::ApplyEdits(const ChangeOptions& options,
                                           const std::vector<EditOperation>& operations) const {
  auto request = Changing<v1::ApplyEditsRequest>(options);
  for (const EditOperation& operation : operations)
    TERRANE_RETURN_IF_ERROR(Write(operation, *request.add_operations()));
  v1::ApplyEditsResponse response;
  TERRANE_ASSIGN_OR_RETURN(const bool retried, Change(EditCall("ApplyEdits"), request, response));
  client_.seen_->Note(options.world, Read(response.revision()));
  Changed changed{.revision = Read(response.revision()), .changed = retried || !response.unchanged()};
  for (const v1::Problem& warning : response.warnings()) changed.warnings.push_back(Describe(warning));
  Copy(response.added(), changed.added);
  changed.edits_removed = response.removed();
  changed.edits_changed = response.changed();
  return changed;
}

absl::StatusOr<Changed> Editor::Undo(const ChangeOptions& options, const RevertOptions& revert) const {
  return Revert<v1::UndoRequest, v1::UndoResponse>("Undo", options, revert.force);
}

absl::StatusOr<Changed> Editor::Redo(const ChangeOptions& options, const RevertOptions& revert) const {
  return Revert<v1::RedoRequest, v1::RedoResponse>("Redo", options, revert.force);
}

absl::StatusOr<std::vector<Edit>> Editor::ListEdits(const ReadOptions& world,
                                                    const EditFilter& filter) const {
  auto request = Reading<v1::ListEditsRequest>(world);
  Copy(filter, request);
  return Gather(client_.channel(), EditCall("ListEdits"), request, AddEdits);
}

absl::StatusOr<std::vector<RevisionInfo>> Editor::ListRevisions(const std::string& world,
                                                                uint32_t limit) const {
  v1::ListRevisionsRequest request;
  request.set_world(world);
  request.set_limit(limit);
  return Gather(client_.channel(), EditCall("ListRevisions"), request, AddRevisions);
}

absl::StatusOr<std::string> Editor::UploadFile(std::string_view bytes) const {
  const std::string sha256 = NameOfFile(bytes);
  TERRANE_RETURN_IF_ERROR(
      Retries(client_.channel()).Run([&] { return SendFile(client_.channel(), sha256, bytes); }));
  return sha256;
}

absl::StatusOr<Changed> Editor::PutWorld(const ChangeOptions& options, const Toml& recipe,
                                         const PutOptions& put) const {
  auto request = Changing<v1::PutWorldRequest>(options);
  request.set_recipe(recipe.text);
  request.set_file_name(recipe.file_name);
  request.set_check_only(put.check_only);
  if (put.report_seconds) request.set_report_seconds(*put.report_seconds);
  Write(recipe.images, *request.mutable_images());
  v1::PutWorldResponse response;
  TERRANE_ASSIGN_OR_RETURN(const bool retried, Change(AdminCall("PutWorld"), request, response));
  if (response.created()) client_.seen_->Forget(response.world());
  client_.seen_->Note(response.world(), Read(response.revision()));
  std::string errors;
  for (const v1::Problem& error : response.errors())
    absl::StrAppend(&errors, errors.empty() ? "" : "\n", Describe(error));
  if (!errors.empty()) return absl::InvalidArgumentError(errors);
  Changed changed{response.world(), Read(response.revision()),
                  response.has_revision() && (retried || !response.unchanged())};
  for (const v1::Problem& warning : response.warnings()) changed.warnings.push_back(Describe(warning));
  const v1::EditReport& report = response.report();
  changed.report = {report.idle_count(), {}, report.moved_count(), {}, report.unexamined_count()};
  for (const auto& idle : report.idle()) changed.report.idle.push_back({idle.id(), idle.reason()});
  for (const auto& moved : report.moved())
    changed.report.moved.push_back(
        {moved.id(), {moved.at().x(), moved.at().z()}, moved.ground_rise(), moved.depth_rise()});
  return changed;
}

absl::StatusOr<Toml> Editor::GetRecipe(const ReadOptions& world) const {
  v1::GetRecipeResponse response;
  TERRANE_RETURN_IF_ERROR(CallAgainIfLost(client_.channel(), AdminCall("GetRecipe"),
                                          Reading<v1::GetRecipeRequest>(world), response));
  Toml recipe{response.recipe()};
  for (const v1::Image& image : response.images()) recipe.images[image.path()] = image.sha256();
  return recipe;
}

absl::StatusOr<Changed> Editor::ForkWorld(const ReadOptions& world, const std::string& name,
                                          const ForkOptions& fork) const {
  auto request = Reading<v1::ForkWorldRequest>(world);
  request.set_name(name);
  request.set_preview(fork.preview);
  request.set_idle_seconds(fork.idle_seconds);
  v1::ForkWorldResponse response;
  TERRANE_RETURN_IF_ERROR(client_.channel().Call(AdminCall("ForkWorld"), request, response));
  return Made(response.world(), Read(response.revision()));
}

absl::StatusOr<Comparison> Editor::CompareWorlds(const ReadOptions& world, const ReadOptions& other,
                                                 const CompareOptions& compare) const {
  auto request = Reading<v1::CompareWorldsRequest>(world);
  request.set_other_world(other.world);
  if (other.revision) Copy(*other.revision, *request.mutable_other_revision()->mutable_exactly());
  Copy(compare, request);
  v1::CompareWorldsResponse response;
  TERRANE_RETURN_IF_ERROR(CallAgainIfLost(client_.channel(), AdminCall("CompareWorlds"), request, response));
  return CopyAs<Comparison>(response);
}

absl::Status Editor::DeleteWorld(const std::string& world,
                                 const std::optional<Revision>& expected_revision) const {
  v1::DeleteWorldRequest request;
  request.set_world(world);
  if (expected_revision) Copy(*expected_revision, *request.mutable_expected_revision());
  v1::DeleteWorldResponse response;
  return client_.channel().Call(AdminCall("DeleteWorld"), request, response);
}

absl::StatusOr<std::string> Editor::SaveWorld(const std::string& world) const {
  v1::SaveWorldRequest request;
  request.set_world(world);
  return Gather(client_.channel(), AdminCall("SaveWorld"), request, AddPiece);
}

absl::StatusOr<Changed> Editor::RestoreWorld(std::string_view archive, const std::string& name) const {
  v1::RestoreWorldRequest request;
  request.set_world(name);
  TERRANE_ASSIGN_OR_RETURN(*request.mutable_sha256(), UploadFile(archive));
  v1::RestoreWorldResponse response;
  TERRANE_RETURN_IF_ERROR(client_.channel().Call(AdminCall("RestoreWorld"), request, response));
  return Made(response.world(), Read(response.revision()));
}

absl::StatusOr<Compacted> Editor::CompactWorld(const std::string& world, uint64_t keep,
                                               const std::optional<Revision>& expected_revision) const {
  v1::CompactWorldRequest request;
  if (expected_revision) Copy(*expected_revision, *request.mutable_expected_revision());
  request.set_world(world);
  request.set_keep(keep);
  v1::CompactWorldResponse response;
  TERRANE_RETURN_IF_ERROR(client_.channel().Call(AdminCall("CompactWorld"), request, response));
  return CopyAs<Compacted>(response);
}

absl::StatusOr<Verified> Editor::VerifyStore(const std::string& world) const {
  v1::VerifyStoreRequest request;
  request.set_world(world);
  v1::VerifyStoreResponse response;
  TERRANE_RETURN_IF_ERROR(CallAgainIfLost(client_.channel(), AdminCall("VerifyStore"), request, response));
  return CopyAs<Verified>(response);
}

}  // namespace terrane::client
