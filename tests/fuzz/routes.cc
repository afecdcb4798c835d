// The HTTP port, over a loopback socket. An input is a request's line and headers, an empty line, and its
// body.
#include "server/http/routes.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "server/changes/changes.h"
#include "server/store/sqlite/sqlite_backend.h"
#include "support/tile_files/tile_formats.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/tiles.h"
#include "tests/support/memory_world_store.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/worlds.h"

namespace terrane::fuzz {
namespace {

constexpr const char* kRecipe = R"(
name = "a"
grid.cells = 32
height = [{ type = "noise", octaves = 2, amplitude = 9 }]
mask = [{ name = "m", slope = [0, 9] }]
species = [{ name = "pine", radius = 0.4 }]
cover = [{ name = "grass" }]
platform = [{ center = [9, 9], size = 4, top = 9 }]
carve = [{ points = [[20, 0, 4]], radius = 3 }]
)";

const SchedulerOptions kScheduling{.threads = 1, .tile_cache_bytes = 16 << 20, .step_cache_bytes = 16 << 20};

std::unique_ptr<HttpServer> Listen(Service& service) {
  return HttpServer::Start(
             {"127.0.0.1", 0},
             ServiceRoutes(service, OriginPolicy::Create({"https://example.com"}, true).value()))
      .value();
}

// It serves every input that only reads.
struct Server {
  MemoryWorldStore store{{WorldFrom(kRecipe)}};
  Service service{store, kScheduling};
  std::unique_ptr<HttpServer> http = Listen(service);
};

// It serves one input, so that none depends on those before it. Its world has an edit.
struct StoringServer {
  StoringServer() {
    v1::ApplyEditsRequest edit;
    edit.add_operations()->mutable_add()->set_toml("[[place]]\nspecies = 'pine'\nat = [4, 5]");
    const std::string image = Sha256Hex("image");
    Expect(worlds.backend().PutFile(image, "image", 0).ok() &&
               CreateWorld(worlds, "a", {}, {kRecipe, {{"a.png", image}}}).ok() &&
               ApplyEdits(worlds, edit, TakeReadings).ok(),
           "a world can be stored");
  }

