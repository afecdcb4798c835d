// What must hold of each polygon of a navmesh, for property tests.
#pragma once

#include <DetourNavMesh.h>

#include <cmath>

#include "tests/support/testing.h"

namespace terrane {

inline double TwiceArea(const float* a, const float* b, const float* c) {
  return (double{b[2]} - a[2]) * (double{c[0]} - a[0]) - (double{b[0]} - a[0]) * (double{c[2]} - a[2]);
}

template <class Visit>
void ForEachPolygon(const dtNavMesh& mesh, Visit visit) {
  for (int i = 0; i < mesh.getMaxTiles(); ++i) {
    const dtMeshTile& tile = *mesh.getTile(i);
    for (int j = 0; tile.header != nullptr && j < tile.header->polyCount; ++j) visit(tile, j);
  }
}

// Neighbours may have their shared corners up to `step` metres above or below its own.
inline void CheckPolygon(const dtNavMesh& mesh, const dtMeshTile& tile, int index, float step = 0) {
  const dtPoly& polygon = tile.polys[index];
  const dtPolyDetail& detail = tile.detailMeshes[index];
  const auto vertex = [&](int i) {
    return i < polygon.vertCount ? &tile.verts[3L * polygon.verts[i]]
                                 : &tile.detailVerts[3L * (detail.vertBase + i - polygon.vertCount)];
  };
  const auto corner = [&](int i) { return vertex(i % polygon.vertCount); };
  double area = 0;
  for (int i = 0; i < polygon.vertCount; ++i) {
    RC_ASSERT(TwiceArea(corner(i), corner(i + 1), corner(i + 2)) > 0);
    area += TwiceArea(corner(0), corner(i), corner(i + 1));
  }
  double detail_area = 0;
  for (int i = 0; i < detail.triCount; ++i) {
    const unsigned char* triangle = &tile.detailTris[4L * (detail.triBase + i)];
    detail_area += std::abs(TwiceArea(vertex(triangle[0]), vertex(triangle[1]), vertex(triangle[2])));
  }
  RC_ASSERT(std::abs(detail_area - area) < 0.01 * area);

  // Each open edge has exactly one link, to a polygon with the same two corners.
  int links[DT_VERTS_PER_POLYGON] = {};
  for (unsigned i = polygon.firstLink; i != DT_NULL_LINK; i = tile.links[i].next) {
    const dtLink& link = tile.links[i];
    ++links[link.edge];
    const dtMeshTile* other_tile = nullptr;
    const dtPoly* other = nullptr;
    mesh.getTileAndPolyByRefUnsafe(link.ref, &other_tile, &other);
    int shared = 0;
    for (int j = 0; j < other->vertCount; ++j) {
      const float* theirs = &other_tile->verts[3L * other->verts[j]];
      for (const float* own : {corner(link.edge), corner(link.edge + 1)})
        shared += own[0] == theirs[0] && own[2] == theirs[2] && std::abs(own[1] - theirs[1]) <= step;
    }
    RC_ASSERT(shared == 2);
  }
  for (int i = 0; i < polygon.vertCount; ++i) {
    const int side = polygon.neis[i] ^ DT_EXT_LINK;
    const bool leads_outside =
        side < 8 && mesh.getTileAt(tile.header->x + (side == 0) - (side == 4),
                                   tile.header->y + (side == 2) - (side == 6), 0) == nullptr;
    RC_ASSERT(links[i] == (polygon.neis[i] != 0 && !leads_outside ? 1 : 0));
  }
}

}  // namespace terrane
