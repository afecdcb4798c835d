#include "core/volume/landmarks.h"

#include "core/feature/spline.h"
#include "core/tile/tile_data.h"

namespace terrane {
namespace {

void AddLandmark(const Landmark& landmark, const std::string& name, const Box& square, FeaturesTile& tile) {
  const std::vector<Position>& line = landmark.line;
  bool is_open = false;
  for (size_t i = line.size() > 1 ? 1 : 0; i < line.size(); ++i) {
    const Position& from = line[i > 0 ? i - 1 : 0];
    const Position& to = line[i];
    const auto add = [&](double share) {
      for (const double number :
           {from.x + (to.x - from.x) * share - square.min.x, from.y + (to.y - from.y) * share,
            from.z + (to.z - from.z) * share - square.min.z})
        tile.features.back().line.push_back(static_cast<float>(RoundedToStep(number)));
    };
    auto inside = ClipSegment(OnMap(from), OnMap(to), square);
    if (OnMap(from) == OnMap(to)) {
      const bool is_held =
          to.x >= square.min.x && to.x < square.max.x && to.z >= square.min.z && to.z < square.max.z;
      inside = is_held ? std::optional(std::pair(0.0, 1.0)) : std::nullopt;
    }
    if (!inside) {
      is_open = false;
      continue;
    }
    if (!is_open) {
      tile.features.push_back({.id = landmark.id,
                               .kind = landmark.kind,
                               .name = name,
                               .width = landmark.width,
                               .cave = landmark.cave,
                               .walkable = landmark.walkable});
      add(inside->first);
    }
    if (line.size() > 1) add(inside->second);
    is_open = inside->second == 1;
  }
}

}  // namespace

void AddLandmarks(std::span<const FormationPtr> formations, const Box& square, FeaturesTile& tile) {
  for (const FormationPtr& formation : formations) {
    for (const Landmark& landmark : formation->landmarks)
      AddLandmark(landmark, formation->name, square, tile);
  }
}

}  // namespace terrane
