// Marching cubes over a RockField and the ground. Where no shape comes near the ground, the heightfield's own
// two triangles stand for the cubes that it passes through.
#include "core/volume/block.h"

#include <algorithm>
#include <bit>

#include "core/volume/crumbs.h"
#include "core/volume/cube_cases.h"

namespace terrane {
namespace {

constexpr int kRow = RockField::kSide;
constexpr uint32_t kNoVertex = UINT32_MAX;

// For x and z from -1 to kBlockCells + 1.
constexpr int ColumnAt(int x, int z) { return (z + 1) * kRow + x + 1; }
// From a column to the next along x, y and z.
constexpr int kColumnSteps[] = {1, 0, kRow};

Vector Unit(float x, float y, float z) {
  const float length = std::sqrt(x * x + y * y + z * z);
  return {x / length, y / length, z / length};
}

Vector Between(const Vector& a, const Vector& b, float share) {
  return {Lerp(a.x, b.x, share), Lerp(a.y, b.y, share), Lerp(a.z, b.z, share)};
}

class BlockMesher {
 public:
  BlockMesher(const Region& cells, const Grid<float>& heights, const RockField& field)
      : heights_(heights), field_(field), block_{cells} {
    for (int column = 0; column < RockField::kColumns; ++column)
      tops_[column] = field.LayerUnder(heights[column]);
    on_ground_.fill(kNoVertex);
  }

  VolumeBlock Make(std::span<const CavePool> pools) && {
    FindBrokenCells();
    MarchCubes();
    for (int z = 0; z < kBlockCells; ++z) {
      for (int x = 0; x < kBlockCells; ++x) {
        if (broken_[ColumnAt(x, z)]) {
          block_.broken[z] |= 1 << x;
          block_.holes[z] |= 1 << x;
          AddOpenings(x, z);
        } else {
          MendRim(x, z);
        }
        AddPools(x, z, pools);
      }
    }
    block_.vertices.shrink_to_fit();
    block_.triangles.shrink_to_fit();
    return std::move(block_);
  }

 private:
  struct Node {
    int column;
    int layer;
  };
  // The vertices on the three edges that lead from each node of a layer.
  using LayerEdges = std::array<uint32_t, 3 * RockField::kColumns>;

  bool IsCut(Node node) const { return field_.At(node.layer).cut[node.column] < 0; }
  bool IsFilled(Node node) const { return field_.At(node.layer).fill[node.column] < 0; }
  bool IsBuried(Node node) const { return node.layer <= tops_[node.column]; }
  bool IsSolid(Node node) const { return (IsBuried(node) || IsFilled(node)) && !IsCut(node); }

  // The first and last cube of a cell that the ground passes through. A cube is named by its lowest layer.
  std::pair<int, int> GroundCubes(int cell) const {
    return std::minmax({tops_[cell], tops_[cell + 1], tops_[cell + kRow], tops_[cell + kRow + 1]});
  }

  void FindBrokenCells() {
    first_cube_ = field_.first_layer();
    last_cube_ = field_.last_layer() - 1;
    for (int z = -1; z <= kBlockCells; ++z) {
      for (int x = -1; x <= kBlockCells; ++x) {
        const int cell = ColumnAt(x, z);
        const auto [low, high] = GroundCubes(cell);
        for (int layer = std::max(low, field_.first_layer());
             layer <= std::min(high + 1, field_.last_layer()); ++layer) {
          for (const int column : {cell, cell + 1, cell + kRow, cell + kRow + 1})
            broken_[cell] = broken_[cell] || IsCut({column, layer}) || IsFilled({column, layer});
        }
        if (!broken_[cell]) continue;
        lowest_broken_ = std::min(lowest_broken_, low);
        highest_broken_ = std::max(highest_broken_, high);
      }
    }
    first_cube_ = std::min(first_cube_, lowest_broken_);
    last_cube_ = std::max(last_cube_, highest_broken_);
  }

  // A bit for each solid node, laid out like the columns.
  using Rows = std::array<uint32_t, kRow>;

  Rows SolidNodes(int level) const {
    using lanes::Floats;
    using lanes::Load;
    const RockField::Layer& layer = field_.At(level);
    Rows rows{};
    for (int row = 0; row < kRow - 1; ++row) {
      for (int first = 0; first < kRow; first += lanes::kCount) {
        const int node = row * kRow + first;
        rows[row] |=
            lanes::Bits(((level <= Load<lanes::Ints>(&tops_[node])) | (Load<Floats>(&layer.fill[node]) < 0)) &
                        (Load<Floats>(&layer.cut[node]) >= 0))
            << first;
      }
    }
    return rows;
  }

