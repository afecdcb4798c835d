// Archives, with the readings and compacted logs in them, as far as serving the world that one restores, and
// loading it again from its checkpoint. An input is a byte that chooses a tile, and then an archive without
// its checksum, which no fuzzer could forge.
#include "server/history/archive.h"

#include <spdlog/spdlog.h>

#include "server/changes/changes.h"
#include "server/store/sqlite/sqlite_backend.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/tiles.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/shared_data.h"

namespace terrane::fuzz {
namespace {

template <class Response>
void ReadAll(const absl::StatusOr<Pages<Response>>& pages) {
  Expect(pages.ok(), "a restored world can be listed");
  for (Response page; !(*pages)(page).value_or(true);) page.Clear();
}

std::string Unsigned(const std::string& archive) {
  return archive.substr(0, archive.size() - Sha256Hex("").size());
}

EditableWorlds StoreIn(const ScratchFolder& folder) {
  return EditableWorlds(OpenSqliteBackend(folder.path() + "/worlds.db").value(), [] { return WallTime{1}; });
}

void ExpectSaved(EditableWorlds& worlds) {
  const absl::StatusOr<std::string> saved = SaveWorld(worlds, {});
  Expect(saved.ok() && ReadArchive(*saved).ok(), "a restored world can be saved");
}

// What a restart reads is a checkpoint, and then a compacted log.
void Restart(const ScratchFolder& folder, const Key& newest, int choice) {
  EditableWorlds worlds = StoreIn(folder);
  Expect(worlds.Refresh().ok(), "the store opens again");
  const absl::StatusOr<Snapshot> loaded = worlds.Read("", {});
  Expect(loaded.ok() && loaded->revision_hash == newest, "a checkpoint gives the same revision");
  MakeSomeTile(loaded->world, choice);
  Undo(worlds, {}).IgnoreError();
  Redo(worlds, {}).IgnoreError();
  Expect(VerifyStore(worlds, {}).ok(), "a restored world can be verified");
  ExpectSaved(worlds);
  if (CompactWorld(worlds, {}).ok()) ExpectSaved(worlds);
}

// A world with this edit, which is then undone and redone. It is saved whole, and compacted.
void AddSeedsOf(const std::string& edit, char reader, std::vector<std::string>& seeds) {
  const ScratchFolder folder;
  EditableWorlds worlds = StoreIn(folder);
  const Recipe recipe{
      "name = 'a'\ngrid.cells = 32\nheight = [{ type = 'noise', octaves = 2, amplitude = 9 },\n"
      "{ type = 'river', points = [[0, 0], [20, 20]] }]\nspecies = [{ name = 'pine', density = 900 }]"};
  v1::ApplyEditsRequest request;
  request.add_operations()->mutable_add()->set_toml(edit);
  request.mutable_operations(0)->mutable_add()->set_lifetime_seconds(60);
  Expect(CreateWorld(worlds, "a", {}, recipe).ok() && ApplyEdits(worlds, request, TakeReadings).ok() &&
             Undo(worlds, {}).ok() && Redo(worlds, {}).ok(),
         "a seed's edit can be made");
  v1::CompactWorldRequest compaction;
  for (const int keep : {4, 3}) {
    compaction.set_keep(keep);
    Expect(CompactWorld(worlds, compaction).ok(), "a seed can be compacted");
    seeds.push_back(reader + Unsigned(SaveWorld(worlds, {}).value()));
  }
}

}  // namespace

void Try(std::string_view input) {
  spdlog::set_level(spdlog::level::off);
  const int choice = Choose(input, 256);
  ReadArchive(input).IgnoreError();
  const std::string bytes = std::string(input) + Sha256Hex(input);
  if (!ReadArchive(bytes).ok()) return;

  const ScratchFolder folder;
  EditableWorlds worlds = StoreIn(folder);
  v1::RestoreWorldRequest restore;
  restore.set_sha256(Sha256Hex(bytes));
  Expect(worlds.backend().PutFile(restore.sha256(), bytes, 0).ok(), "a file can be stored");
  const absl::Status restored = RestoreWorld(worlds, restore).status();
  Expect(!absl::IsAlreadyExists(restored), "each input has a store of its own");
  if (!restored.ok()) return;

  const absl::StatusOr<Snapshot> newest = worlds.Read("", {});
  Expect(newest.ok(), "a restored world can be read");
  ReadAll(ListEdits(worlds, {}));
  ReadAll(ListRevisions(worlds, {}));
  Expect(worlds.Settle(/*now=*/true).ok(), "a restored world gets a checkpoint");
  Restart(folder, newest->revision_hash, choice);
}

// The fixture, its recipe with each single later entry, and each edit that stores what it read.
std::vector<std::string> Seeds() {
  const std::string whole = ReadFileBytes(SourceDir() / "tests/e2e/format1.terrane");
  const Archive archive = ReadArchive(whole).value();
  std::vector<std::string> seeds;
  for (const char choice : {kSplat, kPlants, kNav}) seeds.push_back(choice + Unsigned(whole));
  for (const std::string_view entry : archive.entries)
    seeds.push_back(char{kPlants} +
                    Unsigned(WriteArchive({"a", {archive.entries[0], entry}, archive.files})));
  AddSeedsOf("[[keep]]\nwhere.circle = { center = [9, 9], radius = 2 }\nmargin = 1", kPlants, seeds);
  AddSeedsOf("[[keep]]\nwhere.circle = { center = [9, 9], radius = 1 }\nmargin = 1", kWater, seeds);
  AddSeedsOf("[[arch]]\nat = [9, 9]\nsize = 12", kVolume, seeds);
  AddSeedsOf("[[height]]\ntype = 'path'\npoints = [[0, 20], [25, 0]]", kFeatures, seeds);
  AddSeedsOf("[[height]]\ntype = 'river'\npoints = [[0, 20], [25, 0]]", kWater, seeds);
  return seeds;
}

}  // namespace terrane::fuzz
