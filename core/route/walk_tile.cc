#include "core/route/walk_tile.h"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "core/route/tile_search.h"

namespace terrane::route {
namespace {

// Edges share a portal if the way between them is under this share of the tile's width.
constexpr double kPortalWidth = 0.15;

template <class T>
std::vector<T> SectionOf(std::string_view bytes, size_t offset, int count) {
  std::vector<T> items(count);
  if (count > 0) std::memcpy(static_cast<void*>(items.data()), bytes.data() + offset, count * sizeof(T));
  return items;
}

void FindPieces(WalkTile& tile) {
  constexpr uint16_t kUnseen = UINT16_MAX;
  tile.pieces.assign(tile.polygons.size(), kUnseen);
  std::vector<int> open;
  for (int first = 0; first < std::ssize(tile.polygons); ++first) {
    if (tile.pieces[first] != kUnseen) continue;
    tile.pieces[first] = tile.piece_count++;
    for (open = {first}; !open.empty();) {
      const int polygon = open.back();
      open.pop_back();
      for (int corner = 0; corner < tile.polygons[polygon].corner_count; ++corner) {
        const int next = tile.Beyond(polygon, corner);
        if (next < 0 || tile.pieces[next] != kUnseen) continue;
        tile.pieces[next] = tile.pieces[first];
        open.push_back(next);
      }
    }
  }
}

void FindBorders(WalkTile& tile) {
  for (int index = 0; index < std::ssize(tile.polygons); ++index) {
    const detour::Polygon& polygon = tile.polygons[index];
    for (int corner = 0; corner < polygon.corner_count; ++corner) {
      if (polygon.neighbours[corner] < detour::kExternalLink) continue;
      const int side = (polygon.neighbours[corner] - detour::kExternalLink) / 2;
      const int axis = side % 2 == 0 ? 2 : 0;
      detour::Vector low = tile.vertices[polygon.vertices[corner]];
      detour::Vector high = tile.vertices[polygon.vertices[(corner + 1) % polygon.corner_count]];
      if (high[axis] < low[axis]) std::swap(low, high);
      tile.borders[side].push_back({low[axis], high[axis], low[1], high[1], static_cast<uint16_t>(index), 0,
                                    static_cast<uint8_t>(corner), static_cast<uint8_t>(side)});
    }
  }
  for (std::vector<BorderEdge>& edges : tile.borders) std::ranges::stable_sort(edges, {}, &BorderEdge::low);
}

// One search from each portal both gathers the edges near it, and gives its costs to the portals before it.
void FindPortals(WalkTile& tile, double width, std::span<const NavArea> areas) {
  std::vector<BorderEdge*> loose;
  for (std::vector<BorderEdge>& edges : tile.borders) {
    for (BorderEdge& edge : edges) loose.push_back(&edge);
  }
  std::ranges::stable_sort(loose, {}, [](const BorderEdge* edge) { return edge->low - edge->high; });
  const auto middle = [&](const BorderEdge* edge) {
    const Gate gate = tile.Edge(edge->polygon, edge->corner);
    return Between(gate.left, gate.right, 0.5);
  };
  std::vector<float> to_earlier;
  TileSearch search(areas);
  while (!loose.empty()) {
    const Portal portal{middle(loose.front()), loose.front()->polygon, loose.front()->side};
    search.Spread(tile, portal.polygon, portal.at);
    for (const Portal& earlier : tile.portals)
      to_earlier.push_back(static_cast<float>(search.CostTo(earlier.polygon, earlier.at)));
    const double reach = kPortalWidth * width;
    const double most_cost = reach * areas[tile.polygons[portal.polygon].area].cost;
    std::erase_if(loose, [&](BorderEdge* edge) {
      edge->portal = tile.portals.size();
      return edge->side == portal.side && Apart(middle(edge), portal.at) <= reach &&
             search.CostTo(edge->polygon, middle(edge)) <= most_cost;
    });
    tile.portals.push_back(portal);
  }
  const size_t count = tile.portals.size();
  tile.portal_costs.assign(count * count, 0);
  for (size_t later = 0, next = 0; later < count; ++later) {
    for (size_t earlier = 0; earlier < later; ++earlier, ++next) {
      tile.portal_costs[later * count + earlier] = to_earlier[next];
      tile.portal_costs[earlier * count + later] = to_earlier[next];
    }
  }
}

template <class... T>
size_t BytesOf(const std::vector<T>&... lists) {
  return ((lists.capacity() * sizeof(T)) + ...);
}

}  // namespace

Point WalkTile::NearestIn(int polygon, Point point) const {
  Point nearest = point;
  double least = kInfinity;
  for (int corner = 0; corner < polygons[polygon].corner_count; ++corner) {
    const Gate edge = Edge(polygon, corner);
    if (Sweep(edge.left, edge.right, point) >= 0) continue;
    const Point on_edge = edge.NearestTo(point);
    if (const double distance = Apart(on_edge, point); distance < least)
      std::tie(nearest, least) = std::pair(on_edge, distance);
  }
  return nearest;
}

double WalkTile::HeightIn(int polygon, Point point) const {
  const detour::Polygon& outline = polygons[polygon];
  const detour::DetailMesh& mesh = detail_meshes[polygon];
  const auto vertex = [&](int number) -> const detour::Vector& {
    return number < outline.corner_count ? vertices[outline.vertices[number]]
                                         : detail_vertices[mesh.first_vertex + number - outline.corner_count];
  };
  // The triangle that it is deepest in, so that rounding on an edge loses nothing.
  double height = vertex(0)[1];
  double deepest = -kInfinity;
  for (const auto& triangle : std::span(detail_triangles).subspan(mesh.first_triangle, mesh.triangle_count)) {
    const detour::Vector& a = vertex(triangle.vertices[0]);
    const detour::Vector& b = vertex(triangle.vertices[1]);
    const detour::Vector& c = vertex(triangle.vertices[2]);
    const double whole = Sweep({a[0], a[2]}, {b[0], b[2]}, {c[0], c[2]});
    if (whole == 0) continue;
    const double to_b = Sweep({a[0], a[2]}, point, {c[0], c[2]}) / whole;
    const double to_c = Sweep({a[0], a[2]}, {b[0], b[2]}, point) / whole;
    const double depth = std::min({to_b, to_c, 1 - to_b - to_c});
    if (depth <= deepest) continue;
    deepest = depth;
    height = a[1] + to_b * (double{b[1]} - a[1]) + to_c * (double{c[1]} - a[1]);
    if (depth >= 0) break;
  }
  return height;
}

size_t ByteSize(const WalkTile& tile) {
  return BytesOf(tile.vertices, tile.polygons, tile.detail_meshes, tile.detail_vertices,
                 tile.detail_triangles, tile.pieces, tile.borders[0], tile.borders[1], tile.borders[2],
                 tile.borders[3], tile.portals, tile.portal_costs);
}

WalkTile ReadWalkTile(std::string_view bytes, std::span<const NavArea> areas) {
  const auto header = SectionOf<detour::Header>(bytes, 0, 1).front();
  const detour::Sections at = detour::LayOut(header);
  WalkTile tile{header.agent_climb,
                SectionOf<detour::Vector>(bytes, at.vertices, header.vertex_count),
                SectionOf<detour::Polygon>(bytes, at.polygons, header.polygon_count),
                SectionOf<detour::DetailMesh>(bytes, at.detail_meshes, header.detail_mesh_count),
                SectionOf<detour::Vector>(bytes, at.detail_vertices, header.detail_vertex_count),
                SectionOf<detour::DetailTriangle>(bytes, at.detail_triangles, header.detail_triangle_count)};
  FindPieces(tile);
  FindBorders(tile);
  FindPortals(tile, header.max[0], areas);
  return tile;
}

bool Meet(const BorderEdge& a, const BorderEdge& b, float climb) {
  constexpr float kSlack = 0.005f;
  const float low = Max(a.low, b.low) + kSlack;
  const float high = Min(a.high, b.high) - kSlack;
  if (low > high) return false;
  const auto step = [&](float along) {
    return Lerp(a.low_height, a.high_height, (along - a.low) / (a.high - a.low)) -
           Lerp(b.low_height, b.high_height, (along - b.low) / (b.high - b.low));
  };
  return step(low) * step(high) < 0 || Min(std::abs(step(low)), std::abs(step(high))) <= 2 * climb + kSlack;
}

}  // namespace terrane::route
