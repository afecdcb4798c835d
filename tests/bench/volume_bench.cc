// What caves cost, and how soon a dig is felt.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <stdexcept>
#include <thread>

#include "client/cpp/editor.h"
#include "client/cpp/streamer.h"
#include "core/pipeline/mesh_steps.h"
#include "core/pipeline/nav_steps.h"
#include "tests/bench/bench.h"
#include "tests/bench/program.h"
#include "tests/nav/nav_worlds.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

// Each part reads the earlier ones of the tiles around.
enum Part { kHeights, kVolume, kPlants, kCollision, kNavmesh, kParts };

void Make(Generator& world, int part, const TileAddress& tile) {
  const WorldPtr& own = world.world();
  if (part == kHeights) {
    world.Run(HeightStep(own, tile));
    world.Run(SplatStep(own, tile));
    world.Run(WaterStep(own, tile));
  }
  if (part == kVolume) {
    world.Run(VolumeStep(own, tile));
    world.Run(FeaturesStep(own, tile));
  }
  if (part == kPlants) world.Run(VegetationStep(own, tile));
  if (part == kCollision) world.Run(CollisionStep(own, tile, 0));
  if (part == kNavmesh) world.Run(NavStep(own, tile, ""));
}

}  // namespace

// The same forest with and without `[[cave]]`. Tiles with caves go first, and so pay for laying them out. The
// ring of tiles around is made too, but not timed.
void CaveTilesBench(const Bench& bench) {
  constexpr int kRounds = 4;
  constexpr Rect kTimed{0, 0, 6, 6};
  const std::array worlds{NavWorld(kForest), NavWorld(kForest + "\n[[cave]]\n")};
  std::vector<TileAddress> tiles;
  ForEachPoint(kTimed.Grown(1), [&](int64_t x, int64_t z) { tiles.push_back({x, z}); });
  Generator survey(worlds[1]);
  const auto has_cave = [&](const TileAddress& tile) {
    return !survey.Run(VolumeStep(worlds[1], tile))->empty();
  };
  const auto with_caves =
      static_cast<size_t>(std::stable_partition(tiles.begin(), tiles.end(), has_cave) - tiles.begin());

  // The best seconds, by world, tile and part.
  std::array<double, kParts> unknown{};
  unknown.fill(kInfinity);
  std::array best{std::vector(tiles.size(), unknown), std::vector(tiles.size(), unknown)};
  for (int round = 0; round < kRounds; ++round) {
    std::array generators{Generator(worlds[0]), Generator(worlds[1])};
    for (int part = 0; part < kParts; ++part) {
      for (size_t i = 0; i < tiles.size(); ++i) {
        if (part >= kCollision && !kTimed.Contains(tiles[i].x, tiles[i].z)) continue;
        for (const int world : {round % 2, 1 - round % 2}) {
          const double seconds = ThreadSeconds([&] { Make(generators[world], part, tiles[i]); });
          best[world][i][part] = std::min(best[world][i][part], seconds);
        }
      }
    }
  }
  // In milliseconds, of the first so many parts.
  const auto mean = [&](int world, bool cave, int parts) {
    double sum = 0;
    int count = 0;
    for (size_t i = cave ? 0 : with_caves; i < (cave ? with_caves : tiles.size()); ++i) {
      if (!kTimed.Contains(tiles[i].x, tiles[i].z)) continue;
      sum = std::accumulate(best[world][i].begin(), best[world][i].begin() + parts, sum);
      ++count;
    }
    return 1e3 * sum / count;
  };
  const double before = mean(0, false, kParts);
  const double after = mean(1, false, kParts);
  bench.report(
      {"volume/tiles/no-cave", "a world without", before / after, 1 / 1.02,
       fmt::format("{:.2f} ms with its navmesh, and {:.2f} ms in a world without caves", after, before)});
  const double libnoise = 1e3 * LibnoiseTileSeconds();
  for (const int parts : {kNavmesh, kParts}) {
    const double more = mean(1, true, parts) - mean(0, true, parts);
    bench.report({parts == kParts ? "volume/tiles/cave-and-navmesh" : "volume/tiles/cave", "libnoise",
                  libnoise / more, 1,
                  fmt::format("{:.1f} ms more on average, against {:.1f} ms", more, libnoise)});
  }
}

// Ten miners each dig on from where they last did, within one tile of the default world.
void DigBench(const Bench& bench) {
  constexpr int kTimed = 21;
  constexpr int kMany = 10'000;
  const ServerProgram server;
  const client::Editor editor(client::Client::Connect(server.address()).value());
  client::ViewSettings settings;
  settings.feeds.push_back({.query = {client::TileKind::kCollision}});
  const auto streamer = client::Streamer::Start(settings, {server.address()}).value();
  streamer->SetViewers({{client::Viewer{{128, 128}, 2}}});
  size_t triangles = 0;
  // Seconds until the last change of the tile.
  const auto await = [&](uint64_t revision, std::chrono::steady_clock::time_point start) {
    double seconds = 0;
    do {
      std::this_thread::sleep_for(std::chrono::microseconds(300));
      for (const client::TileChange& change : streamer->Poll().tiles) {
        if (change.tile->address != TileAddress{}) continue;
        seconds = SecondsSince(start);
        triangles = std::get<GeometryTile>(change.tile->data).indices.size() / 3;
      }
      if (const absl::Status error = streamer->status().error; !error.ok())
        throw std::runtime_error(error.ToString());
    } while (!streamer->status().complete || streamer->status().revision.number < revision);
    return seconds;
  };
  await(1, {});

  const Grid<float> ground = Generator(BundledRecipe("continent")).Heights({});
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit(0, 1);
  struct Miner {
    Point at;
    double depth;
    double yaw;
  };
  std::vector<Miner> miners;
  for (int i = 0; i < 10; ++i)
    miners.push_back({{20 + 216 * unit(random), 20 + 216 * unit(random)}, 0, 360 * unit(random)});
  const auto dig = [&](int number) {
    auto& [at, depth, yaw] = miners[number % miners.size()];
    yaw += 40 * unit(random) - 20;
    const Point next{at.x + CosDegrees(yaw), at.z + SinDegrees(yaw)};
    if (Box{{8, 8}, {248, 248}}.Touches({next, next}))
      at = next;
    else
      yaw += 150;
    depth = std::clamp(depth + unit(random) - 0.45, 0.0, 40.0);
    return client::Carve{{{at.x, ground.at(FloorToInt(at.x), FloorToInt(at.z)) - depth, at.z}}, 2};
  };
  for (const int earlier : {0, kMany}) {
    for (int first = 0; first < earlier; first += 1000) {
      std::vector<client::EditOperation> batch;
      for (int i = 0; i < 1000; ++i) batch.emplace_back(dig(i));
      const uint64_t revision = editor.ApplyEdits({}, batch).value().revision.number;
      if (first + 1000 == earlier) await(revision, {});
    }
    std::vector<double> times;
    for (int i = 0; i < kTimed; ++i) {
      const auto start = std::chrono::steady_clock::now();
      times.push_back(1e3 * await(editor.ApplyEdits({}, {dig(i)}).value().revision.number, start));
    }
    std::ranges::sort(times);
    bench.report({earlier == 0 ? "volume/dig/first" : "volume/dig/after-10000", "50 ms",
                  50 / times[kTimed / 2], 1,
                  fmt::format("from the call to the poll: median {:.0f} ms, fastest {:.0f} ms and slowest "
                              "{:.0f} ms of {} digs; the tile has {} triangles",
                              times[kTimed / 2], times.front(), times.back(), kTimed, triangles)});
  }
}

}  // namespace terrane
