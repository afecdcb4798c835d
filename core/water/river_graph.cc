#include "core/water/river_graph.h"

#include <algorithm>
#include <numeric>

namespace terrane {
namespace {

std::pair<double, double> PlaceOf(Point at) { return {at.x, at.z}; }

}  // namespace

std::vector<RiverCourse> Changed(std::vector<RiverCourse> courses, const CourseChanges& changes) {
  if (changes.empty()) return courses;
  std::vector<RiverCourse> changed;
  changed.reserve(courses.size());
  RiverCourse part;
  const auto has_change = [&](const RiverVertex& point) { return changes.contains(PlaceOf(point.at)); };
  for (RiverCourse& course : courses) {
    if (course.size() > 1 && std::ranges::none_of(course, has_change)) {
      changed.push_back(std::move(course));
      continue;
    }
    const auto end_part = [&] {
      if (part.size() > 1) changed.push_back(part);
      part.clear();
    };
    for (size_t i = 0; i < course.size(); ++i) {
      part.push_back(course[i]);
      const auto found = changes.find(PlaceOf(course[i].at));
      if (found == changes.end()) continue;
      const CourseChange& change = found->second;
      part.back().level = change.level;
      part.back().moved = change.moved;
      if (i + 1 < course.size() && change.joins)
        part.push_back({change.joins->at, change.joins->level, course[i].width, change.joins->moved});
      if (change.joins || change.dropped) end_part();
    }
    end_part();
  }
  return changed;
}

RiverGraph::RiverGraph(std::span<const RiverCourse> courses) {
  std::vector<const RiverVertex*> points;
  for (const RiverCourse& course : courses) {
    for (const RiverVertex& point : course) points.push_back(&point);
  }
  std::vector<int> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int point) { return std::pair(PlaceOf(points[point]->at), point); });
  std::vector<int> vertex_of(points.size());
  for (const int point : order) {
    if (vertices_.empty() || PlaceOf(vertices_.back().at) != PlaceOf(points[point]->at))
      by_place_.push_back(Add(*points[point]));
    vertex_of[point] = size() - 1;
  }
  size_t first = 0;
  for (const RiverCourse& course : courses) {
    for (size_t i = 0; i + 1 < course.size(); ++i) {
      const int from = vertex_of[first + i];
      const int to = vertex_of[first + i + 1];
      if (from == to || vertices_[from].next != kNone) continue;
      Link(from, vertices_[from].given_next = to);
      vertices_[from].width = course[i].width;
      vertices_[to].source = false;
    }
    first += course.size();
  }
}

int RiverGraph::Find(Point at) const {
  const auto place = [this](int vertex) { return PlaceOf(vertices_[vertex].at); };
  const auto found = std::ranges::lower_bound(by_place_, PlaceOf(at), {}, place);
  return found != by_place_.end() && place(*found) == PlaceOf(at) ? *found : kNone;
}

float RiverGraph::Metres(int from, int to) const {
  const Point a = vertices_[from].at;
  const Point b = vertices_[to].at;
  return static_cast<float>(Length(b.x - a.x, b.z - a.z));
}

int RiverGraph::Add(const RiverVertex& vertex) {
  vertices_.push_back({vertex});
  vertices_.back().given_level = vertex.level;
  first_donor_.push_back(kNone);
  next_donor_.push_back(kNone);
  return size() - 1;
}

void RiverGraph::Link(int from, int to) {
  if (const int old = vertices_[from].next; old != kNone) {
    int* link = &first_donor_[old];
    while (*link != from) link = &next_donor_[*link];
    *link = next_donor_[from];
  }
  vertices_[from].next = to;
  if (to != kNone) next_donor_[from] = std::exchange(first_donor_[to], from);
}

void RiverGraph::DropCutOff(float reach) {
  std::vector<int> dry;
  const auto check = [&](int vertex) {
    bool fed = vertices_[vertex].source;
    Upstream(vertex, [&](int above, float metres) {
      fed = fed || vertices_[above].source || metres >= reach;
      return !fed;
    });
    if (!fed) dry.push_back(vertex);
    return !fed;
  };
  for (int vertex = 0; vertex < size(); ++vertex) {
    if (vertices_[vertex].source || first_donor_[vertex] != kNone) continue;
    check(vertex);
    Downstream(vertex, [&](int below, float) { return check(below); });
  }
  for (const int vertex : dry) {
    vertices_[vertex].dropped = true;
    Link(vertex, kNone);
  }
}

CourseChanges RiverGraph::ChangesIn(const Box& square) const {
  CourseChanges changes;
  for (const int index : by_place_) {
    const Vertex& vertex = vertices_[index];
    const Point at = vertex.at;
    if (at.x < square.min.x || at.x >= square.max.x || at.z < square.min.z || at.z >= square.max.z) continue;
    if (vertex.level == vertex.given_level && vertex.next == vertex.given_next && vertex.moved == 0) continue;
    CourseChange& change = changes[PlaceOf(at)] = {vertex.level, vertex.moved};
    if (vertex.next == vertex.given_next) continue;
    if (vertex.next == kNone) {
      change.dropped = true;
    } else {
      change.joins = vertices_[vertex.next];
    }
  }
  return changes;
}

}  // namespace terrane
