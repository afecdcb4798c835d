#include "core/settlement/router.h"

#include <algorithm>
#include <array>
#include <bit>
#include <queue>

namespace terrane::settle {
namespace {

constexpr int kMoves = 16;
// Clockwise from the east.
constexpr int kMoveX[kMoves] = {1, 2, 1, 1, 0, -1, -1, -2, -1, -2, -1, -1, 0, 1, 1, 2};
constexpr int kMoveZ[kMoves] = {0, 1, 1, 2, 1, 2, 1, 1, 0, -1, -1, -2, -1, -2, -1, -1};
// In metres of level road, for each number of sixteenths that it turns. None is sharper than a quarter.
constexpr float kTurnCosts[] = {0, 3, 16, 45, 80};
constexpr int kSharpestTurn = 4;

// These add to the cost of a metre: at the steepest grade, across a slope of 45 degrees, and in a tunnel or
// on a viaduct.
constexpr float kClimbCost = 1.2f;
constexpr float kSlopeCost = 5;
constexpr float kSpanCost = 16;
// And this for each metre that a viaduct's piers are high.
constexpr float kPierCost = 0.6f;
// In the order of Wet. On rough land, a brook or a river is somewhere in a wide step.
constexpr float kWaterCosts[] = {0, 3.5f, 7, 14};
constexpr float kRoughWaterCosts[] = {0, 0.5f, 1.2f, 14};

// In metres.
constexpr float kTunnelDepth = 12;
constexpr float kLongestTunnel = 500;
constexpr float kHighestViaduct = 35;
// The heights over the ground that part a sample's labels, in a thorough search.
constexpr float kTiers[] = {-kTunnelDepth, -3, 3, 10};

struct Label {
  float cost = kBarred;
  float height = 0;
  float span = 0;    // Metres that it has been over open water, or under the ground.
  int8_t move = -1;  // The one that reached it,
  uint8_t tier = 0;  // and from which of the labels there.
  bool closed = false;
};

class Router {
 public:
  Router(const Land& land, const RoadRules& rules, const RouteQuery& query)
      : land_(land),
        rules_(rules),
        query_(query),
        tiers_(query.thorough ? std::size(kTiers) + 1 : 1),
        labels_(land.height.size() * tiers_) {
    const ptrdiff_t down = land.region.rect.width;
    for (int move = 0; move < kMoves; ++move) {
      const int x = kMoveX[move];
      const int z = kMoveZ[move];
      const bool is_long = std::abs(x) + std::abs(z) == 3;
      const ptrdiff_t whole = z * down + x;
      const ptrdiff_t part = is_long ? z / 2 * down + x / 2 : whole;
      moves_[move] = {whole, part, is_long ? whole - part : whole,
                      static_cast<float>(land.region.spacing() * Length(static_cast<double>(x), z))};
    }
  }

  FoundRoute Run() {
    const size_t start = land_.IndexAt(query_.start.at) * tiers_;
    labels_[start] = {0, query_.start.height, 0, static_cast<int8_t>(FirstMove())};
    Open(start);
    const auto width = static_cast<size_t>(land_.region.rect.width);
    while (!open_.empty()) {
      const size_t label = static_cast<uint32_t>(open_.top());
      const size_t at = label / tiers_;
      open_.pop();
      if (std::exchange(labels_[label].closed, true)) continue;
      if (query_.goal[at] >= 0) return Traced(start, label);
      if (at % width < 2 || at % width + 2 >= width || at < 2 * width ||
          at + 2 * width >= land_.height.size())
        continue;
      const int last = labels_[label].move;
      const size_t tier = label - at * tiers_;
      for (int move = 0; last < 0 && move < kMoves; ++move) Try(at, tier, move, 0);
      for (int turn = -kSharpestTurn; last >= 0 && turn <= kSharpestTurn; ++turn)
        Try(at, tier, (last + turn) & (kMoves - 1), kTurnCosts[std::abs(turn)]);
    }
    return {};
  }

 private:
  // A long move passes between two samples. For a short one both are its end.
  struct Move {
    ptrdiff_t end;
    ptrdiff_t left;
    ptrdiff_t right;
    float length;
  };

  int FirstMove() const {
    if (!query_.heading) return -1;
    const auto agreement = [&](int move) {
      return Dot(*query_.heading,
                 Unit({static_cast<double>(kMoveX[move]), static_cast<double>(kMoveZ[move])}));
    };
    int best = 0;
    for (int move = 1; move < kMoves; ++move) best = agreement(move) > agreement(best) ? move : best;
    return best;
  }

  // By cost, whose bits are in the same order, and then by sample, so that ties fall the same way everywhere.
  void Open(size_t label) {
    open_.push(uint64_t{std::bit_cast<uint32_t>(labels_[label].cost)} << 32 | label);
  }