  // Bit x of row z. A node that differs from all its six neighbours would be a floating pebble or a sealed
  // bubble, so it goes over to them. Whole ground has no such node.
  static Rows WithoutSpecks(const Rows& below, const Rows& own, const Rows& above) {
    Rows rows{};
    for (int row = 1; row <= kBlockCells + 1; ++row) {
      const uint32_t bits = own[row];
      const uint32_t specks = (bits ^ bits << 1) & (bits ^ bits >> 1) & (bits ^ own[row - 1]) &
                              (bits ^ own[row + 1]) & (bits ^ below[row]) & (bits ^ above[row]);
      rows[row - 1] = (bits ^ specks) >> 1;
    }
    return rows;
  }

  void MarchCubes() {
    std::array<LayerEdges, 2> edges;
    std::array<Rows, 2> solid;
    std::array<Rows, 4> nodes;
    bool has_lower = false;
    for (int cube = first_cube_; cube <= last_cube_; ++cube) {
      const bool is_wanted =
          (field_.Has(cube) && field_.Has(cube + 1)) || (cube >= lowest_broken_ && cube <= highest_broken_);
      if (!is_wanted) {
        has_lower = false;
        continue;
      }
      for (int layer = has_lower ? cube + 2 : cube - 1; layer <= cube + 2; ++layer)
        nodes[layer & 3] = SolidNodes(layer);
      for (int layer = has_lower ? cube + 1 : cube; layer <= cube + 1; ++layer) {
        edges[layer & 1].fill(kNoVertex);
        solid[layer & 1] = WithoutSpecks(nodes[(layer - 1) & 3], nodes[layer & 3], nodes[(layer + 1) & 3]);
      }
      has_lower = true;
      for (int z = 0; z < kBlockCells; ++z) {
        const auto& low = solid[cube & 1];
        const auto& high = solid[~cube & 1];
        const uint32_t any = low[z] | low[z + 1] | high[z] | high[z + 1];
        const uint32_t all = low[z] & low[z + 1] & high[z] & high[z + 1];
        for (uint32_t mixed = (any | any >> 1) & ~(all & all >> 1) & 0xFFFF; mixed != 0; mixed &= mixed - 1) {
          const int x = std::countr_zero(mixed);
          const auto pair = [x](uint32_t row) { return row >> x & 3; };
          AddCube(
              ColumnAt(x, z), cube,
              CubeCases()[pair(low[z]) | pair(high[z]) << 2 | pair(low[z + 1]) << 4 | pair(high[z + 1]) << 6],
              edges);
        }
      }
    }
  }

  void AddCube(int cell, int cube, const CubeCase& triangles, std::array<LayerEdges, 2>& edges) {
    if (const auto [low, high] = GroundCubes(cell); !broken_[cell] && cube >= low && cube <= high) return;
    for (int i = 0; i < triangles.count; ++i) {
      const int corner = triangles.edges[i] / 3;
      const int axis = triangles.edges[i] % 3;
      const Node node{cell + (corner & 1) + (corner >> 2) * kRow, cube + (corner >> 1 & 1)};
      uint32_t& vertex = edges[node.layer & 1][3 * node.column + axis];
      if (vertex == kNoVertex) vertex = VertexOn(node, axis);
      if (i % 3 == 0) block_.triangles.emplace_back();
      block_.triangles.back()[i % 3] = vertex;
    }
  }

  // The same sums as a mesh tile's.
  Vector GroundNormal(int column) const {
    return Unit(heights_[column - 1] - heights_[column + 1], static_cast<float>(2 * block_.cells.spacing()),
                heights_[column - kRow] - heights_[column + kRow]);
  }

  Vector Gradient(RockField::Nodes RockField::Layer::*distances, Node node) const {
    const auto& own = field_.At(node.layer).*distances;
    return {own[node.column + 1] - own[node.column - 1],
            (field_.At(node.layer + 1).*distances)[node.column] -
                (field_.At(node.layer - 1).*distances)[node.column],
            own[node.column + kRow] - own[node.column - kRow]};
  }

  static RockVertex VertexOver(int column) {
    const int x = column % kRow - 1;
    const int z = column / kRow - 1;
    return {static_cast<float>(x), static_cast<float>(z)};
  }

  uint32_t Add(const RockVertex& vertex) {
    block_.vertices.push_back(vertex);
    return block_.vertices.size() - 1;
  }

  uint32_t SampleVertex(int column) {
    if (on_ground_[column] != kNoVertex) return on_ground_[column];
    RockVertex vertex = VertexOver(column);
    vertex.y = heights_[column];
    vertex.normal = GroundNormal(column);
    return on_ground_[column] = Add(vertex);
  }

