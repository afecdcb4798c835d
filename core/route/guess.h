// The coarse level of a path: A* over the cells of the guess, from the goal back to the start. It leaves each
// cell near a good route with its cost to the goal, and that guides the search of the navmesh.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <queue>
#include <vector>

#include "core/route/guess_block.h"
#include "core/route/taut.h"
#include "core/step/step.h"

namespace terrane::route {

struct GuessSource {
  double cell_size = 1;  // Of the world's finest ground.
  // Blocks are counted from the world's origin, and their quads are those of this level.
  std::function<Step<GuessBlock>(int level, int64_t x, int64_t z)> block;
};

class Guess {
 public:
  // Counted from the corner of the area that it may search.
  struct Cell {
    int x = 0;
    int z = 0;

    friend bool operator==(const Cell&, const Cell&) = default;
  };

  // It considers routes that are up to twice as long as the straight line, and `slack` metres more.
  Guess(GuessSource source, const AgentInfo& agent, Point start, Point goal, double slack);

  // The cell that a place is joined to, if that can be told. None if the context is stopped.
  std::optional<Cell> LoadOwner(Point place, StepContext& context);
  // REQUIRES: the place is an end, or near one.
  Cell CellAt(Point place) const;

  // The ends stand in these cells. If the context is stopped, call it again.
  void Search(Cell start, Cell goal, StepContext& context);

  // These REQUIRE a finished search.
  std::optional<double> CostFrom(Point place) const;
  double CostFromStart() const { return CostFrom(start_cell_, start_); }
  bool BarsTheStart() const;
  // The middles of the cells on the way from a place, and whether that crosses a barrier. None unless the
  // place has a cost.
  std::vector<std::array<double, 3>> RouteFrom(Point place, bool& is_barred) const;

 private:
  struct Node {
    GuessCell land;
    float cost = std::numeric_limits<float>::infinity();
    int8_t move = -1;  // The one that reached it. The goal's cell has none.
    bool closed = false;
  };
  struct Block {
    std::shared_ptr<const GuessBlock> land;
    std::vector<Node> nodes;
  };

  bool Holds(Cell cell) const;
  const Block& BlockOf(Cell cell) const {
    return blocks_[cell.z / kCellsInBlock * blocks_across_ + cell.x / kCellsInBlock];
  }
  const Node& At(Cell cell) const {
    return BlockOf(cell).nodes[cell.z % kCellsInBlock * kCellsInBlock + cell.x % kCellsInBlock];
  }
  Node& At(Cell cell) { return const_cast<Node&>(std::as_const(*this).At(cell)); }
  Point Middle(Cell cell) const {
    return {corner_.x + (cell.x + 0.5) * width_, corner_.z + (cell.z + 0.5) * width_};
  }
  // Whether neighbours to the east, south, west or north are joined.
  bool Joins(Cell a, Cell b) const;
  bool IsBarred(Cell cell) const;  // In its step towards the goal.
  Cell Next(Cell cell) const;      // Towards the goal.

  bool LoadAround(Cell cell, StepContext& context);
  std::optional<Cell> Owner(Point place) const;
  double CostFrom(Cell cell, Point place) const;
  float MoveCost(Cell from, int move) const;
  void Offer(Cell cell, float cost, int move);

  GuessSource source_;
  Point start_;
  Point goal_;
  float plain_cost_;
  float least_cost_;
  double longest_;  // Metres from the start to the goal by way of a cell.
  int level_;
  double width_;  // Of a cell.
  int64_t first_block_x_ = 0;
  int64_t first_block_z_ = 0;
  int blocks_across_ = 0;
  Point corner_;
  std::vector<Block> blocks_;

  Cell start_cell_;
  bool begun_ = false;
  // By the estimate, and then the row and the column.
  using Open = std::tuple<float, int, int>;
  std::priority_queue<Open, std::vector<Open>, std::greater<>> open_;
};

}  // namespace terrane::route
