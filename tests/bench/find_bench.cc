// All of a rare species in a square of `continent`, by Find and by fetching the vegetation tiles, each from a
// real server of its own. Time is the CPU of server and client together.
#include <fmt/core.h>

#include <set>

#include "client/cpp/client.h"
#include "tests/bench/bench.h"
#include "tests/bench/program.h"
#include "tests/support/value_of.h"

namespace terrane {
namespace {

constexpr Rect kSearchedTiles{-8, -8, 16, 16};

class Seeker {
 public:
  Seeker()
      : client_(ValueOf(client::Client::Connect(server_.address()))),
        world_(ValueOf(client_.GetWorld("continent")).info) {}

  void MakeGround() {
    Fetch(TileKind::kHeight, [](const client::Tile&) {});
  }

  // These two give the seconds, and leave what they found in `ids`.
  double ByTiles(const std::string& species) {
    return Timed([&] {
      Fetch(TileKind::kVegetation, [&](const client::Tile& tile) {
        for (const Instance& one : std::get<VegetationTile>(tile.data).instances) {
          if (world_.species[one.species].name == species) ids.insert(one.id);
        }
      });
    });
  }

  double ByFind(const std::string& species) {
    const Point end = world_.grid.Corner({kSearchedTiles.end_x(), kSearchedTiles.end_z()});
    // From a new place each time, so that no answer is in a cache.
    const FindQuery query{
        .species = {species},
        .near = Point{++searches_, 0},
        .area = Box{world_.grid.Corner({kSearchedTiles.x, kSearchedTiles.z}), {end.x - 1e-4, end.z - 1e-4}}};
    return Timed([&] {
      const std::vector<FindResult> results = ValueOf(client_.Find({&query, 1}, {.world = world_.name}));
      for (const Found& one : results[0].found) ids.insert(one.id);
    });
  }

  std::set<uint64_t> ids;

 private:
  double Timed(const std::function<void()>& work) {
    ids.clear();
    const double before = server_.CpuSeconds();
    const double own = ProcessSeconds(work);
    return own + server_.CpuSeconds() - before;
  }

  void Fetch(TileKind kind, const std::function<void(const client::Tile&)>& use) {
    std::vector<TileQuery> queries;
    ForEachPoint(kSearchedTiles, [&](int64_t x, int64_t z) { queries.push_back({kind, {x, z}}); });
    const absl::Status status = client_.GetTiles(queries, {.world = world_.name},
                                                 [&](size_t, const absl::StatusOr<client::Tile>& tile) {
                                                   if (tile.ok()) use(*tile);
                                                   return tile.status();
                                                 });
    if (!status.ok()) throw std::runtime_error(status.ToString());
  }

  ServerProgram server_{{"--memory-cache", "2GB"}};
  client::Client client_;
  WorldInfo world_;
  double searches_ = 0;
};

}  // namespace

void FindBench(const Bench& bench) {
  const std::string species = "iron_ore";
  for (const bool has_ground : {false, true}) {
    Seeker fetcher;
    Seeker finder;
    const auto compare = [&](std::string_view name, int rounds) {
      double tiles = 0;
      double find = 0;
      for (int round = 0; round < rounds; ++round) {
        tiles += fetcher.ByTiles(species) / rounds;
        find += finder.ByFind(species) / rounds;
      }
      if (finder.ids != fetcher.ids) throw std::runtime_error("Find and the tiles disagree");
      bench.report({fmt::format("find/{}", name), "fetching the tiles", tiles / find, 20,
                    fmt::format("{:.1f} ms and {:.0f} ms for {} of {} in {} tiles", 1e3 * find, 1e3 * tiles,
                                finder.ids.size(), species, kSearchedTiles.area())});
    };
    if (has_ground) {
      fetcher.MakeGround();
      finder.MakeGround();
    }
    compare(has_ground ? "eroded" : "cold", 1);
    if (has_ground) compare("warm", 50);
  }
}

}  // namespace terrane
