// Rivers as a network, for rules that have to look up and down them.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/field/ground.h"

namespace terrane {

// What becomes of one point of a course, and of the segment that leaves it.
struct CourseChange {
  float level = 0;
  float moved = 0;
  bool dropped = false;
  std::optional<RiverVertex> joins;  // Where the segment goes instead.
};
using CourseChanges = std::map<std::pair<double, double>, CourseChange>;  // By x and z.

// Those that no change touches stay as they are, and in their order.
std::vector<RiverCourse> Changed(std::vector<RiverCourse> courses, const CourseChanges& changes);

// Each place on the courses is one vertex, which leads to at most one other.
class RiverGraph {
 public:
  static constexpr int kNone = -1;

  struct Vertex : RiverVertex {
    int next = kNone;
    bool dropped = false;
    // As the courses gave them.
    float given_level = 0;
    int given_next = kNone;
    bool source = true;
  };

  explicit RiverGraph(std::span<const RiverCourse> courses);

  int size() const { return static_cast<int>(vertices_.size()); }
  Vertex& operator[](int vertex) { return vertices_[vertex]; }
  const Vertex& operator[](int vertex) const { return vertices_[vertex]; }
  int Find(Point at) const;
  float Metres(int from, int to) const;

  // Adds a vertex that nothing leads to or from.
  int Add(const RiverVertex& vertex);
  // Makes `from` lead to `to`, or nowhere.
  void Link(int from, int to);

  // Calls visit(vertex, metres along the way) for each vertex below `start`, until it returns false.
  template <class Visit>
  void Downstream(int start, Visit visit) const {
    float metres = 0;
    for (int at = start, steps = 0; vertices_[at].next != kNone && steps < size(); ++steps) {
      const int next = vertices_[at].next;
      if (!visit(next, metres += Metres(at, next))) return;
      at = next;
    }
  }

  // The same for each branch above it. A false ends only that branch.
  template <class Visit>
  void Upstream(int start, Visit visit) const {
    std::vector<std::pair<int, float>> open{{start, 0.0f}};
    while (!open.empty()) {
      const auto [at, metres] = open.back();
      open.pop_back();
      for (int donor = first_donor_[at]; donor != kNone; donor = next_donor_[donor]) {
        const float further = metres + Metres(donor, at);
        if (donor != start && visit(donor, further)) open.emplace_back(donor, further);
      }
    }
  }

  // Drops what has lost its water: each vertex with no source, nor `reach` metres of river, above it.
  void DropCutOff(float reach);

  // Of the vertices in the half-open square.
  CourseChanges ChangesIn(const Box& square) const;

 private:
  std::vector<Vertex> vertices_;
  std::vector<int> first_donor_;
  std::vector<int> next_donor_;  // Of the same vertex.
  std::vector<int> by_place_;    // Those of the courses, from the west.
};

}  // namespace terrane