  ScratchFolder folder;
  EditableWorlds worlds{OpenSqliteBackend(folder.path() + "/worlds.db").value()};
  Service service{worlds, kScheduling};
  std::unique_ptr<HttpServer> http = Listen(service);
};

bool NeedsStore(std::string_view head) {
  return std::ranges::any_of(std::array{"EditService", "AdminService", "FileService", "GetImage"},
                             [head](const char* word) { return head.find(word) != std::string_view::npos; });
}

constexpr std::pair<std::string_view, std::string_view> kCalls[] = {
    {"EditService/ApplyEdits", R"({"options": {"author": "b", "requestId": "c"}, "operations": [
     {"add": {"platform": {"center": {"x": 1}, "sizeX": 2, "sizeZ": 3, "top": 4, "slope": 5}, "lifetimeSeconds": 9}},
     {"add": {"carve": {"points": [{"x": 1, "y": 2}, {"z": 9}], "radius": 2, "mode": 1, "floor": 1}}}]})"},
    {"EditService/ApplyEdits", R"({"operations": [
     {"change": {"id": 1, "content": {"place": {"species": "pine", "at": {"x": 1}, "y": 2, "scale": 1}}}},
     {"add": {"patch": {"corner": {"x": 1}, "spacing": 2, "columns": 2, "heights": [1, 2, 3, 4]}}},
     {"add": {"obstacle": {"center": {"x": 1}, "sizeX": 2, "sizeZ": 3, "height": 4, "base": 5}}},
     {"move": {"edits": {"id": 2}, "before": 1}},
     {"disable": {"matching": {"area": {"min": {"x": 1}, "max": {"x": 9, "z": 9}}, "sinceTime": 5}}}]})"},
    {"EditService/ListEdits",
     R"({"area": {"min": {"x": 1}, "max": {"x": 9, "z": 9}}, "ids": [1], "sinceTime": 5})"},
    {"EditService/ListRevisions", R"({"after": 1, "limit": 2})"},
    {"EditService/Undo", R"({"options": {"expectedRevision": {"number": 2}}, "force": true})"},
    {"ExportService/GetImage", R"({"path": "a.png", "revision": {"exactly": {"number": 1}}})"},
    {"NavigationService/FindPath", R"({"from": {"x": 1, "z": 2}, "to": {"x": 20, "z": 9}, "toY": 1})"},
    {"NavigationService/FindPaths",
     R"({"paths": [{"from": {"x": 1, "y": 2, "z": 3}, "to": {"x": 20, "z": 25}, "detailDistance": 9, "maxTiles": 2}]})"},
    {"NavigationService/FindRandomPoints", R"({"from": {"x": 1}, "within": 9, "count": 2})"},
    {"NavigationService/FindWalkable", R"({"places": [{"x": 1, "y": 2, "z": 3}], "within": 9})"},
    {"PlaceService/GetEnvironment", R"({"point": {"x": 1, "z": 2}, "time": 3.5, "height": 4})"},
    {"PlaceService/Probe", R"({"world": "a", "points": [{"x": 10, "z": -20}]})"},
    {"QueryService/CastRays",
     R"({"rays": [{"from": {"x": 1, "y": 20, "z": 2}, "to": {"x": 20, "y": -9, "z": 9}, "water": true}]})"},
    {"QueryService/Explain", R"({"queries": [{"species": "pine", "at": {"x": 1, "z": 2}},
     {"species": "pine", "area": {"min": {"x": 1, "z": 2}, "max": {"x": 9, "z": 9}}}]})"},
    {"QueryService/Find",
     R"({"queries": [{"species": ["pine"], "near": {"x": 1, "z": 2}, "within": 9, "count": 2},
     {"kinds": [1], "features": [4], "area": {"min": {"x": 1, "z": 2}, "max": {"x": 9, "z": 9}}}]})"},
    {"SchemaService/GetRecipeSchema", ""},
    {"SiteService/FindSites",
     R"({"mask": "{ slope = [0, 9] }", "near": {"x": 1}, "within": 9, "count": 2, "spacing": 3, "reachableFrom": {"x": 1}})"},
    {"TileService/GetTiles",
     R"({"tiles": [{"kind": 1, "address": {"x": "1", "z": -2, "lod": 3}}], "encoding": "ENCODING_COMPACT"})"},
    {"WorldAdminService/CompactWorld", R"({"keep": 1})"},
    {"WorldAdminService/CompareWorlds",
     R"({"otherRevision": {"exactly": {"number": 1}}, "kinds": [3], "lod": 0, "area": {"min": {"x": 1}, "max": {"x": 9, "z": 9}}})"},
    {"WorldAdminService/ForkWorld",
     R"({"preview": true, "idleSeconds": 9, "revision": {"exactly": {"number": 1}}})"},
    {"WorldAdminService/PutWorld",
     R"({"world": "a", "recipe": "name = 'a'\ngrid.cells = 32\nsea_level = 2", "checkOnly": true, "reportSeconds": 1})"},
    {"WorldAdminService/VerifyStore", R"({"world": "a"})"},
    {"WorldService/GetWorld", R"({"revision": {"atLeast": {"number": 1}}})"}};

