// A bake's files, as a streamer reads them. An input is a byte that chooses the view, and then the manifest,
// the index and the file of every tile. The last two may be in Protobuf's text format, which is then zipped:
// a fuzzer cannot forge gzip's checksum.
#include <google/protobuf/stubs/logging.h>
#include <google/protobuf/text_format.h>

#include "client/cpp/baked_view.h"
#include "client/cpp/stream_reader.h"
#include "tests/fuzz/fuzz.h"

namespace terrane::fuzz {
namespace {

using google::protobuf::TextFormat;

// Gives all of a level's tiles the entry of its first.
void FillIn(bake::Index& index) {
  for (bake::Layer& layer : *index.mutable_layers()) {
    for (int lod = 0; lod < layer.entries_size(); ++lod) {
      const std::string first = layer.entries(lod);
      const int64_t count = std::min<int64_t>(client::LevelOf(index, lod).area(), 256);
      for (int64_t i = 1; i < count; ++i) *layer.mutable_entries(lod) += first;
    }
  }
}
void FillIn(bake::TileFile&) {}

template <class Message>
std::string FileOf(std::string_view text) {
  Message message;
  if (!TextFormat::ParseFromString(std::string(text), &message)) return std::string(text);
  FillIn(message);
  return client::Gzip(message.SerializeAsString()).value();
}

class GivenFiles final : public client::BakedFiles {
 public:
  explicit GivenFiles(std::string_view input)
      : BakedFiles("a"),
        manifest_(TakeUntil(input, kNext)),
        index_(FileOf<bake::Index>(TakeUntil(input, kNext))),
        tile_(FileOf<bake::TileFile>(input)) {}

  absl::StatusOr<std::vector<std::string>> Read(std::span<const std::string> paths,
                                                const std::atomic<bool>&) override {
    std::vector<std::string> files;
    for (const std::string& path : paths) {
      Expect(path.find("..") == std::string::npos, "only the bake's folder is read");
      files.push_back(path == client::kBakeManifest ? manifest_ : path.ends_with(".index") ? index_ : tile_);
    }
    return files;
  }

 private:
  std::string manifest_;
  std::string index_;
  std::string tile_;
};

constexpr const char* kView = R"(
settings {
  feeds { query { kind: TILE_KIND_HEIGHT } }
  feeds { query { kind: TILE_KIND_COVER } }
  feeds { query { kind: TILE_KIND_VEGETATION } }
  feeds { query { kind: TILE_KIND_NAV } }
}
viewers { position { x: 3 z: 4 } height_above_ground: 2 velocity { x: 9 } })";

// Reads until the view is complete. False if it fails first.
bool Load(client::Conversation& view, client::StreamReader& reader, uint64_t budget) {
  v1::StreamViewResponse response;
  for (int count = 0; view.Read(response); ++count) {
    Expect(count < 100'000, "a view settles");
    const auto step = reader.Read(response);
    if (!step.ok()) return false;
    Expect(reader.bytes() <= budget, "a view keeps to its budget");
    if (*step && (*step)->status.complete) return true;
  }
  return false;
}

}  // namespace

void Try(std::string_view input) {
  const google::protobuf::LogSilencer quiet;
  const uint64_t budget = uint64_t{1000} << Choose(input, 40);
  v1::StreamViewRequest request;
  Expect(TextFormat::ParseFromString(kView, &request), "the view is well formed");
  request.mutable_settings()->set_budget_bytes(budget);
  const auto view = client::ViewOfBake(std::make_unique<GivenFiles>(input));
  client::StreamReader reader(nullptr);
  view->Write(request);
  if (!Load(*view, reader, budget)) return;
  request.clear_settings();
  request.mutable_viewers(0)->mutable_position()->set_x(-70);
  view->Write(request);
  Load(*view, reader, budget);
}

std::vector<std::string> Seeds() {
  const std::string manifest = R"({"terrane_bake": 1, "index": "0123456789abcdef0123456789abcdef", "a": 1})";
  const std::string index = R"(
world {
  name: "a" grid { cells: 32 cell_size: 1 } sea_level: 0 covers { name: "grass" }
  profiles { name: "pc" view_distance: 90 tree_distance: 20 cover_distance: 9 }
  agents { name: "human" nav_mesh_params { max_tiles: 64 } }
}
levels { x: -2 z: -2 width: 4 height: 4 }
levels { x: -2 z: -2 width: 4 height: 4 }
levels { x: -1 z: -1 width: 2 height: 2 }
layers {
  query { kind: TILE_KIND_HEIGHT }
  entries: "aaaaaaaaaaaaaaaa\20\0\0\0" entries: "aaaaaaaaaaaaaaaa\20\0\0\0" entries: "aaaaaaaaaaaaaaaa\0\1\0\0"
}
layers { query { kind: TILE_KIND_COVER cover: "grass" } reach: 2 entries: "aaaaaaaaaaaaaaaa\4\0\0\0" }
layers { query { kind: TILE_KIND_VEGETATION } reach: 1 entries: "aaaaaaaaaaaaaaaa\4\0\0\0" })";
  const std::string tile = R"(
parts {
  header { kind: 1 key: "61616161616161616161616161616161" part_count: 2 }
  height { rows { count: 1 width: 2 } heights: [1, 2] }
}
parts {
  header { kind: 1 key: "61616161616161616161616161616161" part_index: 1 part_count: 2 }
  height { rows { first: 1 count: 1 width: 2 } heights: [3, 4] }
})";
  return {Joined({"\1", manifest, kNext, index, kNext, tile}),
          Joined({"\x14", manifest, kNext, index, kNext, tile}),
          Joined({"\x14", manifest, kNext, FileOf<bake::Index>(index), kNext, FileOf<bake::TileFile>(tile)})};
}

}  // namespace terrane::fuzz
