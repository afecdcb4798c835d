#include "core/water/rerouting.h"

#include <algorithm>

namespace terrane {
namespace {

// A lake's rim is level for this share of its shoulder, and no river may notch it.
constexpr float kRim = 0.25f;

class Rerouter {
 public:
  Rerouter(const DrawnWater& water, std::span<const DrawnWater::Beside> beside, RiverGraph& graph)
      : water_(water),
        beside_(beside),
        graph_(graph),
        count_(graph.size()),
        longest_(RerouteReach(water) / 2) {}

  void Run() {
    std::vector<bool> wet(count_);
    for (int vertex = 0; vertex < count_; ++vertex) wet[vertex] = InWater(vertex);
    std::vector<int> outlets;
    for (int vertex = 0; vertex < count_; ++vertex) {
      RiverGraph::Vertex& point = graph_[vertex];
      if (!wet[vertex]) {
        point.source = point.source || !Near(vertex);
        continue;
      }
      point.source = water_.widest == 0 && point.next != RiverGraph::kNone && !wet[point.next] &&
                     CanFlowOut(vertex, wet);
      if (point.source) outlets.push_back(vertex);
    }
    for (int vertex = 0; vertex < count_; ++vertex) {
      if (!wet[vertex]) continue;
      graph_[vertex].level = beside_[vertex].level;
      if (!graph_[vertex].source) graph_.Link(vertex, RiverGraph::kNone);
    }
    graph_.DropCutOff(longest_);
    for (int vertex = 0; vertex < count_; ++vertex) {
      if (wet[vertex] && !graph_[vertex].dropped && FlowIn(vertex) && water_.widest > 0)
        graph_.Link(vertex, graph_.Add(beside_[vertex].line));
    }
    for (const int outlet : outlets) FlowOut(outlet);
    for (int vertex = 0; vertex < count_; ++vertex) {
      if (wet[vertex] || !Near(vertex)) continue;
      RiverGraph::Vertex& point = graph_[vertex];
      point.moved = point.level - Lerp(beside_[vertex].level, point.given_level, Kept(vertex, 0));
    }
  }

 private:
  bool Near(int vertex) const {
    return beside_[vertex].ashore < water_.margin &&
           (water_.widest == 0 || graph_[vertex].width <= water_.widest);
  }

  // A drawn river can be narrower than the segment that crosses it.
  bool InWater(int vertex) const {
    const int next = graph_[vertex].next;
    const float slack =
        water_.widest == 0 || next == RiverGraph::kNone ? 0 : 0.6f * graph_.Metres(vertex, next);
    return Near(vertex) && beside_[vertex].ashore < slack;
  }

  // The share of its own height that the ground keeps there, if the shoulder is level for `flat` of its
  // width.
  float Kept(int vertex, float flat) const {
    return Near(vertex) ? SmoothStep(flat, 1, beside_[vertex].ashore / Max(water_.shoulder, 1e-3f)) : 1;
  }

  // A river that stays near the water must still be back at its own level before long.
  float Spent(float metres) const { return Saturate(2 * metres / longest_ - 1); }

  // Whether the river is no higher than the lake by the time that it leaves the margin, or ends.
  bool CanFlowOut(int vertex, const std::vector<bool>& wet) const {
    int last = vertex;
    graph_.Downstream(vertex, [&](int below, float metres) {
      last = below;
      return !wet[below] && Near(below) && metres < longest_;
    });
    return !wet[last] && graph_[last].level <= beside_[vertex].level;
  }

  // Brings all that runs into a vertex in the water to its level. False if nothing does.
  bool FlowIn(int mouth) {
    const float level = graph_[mouth].level;
    std::vector<std::pair<int, float>> levels;
    std::map<int, float> kept{{mouth, 0.0f}};
    bool too_low = false;
    graph_.Upstream(mouth, [&](int above, float metres) {
      const float given = graph_[above].level;
      const float share = kept[above] = Max(kept[graph_[above].next], Max(Kept(above, 0), Spent(metres)));
      if (!Near(above) || metres >= longest_) {
        too_low = too_low || given < level;
        return false;
      }
      levels.emplace_back(above, share < 1 ? Max(Lerp(level, given, share), level) : Max(given, level));
      return true;
    });
    for (const auto& [vertex, eased] : levels) {
      if (!too_low) {
        graph_[vertex].level = eased;
      } else if (kept[vertex] < 1) {
        graph_.Link(vertex, RiverGraph::kNone);  // It cannot climb, and so ends at the foot of the bank.
      }
    }
    return !too_low && kept.size() > 1;
  }

  void FlowOut(int outlet) {
    const float lake = graph_[outlet].level;
    float kept = 0;
    float level = lake;
    graph_.Downstream(outlet, [&](int below, float metres) {
      kept = Max(kept, Max(Kept(below, kRim), Spent(metres)));
      if (!Near(below) || (kept >= 1 && graph_[below].level <= level)) return false;
      graph_[below].level = level = Min(level, Lerp(lake, graph_[below].level, kept));
      graph_.Upstream(below, [&](int above, float back) {
        const bool backs_up = graph_[above].level < level && Near(above) && back < longest_;
        if (backs_up) graph_[above].level = level;
        return backs_up;
      });
      return true;
    });
  }

  const DrawnWater& water_;
  std::span<const DrawnWater::Beside> beside_;
  RiverGraph& graph_;
  int count_;      // Of the vertices that it was given.
  float longest_;  // Metres along a river.
};

}  // namespace

void Reroute(const DrawnWater& water, std::span<const DrawnWater::Beside> beside, RiverGraph& graph) {
  Rerouter(water, beside, graph).Run();
}

}  // namespace terrane
