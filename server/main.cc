#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <iterator>

#include "core/base/status_macros.h"
#include "core/noise/simd.h"
#include "server/access_options.h"
#include "server/option_sources.h"
#include "server/recipe_files/recipe_files.h"
#include "server/serve.h"
#include "support/command_line.h"

namespace terrane {
namespace {

// Each worker needs room for its step and that step's inputs.
constexpr size_t kWorkingBytesPerThread = size_t{64} << 20;

absl::StatusOr<Endpoint> ReadEndpoint(const Arguments& arguments, const std::string& name) {
  absl::StatusOr<Endpoint> endpoint = Endpoint::Parse(arguments.Text(name));
  return endpoint.ok() ? endpoint : arguments.Refuse(name, "HOST:PORT, such as 127.0.0.1:7420 or [::1]:0");
}

// `words` are in the order of the enumeration.
template <class Enum>
absl::StatusOr<Enum> ReadChoice(const Arguments& arguments, const std::string& name,
                                std::initializer_list<std::string_view> words) {
  const auto* const found = std::ranges::find(words, arguments.Text(name));
  if (found == words.end()) return arguments.Refuse(name, fmt::format("{}", fmt::join(words, ", ")));
  return static_cast<Enum>(found - words.begin());
}

absl::StatusOr<ServerSettings> ReadSettings(const Arguments& arguments) {
  ServerSettings settings;
  TERRANE_ASSIGN_OR_RETURN(settings.grpc, ReadEndpoint(arguments, "--listen"));
  TERRANE_ASSIGN_OR_RETURN(settings.http, ReadEndpoint(arguments, "--http"));
  TERRANE_ASSIGN_OR_RETURN(settings.access,
                           ReadAccess(arguments, settings.grpc.IsLoopback() && settings.http.IsLoopback()));
  TERRANE_ASSIGN_OR_RETURN(settings.tls, ReadTls(arguments));
  TERRANE_ASSIGN_OR_RETURN(settings.origins,
                           OriginPolicy::Create(arguments.All("--cors"), settings.http.IsLoopback(),
                                                !settings.access.admin_token.empty()));
  TERRANE_ASSIGN_OR_RETURN(settings.log_format,
                           ReadChoice<LogFormat>(arguments, "--log-format", {"text", "json"}));
  TERRANE_ASSIGN_OR_RETURN(settings.log_level, ReadChoice<LogLevel>(arguments, "--log-level",
                                                                    {"debug", "info", "warning", "error"}));
  TERRANE_ASSIGN_OR_RETURN(const int64_t drain_time, arguments.Integer("--drain-time", 0, 3600));
  settings.drain_time = std::chrono::seconds(drain_time);

  TERRANE_ASSIGN_OR_RETURN(const int64_t threads, arguments.Integer("--threads", 1, 1024, AvailableCores()));
  TERRANE_ASSIGN_OR_RETURN(const size_t cache_bytes, arguments.Bytes("--memory-cache"));
  settings.scheduler = {.threads = static_cast<int>(threads),
                        .tile_cache_bytes = cache_bytes / 2,
                        .step_cache_bytes = cache_bytes / 2,
                        .working_bytes = kWorkingBytesPerThread * std::max<size_t>(threads, 2)};

  TERRANE_ASSIGN_OR_RETURN(settings.storage.disk_cache_bytes, arguments.Bytes("--disk-cache"));
  settings.storage.data = arguments.Text("--data");
  if (settings.storage.data.empty()) return arguments.Refuse("--data", "a folder");
  settings.storage.store = arguments.Text("--store");
  settings.storage.shared_cache = arguments.Text("--shared-cache");
  settings.watch = arguments.Has("--watch");
  if (settings.watch && !arguments.Has("--world"))
    return absl::InvalidArgumentError("--watch needs a --world FILE to watch");
  return settings;
}

Command Program();

absl::Status Run(const Arguments& flags) {
  TERRANE_ASSIGN_OR_RETURN(const Arguments arguments, WithOtherSources(flags, Program().options));
  TERRANE_ASSIGN_OR_RETURN(const ServerSettings settings, ReadSettings(arguments));
  TERRANE_RETURN_IF_ERROR(UseSimdLevel(arguments.Text("--simd")));
  TERRANE_ASSIGN_OR_RETURN(std::vector<RecipeFile> files, LoadRecipeFiles(arguments.All("--world")));
  if (!arguments.Has("--check")) return Serve(std::move(files), settings);
  for (const RecipeFile& file : files) {
    for (const std::string& warning : file.world->warnings) fmt::print(stderr, "warning: {}\n", warning);
    fmt::print("{}: ok\n", file.world->info.name);
  }
  return absl::OkStatus();
}

Command Program() {
  Command program = {
      .name = "terrane-server",
      .summary = "Generates endless worlds and serves their tiles over gRPC.",
      .examples =
          "  terrane-server                                  serve the bundled worlds\n"
          "  terrane-server --world valley.toml              serve your own\n"
          "  terrane-server --world valley.toml --check      only look for mistakes in it\n"
          "  terrane-server --listen 127.0.0.1:0 --http 127.0.0.1:0    take any free ports",
      .options =
          {
              Repeated({"--world", "FILE",
                        "A recipe to serve instead of the bundled ones. Repeat it for more; the first is "
                        "the default"}),
              {"--watch", "", "Take up each --world file whenever it, or one of its images, is saved"},
              {"--check", "", "Load the recipes, report errors and warnings, and exit"},
              {"--listen", "HOST:PORT", "Where to serve gRPC. Port 0 takes a free one", "127.0.0.1:7420"},
              {"--http", "HOST:PORT", "Where to serve HTTP", "127.0.0.1:7421"},
              Repeated({"--cors", "ORIGIN",
                        "Lets pages from this origin, such as https://example.com, or from any with *, "
                        "read and edit. Repeat it for more"}),
              {"--threads", "N", "Workers that generate tiles (default: one for each core)"},
              {"--memory-cache", "SIZE",
               "Up to half for finished tiles, the rest for what they are made from", "512MB"},
              {"--simd", "LEVEL", "scalar, sse4, avx2, avx512, neon or best. All give the same tiles",
               "best"},
              {"--drain-time", "SECONDS", "How long calls may go on after SIGTERM", "10"},
              {"--data", "DIR", "Where to keep worlds, edits and the disk cache", "terrane-data"},
              {"--disk-cache", "SIZE", "Tiles kept in DIR/cache. 0 turns it off", "4GB"},
              {"--store", "URL", "Keep worlds in postgresql://..., which replicas share, and not in DIR"},
              {"--shared-cache", "URL", "Share tiles with other replicas through redis://..."},
              {"--log-format", "FORMAT", "text, or json for one object to a line", "text"},
              {"--log-level", "LEVEL", "debug, which tells of every call, info, warning or error", "info"},
              {"--config", "FILE", "TOML with more of these settings"},
          },
      .run = Run};
  std::ranges::move(AccessOptions(), std::back_inserter(program.options));
  return program;
}

}  // namespace
}  // namespace terrane

int main(int argc, char** argv) { return terrane::RunProgram(terrane::Program(), argc, argv); }