  enum class Source { kGround, kFill, kCut };

  // How far along an edge the rock ends, and what ends it. Meeting each distance apart keeps rims sharp.
  std::pair<double, Source> EndOfRock(Node solid, Node air) const {
    const auto zero = [](double from, double to) { return from / (from - to); };
    const RockField::Layer& from = field_.At(solid.layer);
    const RockField::Layer& to = field_.At(air.layer);
    const std::pair cut(IsCut(air) ? zero(from.cut[solid.column], to.cut[air.column]) : kInfinity,
                        Source::kCut);
    if (IsBuried(air) || IsFilled(air)) return cut;
    const auto above = [this](Node node) { return field_.HeightOf(node.layer) - heights_[node.column]; };
    const std::pair ground(IsBuried(solid) ? zero(above(solid), above(air)) : -1, Source::kGround);
    const std::pair fill(IsFilled(solid) ? zero(from.fill[solid.column], to.fill[air.column]) : -1,
                         Source::kFill);
    return std::min(cut, std::max(ground, fill));
  }

  // REQUIRES: one end of the edge is solid, and the other is not.
  uint32_t VertexOn(Node first, int axis) {
    const Node second{first.column + kColumnSteps[axis], first.layer + (axis == 1 ? 1 : 0)};
    const bool starts_solid = IsSolid(first);
    const Node air = starts_solid ? second : first;
    const auto [reach, source] = EndOfRock(starts_solid ? first : second, air);
    if (source == Source::kGround && axis == 1) return SampleVertex(first.column);

    // Clear of the nodes, so that no two vertices are in one place.
    const auto steps = FloorToInt(256 * (starts_solid ? reach : 1 - reach) + 0.5);
    const float share = static_cast<float>(std::clamp<int64_t>(steps, 4, 252)) / 256;
    RockVertex vertex = VertexOver(first.column);
    vertex.x += axis == 0 ? share : 0;
    vertex.z += axis == 2 ? share : 0;
    vertex.y =
        static_cast<float>(field_.HeightOf(first.layer) + (axis == 1 ? share * block_.cells.spacing() : 0));
    if (source == Source::kGround) {
      const Vector normal = Between(GroundNormal(first.column), GroundNormal(second.column), share);
      vertex.normal = Unit(normal.x, normal.y, normal.z);
      return Add(vertex);
    }

    const auto distances = source == Source::kCut ? &RockField::Layer::cut : &RockField::Layer::fill;
    const Vector rise = Between(Gradient(distances, first), Gradient(distances, second), share);
    const float sign = source == Source::kCut ? -1 : 1;
    std::array normal{sign * rise.x, sign * rise.y, sign * rise.z};
    // In a sliver of rock or air, differences over two cells can point the wrong way.
    const auto least = static_cast<float>(0.02 * block_.cells.spacing());
    normal[axis] = starts_solid ? Max(normal[axis], least) : Min(normal[axis], -least);
    vertex.normal = Unit(normal[0], normal[1], normal[2]);
    vertex.depth = Max(Lerp(heights_[first.column], heights_[second.column], share) - vertex.y, 0);
    const RockField::Layer& layer = field_.At(air.layer);
    vertex.mouth_distance = layer.mouth_distance[air.column];
    vertex.tone = layer.LedgeAt(air.column);
    vertex.bare = true;
    return Add(vertex);
  }

  // The vertices that a broken neighbour has on the ground between two columns, and then the second's own.
  void AddRim(int from, int to, bool is_broken, std::vector<uint32_t>& rim) {
    const int axis = std::abs(to - from) == 1 ? 0 : 2;
    for (int top = tops_[from]; is_broken && top != tops_[to];) {
      const int layer = top < tops_[to] ? ++top : top--;
      rim.push_back(VertexOn({std::min(from, to), layer}, axis));
    }
    rim.push_back(SampleVertex(to));
  }

  // One of a cell's two triangles, with more vertices on the two sides that meet at `corner`.
  void AddHalf(int corner, int first, bool is_first_broken, int second, bool is_second_broken) {
    std::vector<uint32_t> left;
    std::vector<uint32_t> right;
    AddRim(corner, first, is_first_broken, left);
    AddRim(corner, second, is_second_broken, right);
    block_.triangles.push_back({SampleVertex(corner), left[0], right[0]});
    for (size_t i = 0, j = 0; i + 1 < left.size() || j + 1 < right.size();) {
      const bool goes_left =
          j + 1 == right.size() || (i + 1 < left.size() && i * right.size() <= j * left.size());
      block_.triangles.push_back({left[i], goes_left ? left[i + 1] : right[j + 1], right[j]});
      ++(goes_left ? i : j);
    }
  }

