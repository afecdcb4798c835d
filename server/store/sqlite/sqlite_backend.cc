#include "server/store/sqlite/sqlite_backend.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/base/status_macros.h"
#include "server/store/sqlite/disk_reserve.h"
#include "server/store/sqlite/sqlite_schema.h"

namespace terrane {
namespace {

constexpr size_t kPieceBytes = size_t{1} << 20;

constexpr std::string_view kWorlds =
    "SELECT id, name, base, base_revision, idle_limit,"
    " coalesce((SELECT max(revision) FROM log WHERE world = id), base_revision), first FROM worlds ";

// The rows of world ?2 and of its base ?3, which it follows to revision ?4, up to revision ?5.
constexpr std::string_view kInherited =
    " WHERE (world = ?2 OR world = ?3 AND revision <= ?4) AND revision <= ?5";

WorldRow ToWorldRow(const Sqlite::Row& row) {
  WorldRow world{row.Integer(0), std::string(row.Bytes(1)), std::nullopt,
                 static_cast<uint64_t>(row.Integer(5)), static_cast<uint64_t>(row.Integer(6))};
  if (row.Integer(2) != 0)
    world.preview = {row.Integer(2), static_cast<uint64_t>(row.Integer(3)), row.Integer(4)};
  return world;
}

class SqliteBackend final : public Backend {
 public:
  SqliteBackend(std::unique_ptr<Sqlite> sqlite, DiskReserve reserve)
      : sqlite_(std::move(sqlite)), reserve_(std::move(reserve)) {}

  absl::StatusOr<std::vector<WorldRow>> ListWorlds() override {
    const std::lock_guard lock(mutex_);
    std::vector<WorldRow> worlds;
    TERRANE_RETURN_IF_ERROR(
        sqlite_->Run(std::string(kWorlds) + "ORDER BY id", {}, [&](const Sqlite::Row& row) {
          worlds.push_back(ToWorldRow(row));
          return absl::OkStatus();
        }));
    return worlds;
  }

  absl::StatusOr<int64_t> CreateWorld(const std::string& name, const std::optional<Preview>& preview,
                                      const std::vector<std::string>& entries,
                                      const std::set<std::string>& files, WallTime now,
                                      uint64_t first) override {
    const std::lock_guard lock(mutex_);
    const Preview base = preview.value_or(Preview{});
    int64_t id = 0;
    TERRANE_RETURN_IF_ERROR(Write(/*durable=*/!preview, [&]() -> absl::Status {
      TERRANE_ASSIGN_OR_RETURN(id, InsertWorld(name, base, first, now));
      uint64_t revision = base.base_revision + first - 1;
      for (const std::string& entry : entries) TERRANE_RETURN_IF_ERROR(Insert(id, ++revision, entry));
      return Use(id, files);
    }));
    return id;
  }

  absl::StatusOr<int64_t> CopyWorld(const std::string& name, const WorldRow& source, uint64_t last,
                                    WallTime now) override {
    const std::lock_guard lock(mutex_);
    const Preview base = source.preview.value_or(Preview{source.id});
    int64_t id = 0;
    TERRANE_RETURN_IF_ERROR(Write(/*durable=*/true, [&]() -> absl::Status {
      TERRANE_ASSIGN_OR_RETURN(
          const auto first,
          sqlite_->Integer(
              "SELECT origin.first FROM worlds origin, worlds source WHERE origin.id = ? AND source.id = ?",
              {base.base, source.id}));
      if (first != Signed(source.first)) return SourceChanged();
      TERRANE_ASSIGN_OR_RETURN(id, InsertWorld(name, {}, source.first, now));
      for (const std::string copy :
           {"INSERT INTO log SELECT ?1, revision, checksum, entry FROM log",
            "INSERT INTO ledger SELECT ?1, revision, piece, request, time, bytes FROM ledger"}) {
        TERRANE_RETURN_IF_ERROR(
            sqlite_->Run(copy + std::string(kInherited),
                         {id, source.id, base.base, Signed(base.base_revision), Signed(last)}));
      }
      return sqlite_->Run(
          "INSERT OR IGNORE INTO file_uses SELECT sha256, ? FROM file_uses WHERE world IN (?, ?)",
          {id, source.id, base.base});
    }));
    return id;
  }

