#include "core/nav/polygons.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace terrane {
namespace {

constexpr int kAbsent = Triangulation::kNone;

// The sheet beyond each edge on a seam, by its vertices with the lesser first.
using SeamsByEnds = std::map<std::pair<int, int>, int>;

int UnitsPerGridCell(const WalkGrid& grid) { return kUnitsPerCell / grid.scale; }

LatticePoint InUnits(const WalkGrid& grid, LatticePoint corner) {
  return {corner.x * UnitsPerGridCell(grid), corner.z * UnitsPerGridCell(grid)};
}

void AddOpenGroundPoints(const WalkGrid& grid, int spacing, Triangulation& mesh) {
  // At least 2, so that no simplified outline can pass through the point.
  const int room = std::max(2, spacing / 4) * grid.scale;
  const int nav_cells = grid.cells / grid.scale;
  const int pieces = (nav_cells + spacing - 1) / spacing;
  for (int row = 1; row < pieces; ++row) {
    for (int column = 1; column < pieces; ++column) {
      const LatticePoint point{(column * nav_cells + pieces - 1) / pieces * grid.scale,
                               (row * nav_cells + pieces - 1) / pieces * grid.scale};
      const uint8_t area = grid.areas.at(point.x, point.z);
      bool is_open = area != kBlockedArea;
      for (int z = point.z - room; is_open && z < point.z + room; ++z) {
        const uint8_t* cells = &grid.areas.at(point.x - room, z);
        is_open = std::count(cells, cells + 2 * ptrdiff_t{room}, area) == 2 * ptrdiff_t{room};
      }
      if (is_open) mesh.Insert(InUnits(grid, point));
    }
  }
}

// Tags every triangle with its area.
Triangulation Triangulate(const WalkGrid& grid, const Outlines& outlines, int open_spacing,
                          std::span<const LatticePoint> more, SeamsByEnds& seams) {
  Triangulation mesh(grid.cells * UnitsPerGridCell(grid));
  AddOpenGroundPoints(grid, open_spacing, mesh);
  for (const LatticePoint point : more) mesh.Insert(point);
  for (const LatticePoint point : outlines.border_points) mesh.Insert(InUnits(grid, point));
  struct Segment {
    int from;
    int to;
    const Outline* line;
  };
  std::vector<Segment> segments;
  for (const Outline& line : outlines.lines) {
    int from = kAbsent;
    for (const LatticePoint point : line.points) {
      const int to = mesh.Insert(InUnits(grid, point));
      if (from != kAbsent) segments.push_back({from, to, &line});
      from = to;
    }
  }
  for (const Segment& segment : segments) {
    mesh.Connect(segment.from, segment.to);
    if (segment.line->beyond != Outline::kNoSeam)
      seams[std::minmax(segment.from, segment.to)] = segment.line->beyond;
  }

  for (int triangle = 0; triangle < mesh.triangle_count(); ++triangle) mesh.tag(triangle) = kAbsent;
  std::vector<int> frontier;
  const auto paint = [&](int edge, int area) {
    if (edge == kAbsent || mesh.tag(edge / 3) != kAbsent) return;
    mesh.tag(edge / 3) = area;
    frontier.push_back(edge / 3);
  };
  if (segments.empty()) paint(0, grid.areas.at(0, 0));
  for (const Segment& segment : segments) {
    const int edge = mesh.FindEdge(segment.from, segment.to);
    paint(edge, segment.line->left);
    paint(mesh.Twin(edge), segment.line->right);
  }
  while (!frontier.empty()) {
    const int triangle = frontier.back();
    frontier.pop_back();
    for (int edge = 3 * triangle; edge < 3 * triangle + 3; ++edge) paint(mesh.Twin(edge), mesh.tag(triangle));
  }
  return mesh;
}

// Detour's neighbour code for an edge on the border: a link if the ground beyond is walkable, or else a wall.
uint16_t BorderNeighbour(const WalkGrid& grid, const Triangulation& mesh, int edge) {
  const LatticePoint from = mesh.StartPoint(edge);
  const LatticePoint to = mesh.EndPoint(edge);
  int x = std::min(from.x, to.x) / UnitsPerGridCell(grid);
  int z = std::min(from.z, to.z) / UnitsPerGridCell(grid);
  uint16_t side = 0;  // Detour counts in eighths of a turn from +x towards +z.
  if (from.x == to.x) {
    side = x == 0 ? 4 : 0;
    if (x == 0) x = -1;
  } else {
    side = z == 0 ? 6 : 2;
    if (z == 0) z = -1;
  }
  return grid.areas.at(x, z) == kBlockedArea ? 0 : detour::kExternalLink | side;
}

int SheetBeyond(const Triangulation& mesh, int edge, const SeamsByEnds& seams) {
  const auto seam = seams.find(std::minmax({mesh.Start(edge), mesh.End(edge)}));
  return seam != seams.end() ? seam->second : Outline::kNoSeam;
}

// Blocks ledges and clearings too small to be of use, unless they may go on in the next square or sheet.
void RemoveIslands(const WalkGrid& grid, const SeamsByEnds& seams, Triangulation& mesh) {
  constexpr int64_t kSmallestIslandCells = 64;
  std::vector<uint8_t> seen(mesh.triangle_count(), 0);
  std::vector<int> island;
  const auto reach = [&](int triangle) {
    if (mesh.tag(triangle) != kBlockedArea && std::exchange(seen[triangle], 1) == 0)
      island.push_back(triangle);
  };
  for (int seed = 0; seed < mesh.triangle_count(); ++seed) {
    island.clear();
    reach(seed);
    int64_t twice_area = 0;
    bool goes_on = false;
    for (size_t i = 0; i < island.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows.
      const int first = 3 * island[i];
      twice_area += Turn(mesh.StartPoint(first), mesh.StartPoint(first + 1), mesh.StartPoint(first + 2));
      for (int edge = first; edge < first + 3; ++edge) {
        if (mesh.Twin(edge) != kAbsent) {
          reach(mesh.Twin(edge) / 3);
          goes_on = goes_on || SheetBeyond(mesh, edge, seams) != Outline::kNoSeam;
        } else if (BorderNeighbour(grid, mesh, edge) != 0) {
          goes_on = true;
        }
      }
    }
    if (goes_on || twice_area >= 2 * kSmallestIslandCells * kUnitsPerCell * kUnitsPerCell) continue;
    for (const int triangle : island) mesh.tag(triangle) = kBlockedArea;
  }
}

// Triangles joined into rings of half-edges, across the longest edges first (Hertel and Mehlhorn, 1983).
class ConvexRings {
 public:
  explicit ConvexRings(const Triangulation& mesh)
      : mesh_(mesh),
        next_(mesh.edge_count()),
        previous_(mesh.edge_count()),
        parent_(mesh.triangle_count()),
        corners_(mesh.triangle_count(), 3) {
    std::iota(parent_.begin(), parent_.end(), 0);
    std::vector<uint64_t> by_length;  // Squared length above, edge below.
    for (int edge = 0; edge < mesh.edge_count(); ++edge) {
      Chain(edge, Triangulation::Next(edge));
      if (mesh.Twin(edge) > edge && !mesh.IsFixed(edge) && mesh.tag(edge / 3) != kBlockedArea) {
        by_length.push_back(
            static_cast<uint64_t>(SquaredDistance(mesh.StartPoint(edge), mesh.EndPoint(edge))) << 32 | edge);
      }
    }
    std::sort(by_length.rbegin(), by_length.rend());
    for (const uint64_t entry : by_length) JoinAcross(static_cast<int>(entry & 0xFFFFFFFF));
  }

