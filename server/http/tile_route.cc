#include "server/http/tile_route.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "client/cpp/messages.h"
#include "client/files/tile_formats.h"
#include "client/files/tile_options.h"
#include "core/base/status_macros.h"
#include "proto/codec/world_codec.h"
#include "server/http/calls.h"
#include "server/http/text.h"

namespace terrane {
namespace {

// Raise it whenever a format's bytes change, since browsers and CDNs keep files by their tags.
constexpr int kFilesVersion = 1;

struct TileFile {
  std::string bytes;
};

size_t ByteSize(const TileFile& file) { return file.bytes.capacity(); }

absl::Status Refuse(std::string_view name, std::string_view value, std::string_view allowed) {
  return absl::InvalidArgumentError(fmt::format("{} is \"{}\"; allowed: {}", name, value, allowed));
}

// The parameters are the options of `terrane get`: max_error for --max-error.
absl::StatusOr<client::TileQuery> ReadParameters(const std::string& query, const WorldInfo& world,
                                                 client::TileKind kind, const TileAddress& address) {
  TERRANE_ASSIGN_OR_RETURN(auto values, QueryValues(query));
  Arguments arguments;
  std::string names;
  for (const Option& option : TileOptions()) {
    names += (names.empty() ? "" : ", ") + KeyFor(option.name);
    const auto given = values.extract(KeyFor(option.name));
    if (given || !option.preset.empty()) arguments.Set(option.name, {given ? given.mapped() : option.preset});
  }
  if (!values.empty()) return Refuse("a parameter", values.begin()->first, names);
  absl::StatusOr<client::TileQuery> read = ReadQuery(arguments, world, kind, address);
  const std::string message(read.status().message());
  if (!message.starts_with("--")) return read;
  const size_t end = message.find(' ');
  return absl::Status(read.status().code(), KeyFor(message.substr(0, end)) + message.substr(end));
}

// Asks for the world and then for the tile, as `terrane get` does, and has a worker write the file.
class TileExchange final : public QueuedExchange {
 public:
  TileExchange(Service& service, TilePath path, HttpExchangePtr exchange, std::shared_ptr<TaskQueue> queue)
      : QueuedExchange(service, std::move(exchange), std::move(queue)), path_(std::move(path)) {}

 private:
  using Next = absl::Status (TileExchange::*)();

  void Begin() override { Do(&TileExchange::AskForWorld); }

  void Cancel() override {
    service_.scheduler().Cancel(writing_);
    QueuedExchange::Cancel();
  }

  void Do(Next next) {
    if (const absl::Status status = (this->*next)(); !status.ok()) Respond(ErrorResponse(status));
  }

  void Collect(Next next) {
    replies_->Next(Then([this, next](Reply reply) {
      if (reply.message) messages_.push_back(Joined(*std::move(reply.message)));
      if (!reply.end) return Collect(next);
      reply.end->ok() ? Do(next) : Respond(ErrorResponse(*reply.end));
    }));
  }

  absl::Status AskForWorld() {
    const auto [z, format] =
        std::pair<std::string, std::string>(absl::StrSplit(path_.file, absl::MaxSplits('.', 1)));
    format_ = FindTileFormat(path_.kind, format);
    if (FormatChoices(path_.kind).empty()) return Refuse("kind", path_.kind, KindChoices());
    if (format_ == nullptr) return Refuse("format", format, FormatChoices(path_.kind));
    if (!absl::SimpleAtoi(path_.lod, &address_.lod)) return Refuse("lod", path_.lod, "a whole number");
    if (!absl::SimpleAtoi(path_.x, &address_.x)) return Refuse("x", path_.x, "a whole number");
    if (!absl::SimpleAtoi(z, &address_.z)) return Refuse("z", z, "a whole number");

    v1::GetWorldRequest request;
    request.set_world(path_.world);
    if (path_.revision) {
      const auto [number, hash] =
          std::pair<std::string, std::string>(absl::StrSplit(*path_.revision, absl::MaxSplits('-', 1)));
      uint64_t parsed = 0;
      if (!absl::SimpleAtoi(number, &parsed) || hash.empty()) {
        return Refuse("revision", *path_.revision, "NUMBER-HASH, as in the header Terrane-Revision");
      }
      request.mutable_revision()->mutable_exactly()->set_number(parsed);
      request.mutable_revision()->mutable_exactly()->set_hash(hash);
    }
    Call(*FindMethod(service_, "/terrane.v1.WorldService/GetWorld"), request.SerializeAsString());
    Collect(&TileExchange::AskForTile);
    return absl::OkStatus();
  }