  absl::Status DeleteWorld(int64_t world, std::optional<uint64_t> newest) override {
    const std::lock_guard lock(mutex_);
    const auto erase = [&]() -> absl::Status {
      TERRANE_ASSIGN_OR_RETURN(const WorldRow row, Find(world));
      if (newest && *newest != row.newest) return absl::AbortedError("the world has changed");
      TERRANE_RETURN_IF_ERROR(sqlite_->Run(
          "DELETE FROM file_uses WHERE world IN (SELECT id FROM worlds WHERE ? IN (id, base))", {world}));
      return sqlite_->Run("DELETE FROM worlds WHERE ? IN (id, base)", {world});
    };
    absl::Status status = Write(/*durable=*/true, erase);
    const bool has_room =
        status.ok() ? !LacksRoom(sqlite_->Script("PRAGMA wal_checkpoint")) : !LacksRoom(status);
    if (has_room) return status;
    reserve_.Release();
    if (LacksRoom(status)) {
      // All of its rows at once may need as much room as they hold, so the world goes first and they follow.
      status = sqlite_->Script("PRAGMA foreign_keys = OFF");
      if (status.ok()) status = Write(/*durable=*/true, erase);
      status.Update(sqlite_->Script("PRAGMA foreign_keys = ON"));
      may_have_orphans_ = true;
      DeleteOrphans().IgnoreError();  // Sweep tries again.
    }
    // Later changes have room in the write-ahead log only once it has been moved into the database.
    sqlite_->Script("PRAGMA wal_checkpoint").IgnoreError();
    reserve_.Take();
    return status;
  }

  absl::Status Append(int64_t world, uint64_t revision, std::string_view entry,
                      const std::set<std::string>& files, uint64_t first) override {
    const std::lock_guard lock(mutex_);
    TERRANE_ASSIGN_OR_RETURN(const WorldRow before, Find(world));
    const auto append = [&]() -> absl::Status {
      TERRANE_ASSIGN_OR_RETURN(const WorldRow row, Find(world));
      if (revision != row.newest + 1 || first != row.first)
        return absl::AbortedError("the world has changed");
      TERRANE_RETURN_IF_ERROR(Insert(world, revision, entry));
      return Use(world, files);
    };
    absl::Status status = Write(/*durable=*/!before.preview, append);
    // The database may have free pages though the write-ahead log cannot grow. Once moved, the log starts
    // again.
    if (LacksRoom(status) && sqlite_->Script("PRAGMA wal_checkpoint").ok())
      status = Write(/*durable=*/!before.preview, append);
    TERRANE_RETURN_IF_ERROR(status);
    sqlite_->NoteWritable();
    return absl::OkStatus();
  }

  absl::StatusOr<LogPart> ReadLog(int64_t world, uint64_t known) override {
    const std::lock_guard lock(mutex_);
    const absl::Status enough = absl::OutOfRangeError("");
    LogPart part;
    int64_t bytes = 0;
    const absl::Status read = sqlite_->Transaction("BEGIN", [&]() -> absl::Status {
      TERRANE_ASSIGN_OR_RETURN(const WorldRow ends, Find(world));
      part = {ends.first, ends.newest};
      return sqlite_->Run(
          "SELECT revision, checksum, CASE WHEN revision > ?2 THEN entry END FROM log"
          " WHERE world = ?1 AND revision >= ?2 ORDER BY revision LIMIT ?3",
          {world, Signed(known), LogPart::kRows}, [&](const Sqlite::Row& row) {
            part.rows.push_back({static_cast<uint64_t>(row.Integer(0)), std::string(row.Bytes(1)),
                                 std::string(row.Bytes(2))});
            return (bytes += std::ssize(row.Bytes(2))) < LogPart::kBytes ? absl::OkStatus() : enough;
          });
    });
    // The rows before a damaged page are good, and the next call finds the damage.
    if (read.ok() || read == enough || bytes > 0) return part;
    return read;
  }