// What comes back before the server closes, pauses or has said plenty. A whole request is given time to
// be answered.
std::string Exchange(int port, const std::string& request, bool is_whole) {
  const int socket = ::socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  Expect(connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0,
         "the server listens");
  send(socket, request.data(), request.size(), MSG_NOSIGNAL);
  std::string response;
  std::array<char, 16384> piece{};
  const auto wait_milliseconds = [&] { return is_whole && response.empty() ? 20'000 : 100; };
  for (pollfd ready{socket, POLLIN};
       response.size() < (1 << 20) && poll(&ready, 1, wait_milliseconds()) > 0;) {
    const ssize_t count = recv(socket, piece.data(), piece.size(), 0);
    if (count <= 0) break;
    response.append(piece.data(), count);
  }
  const linger reset{.l_onoff = 1};  // Or closed connections would use up the ports.
  setsockopt(socket, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
  close(socket);
  return response;
}

}  // namespace

void Try(std::string_view input) {
  spdlog::set_level(spdlog::level::off);
  std::signal(SIGPIPE, SIG_IGN);
  static const Server server;
  static const std::vector<std::string> seeds = Seeds();
  // Any other input may be cut short, or ask for minutes of work.
  const bool is_whole = std::ranges::find(seeds, input) != seeds.end();
  const std::string_view head = TakeUntil(input, "\r\n\r\n");
  // A socket's frames, or a chunked body, have no length.
  const bool framed =
      head.find("Upgrade") != std::string_view::npos || head.find("chunked") != std::string_view::npos;
  const std::string length =
      framed ? "" : fmt::format("\r\nContent-Length: {}\r\nConnection: close", input.size());
  const auto storing = NeedsStore(head) ? std::make_unique<StoringServer>() : nullptr;
  const std::string response = Exchange((storing ? storing->http : server.http)->endpoint().port,
                                        fmt::format("{}{}\r\n\r\n{}", head, length, input), is_whole);
  Expect(!is_whole || !response.empty(), "a whole request is answered");
  const bool is_call = is_whole && head.ends_with("application/json");
  Expect(!is_call || response.starts_with("HTTP/1.1 200"), ("a seed's call succeeds: " + response).c_str());
  Expect(response.empty() || response.starts_with("HTTP/1."), "the response is HTTP");
  // The API answers DATA_LOSS to an upload that lacks its stated size or hash.
  const bool is_spoilt_upload =
      head.find("UploadFile") != std::string_view::npos && response.find(R"("code":15)") != std::string::npos;
  Expect(is_spoilt_upload || !response.starts_with("HTTP/1.1 500"), "no request is the server's fault");
}

std::vector<std::string> Seeds() {
  std::vector<std::string> seeds;
  const auto add = [&](std::string_view start, std::string_view headers = "", std::string_view body = "") {
    seeds.push_back(fmt::format("{} HTTP/1.1\r\nHost: localhost:7421{}\r\n\r\n{}", start, headers, body));
  };
  for (const char* page :
       {"", "healthz", "readyz", "metrics", "v1", "v1/worlds?page_size=2&pageToken=a", "v1/worlds/%61"})
    add(fmt::format("GET /{}", page));
  for (const TileFormat& format : TileFormats())
    add(fmt::format("GET /v1/worlds/a/tiles/{}/0/-1/2.{}", KindName(format.kind), format.name));
  for (const char* tile :
       {"mask/1/0/0.png?mask=m", "color/6/0/0.png?season=autumn", "nav/0/1/1.detour?origin=1,2&agent=human",
        "mesh/0/0/0.glb?max_error=0.25&coarser=n,ne&skirt_depth=2", "control/0/0/0.png?control_map=0",
        "mesh/0/0/0.glb?colors=0=102030,9=ffffff", "mesh/0/0/0.obj?slabs=yes&volumes=holes",
        "vegetation/0/0/0.csv?species=pine&profile=mobile"}) {
    add(fmt::format("GET /v1/worlds/a/tiles/{}", tile), "\r\nIf-None-Match: W/\"0a-1b\", \"2c\"");
  }
  add("HEAD /v1/worlds/a/revisions/1-0a1b/tiles/height/0/0/0.r32", "\r\nAuthorization: Bearer abc");
  add("OPTIONS /v1/worlds", "\r\nOrigin: https://example.com");
  for (const auto& [method, json] : kCalls) {
    add(fmt::format("POST /v1/terrane.v1.{}", method), "\r\nContent-Type: application/json", json);
  }
  for (const char* format : {"detour", "geotiff", "gltf", "godot", "unity", "unreal"}) {
    add("POST /v1/terrane.v1.ExportService/ExportRegion", "\r\nContent-Type: application/json",
        fmt::format(
            R"({{"format": "{}", "area": {{"min": {{"x": 1, "z": 2}}, "max": {{"x": 9, "z": 9}}}}, "lod": 0}})",
            format));
  }
  add("POST /v1/terrane.v1.TileService/GetHeightTile", "\r\nContent-Type: application/x-protobuf",
      "\x0A\x01\x61");
  add("POST /v1/terrane.v1.FileService/UploadFile?size=3", "\r\nExpect: 100-continue", "abc");
  add("POST /v1/terrane.v1.WorldService/ListWorlds", "\r\nConnection: close\r\nTransfer-Encoding: chunked",
      "2\r\n{}\r\n0\r\n\r\n");
  add("GET /v1/terrane.v1.WorldService/GetWorld",
      "\r\nSec-WebSocket-Protocol: terrane, bearer.a%62c\r\nUpgrade: websocket\r\nConnection: "
      "upgrade\r\nSec-WebSocket-Key: "
      "AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13",
      std::string_view("\x82\x83\0\0\0\0\x0A\x01\x61", 9));
  return seeds;
}

}  // namespace terrane::fuzz
