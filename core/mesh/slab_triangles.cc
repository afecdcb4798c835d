#include "core/mesh/slab_triangles.h"

#include <algorithm>
#include <cmath>

namespace terrane {
namespace {

using SlabCorner = std::array<double, 3>;

// Keeps the part where `sign` times the coordinate is at least `sign` times the limit (Sutherland and
// Hodgman).
std::vector<SlabCorner> ClipFace(const std::vector<SlabCorner>& face, int axis, double limit, double sign) {
  std::vector<SlabCorner> kept;
  for (size_t i = 0; i < face.size(); ++i) {
    const SlabCorner& from = face[i];
    const SlabCorner& to = face[(i + 1) % face.size()];
    if (sign * (from[axis] - limit) >= 0) kept.push_back(from);
    if ((from[axis] - limit) * (to[axis] - limit) >= 0) continue;
    // The face beside this one runs along the edge the other way, and must cut it at the same point.
    const auto [first, last] = std::minmax(from, to);
    const double t = (limit - first[axis]) / (last[axis] - first[axis]);
    SlabCorner& cut = kept.emplace_back();
    for (int j = 0; j < 3; ++j) cut[j] = j == axis ? limit : first[j] + (last[j] - first[j]) * t;
  }
  return kept;
}

std::array<float, 3> FaceNormal(const SlabCorner& a, const SlabCorner& b, const SlabCorner& c) {
  SlabCorner cross{};
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    cross[i] = (b[j] - a[j]) * (c[k] - a[k]) - (b[k] - a[k]) * (c[j] - a[j]);
  }
  const double length = Length(Length(cross[0], cross[1]), cross[2]);
  return {static_cast<float>(cross[0] / length), static_cast<float>(cross[1] / length),
          static_cast<float>(cross[2] / length)};
}

void AddFan(const SlabFace& face, std::vector<float>& positions, std::vector<uint32_t>& indices) {
  const auto first = static_cast<uint32_t>(positions.size() / 3);
  for (const auto& corner : face.corners) positions.insert(positions.end(), corner.begin(), corner.end());
  for (uint32_t i = 2; i < face.corners.size(); ++i)
    indices.insert(indices.end(), {first, first + i - 1, first + i});
}

}  // namespace

SlabPlane::SlabPlane(const Slab& slab, int half) : origin_(slab.corners[0]), height_(slab.tops[0]) {
  const Point b{slab.corners[half + 1].x - origin_.x, slab.corners[half + 1].z - origin_.z};
  const Point c{slab.corners[half + 2].x - origin_.x, slab.corners[half + 2].z - origin_.z};
  const double rise_b = slab.tops[half + 1] - height_;
  const double rise_c = slab.tops[half + 2] - height_;
  const double area = b.z * c.x - b.x * c.z;
  if (area > 0) rise_ = {(rise_c * b.z - rise_b * c.z) / area, (rise_b * c.x - rise_c * b.x) / area};
}

std::vector<SlabFace> FacesIn(const Slab& slab, const Box& square) {
  const auto top = [&](int i) { return SlabCorner{slab.corners[i].x, slab.tops[i], slab.corners[i].z}; };
  const auto under = [&](int i) {
    return SlabCorner{slab.corners[i].x, double{slab.tops[i]} - slab.thickness, slab.corners[i].z};
  };
  std::vector<SlabFace> faces;
  const auto add = [&](std::vector<SlabCorner> corners, bool is_top) {
    SlabFace face{.normal = FaceNormal(corners[0], corners[1], corners[2]), .is_top = is_top};
    for (const int axis : {0, 2}) {
      const double low = axis == 0 ? square.min.x : square.min.z;
      const double high = axis == 0 ? square.max.x : square.max.z;
      corners = ClipFace(ClipFace(corners, axis, low, 1), axis, high, -1);
      // A side that lies on a border belongs to the square that has the solid behind it.
      const auto lies_on = [&](double line) {
        return std::ranges::all_of(corners, [&](const SlabCorner& corner) { return corner[axis] == line; });
      };
      if (corners.size() < 3 || lies_on(face.normal[axis] > 0 ? low : high)) return;
    }
    for (const auto& [x, y, z] : corners)
      face.corners.push_back({static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)});
    faces.push_back(std::move(face));
  };
  for (const int half : {0, 1}) {
    add({top(0), top(half + 1), top(half + 2)}, /*is_top=*/true);
    add({under(0), under(half + 2), under(half + 1)}, /*is_top=*/false);
  }
  for (int i = 0; i < 4; ++i) add({top(i), under(i), under((i + 1) % 4), top((i + 1) % 4)}, /*is_top=*/false);
  return faces;
}

void AddFace(const SlabFace& face, GeometryTile& geometry) {
  AddFan(face, geometry.positions, geometry.indices);
}

void AddFace(const SlabFace& face, double tile_size, MeshTile& mesh) {
  constexpr Color kGrey{150, 146, 140};
  AddFan(face, mesh.positions, mesh.indices);
  for (const auto& [x, y, z] : face.corners) {
    mesh.normals.insert(mesh.normals.end(), face.normal.begin(), face.normal.end());
    mesh.uvs.insert(mesh.uvs.end(), {static_cast<float>(x / tile_size), static_cast<float>(z / tile_size)});
    mesh.colors.insert(mesh.colors.end(), {kGrey.red, kGrey.green, kGrey.blue, 255});
  }
}

}  // namespace terrane
