// Whole regions, baked by the real CLI on a fresh server each, so that peak memory is the server's own.
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "tests/bench/bench.h"
#include "tests/bench/program.h"

namespace terrane {
namespace {

namespace fs = std::filesystem;

// Eroded and wooded throughout, so that each size has the same work for its area.
constexpr const char* kRecipe = R"(
name = "woods"
seed = 1
height = [{ type = "noise", wavelength = 3000, amplitude = 400, octaves = 10 }, { type = "erosion" }]
species = [{ name = "pine", density = 150, spacing = 3, radius = 0.4, where = { slope = [0, 40] } }]
)";

struct BakeUsage {
  double wall_seconds = 0;
  double cpu_seconds = 0;
  double megabytes = 0;
};

BakeUsage BakeSquare(const fs::path& folder, int metres) {
  ServerProgram server({"--world", folder / "woods.toml", "--memory-cache", "128MB"});
  BakeUsage usage;
  usage.wall_seconds = WallSeconds([&] {
    Program({"terrane", "bake", "--server", server.address(), "--kinds", "nav", "--area",
             fmt::format("0,0:{0},{0}", metres)})
        .ReadLine();
  });
  usage.megabytes = server.Megabytes("VmHWM");
  usage.cpu_seconds = server.Stop();
  return usage;
}

}  // namespace

void NavRegionBench(const Bench& bench) {
  const fs::path folder = fs::temp_directory_path() / fmt::format("terrane-bench-{}", getpid());
  fs::create_directory(folder);
  std::ofstream(folder / "woods.toml") << kRecipe;
  double half_size_seconds = 0;
  for (const int metres : {2048, 4096, 8192}) {
    const BakeUsage usage = BakeSquare(folder, metres);
    const std::string time =
        fmt::format("{:.1f} s, and {:.1f} s of CPU", usage.wall_seconds, usage.cpu_seconds);
    bench.report({fmt::format("nav/region/{}/memory", metres), "512 MB", 512 / usage.megabytes, 1,
                  fmt::format("{:.0f} MB at the peak, with a 128 MB cache; {}", usage.megabytes, time)});
    if (half_size_seconds > 0) {
      bench.report({fmt::format("nav/region/{}/linear", metres), "4 of half the width",
                    4 * half_size_seconds / usage.cpu_seconds, 0.85, time});
    }
    half_size_seconds = usage.cpu_seconds;
  }
  fs::remove_all(folder);
}

}  // namespace terrane