  // The next half-edge of the ring, or kAbsent for one that is now inside it.
  int Next(int edge) const { return next_[edge]; }
  // The one triangle that stands for all those in its ring.
  int Root(int triangle) const {
    while (parent_[triangle] != triangle) triangle = parent_[triangle];
    return triangle;
  }

 private:
  void Chain(int edge, int next) {
    next_[edge] = next;
    previous_[next] = edge;
  }

  // Strictly, since Detour's ray casts cannot tell two edges on one line apart.
  bool StaysConvex(int edge, int twin) const {
    return Turn(mesh_.StartPoint(previous_[edge]), mesh_.StartPoint(edge), mesh_.EndPoint(next_[twin])) > 0;
  }

  void JoinAcross(int edge) {
    const int twin = mesh_.Twin(edge);
    const int root = Root(edge / 3);
    const int other = Root(twin / 3);
    const int corners = corners_[root] + corners_[other] - 2;
    if (corners > detour::kMaxCorners || !StaysConvex(edge, twin) || !StaysConvex(twin, edge)) return;
    Chain(previous_[edge], next_[twin]);
    Chain(previous_[twin], next_[edge]);
    next_[edge] = next_[twin] = kAbsent;
    parent_[other] = root;
    corners_[root] = corners;
  }

  const Triangulation& mesh_;
  std::vector<int> next_;
  std::vector<int> previous_;
  std::vector<int> parent_;
  std::vector<int> corners_;
};

}  // namespace

PolygonMesh BuildPolygons(const WalkGrid& grid, const Outlines& outlines, int open_spacing,
                          std::span<const LatticePoint> more) {
  SeamsByEnds seams;
  PolygonMesh result{Triangulate(grid, outlines, open_spacing, more, seams)};
  Triangulation& mesh = result.triangles;
  if (grid.is_ground) RemoveIslands(grid, seams, mesh);  // However small a platform is, somebody built it.
  const ConvexRings rings(mesh);

  std::vector<int> polygon_of(mesh.triangle_count(), kAbsent);  // By root.
  std::vector<int> first_edges;
  for (int edge = 0; edge < mesh.edge_count(); ++edge) {
    if (mesh.tag(edge / 3) == kBlockedArea || rings.Next(edge) == kAbsent) continue;
    int& polygon = polygon_of[rings.Root(edge / 3)];
    if (polygon != kAbsent) continue;
    polygon = static_cast<int>(first_edges.size());
    first_edges.push_back(edge);
    result.polygons.push_back({.flags = detour::kWalkFlag, .area = static_cast<uint8_t>(mesh.tag(edge / 3))});
  }
  for (int triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    mesh.tag(triangle) = polygon_of[rings.Root(triangle)];
  }
  for (size_t i = 0; i < first_edges.size(); ++i) {
    detour::Polygon& polygon = result.polygons[i];
    int edge = first_edges[i];
    do {
      const int twin = mesh.Twin(edge);
      if (const int beyond = SheetBeyond(mesh, edge, seams); beyond != Outline::kNoSeam)
        result.seams.push_back({static_cast<int>(i), polygon.corner_count, beyond});
      polygon.vertices[polygon.corner_count] = mesh.Start(edge);
      polygon.neighbours[polygon.corner_count++] =
          twin == kAbsent ? BorderNeighbour(grid, mesh, edge) : mesh.tag(twin / 3) + 1;
      mesh.Fix(edge);
      edge = rings.Next(edge);
    } while (edge != first_edges[i]);
  }
  return result;
}

}  // namespace terrane
