#include "core/route/guess.h"

#include <algorithm>

#include "core/tile/region.h"

namespace terrane::route {
namespace {

// The longest route that is considered has up to this many cells, which sets their size.
constexpr double kCellsAlong = 640;
// Crossing a barrier costs as much as this many cells. It may be there only at this level.
constexpr float kBarrierCells = 400;
// The search goes on past the start by this share of the cost, and this many cells, so that a walker who must
// leave the best route is still guided.
constexpr float kSpareShare = 0.1f;
constexpr float kSpareCells = 24;

// With a knight's moves too, a route in the open is at most 3% longer than a straight line.
constexpr Guess::Cell kMoves[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1},   {-1, 1},  {-1, -1}, {1, -1},
                                  {2, 1}, {1, 2}, {-1, 2}, {-2, 1}, {-2, -1}, {-1, -2}, {1, -2},  {2, -1}};
constexpr int kStraightMoves = 4;
constexpr int kKingsMoves = 8;
constexpr int kLongestMove = 2;

}  // namespace

Guess::Guess(GuessSource source, const AgentInfo& agent, Point start, Point goal, double slack)
    : source_(std::move(source)),
      start_(start),
      goal_(goal),
      plain_cost_(PlainCost(agent)),
      least_cost_(std::ranges::min(agent.areas, {}, &NavArea::cost).cost),
      longest_(2 * Apart(start, goal) + slack),
      level_(LevelWithSpacing(longest_ / kCellsAlong / kQuadsInCell, source_.cell_size)),
      width_(kQuadsInCell * Region{{}, level_, source_.cell_size}.spacing()) {
  const double block_width = kCellsInBlock * width_;
  const Box area = Box::Around(Between(start, goal, 0.5), longest_ / 2 + block_width);
  first_block_x_ = FloorToInt(area.min.x / block_width);
  first_block_z_ = FloorToInt(area.min.z / block_width);
  blocks_across_ = static_cast<int>(CeilToInt((area.max.x - area.min.x) / block_width)) + 1;
  corner_ = {static_cast<double>(first_block_x_) * block_width,
             static_cast<double>(first_block_z_) * block_width};
  blocks_.resize(static_cast<size_t>(blocks_across_) * blocks_across_);
}

Guess::Cell Guess::CellAt(Point place) const {
  return {static_cast<int>(FloorToInt((place.x - corner_.x) / width_)),
          static_cast<int>(FloorToInt((place.z - corner_.z) / width_))};
}

bool Guess::Holds(Cell cell) const {
  return std::min(cell.x, cell.z) >= kLongestMove &&
         std::max(cell.x, cell.z) < blocks_across_ * kCellsInBlock - kLongestMove;
}

bool Guess::LoadAround(Cell cell, StepContext& context) {
  bool ready = true;
  ForEachPoint(Rect{cell.x, cell.z, 1, 1}.Grown(kLongestMove).Blocks(kCellsInBlock),
               [&](int64_t x, int64_t z) {
                 Block& block = blocks_[z * blocks_across_ + x];
                 if (block.land != nullptr) return;
                 block.land = context.Need(source_.block(level_, first_block_x_ + x, first_block_z_ + z));
                 ready = ready && !context.stopped();
                 if (block.land == nullptr) return;
                 block.nodes.reserve(block.land->cells.size());
                 for (const GuessCell& land : block.land->cells) block.nodes.push_back({land});
               });
  return ready;
}

std::optional<Guess::Cell> Guess::Owner(Point place) const {
  const int64_t x = FloorToInt((place.x - corner_.x) / width_ * kQuadsInCell);
  const int64_t z = FloorToInt((place.z - corner_.z) / width_ * kQuadsInCell);
  const Cell cell = CellAt(place);
  if (!Holds(cell) || BlockOf(cell).land == nullptr) return std::nullopt;
  const int owner = BlockOf(cell).land->owners[z % kQuadsInBlock * kQuadsInBlock + x % kQuadsInBlock];
  if (owner == GuessBlock::kNoOwner) return std::nullopt;
  return Cell{cell.x + owner % 3 - 1, cell.z + owner / 3 - 1};
}

std::optional<Guess::Cell> Guess::LoadOwner(Point place, StepContext& context) {
  return Holds(CellAt(place)) && LoadAround(CellAt(place), context) ? Owner(place) : std::nullopt;
}

bool Guess::Joins(Cell a, Cell b) const {
  const GuessCell& first = At({std::min(a.x, b.x), std::min(a.z, b.z)}).land;
  return a.z == b.z ? first.joins_east : first.joins_south;
}

