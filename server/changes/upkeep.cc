// CompactWorld and VerifyStore.
#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/strip.h"
#include "server/changes/requests.h"
#include "server/history/log_reader.h"

namespace terrane {
namespace {

// A client retries for minutes, so this is ample.
constexpr WallTime kRequestsKept = WallTime{24} * 3600 * 1000;

// The history as far as the first entry of the log.
absl::StatusOr<History> StartOf(Backend& backend, const WorldRow& world) {
  const absl::Status enough = absl::OutOfRangeError("");
  History start;
  const absl::Status read =
      ReadEntries(backend, world, 0, "", [&](uint64_t, const std::string& entry) -> absl::Status {
        TERRANE_RETURN_IF_ERROR(start.Replay(entry));
        return enough;
      });
  if (read != enough) return read.ok() ? absl::DataLossError("its log is empty") : read;
  return start;
}

// Aborted if another server changes the world first.
absl::Status Compact(EditableWorlds& worlds, OpenWorld& world, uint64_t keep,
                     v1::CompactWorldResponse& response) {
  const History& history = world.history();
  const uint64_t before = history.ledger().first();
  Compaction compaction{.first = std::max(before, history.newest() - std::min(keep, history.newest()) + 1),
                        .newest = history.newest(),
                        .requests_since = worlds.Now() - kRequestsKept};
  response.set_world(world.name());
  *response.mutable_revision() = ToProto(history.state().revision);
  response.set_oldest(compaction.first);
  response.set_discarded(compaction.first - before);
  const auto start = [&] { return StartOf(worlds.backend(), world.row()); };
  // With nothing to discard, a damaged first entry is still worth replacing.
  if (compaction.first == before && (before == 1 || world.preview() || !absl::IsDataLoss(start().status())))
    return absl::OkStatus();
  if (world.preview()) return absl::InvalidArgumentError("a preview cannot be compacted");
  TERRANE_ASSIGN_OR_RETURN(const std::vector<WorldRow> rows, worlds.backend().ListWorlds());
  for (const WorldRow& row : rows) {
    if (!row.preview || row.preview->base != world.id()) continue;
    return absl::FailedPreconditionError(
        fmt::format("world {} has the preview {}, which needs its history; close the editor and wait, or "
                    "delete the preview",
                    Quoted(world.name()), Quoted(row.name)));
  }
  TERRANE_RETURN_IF_ERROR(world.FileLedger());  // So that its requests are kept.
  TERRANE_ASSIGN_OR_RETURN(const std::string entry,
                           history.CompactedEntry(compaction.first, start, compaction.files));
  compaction.entry = entry;
  // Changes that other servers make meanwhile can stand, unless they take back what is being discarded.
  constexpr int kAttempts = 100;
  for (int attempt = 1;; ++attempt) {
    const absl::Status status = worlds.backend().Compact(world.id(), compaction);
    if (!absl::IsAborted(status) || attempt == kAttempts || !world.CatchUp().ok()) return status;
    TERRANE_RETURN_IF_ERROR(history.ledger().Read(
        compaction.newest + 1, history.newest(), Detail::kWhole, [&](const RevisionPtr& later) {
          AddFilesOf(*later, compaction.files);
          const uint64_t target = later->summary.reverted();
          return target > 0 && target <= compaction.first ? status : absl::OkStatus();
        }));
    compaction.newest = history.newest();
  }
}

absl::Status Replaced() { return absl::UnavailableError("the world has just been replaced; try again"); }

bool Equal(const RevisionRecord& a, const RevisionRecord& b) {
  const auto same = [](const EditDelta& one, const EditDelta& other) {
    return one.before.bytes() == other.before.bytes() && one.after.bytes() == other.after.bytes();
  };
  return a.summary.hash() == b.summary.hash() && std::ranges::equal(a.deltas, b.deltas, same);
}

// Replays one world's whole log, and holds all that was derived from it to the result.
class Inspection {
 public:
  Inspection(EditableWorlds& worlds, OpenWorld& world, v1::VerifyStoreResponse& response)
      : worlds_(worlds), backend_(worlds.backend()), world_(world), response_(response) {}