  // Cubes cut a sloping edge wherever it crosses a layer, so the whole cell beside them must have those cuts.
  void MendRim(int x, int z) {
    const int north_west = ColumnAt(x, z);
    const int north_east = north_west + 1;
    const int south_west = north_west + kRow;
    const int south_east = south_west + 1;
    const bool north = broken_[north_west - kRow] && tops_[north_west] != tops_[north_east];
    const bool west = broken_[north_west - 1] && tops_[north_west] != tops_[south_west];
    const bool south = broken_[south_west] && tops_[south_west] != tops_[south_east];
    const bool east = broken_[north_east] && tops_[north_east] != tops_[south_east];
    if (!north && !west && !south && !east) return;
    block_.holes[z] |= 1 << x;
    AddHalf(north_west, south_west, west, north_east, north);
    AddHalf(south_east, north_east, east, south_west, south);
  }

  void AddOpenings(int x, int z) {
    const int column = ColumnAt(x, z);
    const int top = tops_[column];
    if (IsCut({column, top}) && !IsSolid({column, top + 1})) {
      int bottom = top;
      while (IsCut({column, bottom})) --bottom;
      block_.openings.push_back({x, z, static_cast<float>(field_.HeightOf(bottom)), heights_[column]});
    }
    for (const int beside : {column - 1, column + 1, column - kRow, column + kRow}) {
      for (int layer = std::max(tops_[beside] + 1, field_.first_layer());
           layer < std::min(top, field_.last_layer()); ++layer) {
        const auto height = static_cast<float>(field_.HeightOf(layer));
        if (IsCut({column, layer}) && !IsSolid({beside, layer}))
          block_.openings.push_back({x, z, height, height});
      }
    }
  }

  void AddPools(int x, int z, std::span<const CavePool> pools) {
    const Region& cells = block_.cells;
    const Point middle{cells.Metres(cells.rect.x + x) + cells.spacing() / 2,
                       cells.Metres(cells.rect.z + z) + cells.spacing() / 2};
    const size_t first = block_.pools.size();
    for (const CavePool& pool : pools) {
      if (Apart(middle, pool.center) > pool.radius) continue;
      const int layer = field_.LayerUnder(pool.level);
      const auto share = static_cast<float>((pool.level - field_.HeightOf(layer)) / cells.spacing());
      const auto is_wet = [&](int column) {
        return heights_[column] > pool.level &&
               Lerp(field_.At(layer).cut[column], field_.At(layer + 1).cut[column], share) < 0;
      };
      const int cell = ColumnAt(x, z);
      if (std::ranges::any_of(std::array{cell, cell + 1, cell + kRow, cell + kRow + 1}, is_wet) &&
          std::ranges::count(std::span(block_.pools).subspan(first), pool.level,
                             &VolumeBlock::PoolCell::level) == 0)
        block_.pools.push_back({x, z, pool.level});
    }
  }

  const Grid<float>& heights_;
  const RockField& field_;
  VolumeBlock block_;
  std::array<int, RockField::kColumns> tops_{};  // The highest layer that is under the ground.
  std::array<bool, RockField::kColumns> broken_{};
  std::array<uint32_t, RockField::kColumns> on_ground_{};
  // The cubes through which broken ground passes, and all that may have triangles.
  int lowest_broken_ = INT32_MAX;
  int highest_broken_ = INT32_MIN;
  int first_cube_ = 0;
  int last_cube_ = 0;
};

}  // namespace

size_t ByteSize(const VolumeBlock& block) {
  return block.vertices.size() * sizeof(RockVertex) + block.triangles.size() * 12 +
         block.openings.capacity() * sizeof(Opening) + block.pools.capacity() * sizeof(VolumeBlock::PoolCell);
}

VolumeBlock MakeBlock(const Region& cells, const Grid<float>& heights,
                      std::span<const FormationPtr> formations) {
  const Region columns = ColumnsOf(cells);
  std::vector<const RockShape*> shapes;
  std::vector<CavePool> pools;
  for (const FormationPtr& formation : formations) {
    for (const RockShape& shape : formation->shapes) {
      if (RockField::Reaches(shape, columns)) shapes.push_back(&shape);
    }
    for (const CavePool& pool : formation->pools) {
      if (Box::Around(pool.center, pool.radius).Touches(columns.Bounds())) pools.push_back(pool);
    }
  }
  if (shapes.empty()) return {cells};
  const RockField field(columns, heights, shapes);
  VolumeBlock block = BlockMesher(cells, heights, field).Make(pools);
  DropCrumbs(shapes, block);
  return block;
}

}  // namespace terrane