float Guess::MoveCost(Cell from, int move) const {
  constexpr float kBarred = std::numeric_limits<float>::infinity();
  const Cell step = kMoves[move];
  const Cell to{from.x + step.x, from.z + step.z};
  const auto cost = [this](Cell cell) { return At(cell).land.cost; };
  const float ends = cost(from) + cost(to);
  if (move < kStraightMoves) return ends / 2 + (Joins(from, to) ? 0 : kBarrierCells * plain_cost_);
  if (move < kKingsMoves) {
    const auto by = [&](Cell side) { return Joins(from, side) && Joins(side, to) ? cost(side) : kBarred; };
    return (ends + Min(by({to.x, from.z}), by({from.x, to.z}))) * (1.41421356f / 3);
  }
  const Cell first{from.x + step.x / 2, from.z + step.z / 2};
  const Cell second{to.x - step.x / 2, to.z - step.z / 2};
  if (!Joins(from, first) || !Joins(first, second) || !Joins(second, to)) return kBarred;
  return (ends + cost(first) + cost(second)) * (2.23606798f / 4);
}

void Guess::Offer(Cell cell, float cost, int move) {
  Node& node = At(cell);
  if (cost >= node.cost) return;
  const double to_start = Apart(Middle(cell), start_);
  if (to_start + Apart(Middle(cell), goal_) > longest_ + 4 * kLongestMove * width_) return;
  node.cost = cost;
  node.move = static_cast<int8_t>(move);
  open_.emplace(cost + static_cast<float>(to_start) * least_cost_, cell.z, cell.x);
}

void Guess::Search(Cell start, Cell goal, StepContext& context) {
  if (!begun_) {
    if (!LoadAround(start, context) || !LoadAround(goal, context)) return;
    start_cell_ = start;
    Offer(goal, static_cast<float>(Apart(Middle(goal), goal_)) * plain_cost_, -1);
    begun_ = true;
  }
  const auto width = static_cast<float>(width_);
  while (!open_.empty()) {
    const auto [estimate, z, x] = open_.top();
    if (estimate > At(start).cost * (1 + kSpareShare) + kSpareCells * width * plain_cost_) break;
    const Cell cell{x, z};
    if (!LoadAround(cell, context)) return;
    open_.pop();
    Node& node = At(cell);
    if (std::exchange(node.closed, true)) continue;
    for (int move = 0; move < std::ssize(kMoves); ++move) {
      const Cell to{cell.x + kMoves[move].x, cell.z + kMoves[move].z};
      if (!At(to).closed) Offer(to, node.cost + width * MoveCost(cell, move), move);
    }
  }
}

Guess::Cell Guess::Next(Cell cell) const {
  const int move = At(cell).move;
  return move < 0 ? cell : Cell{cell.x - kMoves[move].x, cell.z - kMoves[move].z};
}

// A cell's cost is that of its middle. Aiming a little way along its route makes the costs within it meet
// those of its neighbours.
double Guess::CostFrom(Cell cell, Point place) const {
  const Cell ahead = Next(Next(cell));
  const Point aim = At(ahead).move < 0 ? goal_ : Middle(ahead);
  return At(cell).cost + (Apart(place, aim) - Apart(Middle(cell), aim)) * plain_cost_;
}

std::optional<double> Guess::CostFrom(Point place) const {
  const std::optional<Cell> cell = Owner(place);
  if (!cell || BlockOf(*cell).land == nullptr || !At(*cell).closed) return std::nullopt;
  return CostFrom(*cell, place);
}

bool Guess::IsBarred(Cell cell) const { return At(cell).move < kStraightMoves && !Joins(cell, Next(cell)); }

bool Guess::BarsTheStart() const {
  for (Cell cell = start_cell_; At(cell).move >= 0; cell = Next(cell)) {
    if (IsBarred(cell)) return true;
  }
  return false;
}

std::vector<std::array<double, 3>> Guess::RouteFrom(Point place, bool& is_barred) const {
  std::vector<std::array<double, 3>> route;
  is_barred = false;
  if (!CostFrom(place)) return route;
  for (Cell cell = *Owner(place); At(cell).move >= 0;) {
    is_barred = is_barred || IsBarred(cell);
    cell = Next(cell);
    const GuessCell& land = At(cell).land;
    const auto within = [this](int quad) { return (quad + 0.5) / kQuadsInCell * width_ - width_ / 2; };
    route.push_back({Middle(cell).x + within(land.quad % kQuadsInCell), land.height,
                     Middle(cell).z + within(land.quad / kQuadsInCell)});
  }
  return route;
}

}  // namespace terrane::route
