// Turns a cave's graph into a formation, and puts pools, pillars and boulders in its chambers.
#include <algorithm>

#include "core/volume/cave_network.h"

namespace terrane {

std::vector<double> CaveNetwork::DistancesFromMouths() const {
  std::vector<double> distances;
  distances.reserve(rooms_.size());
  for (const Room& room : rooms_) distances.push_back(room.kind == Room::Kind::kMouth ? 0 : kInfinity);
  for (size_t round = 0; round < rooms_.size(); ++round) {
    for (const Passage& passage : passages_) {
      distances[passage.to] = std::min(distances[passage.to], distances[passage.from] + passage.length);
      distances[passage.from] = std::min(distances[passage.from], distances[passage.to] + passage.length);
    }
  }
  return distances;
}

// All of it stands clear of the passages, which run on to the chamber's middle.
void CaveNetwork::Furnish(const Room& chamber, bool has_pool, Dice& dice, Formation& cave) const {
  constexpr int kTries = 14;
  const Knot& room = chamber.knot;
  const double cell = sizes_.cell;
  std::vector<Knot> taken;
  for (const Passage& passage : passages_) {
    for (const Knot& knot : passage.knots) {
      if (knot.floor < room.floor + room.height && knot.floor > room.floor - 2 * knot.height)
        taken.push_back({knot.at, 0, 0.35 * step() + 1});
    }
  }
  const auto place = [&](double radius, double furthest) -> std::optional<Point> {
    const double out = room.radius * dice.Between(0.3, furthest);
    const Point at = Stepped(room.at, Heading(dice.Between(0, 360)), out);
    const auto is_near = [&](const Knot& other) { return Apart(at, other.at) < 1.4 * radius + other.radius; };
    if (std::ranges::any_of(taken, is_near)) return std::nullopt;
    taken.push_back({at, 0, radius});
    return at;
  };
  const auto end = [&](Point at, double up, double radius) {
    return RockShape::End{{at.x, room.floor + up, at.z}, static_cast<float>(radius)};
  };

  for (int tries = 0; has_pool && tries < kTries; ++tries) {
    const double radius = room.radius * dice.Between(0.22, 0.36);
    const std::optional<Point> at = place(0.8 * radius, 0.6);
    if (!at) continue;
    RockShape::End basin = end(*at, 0.3 * cell, radius);
    basin.mouth_distance = cave.shapes.back().from.mouth_distance;
    cave.shapes.push_back({basin, basin, static_cast<float>(std::min(1.9 * cell / radius, 1.0)), 0.7f});
    cave.pools.push_back(
        {*at, static_cast<float>(1.2 * radius + 1.5 * cell), static_cast<float>(room.floor - 0.25 * cell)});
    has_pool = false;
  }
  for (int tries = 0; tries < kTries / 2; ++tries) {
    const bool is_pillar = dice.Chance(0.4);
    const double radius = std::max(sizes_.size * dice.Between(0.2, 0.32), 1.1 * cell);
    const std::optional<Point> at = place(radius, 0.55);
    if (!at) continue;
    if (!is_pillar) {
      cave.shapes.push_back(
          {end(*at, 0.1 * radius, radius),
           end(Stepped(*at, Heading(dice.Between(0, 360)), 0.4 * radius), 0.3 * radius, radius), 0.8f, 1, 0,
           true});
      continue;
    }
    const RockShape::End waist =
        end(*at, room.height * dice.Between(0.3, 0.45), std::max(0.7 * radius, cell));
    cave.shapes.push_back({end(*at, 0, 1.25 * radius), waist, 1, 0.7f, 0, true});
    cave.shapes.push_back(
        {waist, end(*at, std::max(room.height - radius, 0.6 * room.height), 1.7 * radius), 1, 0.7f, 0, true});
  }
}

Formation CaveNetwork::Finish(double pools, Dice& dice) && {
  const std::vector<double> distances = DistancesFromMouths();
  const uint64_t id = dice.Bits();
  Formation cave{.shapes = std::move(outcrops_)};
  const auto mark = [&](FeatureKind kind, std::span<const Knot> knots, bool is_walkable) {
    Landmark landmark{kind, SubSeed(id, cave.landmarks.size()),
                      {},   static_cast<float>(2 * knots[knots.size() / 2].radius),
                      id,   is_walkable};
    for (const Knot& knot : knots) landmark.line.push_back({knot.at.x, knot.floor, knot.at.z});
    cave.landmarks.push_back(std::move(landmark));
  };
  for (const Passage& passage : passages_) {
    for (RockShape shape : passage.shapes) {
      for (float* along : {&shape.from.mouth_distance, &shape.to.mouth_distance})
        *along = static_cast<float>(std::max(
            std::min(distances[passage.from] + *along, distances[passage.to] + passage.length - *along),
            0.0));
      cave.shapes.push_back(shape);
    }
    mark(FeatureKind::kCavePassage, passage.knots,
         rooms_[passage.from].is_walkable && rooms_[passage.to].is_walkable);
  }
  for (size_t i = 0; i < rooms_.size(); ++i) {
    const Room& room = rooms_[i];
    for (RockShape shape : room.shapes) {
      shape.from.mouth_distance = shape.to.mouth_distance = static_cast<float>(distances[i]);
      cave.shapes.push_back(shape);
    }
    if (room.kind == Room::Kind::kJunction) continue;
    const bool is_chamber = room.kind == Room::Kind::kChamber;
    mark(is_chamber ? FeatureKind::kCaveChamber : FeatureKind::kCaveMouth, {&room.knot, 1}, room.is_walkable);
    if (is_chamber) Furnish(room, dice.Chance(pools), dice, cave);
  }
  return cave;
}

}  // namespace terrane
