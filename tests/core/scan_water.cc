// scan_water [SEEDS [TILES [RECIPE...]]] looks for faults in the water of that many tiles of each seed of
// each recipe: by default, the bundled worlds that have rivers. It lists them, and fails for any wall of
// water, or if over one tile in 200 has another fault.
#include <fmt/core.h>

#include <exception>
#include <fstream>
#include <iterator>
#include <numeric>

#include "tests/support/water_faults.h"

namespace terrane {
namespace {

int ScanWater(const std::vector<std::string>& arguments) {
  const int seeds = arguments.empty() ? 10 : std::stoi(arguments[0]);
  const size_t count = arguments.size() < 2 ? 50 : std::stoul(arguments[1]);
  std::map<std::string, std::string> recipes;
  for (size_t i = 2; i < arguments.size(); ++i) {
    std::ifstream file(arguments[i]);
    recipes[arguments[i]].assign(std::istreambuf_iterator<char>(file), {});
  }
  if (recipes.empty()) {
    for (const char* name : {"alpine", "archipelago", "canyons", "continent", "fjords"})
      recipes[name] = WildRecipe(name);
  }
  std::array<int, WaterFault::kNames.size()> found{};
  int tiles = 0;
  for (const auto& [name, recipe] : recipes) {
    for (int seed = 1; seed <= seeds; ++seed) {
      Generator generator(Reseeded(recipe, seed));
      for (const TileAddress& tile : TilesOnRivers(generator, seed, count)) {
        ++tiles;
        for (const WaterFault& fault : FindWaterFaults(generator, tile)) {
          ++found[fault.kind];
          fmt::print("{} seed {}: {}\n", name, seed, fault.Describe());
        }
      }
    }
  }
  for (size_t kind = 0; kind < found.size(); ++kind)
    fmt::print("{} of {} tiles: {}\n", found[kind], tiles, WaterFault::kNames[kind]);
  return found[WaterFault::kWall] == 0 && 200 * std::accumulate(found.begin(), found.end(), 0) <= tiles ? 0
                                                                                                        : 1;
}

}  // namespace
}  // namespace terrane

int main(int argc, char** argv) {
  try {
    return terrane::ScanWater({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