  absl::Status Run() {
    std::unique_lock lock(world_.writing());
    const History served = world_.history();
    const absl::StatusOr<VersionPtr> head = world_.head();
    lock.unlock();
    filed_ = served.ledger().filed();
    const absl::Status replayed = Replay(served);
    response_.set_worlds(response_.worlds() + 1);
    response_.set_revisions(response_.revisions() + std::max(history_.newest() + 1, first_) - first_);
    if (!head.ok() && !absl::IsUnavailable(head.status())) {
      Note(v1::SEVERITY_DAMAGED, head.status());
    } else if (absl::IsDataLoss(replayed)) {
      Note(v1::SEVERITY_DAMAGED,
           absl::DataLossError(fmt::format("{}. What is served does not rest on it, but no archive can be "
                                           "saved. Restore the world from a backup, or discard "
                                           "that history with `terrane world compact`",
                                           std::string(replayed.message()))));
    } else {
      TERRANE_RETURN_IF_ERROR(replayed);
    }
    for (const std::string& sha256 : files_) {
      const absl::Status read = worlds_.maker().images().Read(sha256).status();
      if (absl::IsUnavailable(read)) return read;
      if (!read.ok())
        Note(v1::SEVERITY_DAMAGED,
             absl::DataLossError(fmt::format("{}. Delete the world, and restore it from an archive",
                                             std::string(read.message()))));
    }
    if (!head.ok()) return absl::OkStatus();
    if (const IdleEdits idle = (*head)->edits.FindIdle(); idle.count > 0)
      Note(v1::SEVERITY_NOTICE, absl::UnknownError(DescribeIdle(idle)));
    return CheckCheckpoint();
  }

 private:
  void Note(v1::Severity severity, const absl::Status& what) {
    v1::Finding& finding = *response_.add_findings();
    finding.set_severity(severity);
    finding.set_world(world_.name());
    finding.set_message(
        std::string(absl::StripPrefix(what.message(), fmt::format("world {}: ", Quoted(world_.name())))));
  }

  absl::Status Replay(const History& served) {
    history_ = {{}, RevisionLedger(backend_, world_.row(), 0)};
    first_ = world_.row().first;
    if (const std::optional<Preview>& preview = world_.preview()) {
      TERRANE_ASSIGN_OR_RETURN(WorldState start, served.StateAt(preview->base_revision));
      history_ = {std::move(start), served.ledger().UpTo(preview->base_revision)};
      first_ = preview->base_revision + 1;
    }
    const absl::Status replayed =
        ReplayEntries(backend_, world_.row(), history_, [this] { return CheckLedger(); });
    if (absl::IsAborted(replayed)) return Replaced();
    TERRANE_RETURN_IF_ERROR(CheckLedger());
    if (history_.newest() == 0) return replayed;
    AddFilesOf(*history_.state().recipe, files_);
    history_.state().edits.ForEach([this](const EditRecord& edit) { AddFilesOf(edit, files_); });
    return replayed;
  }

  // Compares what has been replayed with what is filed, and files it again if they differ.
  absl::Status CheckLedger() {
    RevisionLedger& replayed = history_.ledger();
    for (const RevisionPtr& revision : replayed.unfiled()) AddFilesOf(*revision, files_);
    const uint64_t last = std::min(filed_, history_.newest());
    auto expected = replayed.unfiled().begin();
    const absl::Status compared =
        RevisionLedger(backend_, world_.row(), filed_)
            .Read(replayed.filed() + 1, last, Detail::kSummary, [&](const RevisionPtr& filed) {
              return filed->summary.hash() == (*expected++)->summary.hash() ? absl::OkStatus()
                                                                            : absl::DataLossError("");
            });
    absl::Status status = compared;
    // What the first revision of a compacted log did is not kept.
    const uint64_t from = std::max(replayed.filed(), replayed.first() > 1 ? replayed.first() : 0) + 1;
    if (status.ok()) {
      status = RevisionLedger(backend_, world_.row(), filed_)
                   .Read(from, last, Detail::kWhole, [&](const RevisionPtr& filed) {
                     return Equal(*filed, *replayed.unfiled()[filed->summary.number() - replayed.filed() - 1])
                                ? absl::OkStatus()
                                : absl::DataLossError("");
                   });
    }
    if (absl::IsDataLoss(status)) {
      // What a compaction has just discarded is no damage.
      TERRANE_ASSIGN_OR_RETURN(const LogPart ends, backend_.ReadLog(world_.id(), history_.newest()));
      if (ends.first != world_.row().first) return Replaced();
      status = replayed.File();
      if (status.ok())
        Note(v1::SEVERITY_MENDED,
             absl::UnknownError(
                 "its record of old revisions was damaged, and has been made again from the log"));
    }
    if (status.ok()) replayed.Forget(last);
    return status;
  }