  absl::Status Compact(int64_t world, const Compaction& compaction) override {
    const std::lock_guard lock(mutex_);
    const int64_t first = Signed(compaction.first);
    TERRANE_RETURN_IF_ERROR(Write(/*durable=*/true, [&]() -> absl::Status {
      TERRANE_ASSIGN_OR_RETURN(const WorldRow row, Find(world));
      TERRANE_ASSIGN_OR_RETURN(const auto preview,
                               sqlite_->Integer("SELECT id FROM worlds WHERE base = ?", {world}));
      if (preview || row.newest != compaction.newest || row.first > compaction.first)
        return absl::AbortedError("the world has changed");
      TERRANE_RETURN_IF_ERROR(sqlite_->Run("UPDATE worlds SET first = ? WHERE id = ?", {first, world}));
      TERRANE_RETURN_IF_ERROR(
          sqlite_->Run("DELETE FROM log WHERE world = ? AND revision <= ?", {world, first}));
      TERRANE_RETURN_IF_ERROR(
          sqlite_->Run("DELETE FROM ledger WHERE world = ?1 AND revision <= ?2"
                       " AND (piece > 0 OR revision < ?2 AND (request IS NULL OR time < ?3))",
                       {world, first, compaction.requests_since}));
      TERRANE_RETURN_IF_ERROR(sqlite_->Run("DELETE FROM file_uses WHERE world = ?", {world}));
      TERRANE_RETURN_IF_ERROR(Insert(world, compaction.first, compaction.entry));
      return Use(world, compaction.files);
    }));
    // This needs room for a copy. If it fails the file keeps its size, and later writes use the freed pages.
    sqlite_->Script("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)").IgnoreError();
    return absl::OkStatus();
  }

  absl::Status PutLedger(int64_t world, const std::vector<LedgerRow>& rows) override {
    const std::lock_guard lock(mutex_);
    return Write(/*durable=*/false, [&]() -> absl::Status {
      for (const LedgerRow& row : rows) {
        TERRANE_RETURN_IF_ERROR(sqlite_->Run(
            "INSERT OR REPLACE INTO ledger VALUES (?, ?, ?, nullif(?, ''), ?, ?)",
            {world, Signed(row.revision), row.piece, row.request, row.time, Sqlite::Blob{row.bytes}}));
      }
      return absl::OkStatus();
    });
  }

  absl::Status ReadLedger(
      int64_t world, uint64_t from, uint64_t to, bool every_piece,
      const std::function<absl::Status(uint64_t, int64_t, std::string_view)>& visit) override {
    const std::lock_guard lock(mutex_);
    return sqlite_->Run(
        "SELECT revision, piece, bytes FROM ledger WHERE world = ? AND revision BETWEEN ? AND ? AND piece <= "
        "?"
        " ORDER BY revision, piece",
        {world, Signed(from), Signed(to), every_piece ? INT64_MAX : 0},
        [&](const Sqlite::Row& row) { return visit(row.Integer(0), row.Integer(1), row.Bytes(2)); });
  }

  absl::StatusOr<uint64_t> FindRequest(int64_t world, const std::string& request, uint64_t last) override {
    const std::lock_guard lock(mutex_);
    TERRANE_ASSIGN_OR_RETURN(const auto found,
                             sqlite_->Integer("SELECT max(revision) FROM ledger INDEXED BY ledger_by_request"
                                              " WHERE world = ? AND request = ? AND revision <= ?",
                                              {world, request, Signed(last)}));
    return found.value_or(0);
  }

  absl::StatusOr<std::set<std::string>> ListParts(int64_t world) override {
    const std::lock_guard lock(mutex_);
    return PartsOf(world);
  }

  absl::Status PutPart(int64_t world, const std::string& name, std::string_view bytes) override {
    const std::lock_guard lock(mutex_);
    return Write(/*durable=*/false, [&] { return InsertPart(world, name, bytes); });
  }

  absl::Status SetCheckpoint(int64_t world, std::string_view head,
                             const std::set<std::string>& parts) override {
    const std::lock_guard lock(mutex_);
    return Write(/*durable=*/false, [&]() -> absl::Status {
      TERRANE_ASSIGN_OR_RETURN(const std::set<std::string> present, PartsOf(world));
      if (!std::ranges::includes(present, parts)) return absl::AbortedError("the checkpoint has changed");
      for (const std::string& name : present) {
        if (parts.contains(name)) continue;
        TERRANE_RETURN_IF_ERROR(
            sqlite_->Run("DELETE FROM checkpoint_parts WHERE world = ? AND name = ?", {world, name}));
      }
      return InsertPart(world, "", head);
    });
  }

