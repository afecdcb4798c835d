#include "core/feature/platform.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/random.h"

namespace terrane {

Feature ReadPlatform(Section& section, const GridSpec& grid, uint64_t id) {
  constexpr double kLongestSide = 1024;
  const Point center = section.Position({"center", "[x, z] in metres.", kRequired});
  if (!grid.TileAt(center, 0).ok()) section.Refuse("center", "a place within the world");
  const std::optional<Point> size = section.Size(
      {"size", "[x, z] in metres on the map before it is turned, or one number for both.", kRequired});
  if (size && std::max(size->x, size->z) > kLongestSide)
    section.Refuse("size", fmt::format("up to {} m", kLongestSide));
  const std::optional<double> top = section.OptionalNumber(
      {"top", "The height of its upper face at `center`, in metres.", kRequired}, kHeights);
  Slab slab{.thickness =
                section.Float({"thickness", "Metres from its upper face straight down."}, 0.3, {0.01, 1000})};
  const double yaw = section.Number({"yaw", "Degrees clockwise from above."}, 0, kAngles);
  const double grade = TanDegrees(section.Number(
      {"slope", "Degrees by which it rises along its own x axis, which points east before it is turned."}, 0,
      {-80, 80}));
  Feature platform{.kind = Feature::Kind::kPlatform, .id = id, .digest = section.Finish()};
  if (!size || !top) return platform;

  const double cosine = CosDegrees(yaw);
  const double sine = SinDegrees(yaw);
  for (int i = 0; i < 4; ++i) {
    const double x = (i < 2 ? -size->x : size->x) / 2;
    const double z = (i % 3 == 0 ? -size->z : size->z) / 2;
    slab.corners[i] = {center.x + x * cosine - z * sine, center.z + x * sine + z * cosine};
    slab.tops[i] = static_cast<float>(*top + x * grade);
  }
  platform.width = size->z;
  platform.slabs = {slab};
  return platform;
}

FeatureSource WithPlatforms(FeatureSource others, Section& root, const GridSpec& grid, const Key& generator) {
  constexpr size_t kMaxPlatforms = 100000;
  Features platforms;
  for (Section& section :
       root.Tables({"platform", "Solid slabs that agents walk on and under."}, kMaxPlatforms)) {
    Feature platform = ReadPlatform(section, grid, /*id=*/0);
    // From what it is, so that another table before it leaves its id alone.
    platform.id = SubSeed(0, platform.digest.view());
    platforms.push_back(std::make_shared<const Feature>(std::move(platform)));
  }
  if (platforms.empty()) return others;
  const FeatureSource listed = ListedFeatures(std::move(platforms), generator);
  FeatureSource both = others;
  both.digest = [others, listed](const Box& box) {
    const Key own = listed.digest(box);
    return own == Key{} ? others.digest(box) : MakeKey(others.digest(box), own);
  };
  both.find = [others = std::move(others), listed](const Box& box, StepContext& context) {
    Features found = others.find(box, context);
    std::ranges::copy(listed.find(box, context), std::back_inserter(found));
    return found;
  };
  return both;
}

}  // namespace terrane
