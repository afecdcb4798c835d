#include "server/serve.h"

#include <spdlog/spdlog.h>

#include <csignal>
#include <cstdio>
#include <ctime>
#include <thread>

#include "core/base/status_macros.h"
#include "core/noise/simd.h"
#include "server/http/routes.h"
#include "server/http/viewer_files.h"
#include "server/recipe_files/followed_files.h"
#include "server/rpc/rpc_server.h"
#include "server/scheduler/allocator.h"
#include "support/files.h"
#include "support/periodic.h"
#include "support/store_notes.h"

namespace terrane {
namespace {

// Threads inherit the mask, so these signals reach only the one that waits for them.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void Drain(RpcServer& rpc, const HttpServer& http, std::chrono::seconds limit, const sigset_t& signals) {
  const auto end = std::chrono::steady_clock::now() + limit;
  const timespec pause = {.tv_nsec = 10'000'000};
  while (!rpc.Drain(std::chrono::milliseconds(40)) || http.busy()) {
    if (std::chrono::steady_clock::now() > end || sigtimedwait(&signals, nullptr, &pause) > 0) {
      spdlog::warn("cancelling the calls that are left");
      return;
    }
  }
}

// Does `work` once a second, and logs each new error.
std::jthread EverySecond(std::function<absl::Status()> work) {
  return Every(std::chrono::seconds(1), [work = std::move(work), last = absl::Status()]() mutable {
    const absl::Status status = work();
    if (std::exchange(last, status) != status && !status.ok())
      spdlog::error("{}", std::string(status.message()));
  });
}

}  // namespace

absl::Status Serve(std::vector<RecipeFile> files, ServerSettings settings) {
  LimitHeaps(settings.scheduler.threads);
  const sigset_t signals = BlockStopSignals();
  std::signal(SIGPIPE, SIG_IGN);
  RaiseOpenFileLimit();
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on the size of files is an error of one write.
  StartLog(settings.log_format, settings.log_level);

  TERRANE_ASSIGN_OR_RETURN(Storage storage, OpenStorage(settings.storage));
  settings.scheduler.outer_caches = std::move(storage.caches);
  EditableWorlds worlds(std::move(storage.backend));
  const StoreNote note = {
      settings.storage.store.empty() ? std::filesystem::absolute(settings.storage.data) : "",
      files.front().world->info.name};
  FollowedFiles followed(worlds, /*shared_store=*/!settings.storage.store.empty());
  TERRANE_RETURN_IF_ERROR(followed.Start(std::move(files)));
  const std::jthread watcher = worlds.Watch();
  const std::jthread caretaker = EverySecond([&worlds] { return worlds.Tidy(); });
  worlds.Expire().IgnoreError();  // Before any client sees them. The thread tries again, and reports.
  const std::jthread reaper = EverySecond([&worlds] { return worlds.Expire(); });
  const std::jthread archivist = EverySecond([&worlds] { return worlds.Settle(); });
  const std::jthread file_watcher =
      settings.watch ? Every(std::chrono::milliseconds(100), [&followed] { followed.Poll(); })
                     : std::jthread();

  Service service(worlds, settings.scheduler, settings.access);
  const std::jthread trimmer = Every(std::chrono::seconds(1), [&service, memory = FreedMemory()]() mutable {
    memory.GiveBack(/*busy=*/service.scheduler().stats().steps > 0);
  });
  TERRANE_ASSIGN_OR_RETURN(const auto rpc, RpcServer::Start(service, settings.grpc, settings.tls));
  TERRANE_ASSIGN_OR_RETURN(
      const auto http,
      HttpServer::Start(settings.http, ServiceRoutes(service, settings.origins, ViewerFiles()),
                        {settings.tls, settings.access.limits.calls, settings.access.proxies}));
  spdlog::info("threads: {}, SIMD: {}", service.scheduler().threads(), CurrentSimdLevel());
  for (const Endpoint& endpoint : {rpc->endpoint(), http->endpoint()}) {
    if (!endpoint.IsLoopback() && !service.gatekeeper().needs_tokens())
      spdlog::warn("anyone who can reach {} can use it", endpoint.ToString());
  }
  if (settings.grpc.port != 0) WriteStoreNote(settings.grpc.port, note);
  // Scripts wait for this line, and read the ports from it.
  fmt::print("Serving gRPC on {}{} and HTTP on {}://{}\n", settings.tls.enabled() ? "tls://" : "",
             rpc->endpoint().ToString(), settings.tls.enabled() ? "https" : "http",
             http->endpoint().ToString());
  std::fflush(stdout);

  int received = 0;
  sigwait(&signals, &received);
  spdlog::info("stopping");
  service.StartDraining();
  Drain(*rpc, *http, settings.drain_time, signals);
  return absl::OkStatus();
}

}  // namespace terrane