  absl::StatusOr<std::string> GetPart(int64_t world, const std::string& name) override {
    const std::lock_guard lock(mutex_);
    std::string bytes;
    TERRANE_RETURN_IF_ERROR(sqlite_->Run("SELECT bytes FROM checkpoint_parts WHERE world = ? AND name = ?",
                                         {world, name}, [&bytes](const Sqlite::Row& row) {
                                           bytes = row.Bytes(0);
                                           return absl::OkStatus();
                                         }));
    return bytes;
  }

  absl::StatusOr<std::vector<std::string>> CheckIntegrity() override {
    const std::lock_guard lock(mutex_);
    std::vector<std::string> faults;
    const absl::Status checked =
        sqlite_->Run("PRAGMA integrity_check(10)", {}, [&faults](const Sqlite::Row& row) {
          if (row.Bytes(0) != "ok") faults.emplace_back(row.Bytes(0));
          return absl::OkStatus();
        });
    if (!checked.ok() && !absl::IsDataLoss(checked)) return checked;
    if (!checked.ok()) faults.emplace_back(checked.message());
    return faults;
  }

  absl::Status PutFile(const std::string& sha256, std::string_view bytes, WallTime now) override {
    const std::lock_guard lock(mutex_);
    return Write(/*durable=*/true, [&]() -> absl::Status {
      TERRANE_ASSIGN_OR_RETURN(const bool exists, Touch(sha256, now));
      if (!exists)
        TERRANE_RETURN_IF_ERROR(
            sqlite_->Run("INSERT INTO files VALUES (?, ?, ?)", {sha256, std::ssize(bytes), now}));
      for (size_t start = 0; start < bytes.size(); start += kPieceBytes) {
        TERRANE_RETURN_IF_ERROR(sqlite_->Run(
            "INSERT INTO file_pieces VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET bytes = ?3 WHERE bytes <> ?3",
            {sha256, static_cast<int64_t>(start), Sqlite::Blob{bytes.substr(start, kPieceBytes)}}));
      }
      return absl::OkStatus();
    });
  }

  absl::StatusOr<std::string> GetFile(const std::string& sha256) override {
    const std::lock_guard lock(mutex_);
    std::optional<std::string> bytes;
    TERRANE_RETURN_IF_ERROR(sqlite_->Run(
        "SELECT size, bytes FROM files LEFT JOIN file_pieces USING (sha256) WHERE sha256 = ? ORDER BY start",
        {sha256}, [&](const Sqlite::Row& row) {
          if (!bytes) bytes.emplace().reserve(static_cast<uint32_t>(row.Integer(0)));
          bytes->append(row.Bytes(1));
          return absl::OkStatus();
        }));
    if (!bytes) return NoSuchFile(sha256);
    return *std::move(bytes);
  }

  absl::Status AddToken(const TokenRow& token) override {
    const std::lock_guard lock(mutex_);
    TERRANE_RETURN_IF_ERROR(SetDurable(true));
    return sqlite_->Run("INSERT INTO tokens VALUES (?, ?, nullif(?, 0))",
                        {token.id, Sqlite::Blob{token.entry}, token.expires});
  }

  absl::StatusOr<std::vector<TokenRow>> FindTokens(const std::vector<std::string>& ids) override {
    std::vector<TokenRow> tokens;
    for (const std::string& id : ids) TERRANE_RETURN_IF_ERROR(ReadTokens("id = ?", {id}, tokens));
    return tokens;
  }

  absl::StatusOr<std::vector<TokenRow>> ListTokens(const std::string& after, int limit) override {
    std::vector<TokenRow> tokens;
    TERRANE_RETURN_IF_ERROR(ReadTokens("id > ? ORDER BY id LIMIT ?", {after, int64_t{limit}}, tokens));
    return tokens;
  }

