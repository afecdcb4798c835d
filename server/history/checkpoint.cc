#include "server/history/checkpoint.h"

#include <cstring>
#include <set>
#include <utility>

#include "absl/strings/str_split.h"
#include "core/base/status_macros.h"

namespace terrane {
namespace {

constexpr size_t kLeavesInPart = 2048;  // On average.

// The vocabulary's digest covers the source code, so no other layout of a leaf is ever read.
static_assert(sizeof(EditLeaf) == sizeof(Key) + 5 * sizeof(double) + 2 * sizeof(uint64_t));

std::vector<std::string> PartsOfPage(const std::string& name) {
  return absl::StrSplit(name, absl::ByLength(kPartNameBytes));
}

}  // namespace

absl::StatusOr<bool> Checkpoint::ReadHead() {
  TERRANE_ASSIGN_OR_RETURN(const std::string head, backend_->GetPart(world_, ""));
  if (head.empty() || Unseal(head, head_)) return !head.empty();
  return absl::DataLossError("its checkpoint is damaged");
}

absl::StatusOr<std::string> Checkpoint::ReadPart(const std::string& name) const {
  TERRANE_ASSIGN_OR_RETURN(std::string bytes, backend_->GetPart(world_, name));
  if (PartName(bytes) == name) return bytes;
  return absl::DataLossError("its checkpoint is damaged");
}

absl::StatusOr<std::optional<Checkpoint>> Checkpoint::Read(Backend& backend, int64_t world, PagePool& pool) {
  Checkpoint checkpoint(backend, world);
  TERRANE_ASSIGN_OR_RETURN(const bool exists, checkpoint.ReadHead());
  if (!exists) return std::nullopt;
  std::vector<EditTable::PagePtr> pages;
  for (const std::string& name : checkpoint.head_.pages()) {
    if (pages.emplace_back(pool.Find(name))) continue;
    std::vector<std::string> parts;
    for (const std::string& part : PartsOfPage(name)) {
      TERRANE_ASSIGN_OR_RETURN(parts.emplace_back(), checkpoint.ReadPart(part));
    }
    TERRANE_ASSIGN_OR_RETURN(pages.back(), EditTable::Page::Parse(parts, name));
  }
  TERRANE_ASSIGN_OR_RETURN(checkpoint.state_, FromStored(checkpoint.head_, pages));
  return checkpoint;
}

absl::StatusOr<Edits> Checkpoint::ReadIndex(const Key& vocabulary) const {
  if (head_.vocabulary() != vocabulary.view() || std::cmp_not_equal(head_.indices_size(), Edits::kIndices))
    return absl::FailedPreconditionError("its checkpoint is from another release");
  Edits edits;
  for (int index = 0; index < head_.indices_size(); ++index) {
    for (const std::string& name : head_.indices(index).parts()) {
      TERRANE_ASSIGN_OR_RETURN(const std::string bytes, ReadPart(name));
      std::vector<EditLeaf> leaves(bytes.size() / sizeof(EditLeaf));
      std::memcpy(leaves.data(), bytes.data(), leaves.size() * sizeof(EditLeaf));
      edits.AddLeaves(index, leaves);
    }
  }
  return edits;
}

absl::Status Checkpoint::Check(Backend& backend, int64_t world) {
  Checkpoint checkpoint(backend, world);
  TERRANE_RETURN_IF_ERROR(checkpoint.ReadHead().status());
  for (const std::string& page : checkpoint.head_.pages()) {
    for (const std::string& name : PartsOfPage(page))
      TERRANE_RETURN_IF_ERROR(checkpoint.ReadPart(name).status());
  }
  for (const stored::State::Index& index : checkpoint.head_.indices()) {
    for (const std::string& name : index.parts()) TERRANE_RETURN_IF_ERROR(checkpoint.ReadPart(name).status());
  }
  return absl::OkStatus();
}

absl::Status Checkpoint::Write(Backend& backend, int64_t world, const WorldState& state, const Edits* edits,
                               const Key& vocabulary, bool afresh) {
  TERRANE_ASSIGN_OR_RETURN(const std::set<std::string> present,
                           afresh ? std::set<std::string>() : backend.ListParts(world));
  stored::State head;
  ToStored(state, head);
  std::set<std::string> parts;
  for (const EditTable::PagePtr& page : state.edits.Pages()) {
    head.add_pages(page->name());
    const std::vector<std::string> names = PartsOfPage(page->name());
    auto name = names.begin();
    for (const std::span<const EditRecord> part : page->Parts()) {
      if (!present.contains(*name)) TERRANE_RETURN_IF_ERROR(backend.PutPart(world, *name, BytesOf(part)));
      parts.insert(*name++);
    }
  }
  for (size_t number = 0; edits != nullptr && number < Edits::kIndices; ++number) {
    head.set_vocabulary(std::string(vocabulary.view()));
    stored::State::Index& index = *head.add_indices();
    std::string bytes;
    absl::Status written;
    const auto end_part = [&] {
      const std::string& name = *parts.insert(PartName(bytes)).first;
      index.add_parts(name);
      if (written.ok() && !present.contains(name)) written = backend.PutPart(world, name, bytes);
      bytes.clear();
    };
    edits->index(number).ForEach(kEverywhere, 0, [&](const EditLeaf& leaf) {
      bytes.append(reinterpret_cast<const char*>(&leaf), sizeof(leaf));
      // A leaf's own digest ends a part, so that an edit changes only the part that it falls in.
      if (leaf.digest.Word() % kLeavesInPart == 0) end_part();
    });
    if (!bytes.empty()) end_part();
    TERRANE_RETURN_IF_ERROR(written);
  }
  return backend.SetCheckpoint(world, Sealed(head), parts);
}

}  // namespace terrane
