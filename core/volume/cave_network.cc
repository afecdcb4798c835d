#include "core/volume/cave_network.h"

#include <algorithm>

namespace terrane {
namespace {

// Rise over run: 17 degrees, which leaves room for rough floors under any usual agent's limit.
constexpr double kSteepestFloor = 0.3;
// The share of a passage's height that lies under its widest part.
constexpr double kWaist = 0.35;

RockShape::End EndAt(Point at, double floor, double radius, double height, double along) {
  return {{at.x, floor + kWaist * height, at.z},
          static_cast<float>(radius),
          static_cast<float>(floor),
          static_cast<float>(along)};
}

RockShape Lobe(Point at, double floor, double radius, double height) {
  const RockShape::End end = EndAt(at, floor, radius, height, 0);
  return {end, end, static_cast<float>((1 - kWaist) * height / radius), 1, 0.03f, false, 0.5f};
}

}  // namespace

int CaveNetwork::chamber_count() const {
  return static_cast<int>(std::ranges::count(rooms_, Room::Kind::kChamber, &Room::kind));
}

// However rough it is, its middle has room for someone 1 m wide and 2 m tall.
CaveNetwork::Knot CaveNetwork::PassageKnot(Point at, double floor, double wide, double tall,
                                           Dice& dice) const {
  const double radius = std::max(0.5 * sizes_.size * wide * dice.Between(0.9, 1.12), 1.2 + sizes_.cell);
  return {at, floor, radius,
          std::max(0.85 * sizes_.size * tall * dice.Between(0.88, 1.2), 2.8 + sizes_.cell)};
}

CaveNetwork::Room CaveNetwork::MakeRoom(Room::Kind kind, Point at, double floor, Dice& dice) const {
  Room room{kind, PassageKnot(at, floor, 1.5, 1.15, dice)};
  Knot& knot = room.knot;
  if (kind != Room::Kind::kChamber) {
    room.shapes = {Lobe(at, floor, knot.radius, knot.height)};
    return room;
  }
  const double most = 1.5 * dice.Between(0, 1);
  knot.radius = sizes_.size * (1.5 + most * dice.Between(0.3, 1));
  knot.height = std::max(knot.radius * dice.Between(0.6, 1.1), knot.height);
  room.shapes = {Lobe(at, floor, 0.75 * knot.radius, 0.8 * knot.height)};
  double yaw = dice.Between(0, 360);
  for (int lobe = 0; lobe < 4; ++lobe) {
    yaw += dice.Between(50, 130);
    const double radius = knot.radius * dice.Between(0.3, 0.55);
    room.shapes.push_back(Lobe(Stepped(at, Heading(yaw), std::min(knot.radius - radius, 0.58 * knot.radius)),
                               floor, radius, knot.height * dice.Between(0.45, 1)));
  }
  return room;
}

void CaveNetwork::Extend(Passage& passage, const Knot& knot, Dice& dice) const {
  passage.knots.push_back(knot);
  if (passage.knots.size() == 1) return;
  const Knot& last = passage.knots.end()[-2];
  const double run = Apart(last.at, knot.at);
  const RockShape shape{
      EndAt(last.at, last.floor, last.radius, last.height, passage.length),
      EndAt(knot.at, knot.floor, knot.radius, knot.height, passage.length + run),
      static_cast<float>((1 - kWaist) * std::max(last.height / last.radius, knot.height / knot.radius)),
      1,
      0.1f,
      false,
      passage.corners,
      passage.skew_x,
      passage.skew_z};
  passage.shapes.push_back(shape);
  passage.length += run;
  if (run == 0 || dice.Chance(0.45)) return;

  // A slot in the roof or a shelf in a wall spoils the oval of its section.
  const bool is_slot = dice.Chance(0.45);
  const Point across = Across({(knot.at.x - last.at.x) / run, (knot.at.z - last.at.z) / run});
  const double side = dice.Chance(0.5) ? 1 : -1;
  RockShape extra = shape;
  extra.stretch = is_slot ? 1.5f : 0.55f;
  extra.corners = is_slot ? -1 : 1;
  for (const auto& [end, own] : {std::pair(&extra.from, &last), std::pair(&extra.to, &knot)}) {
    const Point at = Stepped(own->at, across,
                             side * own->radius * (is_slot ? dice.Between(0, 0.4) : dice.Between(0.45, 0.7)));
    end->at = {at.x,
               own->floor + own->height * (is_slot ? dice.Between(0.65, 0.8) : dice.Between(0.35, 0.55)),
               at.z};
    end->radius = static_cast<float>(std::max(own->radius * (is_slot ? 0.5 : 0.75), 1.3 * sizes_.cell));
    end->floor = static_cast<float>(own->floor + 0.5 * sizes_.cell);
  }
  passage.shapes.push_back(extra);
}

void CaveNetwork::AddShaft(Passage& passage, const Knot& foot, Dice& dice) const {
  constexpr int kParts = 3;
  const Knot top = passage.knots.back();
  const double drop = top.floor - foot.floor;
  RockShape::End above = EndAt(top.at, top.floor, top.radius, top.height, passage.length);
  above.floor = -kInfinity;
  for (int part = 1; part <= kParts; ++part) {
    const Point at = Stepped(top.at, Heading(dice.Between(0, 360)), 0.25 * top.radius);
    const double fallen = (drop - 0.5 * foot.height) * part / kParts;
    const RockShape::End below{{at.x, top.floor - fallen, at.z},
                               static_cast<float>(top.radius * dice.Between(0.85, 1.1)),
                               above.floor,
                               static_cast<float>(passage.length + fallen)};
    // It stops short of the floor below, which is the room's.
    passage.shapes.push_back(
        {above, below, static_cast<float>(std::min(1.0, 0.25 * foot.height / top.radius)), 1});
    above = below;
  }
  passage.knots.push_back({top.at, foot.floor, 1.3 * top.radius, drop + top.height});
  passage.knots.push_back({foot.at, foot.floor, top.radius, top.height});
  passage.length += drop;
}

std::optional<CaveNetwork::Passage> CaveNetwork::Wind(const Knot& from, const Knot& to, Dice& dice) const {
  const double straight = Apart(from.at, to.at);
  const double level_from = from.radius + 0.6 * sizes_.size;
  const double level_to = to.radius + 0.6 * sizes_.size;
  if (straight < level_from + level_to) return std::nullopt;
  const Point way{(to.at.x - from.at.x) / straight, (to.at.z - from.at.z) / straight};
  const std::array sways{dice.Between(-0.2, 0.2), dice.Between(-0.13, 0.13), dice.Between(-0.06, 0.06)};
  const auto count = static_cast<int>(CeilToInt(1.15 * straight / step()));
  std::vector<Point> line;
  std::vector<double> slopes{0};  // How much of the way so far may slope.
  for (int i = 0; i <= count; ++i) {
    const double share = 1.0 * i / count;
    double sway = 0;
    for (int wave = 0; wave < 3; ++wave) sway += sways[wave] * SinDegrees(180 * (wave + 1) * share);
    line.push_back(Stepped(Stepped(from.at, way, share * straight), Across(way), sway * straight));
    if (i == 0) continue;
    const bool is_level = Apart(line[i - 1], from.at) < level_from || Apart(line[i], to.at) < level_to;
    slopes.push_back(slopes.back() + (is_level ? 0 : Apart(line[i - 1], line[i])));
  }
  if (std::abs(to.floor - from.floor) > kSteepestFloor * slopes.back()) return std::nullopt;

  // Water follows a joint, and leaves a tall fissure, or a bed, and leaves a wide, low gallery.
  constexpr std::tuple<double, double, float> kSections[] = {
      {1, 1.1, 0.6f}, {0.85, 1.7, -1}, {1.45, 0.85, 1}};
  const auto [wide, tall, corners] = kSections[dice.Below(3)];
  const double skewness = dice.Between(0.15, 0.3);
  const Point skew = Stepped({}, Heading(dice.Between(0, 360)), skewness);
  Passage passage{
      .corners = corners, .skew_x = static_cast<float>(skew.x), .skew_z = static_cast<float>(skew.z)};
  for (int i = 0; i <= count; ++i) {
    const double floor =
        from.floor + (to.floor - from.floor) * (slopes.back() > 0 ? slopes[i] / slopes.back() : 0);
    const double fade = std::min(1.0, 0.5 * std::min(i, count - i));
    Extend(passage, PassageKnot(line[i], floor, 1 + (wide - 1) * fade, 1 + (tall - 1) * fade, dice), dice);
  }
  return passage;
}

bool CaveNetwork::IsClear(const Knot& knot) const {
  const double cell = sizes_.cell;
  const auto clashes = [&](const Knot& other) {
    const auto is_over = [&](const Knot& high, const Knot& low) {
      return high.floor - low.floor > 1.15 * low.height + 0.3 * low.radius + 4.5 * cell;
    };
    return std::abs(knot.floor - other.floor) > 0.2 && !is_over(knot, other) && !is_over(other, knot) &&
           Apart(knot.at, other.at) < 1.1 * (knot.radius + other.radius) + 1.5 * cell;
  };
  return std::ranges::none_of(rooms_, clashes, &Room::knot) &&
         std::ranges::none_of(
             passages_, [&](const Passage& passage) { return std::ranges::any_of(passage.knots, clashes); });
}

bool CaveNetwork::Fits(const Room& room) const {
  const auto is_crowded = [&](const Room& other) {
    return std::abs(other.knot.floor - room.knot.floor) < room.knot.height &&
           Apart(other.knot.at, room.knot.at) < other.knot.radius + room.knot.radius + 2 * sizes_.size;
  };
  return IsClear(room.knot) && std::ranges::none_of(rooms_, is_crowded) &&
         std::ranges::all_of(room.shapes, [this](const RockShape& shape) { return cover_->Hides(shape); });
}

bool CaveNetwork::Fits(const Passage& passage) const {
  return std::ranges::all_of(passage.shapes,
                             [this](const RockShape& shape) { return cover_->Hides(shape); }) &&
         std::ranges::all_of(passage.knots, [this](const Knot& knot) { return IsClear(knot); });
}

// It goes in and down until there is cover for a junction.
std::optional<CaveNetwork::Passage> CaveNetwork::Entrance(Point at, Point way, Room& inner,
                                                          Dice& dice) const {
  constexpr int kMostSteps = 18;
  const PlotLand& land = cover_->land();
  const double bend = dice.Between(-0.12, 0.12);
  const double mouth_floor = land.Height(at) - 0.1 * sizes_.cell;
  double floor = mouth_floor;
  Passage passage;
  Extend(passage, PassageKnot(at, floor, 1.35, 1.25, dice), dice);
  for (int i = 1; i <= kMostSteps; ++i) {
    const Point turned = Stepped(way, Across(way), i > 2 ? bend : 0);
    way = Stepped({}, turned, 1 / Length(turned.x, turned.z));
    at = Stepped(at, way, step());
    const bool is_steep_hill = land.Height(Stepped(at, way, step())) - floor > 0.7 * (i + 1) * step();
    floor -= step() * kSteepestFloor * (i == 1 || is_steep_hill ? 0.4 : 1);
    const size_t before = passage.shapes.size();
    const double flare = std::max(0.0, 1 - 0.35 * i);
    Extend(passage, PassageKnot(at, floor, 1 + 0.35 * flare, 1 + 0.25 * flare, dice), dice);
    const auto is_safe = [this](const RockShape& shape) {
      return cover_->Hides(shape) || cover_->MayOpen(shape);
    };
    // Where the ground falls away again, the floor would end in the air.
    if (land.Height(at) < floor || !IsClear(passage.knots.back()) ||
        !std::ranges::all_of(std::span(passage.shapes).subspan(before), is_safe))
      break;
    if (i < 3 || !cover_->Hides(passage.shapes[before])) continue;

    inner = MakeRoom(Room::Kind::kJunction, Stepped(at, way, 1.5 * sizes_.size), floor, dice);
    Passage whole = passage;
    Extend(whole, PassageKnot(inner.knot.at, floor, 1, 1, dice), dice);
    // With room to spare, or no passage could leave it.
    if (Fits(inner) && std::ranges::all_of(std::span(whole.shapes).subspan(passage.shapes.size()), is_safe) &&
        cover_->Hides(Lobe(inner.knot.at, floor, 1.3 * sizes_.size, 1.15 * inner.knot.height)))
      return whole;
  }
  return std::nullopt;
}

bool CaveNetwork::AddMouth(Point at, Point way, Dice& dice) {
  const auto is_near = [&](const Room& room) {
    return room.kind == Room::Kind::kMouth && Apart(room.knot.at, at) < 10 * sizes_.size;
  };
  if (std::ranges::any_of(rooms_, is_near)) return false;
  Room inner;
  std::optional<Passage> entrance = Entrance(at, way, inner, dice);
  if (!entrance || !IsClear(entrance->knots.front())) return false;
  const size_t earlier = rooms_.size();
  entrance->from = earlier;
  entrance->to = earlier + 1;
  rooms_.push_back({Room::Kind::kMouth, entrance->knots.front()});
  rooms_.push_back(std::move(inner));
  passages_.push_back(*entrance);
  bool is_joined = earlier == 0;
  for (size_t tries = 0; tries < 4 * earlier && !is_joined; ++tries)
    is_joined = AddLoop(tries % earlier, earlier + 1, dice);
  if (!is_joined) {
    rooms_.resize(earlier);
    passages_.pop_back();
    return false;
  }

  // On a gentle slope the roof would start as a knife's edge, so crags stand over that place.
  const std::vector<Knot>& knots = entrance->knots;
  const PlotLand& land = cover_->land();
  const auto portal = std::ranges::find_if(
      knots, [&](const Knot& knot) { return land.Height(knot.at) > knot.floor + 0.8 * knot.height; });
  if (portal == knots.end()) return true;
  for (const double side : {0.0, -1.0, 1.0}) {
    const Point on = Stepped(Stepped(portal->at, Across(way), side * portal->radius * dice.Between(0.9, 1.2)),
                             way, side == 0 ? 0.3 * step() : -0.3 * step());
    const Point back = Stepped(on, way, step() * dice.Between(0.6, 1.2));
    const auto radius = static_cast<float>(portal->radius * (side == 0 ? 1.35 : dice.Between(0.9, 1.15)));
    const double height = portal->floor + portal->height * (side == 0 ? 0.95 : 0.6);
    const RockShape crag{
        {{on.x, height, on.z}, radius}, {{back.x, height - 0.2 * radius, back.z}, radius}, 0.85f, 1, 0, true};
    if (cover_->MayOpen(crag) && land.Height(on) > height - 0.6 * radius) outcrops_.push_back(crag);
  }
  return true;
}

bool CaveNetwork::AddRoom(size_t parent, bool is_chamber, bool by_shaft, Dice& dice) {
  if (rooms_[parent].kind == Room::Kind::kMouth) return false;
  const Knot from = rooms_[parent].knot;
  const Point way = Heading(dice.Between(0, 360));
  const double gap = sizes_.size * dice.Between(4, 9);
  const Point at = Stepped(from.at, way, from.radius + gap + (is_chamber ? 2 : 0.8) * sizes_.size);
  const double lowest = std::min(rooms_.front().knot.floor - sizes_.depth, rooms_[1].knot.floor);
  const double drop = by_shaft ? sizes_.size * dice.Between(3, 4.5)
                               : kSteepestFloor * (gap - 1.5 * sizes_.size) * dice.Between(-0.3, 1);
  Room room = MakeRoom(is_chamber ? Room::Kind::kChamber : Room::Kind::kJunction, at,
                       std::max(from.floor - drop, lowest), dice);
  room.is_walkable = rooms_[parent].is_walkable && !by_shaft;
  if (!Fits(room)) return false;

  Knot goal = room.knot;
  if (by_shaft) {
    if (from.floor - goal.floor < 1.25 * goal.height + 3 * sizes_.cell) return false;
    goal = {Stepped(at, way, -0.3 * goal.radius), from.floor};
  }
  std::optional<Passage> passage = Wind(from, goal, dice);
  if (!passage) return false;
  if (by_shaft) AddShaft(*passage, room.knot, dice);
  if (!Fits(*passage)) return false;
  passage->from = parent;
  passage->to = rooms_.size();
  rooms_.push_back(std::move(room));
  passages_.push_back(*std::move(passage));
  return true;
}

bool CaveNetwork::AddLoop(size_t first, size_t second, Dice& dice) {
  const Room& a = rooms_[first];
  const Room& b = rooms_[second];
  const auto joins_them = [&](const Passage& passage) {
    return std::minmax(passage.from, passage.to) == std::minmax(first, second);
  };
  if (a.kind == Room::Kind::kMouth || b.kind == Room::Kind::kMouth || a.is_walkable != b.is_walkable ||
      Apart(a.knot.at, b.knot.at) > 20 * sizes_.size || std::ranges::any_of(passages_, joins_them))
    return false;
  std::optional<Passage> passage = Wind(a.knot, b.knot, dice);
  if (!passage || !Fits(*passage)) return false;
  passage->from = first;
  passage->to = second;
  passages_.push_back(*std::move(passage));
  return true;
}

}  // namespace terrane