  absl::Status DeleteToken(const std::string& id) override {
    const std::lock_guard lock(mutex_);
    TERRANE_RETURN_IF_ERROR(SetDurable(true));
    const auto erase = [&] { return sqlite_->Run("DELETE FROM tokens WHERE id = ?", {id}); };
    absl::Status status = erase();
    if (!LacksRoom(status)) return status;
    reserve_.Release();
    status = erase();
    reserve_.Take();
    return status;
  }

  absl::StatusOr<bool> TouchFile(const std::string& sha256, WallTime now) override {
    const std::lock_guard lock(mutex_);
    TERRANE_RETURN_IF_ERROR(SetDurable(false));
    return Touch(sha256, now);
  }

  absl::Status TouchWorld(int64_t world, WallTime now) override {
    const std::lock_guard lock(mutex_);
    TERRANE_RETURN_IF_ERROR(SetDurable(false));
    return sqlite_->Run("UPDATE worlds SET touched = max(touched, ?) WHERE id = ?", {now, world});
  }

  absl::StatusOr<std::vector<std::string>> Sweep(WallTime now) override {
    const std::lock_guard lock(mutex_);
    DeleteOrphans().IgnoreError();  // They only take up room.
    reserve_.Take();
    std::vector<std::string> previews;
    TERRANE_RETURN_IF_ERROR(Write(/*durable=*/false, [&]() -> absl::Status {
      TERRANE_RETURN_IF_ERROR(sqlite_->Run("DELETE FROM worlds WHERE touched + idle_limit < ? RETURNING name",
                                           {now}, [&previews](const Sqlite::Row& row) {
                                             previews.emplace_back(row.Bytes(0));
                                             return absl::OkStatus();
                                           }));
      TERRANE_RETURN_IF_ERROR(sqlite_->Run("DELETE FROM tokens WHERE expires < ?", {now}));
      return sqlite_->Run(
          "DELETE FROM files WHERE touched < ? AND sha256 NOT IN (SELECT sha256 FROM file_uses)",
          {now - kUnusedFileLife});
    }));
    return previews;
  }

  StoreHealth health() const override { return sqlite_->health(); }

 private:
  bool LacksRoom(const absl::Status& status) const {
    return absl::IsUnavailable(status) && !health().writable;
  }

  // Deletes the rows of worlds that went without them, in batches that a full disk has room for.
  absl::Status DeleteOrphans() {
    if (!may_have_orphans_) return absl::OkStatus();
    TERRANE_RETURN_IF_ERROR(SetDurable(false));
    for (const char* table : {"log", "ledger", "checkpoint_parts"}) {
      const std::string next_world =
          fmt::format("SELECT world FROM {} WHERE world > ? ORDER BY world LIMIT 1", table);
      const std::string erase = fmt::format(
          "DELETE FROM {0} WHERE rowid IN (SELECT rowid FROM {0} WHERE world = ? LIMIT ?) RETURNING 1",
          table);
      for (std::optional<int64_t> world = 0; world;) {
        TERRANE_ASSIGN_OR_RETURN(world, sqlite_->Integer(next_world, {*world}));
        if (!world || !absl::IsNotFound(Find(*world).status())) continue;
        for (int64_t rows = 1024;;) {
          TERRANE_RETURN_IF_ERROR(sqlite_->Script("PRAGMA wal_checkpoint"));
          const auto erased = sqlite_->Integer(erase, {*world, rows});
          if (!erased.ok() && (rows /= 4) == 0) return erased.status();
          if (erased.ok() && !*erased) break;
        }
      }
    }
    may_have_orphans_ = false;
    return absl::OkStatus();
  }

