#include "core/erosion/rivers/confluences.h"

#include <algorithm>
#include <tuple>

namespace terrane {
namespace {

// Metres by which two channels may differ where they touch.
constexpr float kLevelMismatch = 0.35f;
// Channels touch when their banks, which wander, come within this many metres.
constexpr float kBankGap = 1.5f;
constexpr float kWanderedHalf = 0.65f;
constexpr float kBendSwell = 0.25f;  // A bend cuts its outer bank back.

using Vertex = RiverGraph::Vertex;

Point Along(const Vertex& from, const Vertex& to, double share) {
  return {from.at.x + share * (to.at.x - from.at.x), from.at.z + share * (to.at.z - from.at.z)};
}

bool Cross(Point a, Point a_end, Point b, Point b_end) {
  const auto side = [](Point from, Point to, Point at) {
    return (to.x - from.x) * (at.z - from.z) - (to.z - from.z) * (at.x - from.x);
  };
  return side(a, a_end, b) * side(a, a_end, b_end) < 0 && side(b, b_end, a) * side(b, b_end, a_end) < 0;
}

// The share of the way along a segment that is nearest to a point.
double Abreast(const Vertex& from, const Vertex& to, Point at) {
  const Point run{to.at.x - from.at.x, to.at.z - from.at.z};
  const double along = (at.x - from.at.x) * run.x + (at.z - from.at.z) * run.z;
  return std::clamp(along / (run.x * run.x + run.z * run.z), 0.0, 1.0);
}

// It never falls on the way downstream, so linking only to a greater one makes no loop.
auto Rank(const Vertex& vertex) { return std::tuple(vertex.width, -vertex.level); }

float TouchRadius(const Vertex& vertex) {
  return (kWanderedHalf + kBendSwell * std::abs(vertex.bend)) * vertex.width + kBankGap / 2;
}

bool FlowsInto(const RiverGraph& graph, int from, int to, float within) {
  bool found = false;
  graph.Downstream(from, [&](int below, float metres) {
    found = below == to;
    return !found && metres < within;
  });
  return found;
}

struct Meeting {
  float metres = static_cast<float>(kInfinity);  // To the vertex that it joins.
  int joins = RiverGraph::kNone;
};

// Notes it if the segment from `lesser` meets that from `greater` as it should not.
void Meet(const RiverGraph& graph, int lesser, int greater, float reach, Meeting& meeting) {
  constexpr int kChecks = 8;
  const Vertex& a = graph[lesser];
  const Vertex& b = graph[greater];
  const Vertex& a_end = graph[a.next];
  const Vertex& b_end = graph[b.next];
  // A wide river covers the last of its tributary, and so has to be level with all of that.
  const bool covers = b.width > 2 * a.width;
  if ((a.next == greater && !covers) || b.next == lesser) return;
  const float radius = TouchRadius(a) + TouchRadius(b);
  if (!Cross(a.at, a_end.at, b.at, b_end.at)) {
    // A river is always near its own next few metres.
    const float own = 1.5f * radius + graph.Metres(lesser, a.next);
    if (a.width == b.width && FlowsInto(graph, lesser, greater, own)) return;
    bool differs = false;
    for (int check = 0; check <= kChecks && !differs; ++check) {
      const float share = static_cast<float>(check) / kChecks;
      const Point at = Along(a, a_end, share);
      const double abreast = Abreast(b, b_end, at);
      const Point other = Along(b, b_end, abreast);
      const float above =
          Lerp(a.level, a_end.level, share) - Lerp(b.level, b_end.level, static_cast<float>(abreast));
      differs = (covers || (abreast > 0 && abreast < 1)) && Length(other.x - at.x, other.z - at.z) < radius &&
                std::abs(above) > kLevelMismatch;
    }
    if (!differs || (!covers && FlowsInto(graph, lesser, greater, own / 2))) return;
  }
  for (const int joins : {greater, b.next}) {
    const float metres = graph.Metres(lesser, joins);
    if (metres >= meeting.metres || LevelFurtherOn(graph, joins, reach) > a.level) continue;
    if (!FlowsInto(graph, joins, lesser, reach)) meeting = {metres, joins};
  }
}

}  // namespace

float LevelFurtherOn(const RiverGraph& graph, int vertex, float reach) {
  for (float metres = 0; metres < reach && graph[vertex].given_next != RiverGraph::kNone;) {
    metres += graph.Metres(vertex, graph[vertex].given_next);
    vertex = graph[vertex].given_next;
  }
  return graph[vertex].given_level;
}

std::vector<int> JoinWhereTheyMeet(RiverGraph& graph, float reach) {
  struct Span {
    Box box;
    int vertex;
  };
  std::vector<Span> from_west;
  for (int vertex = 0; vertex < graph.size(); ++vertex) {
    const Vertex& from = graph[vertex];
    if (from.next == RiverGraph::kNone) continue;
    from_west.push_back({Box::Spanning(from.at, graph[from.next].at).Grown(TouchRadius(from)), vertex});
  }
  std::ranges::sort(from_west, {}, [](const Span& span) { return std::pair(span.box.min.x, span.vertex); });
  std::vector<Meeting> meetings(graph.size());
  for (auto a = from_west.begin(); a != from_west.end(); ++a) {
    for (auto b = a + 1; b != from_west.end() && b->box.min.x <= a->box.max.x; ++b) {
      if (!a->box.Touches(b->box)) continue;
      const auto [lesser, greater] = Rank(graph[a->vertex]) < Rank(graph[b->vertex])
                                         ? std::pair(a->vertex, b->vertex)
                                         : std::pair(b->vertex, a->vertex);
      if (Rank(graph[lesser]) < Rank(graph[greater])) Meet(graph, lesser, greater, reach, meetings[lesser]);
    }
  }
  std::vector<int> joined;
  for (int vertex = 0; vertex < static_cast<int>(meetings.size()); ++vertex) {
    if (meetings[vertex].joins == RiverGraph::kNone) continue;
    graph.Link(vertex, meetings[vertex].joins);
    joined.push_back(vertex);
  }
  graph.DropCutOff(reach);
  std::erase_if(joined, [&graph](int vertex) { return graph[vertex].dropped; });
  return joined;
}

}  // namespace terrane
