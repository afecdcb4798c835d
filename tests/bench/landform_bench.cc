// How real the land is, and how steady from one LOD to the next. Nothing here is timed.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <regex>

#include "core/formats/heightmap.h"
#include "tests/bench/bench.h"
#include "tests/support/landform_measures.h"
#include "tests/support/shared_data.h"
#include "tests/support/value_of.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

// 32 m is as near as a LOD comes to the real rasters' 25 to 30 m.
constexpr int kLevel = 5;
constexpr std::array<std::string_view, 10> kMeasures{
    "mean slope", "p95 slope", "% in hollows", "small concavity", "large concavity",
    "curvature",  "variety",   "sinuosity",    "Horn grain",      "grain"};
using Measures = std::array<double, kMeasures.size()>;

// Lakes and the sea drain the land as the border does. Rivers, which are narrower than these samples, do not.
Measures Measure(const Grid<float>& heights, const Grid<uint8_t>& wet, double spacing) {
  const Landform form = MeasureLandform(heights, wet, spacing);
  const Texture texture = MeasureTexture(heights, wet, spacing);
  return {form.mean_slope,        form.p95_slope,       100 * form.hollow_share,
          form.small_concavity,   form.large_concavity, texture.curvature,
          texture.variety,        form.sinuosity,       GridGrain(heights, wet, Stencil::kHorn),
          GridGrain(heights, wet)};
}

std::string Listed(const Measures& measures) {
  std::string text;
  for (size_t i = 0; i < measures.size(); ++i)
    text += fmt::format("{}{} {:.3g}", i > 0 ? ", " : "", kMeasures[i], measures[i]);
  return text;
}

// Every GeoTIFF of about that spacing in the folder's `dem`, without its rim, which may have no data.
std::map<std::string, Measures> MeasureRealLand() {
  std::map<std::string, Measures> real;
  if (!HeightmapDir()) return real;
  for (const auto& file : std::filesystem::directory_iterator(*HeightmapDir() / "dem")) {
    if (file.path().extension() != ".tif") continue;
    const Heightmap map = ValueOf(DecodeHeightmap(ReadFileBytes(file), file.path().filename().string()));
    if (!map.pixel_size || map.pixel_size->x < 20 || map.pixel_size->x > 40) continue;
    real[file.path().stem()] =
        Measure(map.values.Cropped(map.values.rect().Grown(-5)), {}, map.pixel_size->x);
  }
  return real;
}

}  // namespace

void RealismBench(const Bench& bench) {
  const std::map<std::string, Measures> real = MeasureRealLand();
  if (real.empty()) fmt::print(stderr, "realism: TERRANE_HEIGHTMAPS names no real land to compare with\n");
  for (const auto& [name, measures] : real)
    bench.report({"realism/real/" + name, "itself", 1, 0, Listed(measures)});
  const auto report = [&](const std::string& name, const std::string& recipe, Point center, bool is_control) {
    Generator generator(recipe);
    const double spacing = generator.world()->info.grid.Spacing(kLevel);
    const Ground ground = generator.GroundOver(SquareAround(center, 1024, spacing), kLevel);
    const Measures ours =
        Measure(ground.height, WetSamples(ground, generator.world()->info.sea_level), spacing);
    double inside = 0;
    for (size_t i = 0; i < ours.size(); ++i) {
      const auto any = [&](auto compare) {
        return std::ranges::any_of(real, [&](const auto& one) { return compare(one.second[i], ours[i]); });
      };
      inside += any(std::less_equal()) && any(std::greater_equal()) ? 1 : 0;
    }
    bench.report({"realism/" + name, "all in the real range", inside / static_cast<double>(ours.size()), 0,
                  Listed(ours)});
    bench.report(
        {"realism/" + name + "/grain", "0.02", 0.02 / std::abs(ours.back()), is_control ? 0.0 : 1.0, ""});
  };
  report("alpine", BundledRecipe("alpine"), {}, false);
  report("alpine-far", BundledRecipe("alpine"), {1e6, -2e6}, false);
  report("continent-hills", WildRecipe("continent"), {60000, -30000}, false);
  report("continent-range", WildRecipe("continent"), {-10000, -18000}, false);
  report("fjords", BundledRecipe("fjords"), {}, false);
  report("generator-1", ReleasedRecipe("alpine"), {}, true);
  report("plain-noise",
         "name = 'noise'\n[[height]]\ntype = 'noise'\nwavelength = 8000\namplitude = 1900\noctaves = 8", {},
         true);
}

void PoppingBench(const Bench& bench) {
  // The same recipe under both generators, and today's.
  const std::string released = ReleasedRecipe("alpine");
  Generator first(released);
  Generator second(std::regex_replace(released, std::regex("\nseed"), "\ngenerator = 2\nseed"));
  Generator alpine(BundledRecipe("alpine"));
  for (int lod = 0; lod < kMaxLod; ++lod) {
    const double spacing = alpine.world()->info.grid.Spacing(lod + 1);
    const Rect rect = SquareAround({}, std::clamp(static_cast<int>(16384 / spacing), 32, 1024), spacing);
    const auto popping = [&](Generator& generator) {
      const Grid<float> coarse = generator.GroundOver(rect, lod + 1).height;
      const Grid<float> fine =
          generator.GroundOver({2 * rect.x, 2 * rect.z, 2 * rect.width, 2 * rect.height}, lod).height;
      double sum = 0;
      ForEachPoint(rect,
                   [&](int64_t x, int64_t z) { sum += Square(fine.at(2 * x, 2 * z) - coarse.at(x, z)); });
      return std::sqrt(sum / static_cast<double>(rect.area()));
    };
    const double before = popping(first);
    const double after = popping(second);
    bench.report({fmt::format("popping/lod{}", lod), "generator 1", before / after,
                  lod >= 2 && lod <= 8 ? 2.0 : 0.0,
                  fmt::format("{:.2f} m RMS from LOD {}, against {:.2f} m; {:.2f} m in today's alpine", after,
                              lod + 1, before, popping(alpine))});
  }
}

}  // namespace terrane