  absl::Status AskForTile() {
    v1::GetWorldResponse described;
    if (!described.ParseFromString(std::exchange(messages_, {}).at(0)))
      return absl::InternalError("the description of the world is damaged");
    v1::World& world = *described.mutable_world();
    TERRANE_ASSIGN_OR_RETURN(world_, FromProto(world));
    TERRANE_RETURN_IF_ERROR(world_.grid.Check(address_));
    TERRANE_ASSIGN_OR_RETURN(query_, ReadParameters(request_.query, world_, format_->kind, address_));
    revision_ = fmt::format("{}-{}", world.revision().number(), world.revision().hash());

    v1::GetTilesRequest request;
    request.set_world(path_.world);
    request.mutable_revision()->mutable_exactly()->Swap(world.mutable_revision());
    // A tag is the tile's key and then a hash of all else that the file depends on.
    const std::string description = format_->reads_world ? world.SerializeAsString() : "";
    tag_end_ = "-" + MakeKey(kFilesVersion, format_->name, description).Hex().substr(0, 16);
    for (const std::string& tag : TagsToMatch(request_)) {
      if (tag.ends_with(tag_end_) && tag.find_first_not_of("0123456789abcdef-") == std::string::npos) {
        query_.unless_key = tag.substr(0, tag.size() - tag_end_.size());
      }
    }
    *request.add_tiles() = client::ToProto(query_);
    Call(*FindMethod(service_, "/terrane.v1.TileService/GetTiles"), request.SerializeAsString());
    Collect(&TileExchange::WriteFile);
    return absl::OkStatus();
  }

  absl::Status WriteFile() {
    const auto parts = std::make_shared<std::vector<v1::GetTilesResponse>>();
    for (const std::string& message : std::exchange(messages_, {})) {
      if (!parts->emplace_back().ParseFromString(message)) return absl::InternalError("the tile is damaged");
    }
    if (parts->at(0).has_error()) return client::ToTile(*parts).status();
    const std::string& key = parts->front().header().key();
    const std::vector<std::string> held = TagsToMatch(request_);
    HttpResponse response = {.headers = Headers(key)};
    if (std::ranges::count(held, key + tag_end_) + std::ranges::count(held, "*") > 0) {
      response.status = 304;
      Respond(std::move(response));
      return absl::OkStatus();
    }
    response.headers["Content-Type"] = format_->media_type;
    const auto write = [parts, format = format_, query = query_, world = world_](StepContext& context) {
      const absl::StatusOr<client::Tile> tile = client::ToTile(*parts);
      absl::StatusOr<std::string> bytes = tile.ok() ? format->write(*tile, query, world) : tile.status();
      context.Fail(bytes.status());
      return TileFile{std::move(bytes).value_or("")};
    };
    writing_ = service_.scheduler().Submit(
        MakeStep<TileFile>({.key = MakeKey("file", key, tag_end_), .name = "file"}, write),
        {.client = service_.ClientOf(ContextOf(request_))->number()},
        Then([this, response](const absl::StatusOr<Product>& file) {
          if (!file.ok()) return Respond(ErrorResponse(file.status()));
          Respond({200, static_cast<const TileFile*>(file->value.get())->bytes, response.headers});
        }));
    return absl::OkStatus();
  }

  HttpHeaders Headers(const std::string& key) const {
    HttpHeaders headers = {{"ETag", fmt::format("\"{}{}\"", key, tag_end_)},
                           {"Cache-Control", path_.revision ? "max-age=31536000, immutable" : "no-cache"},
                           {"Terrane-Key", key},
                           {"Terrane-Revision", revision_}};
    if (service_.gatekeeper().needs_tokens()) {
      // What a tile holds depends on the token, and a shared cache may keep only what needs none.
      if (request_.headers.contains("authorization")) headers["Cache-Control"] += ", private";
      headers["Vary"] = "Authorization, Origin";
    }
    headers["Content-Location"] =
        fmt::format("/v1/worlds/{}/revisions/{}/tiles/{}/{}/{}/{}.{}{}{}", PercentEncoded(world_.name),
                    revision_, format_->kind_name, address_.lod, address_.x, address_.z, format_->name,
                    request_.query.empty() ? "" : "?", request_.query);
    if (query_.kind == client::TileKind::kNav) {
      headers["Terrane-Nav-Origin"] = fmt::format("{},{}", query_.origin.x, query_.origin.z);
    }
    return headers;
  }

  const TilePath path_;
  const TileFormat* format_ = nullptr;
  TileAddress address_;
  WorldInfo world_;
  client::TileQuery query_;
  std::string revision_;
  std::string tag_end_;
  std::vector<std::string> messages_;
  RequestId writing_ = 0;
};

}  // namespace

void ServeTile(Service& service, TilePath path, const HttpExchangePtr& exchange,
               std::shared_ptr<TaskQueue> queue) {
  std::make_shared<TileExchange>(service, std::move(path), exchange, std::move(queue))->Start();
}

}  // namespace terrane
