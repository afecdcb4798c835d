// What settlements and their roads add to a cold join of the default world, on a real server with one thread.
#include <fmt/core.h>

#include <fstream>

#include "tests/bench/bench.h"
#include "tests/bench/program.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

double JoinSeconds(const std::string& recipe, std::string_view profile, Point at) {
  const ScratchFolder folder;
  const std::string file = folder.path() + "/continent.toml";
  std::ofstream(file) << recipe;
  // It has no disk cache, so it gets the memory to make nothing twice.
  const ServerProgram server({"--threads", "1", "--memory-cache", "3GB", "--world", file});
  const double before = server.CpuSeconds();
  Program({"terrane", "fly", "--server", server.address(), "--json", "--profile", std::string(profile),
           "--spread", "0", fmt::format("--route={},{}", at.x, at.z)})
      .ReadLine();
  return server.CpuSeconds() - before;
}

}  // namespace

void SettledJoinBench(const Bench& bench) {
  const std::string settled = BundledRecipe("continent");
  const std::string wild = WildRecipe("continent");
  for (const char* profile : {"pc", "mobile"}) {
    double with = 0;
    double without = 0;
    // A coast under mountains, a lowland and hill country.
    for (const Point at : {Point{0, 0}, Point{-6000, -44000}, Point{-51000, -37500}}) {
      without += JoinSeconds(wild, profile, at);
      with += JoinSeconds(settled, profile, at);
    }
    bench.report({fmt::format("settlements/join/{}", profile), "no settlements", without / with,
                  profile == std::string_view("pc") ? 1 / 1.2 : 0,
                  fmt::format("{:.1f} s of the server's CPU for three joins, against {:.1f} s: {:+.0f}%",
                              with, without, 100 * (with / without - 1))});
  }
}

}  // namespace terrane
