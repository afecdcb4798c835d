#include "core/ray/ray_index.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/tile/address.h"

namespace terrane {
namespace {

// Metres by which bounds are wider than what they hold: more than a float's step on the highest ground.
constexpr float kBoundsRoom = 1.0f / 128;

// A NaN changes nothing.
void Widen(HeightSpan& span, HeightSpan other) {
  span = {Min(span.low, other.low), Max(span.high, other.high)};
}

// Makes the levels above `level`, and the whole.
void RaisePyramid(int level, int cells, HeightPyramid& pyramid) {
  for (; level < 2; ++level) {
    const int fine = BlocksAcross(cells, BlockShift(level));
    const int coarse = BlocksAcross(cells, BlockShift(level + 1));
    pyramid.levels[level + 1].assign(static_cast<size_t>(coarse) * coarse, {});
    ForEachPoint({0, 0, fine, fine}, [&](int64_t x, int64_t z) {
      Widen(pyramid.levels[level + 1][z / 4 * coarse + x / 4], pyramid.levels[level][z * fine + x]);
    });
  }
  for (const HeightSpan span : pyramid.levels[2]) Widen(pyramid.whole, span);
}

HeightPyramid BoundsOfSheet(const Grid<float>& heights) {
  HeightPyramid pyramid;
  if (heights.empty()) return pyramid;
  const int width = heights.width();
  const int blocks = (width - 1) / 4;
  pyramid.levels[0].reserve(static_cast<size_t>(blocks) * blocks);
  std::vector<float> lows(width);
  std::vector<float> highs(width);
  for (int z = 0; z < blocks; ++z) {
    std::ranges::fill(lows, HeightSpan{}.low);
    std::ranges::fill(highs, HeightSpan{}.high);
    for (int row = 4 * z; row <= 4 * z + 4; ++row) {
      const float* samples = heights.data() + static_cast<ptrdiff_t>(row) * width;
      for (int x = 0; x < width; ++x) {
        lows[x] = Min(lows[x], samples[x]);
        highs[x] = Max(highs[x], samples[x]);
      }
    }
    for (int x = 0; x < blocks; ++x) {
      HeightSpan span;
      for (int column = 4 * x; column <= 4 * x + 4; ++column) Widen(span, {lows[column], highs[column]});
      pyramid.levels[0].push_back({span.low - kBoundsRoom, span.high + kBoundsRoom});
    }
  }
  RaisePyramid(0, width - 1, pyramid);
  return pyramid;
}

struct ShapeExtent {
  Box box;
  HeightSpan span;
  bool grounded = false;
};

ShapeExtent ExtentOf(const RaySolid& solid) {
  const double cosine = std::abs(solid.cosine);
  const double sine = std::abs(solid.sine);
  const double x = solid.box ? solid.half_x * cosine + solid.half_z * sine : solid.half_x;
  const double z = solid.box ? solid.half_x * sine + solid.half_z * cosine : solid.half_x;
  return {{{solid.x - x, solid.z - z}, {solid.x + x, solid.z + z}},
          {solid.y, solid.y + solid.height},
          !solid.raised};
}

ShapeExtent ExtentOf(const RaySlab& slab) {
  ShapeExtent extent{Box::Around({slab.corners[0], slab.corners[2]}, 0)};
  for (size_t i = 0; i < slab.corners.size(); i += 3) {
    extent.box = extent.box.Union(Box::Around({slab.corners[i], slab.corners[i + 2]}, 0));
    Widen(extent.span, {slab.corners[i + 1] - slab.thickness, slab.corners[i + 1]});
  }
  return extent;
}

// The blocks of one level that a box lies over, or else the nearest.
Rect BlocksUnder(const RaysTile& tile, const Box& box, int level) {
  const auto line = [&](double metres) {
    return static_cast<int>(std::clamp(metres / tile.cell_size, 0.0, tile.heights.width() - 2.0)) >>
           BlockShift(level);
  };
  return Rect::Spanning(line(box.min.x), line(box.min.z), line(box.max.x), line(box.max.z));
}

Rect BlocksOf(const RaysTile& tile, const ShapeExtent& shape) {
  return BlocksUnder(tile, shape.box.Grown(kBoundsRoom), kShapeLevel);
}

ShapeExtent ExtentOfTriangle(const VolumeTile& volume, size_t triangle) {
  const auto range = [&](int axis) {
    const auto of = [&](int corner) {
      return volume.positions[3 * volume.indices[3 * triangle + corner] + axis];
    };
    return std::minmax({of(0), of(1), of(2)});
  };
  const auto [west, east] = range(0);
  const auto [low, high] = range(1);
  const auto [north, south] = range(2);
  return {{{west, north}, {east, south}}, {low, high}};
}

// A shape is listed in each block that it lies over, so a few bytes could ask for gigabytes.
bool HasShortLists(const RaysTile& tile) {
  constexpr size_t kMostEntries = size_t{1} << 26;
  size_t entries = 0;
  for (const RaySolid& solid : tile.solids) entries += BlocksOf(tile, ExtentOf(solid)).area();
  for (const RaySlab& slab : tile.slabs) entries += BlocksOf(tile, ExtentOf(slab)).area();
  for (size_t triangle = 0; triangle < tile.volume.indices.size() / 3; ++triangle)
    entries += BlocksUnder(tile, ExtentOfTriangle(tile.volume, triangle).box, 0).area();
  return entries <= kMostEntries;
}

void ListShapes(RaysTile& tile) {
  const int cells = tile.heights.width() - 1;
  const int blocks = BlocksAcross(cells, BlockShift(kShapeLevel));
  std::vector<ShapeExtent> extents;
  for (const RaySolid& solid : tile.solids) extents.push_back(ExtentOf(solid));
  for (const RaySlab& slab : tile.slabs) extents.push_back(ExtentOf(slab));
  std::vector<HeightSpan>& spans = tile.shape_bounds.levels[kShapeLevel];
  spans.assign(static_cast<size_t>(blocks) * blocks, {});
  std::vector<uint32_t>& starts = tile.shape_starts;
  starts.assign(spans.size() + 2, 0);
  for (const ShapeExtent& extent : extents) {
    ForEachPoint(BlocksOf(tile, extent), [&](int64_t x, int64_t z) {
      const size_t block = z * blocks + x;
      ++starts[block + 2];
      Widen(spans[block], {extent.span.low - kBoundsRoom, extent.span.high + kBoundsRoom});
      if (extent.grounded) Widen(spans[block], {.low = tile.ground_bounds.levels[kShapeLevel][block].low});
    });
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  tile.shapes.resize(starts.back());
  for (uint32_t i = 0; i < extents.size(); ++i) {
    ForEachPoint(BlocksOf(tile, extents[i]),
                 [&](int64_t x, int64_t z) { tile.shapes[starts[z * blocks + x + 1]++] = i; });
  }
  starts.pop_back();
  RaisePyramid(kShapeLevel, cells, tile.shape_bounds);
}

void ListFaces(RaysTile& tile) {
  const VolumeTile& volume = tile.volume;
  const int cells = tile.heights.width() - 1;
  const int blocks = BlocksAcross(cells, BlockShift(0));
  const size_t triangles = volume.indices.size() / 3;
  std::vector<std::pair<Rect, HeightSpan>> extents;
  extents.reserve(triangles + volume.pool_cells.size());
  for (size_t triangle = 0; triangle < triangles; ++triangle) {
    const ShapeExtent extent = ExtentOfTriangle(volume, triangle);
    extents.emplace_back(BlocksUnder(tile, extent.box, 0), extent.span);
  }
  for (size_t pool = 0; pool < volume.pool_cells.size(); ++pool) {
    const int64_t cell = volume.pool_cells[pool];
    extents.push_back({{cell % cells >> BlockShift(0), cell / cells >> BlockShift(0), 1, 1},
                       {volume.pool_levels[pool], volume.pool_levels[pool]}});
  }

  std::vector<HeightSpan>& spans = tile.volume_bounds.levels[0];
  spans.assign(static_cast<size_t>(blocks) * blocks, {});
  std::vector<uint32_t>& starts = tile.face_starts;
  starts.assign(spans.size() + 2, 0);
  for (const auto& extent : extents) {
    ForEachPoint(extent.first, [&](int64_t x, int64_t z) {
      ++starts[z * blocks + x + 2];
      Widen(spans[z * blocks + x], {extent.second.low - kBoundsRoom, extent.second.high + kBoundsRoom});
    });
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  tile.faces.resize(starts.back());
  for (uint32_t i = 0; i < extents.size(); ++i)
    ForEachPoint(extents[i].first,
                 [&](int64_t x, int64_t z) { tile.faces[starts[z * blocks + x + 1]++] = i; });
  starts.pop_back();
  RaisePyramid(0, cells, tile.volume_bounds);
}

}  // namespace

bool CanBeIndexed(const RaysTile& tile) {
  const auto is_finite = [](float number) { return std::isfinite(number); };
  const auto is_solid = [&](const RaySolid& one) {
    return is_finite(one.x + one.y + one.z + one.half_x + one.half_z + one.height + one.cosine + one.sine);
  };
  const auto is_slab = [&](const RaySlab& one) {
    return one.corners.size() == 12 && std::ranges::all_of(one.corners, is_finite) &&
           is_finite(one.thickness);
  };
  const auto is_cell = [side = tile.heights.width() - 1](int64_t cell) {
    return cell < int64_t{side} * side;
  };
  // Far beyond any recipe's. A ray's place in cells must fit an int.
  const bool has_size = tile.cell_size >= 1e-4 && tile.cell_size <= 1e6;
  const VolumeTile& volume = tile.volume;
  return has_size && tile.heights.width() % 4 == 1 && std::ranges::all_of(tile.heights, is_finite) &&
         std::ranges::none_of(tile.levels, [](float level) { return std::isinf(level); }) &&
         std::ranges::all_of(volume.positions, is_finite) &&
         std::ranges::all_of(volume.pool_cells, is_cell) && std::ranges::all_of(tile.solids, is_solid) &&
         std::ranges::all_of(tile.slabs, is_slab) && HasShortLists(tile);
}

void IndexForRays(RaysTile& tile) {
  tile.ground_bounds = BoundsOfSheet(tile.heights);
  tile.water_bounds = BoundsOfSheet(tile.levels);
  tile.shape_bounds = {};
  ListShapes(tile);
  tile.volume_bounds = {};
  if (!tile.volume.empty()) ListFaces(tile);
}

}  // namespace terrane