  static float EarthworkCost(float depth) { return Min(depth * (0.25f + 0.13f * depth), kSpanCost); }

  void Try(size_t from, size_t tier, int number, float turn_cost) {
    const Move& move = moves_[number];
    const size_t to = from + move.end;
    const size_t left = from + move.left;
    const size_t right = from + move.right;
    if (tiers_ == 1 && labels_[to].closed) return;
    const Label& before = labels_[from * tiers_ + tier];
    const float toll = Max(query_.toll[to], Max(query_.toll[left], query_.toll[right]));
    const float least_cost = before.cost + turn_cost + move.length * toll;
    if ((tiers_ == 1 && least_cost >= labels_[to].cost) || toll == kBarred) return;
    if (left != to && std::max(query_.goal[left], query_.goal[right]) >= 0) return;

    const Wet wet = std::max({land_.wet[to], land_.wet[left], land_.wet[right]});
    const float water = Max(land_.water[to], Max(land_.water[left], land_.water[right]));
    const float ground = land_.height[to];
    const float most_rise = query_.grade * move.length;
    const int goal = query_.goal[to];
    Label label{.move = static_cast<int8_t>(number), .tier = static_cast<uint8_t>(tier)};
    float per_metre = toll;
    float length = move.length;
    if (query_.rough) {
      label.height = land_.wet[to] == Wet::kOpen ? land_.water[to] : ground;
      length *= Max(std::abs(label.height - before.height) / most_rise, 1);
      per_metre += kRoughWaterCosts[static_cast<int>(wet)] + kSlopeCost * Square(land_.grade[to]);
    } else {
      const float wanted = goal >= 0 ? query_.goals[goal].height : Max(ground, water + kPlannedClearance);
      label.height = Clamp(wanted, before.height - most_rise, before.height + most_rise);
      if (goal >= 0 && label.height != wanted) return;
      const float depth = Max(ground, water) - label.height;
      if (depth > kTunnelDepth) {
        label.span = before.span + length;
        if (!rules_.tunnels || label.span > kLongestTunnel) return;
        per_metre += kSpanCost;
      } else {
        if (label.height < water || -depth > kHighestViaduct) return;
        const float passed = (land_.height[left] + land_.height[right] - label.height - before.height) / 2;
        per_metre += kWaterCosts[static_cast<int>(wet)] + kSlopeCost * Square(land_.grade[to]) +
                     EarthworkCost(Max(std::abs(depth), left == to ? 0 : std::abs(passed))) +
                     kPierCost * Max(-depth - kTiers[3], 0);
      }
    }
    if (wet == Wet::kOpen) {
      label.span = before.span + move.length;
      if (label.span > rules_.longest_bridge) return;
    }
    per_metre += kClimbCost * Square(Min(std::abs(label.height - before.height) / most_rise, 1));
    label.cost = before.cost + turn_cost + length * per_metre + (goal >= 0 ? query_.goals[goal].cost : 0) +
                 (query_.crossing ? query_.crossing(from, to) : 0);
    size_t slot = to * tiers_;
    for (const float over : std::span(kTiers).first(tiers_ - 1)) slot += label.height - ground > over ? 1 : 0;
    if (labels_[slot].closed || label.cost >= labels_[slot].cost) return;
    labels_[slot] = label;
    Open(slot);
  }

  FoundRoute Traced(size_t start, size_t end) const {
    const Rect& rect = land_.region.rect;
    FoundRoute route{.goal = query_.goal[end / tiers_], .cost = labels_[end].cost};
    for (size_t at = end;; at = (at / tiers_ - moves_[labels_[at].move].end) * tiers_ + labels_[at].tier) {
      const auto index = static_cast<int64_t>(at / tiers_);
      route.points.push_back(
          {land_.PlaceOf(rect.x + index % rect.width, rect.z + index / rect.width), labels_[at].height});
      if (at == start) break;
    }
    std::ranges::reverse(route.points);
    return route;
  }

  const Land& land_;
  const RoadRules& rules_;
  const RouteQuery& query_;
  std::array<Move, kMoves> moves_{};
  size_t tiers_;
  std::vector<Label> labels_;  // By sample, and then by tier.
  std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> open_;
};

}  // namespace

FoundRoute FindRoute(const Land& land, const RoadRules& rules, const RouteQuery& query) {
  return Router(land, rules, query).Run();
}

float WanderingToll(const Country& country, Point at) {
  return 0.7f + 0.6f * Undulation(country.seed, at, 170) + 0.5f * Undulation(country.seed + 1, at, 650);
}

}  // namespace terrane::settle