  // With a write-ahead log, a commit that is not synced can be lost to a power cut, but harms no other.
  absl::Status SetDurable(bool durable) {
    if (durable_ == durable) return absl::OkStatus();
    TERRANE_RETURN_IF_ERROR(
        sqlite_->Script(durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL"));
    durable_ = durable;
    return absl::OkStatus();
  }

  absl::Status Write(bool durable, const std::function<absl::Status()>& work) {
    TERRANE_RETURN_IF_ERROR(SetDurable(durable));
    return sqlite_->Transaction("BEGIN IMMEDIATE", work);
  }

  absl::StatusOr<WorldRow> Find(int64_t world) {
    absl::StatusOr<WorldRow> found = WorldDeleted();
    TERRANE_RETURN_IF_ERROR(
        sqlite_->Run(std::string(kWorlds) + "WHERE id = ?", {world}, [&](const Sqlite::Row& row) {
          found = ToWorldRow(row);
          return absl::OkStatus();
        }));
    return found;
  }

  absl::Status ReadTokens(const std::string& where, Sqlite::Values values, std::vector<TokenRow>& tokens) {
    const std::lock_guard lock(mutex_);
    return sqlite_->Run(
        "SELECT id, entry, expires FROM tokens WHERE " + where, values, [&tokens](const Sqlite::Row& row) {
          tokens.push_back({std::string(row.Bytes(0)), std::string(row.Bytes(1)), row.Integer(2)});
          return absl::OkStatus();
        });
  }

  absl::StatusOr<int64_t> InsertWorld(const std::string& name, const Preview& base, uint64_t first,
                                      WallTime now) {
    TERRANE_ASSIGN_OR_RETURN(
        const auto made,
        sqlite_->Integer("INSERT INTO worlds (name, base, base_revision, idle_limit, touched, first)"
                         " VALUES (?, nullif(?, 0), ?, nullif(?, 0), ?, ?) RETURNING id",
                         {name, base.base, Signed(base.base_revision), base.idle_limit, now, Signed(first)}));
    return made.value_or(0);
  }

  absl::Status Insert(int64_t world, uint64_t revision, std::string_view entry) {
    return sqlite_->Run("INSERT INTO log VALUES (?, ?, ?, ?)",
                        {world, Signed(revision), Checksum(entry), Sqlite::Blob{entry}});
  }

  absl::Status InsertPart(int64_t world, const std::string& name, std::string_view bytes) {
    return sqlite_->Run("INSERT OR REPLACE INTO checkpoint_parts VALUES (?, ?, coalesce(?, x''))",
                        {world, name, Sqlite::Blob{bytes}});
  }

  absl::StatusOr<std::set<std::string>> PartsOf(int64_t world) {
    std::set<std::string> names;
    TERRANE_RETURN_IF_ERROR(sqlite_->Run("SELECT name FROM checkpoint_parts WHERE world = ?", {world},
                                         [&names](const Sqlite::Row& row) {
                                           names.emplace(row.Bytes(0));
                                           return absl::OkStatus();
                                         }));
    return names;
  }

  absl::Status Use(int64_t world, const std::set<std::string>& files) {
    for (const std::string& sha256 : files) {
      const absl::Status used =
          sqlite_->Run("INSERT OR IGNORE INTO file_uses VALUES (?, ?)", {sha256, world});
      if (absl::IsNotFound(used)) return NoSuchFile(sha256);
      TERRANE_RETURN_IF_ERROR(used);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<bool> Touch(const std::string& sha256, WallTime now) {
    TERRANE_ASSIGN_OR_RETURN(
        const auto found,
        sqlite_->Integer("UPDATE files SET touched = max(touched, ?) WHERE sha256 = ? RETURNING 1",
                         {now, sha256}));
    return found.has_value();
  }

  std::mutex mutex_;
  std::unique_ptr<Sqlite> sqlite_;
  const DiskReserve reserve_;
  std::optional<bool> durable_;
  bool may_have_orphans_ = true;  // An earlier process may have been stopped halfway.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> OpenSqliteBackend(const std::filesystem::path& file,
                                                           const std::filesystem::path& reserve) {
  const DiskReserve room(reserve);
  room.Release();  // Even opening it takes some.
  // A relative path could be taken for a URI, or for ":memory:".
  const std::string path = (file.is_relative() ? "." / file : file).string();
  TERRANE_ASSIGN_OR_RETURN(std::unique_ptr<Sqlite> sqlite, Sqlite::Open(path));
  TERRANE_RETURN_IF_ERROR(PrepareSqlite(*sqlite, path));
  // Overwriting every freed page would take as much room again in the write-ahead log.
  TERRANE_RETURN_IF_ERROR(sqlite->Script("PRAGMA secure_delete = FAST"));
  room.TakeIfSpare();
  return std::make_unique<SqliteBackend>(std::move(sqlite), room);
}

}  // namespace terrane