  absl::Status CheckCheckpoint() {
    absl::Status status = Checkpoint::Check(backend_, world_.id());
    // It may have been replaced while it was read.
    if (absl::IsDataLoss(status)) status = Checkpoint::Check(backend_, world_.id());
    if (!absl::IsDataLoss(status)) return status;
    world_.DistrustCheckpoint();
    TERRANE_RETURN_IF_ERROR(world_.Settle(/*now=*/true));
    Note(v1::SEVERITY_MENDED, absl::UnknownError("its checkpoint was damaged, and has been written again"));
    return absl::OkStatus();
  }

  EditableWorlds& worlds_;
  Backend& backend_;
  OpenWorld& world_;
  v1::VerifyStoreResponse& response_;
  History history_;
  uint64_t first_ = 1;
  uint64_t filed_ = 0;
  std::set<std::string> files_;
};

}  // namespace

absl::StatusOr<v1::CompactWorldResponse> CompactWorld(EditableWorlds& worlds,
                                                      const v1::CompactWorldRequest& request) {
  v1::CompactWorldResponse response;
  ChangeTerms terms{.expected_hash = request.expected_revision().hash()};
  if (request.has_expected_revision()) terms.expected_number = request.expected_revision().number();
  TERRANE_RETURN_IF_ERROR(worlds.With(request.world(), [&](OpenWorld& world) -> absl::Status {
    TERRANE_RETURN_IF_ERROR(terms.Check(world.name(), world.history()));
    const absl::Status status = Compact(worlds, world, std::max<uint64_t>(request.keep(), 1), response);
    if (absl::IsAborted(status))
      return absl::AbortedError("another server changed the world first; try again");
    return status;
  }));
  TERRANE_RETURN_IF_ERROR(worlds.Refresh());
  return response;
}

absl::StatusOr<v1::VerifyStoreResponse> VerifyStore(EditableWorlds& worlds,
                                                    const v1::VerifyStoreRequest& request) {
  constexpr int kMostFindings = 1000;
  v1::VerifyStoreResponse response;
  std::vector<std::string> names = {request.world()};
  if (request.world().empty()) {
    TERRANE_ASSIGN_OR_RETURN(const std::vector<std::string> faults, worlds.backend().CheckIntegrity());
    for (const std::string& fault : faults) {
      response.add_findings()->set_severity(v1::SEVERITY_DAMAGED);
      response.mutable_findings()->rbegin()->set_message(
          fault + ". Save the worlds that can be saved, and restore them in a new store");
    }
    TERRANE_ASSIGN_OR_RETURN(const std::vector<WorldRow> rows, worlds.backend().ListWorlds());
    names.clear();
    for (const WorldRow& row : rows) names.push_back(row.name);
  }
  for (const std::string& name : names) {
    const auto world = worlds.Reach(name);
    if (absl::IsNotFound(world.status()) && request.world().empty()) continue;  // It has just been deleted.
    TERRANE_RETURN_IF_ERROR(world.status());
    const absl::Status inspected = Inspection(worlds, **world, response).Run();
    if (!absl::IsNotFound(inspected)) TERRANE_RETURN_IF_ERROR(inspected);
  }
  auto& findings = *response.mutable_findings();
  std::stable_sort(findings.pointer_begin(), findings.pointer_end(),
                   [](const auto* a, const auto* b) { return a->severity() > b->severity(); });
  response.set_unlisted(std::max(findings.size() - kMostFindings, 0));
  findings.DeleteSubrange(findings.size() - static_cast<int>(response.unlisted()),
                          static_cast<int>(response.unlisted()));
  return response;
}

}  // namespace terrane
