#include "core/nav/detail.h"

#include <array>
#include <cmath>
#include <utility>

#include "core/mesh/refine.h"
#include "core/tile/tile_data.h"

namespace terrane {
namespace {

// Heights at lattice points. Both squares on a border get the same bits for a point on it.
class GroundSampler {
 public:
  GroundSampler(const NavGround& ground, int cells) : ground_(ground), side_(cells * kUnitsPerCell) {}

  struct Coordinate {
    int quad;
    float fraction;
  };
  Coordinate Locate(int units) const {
    const int scaled = units * ground_.quads;
    return {scaled / side_, static_cast<float>(scaled % side_) / static_cast<float>(side_)};
  }

  float HeightAt(Coordinate x, Coordinate z) const {
    const float* north = &ground_.heights.at(x.quad, z.quad);
    const float* south = north + ground_.heights.width();
    return HeightInQuad(north[0], north[1], south[0], south[1], x.fraction, z.fraction);
  }
  float HeightAt(LatticePoint point) const { return HeightAt(Locate(point.x), Locate(point.z)); }

  Grid<float> SampleEvery(int units) const {
    std::vector<Coordinate> coordinates;
    for (int at = 0; at <= side_; at += units) coordinates.push_back(Locate(at));
    const int count = static_cast<int>(coordinates.size());
    Grid<float> samples({0, 0, count, count});
    if (count == ground_.quads + 1 && side_ % units == 0) return ground_.heights.Cropped(samples.rect());
    ForEachPoint(samples.rect(),
                 [&](int64_t x, int64_t z) { samples.at(x, z) = HeightAt(coordinates[x], coordinates[z]); });
    return samples;
  }

 private:
  const NavGround& ground_;
  int side_;
};

// The ground along one polygon edge, and the points of it that the edge must follow.
class EdgeProfile {
 public:
  // REQUIRES: both ends are corners of cells.
  void Measure(const GroundSampler& ground, LatticePoint from, LatticePoint to, int sample_units) {
    const double length = std::sqrt(static_cast<double>(SquaredDistance(from, to)));
    // Into this many parts, the edge can be cut at lattice points.
    const bool joins_nav_cells = (from.x | from.z | to.x | to.z) % kUnitsPerCell == 0;
    const int parts = joins_nav_cells ? kUnitsPerCell : kUnitsPerCell / kFineScale;
    last_ = static_cast<int>(std::min<int64_t>(CeilToInt(length / sample_units), parts));
    const LatticePoint step{(to.x - from.x) / parts, (to.z - from.z) / parts};
    for (int i = 0; i <= last_; ++i) {
      const int steps = i * parts / last_;
      const LatticePoint point{from.x + step.x * steps, from.z + step.z * steps};
      samples_[i] = {point, static_cast<float>(steps), ground.HeightAt(point)};
    }
  }

  // Calls keep(point, height) in order along the edge (Douglas and Peucker, 1973).
  template <class Keep>
  void Simplify(float max_error, const Keep& keep) const {
    Simplify(0, last_, max_error, keep);
  }

 private:
  struct Sample {
    LatticePoint point;
    float along;
    float height;
  };

  template <class Keep>
  void Simplify(int first, int last, float max_error, const Keep& keep) const {
    const Sample& start = samples_[first];
    const float slope = (samples_[last].height - start.height) / (samples_[last].along - start.along);
    int worst = first;
    float worst_error = max_error;
    for (int i = first + 1; i < last; ++i) {
      const float error =
          std::abs(samples_[i].height - start.height - slope * (samples_[i].along - start.along));
      if (error > worst_error) {
        worst = i;
        worst_error = error;
      }
    }
    if (worst == first) return;
    Simplify(first, worst, max_error, keep);
    keep(samples_[worst].point, samples_[worst].height);
    Simplify(worst, last, max_error, keep);
  }

  std::array<Sample, kUnitsPerCell + 1> samples_{};
  int last_ = 0;
};

}  // namespace

std::vector<float> AddDetail(const NavGround& ground, int cells, float max_error, PolygonMesh& mesh) {
  // Edges fit a little better than asked, or the samples beside them would each need a sliver of their own.
  constexpr float kEdgeShare = 0.8f;
  const GroundSampler sampler(ground, cells);
  const int sample_units = (cells >= 2 * ground.quads ? 2 : 1) * kUnitsPerCell;
  Triangulation& triangles = mesh.triangles;
  std::vector<float> heights;
  for (const LatticePoint point : triangles.points()) heights.push_back(sampler.HeightAt(point));

  EdgeProfile profile;
  for (size_t index = 0; index < mesh.polygons.size(); ++index) {
    const detour::Polygon& polygon = mesh.polygons[index];
    for (int corner = 0; corner < polygon.corner_count; ++corner) {
      const uint16_t neighbour = polygon.neighbours[corner];
      if (neighbour != 0 && neighbour <= index) continue;  // Done from its other side.
      int from = polygon.vertices[corner];
      int to = polygon.vertices[(corner + 1) % polygon.corner_count];
      // Both squares on a border must measure an edge in the same direction.
      const bool reversed = triangles.points()[to] < triangles.points()[from];
      if (reversed) std::swap(from, to);
      profile.Measure(sampler, triangles.points()[from], triangles.points()[to], sample_units);
      profile.Simplify(max_error * kEdgeShare, [&](LatticePoint point, float height) {
        from = triangles.SplitEdge(reversed ? triangles.FindEdge(to, from) : triangles.FindEdge(from, to),
                                   point);
        heights.push_back(height);
      });
    }
  }
  RefineToError(sampler.SampleEvery(sample_units), sample_units, max_error, triangles, heights);
  return heights;
}

std::vector<int> FindOverfullPolygons(const PolygonMesh& mesh) {
  constexpr int kMostInAByte = 255;
  std::vector<int> triangles(mesh.polygons.size(), 0);
  std::vector<int> outer_edges = triangles;
  for (int edge = 0; edge < mesh.triangles.edge_count(); ++edge) {
    const int polygon = mesh.triangles.tag(edge / 3);
    if (polygon < 0) continue;
    triangles[polygon] += edge % 3 == 0;
    outer_edges[polygon] += mesh.triangles.IsFixed(edge);
  }
  std::vector<int> overfull;
  for (int i = 0; i < std::ssize(triangles); ++i) {
    const int vertices = (triangles[i] + outer_edges[i] + 2) / 2;  // By Euler's formula.
    if (std::max(triangles[i], vertices) > kMostInAByte) overfull.push_back(i);
  }
  return overfull;
}

}  // namespace terrane
