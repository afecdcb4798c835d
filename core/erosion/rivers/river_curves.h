// The lines that rivers and streams follow.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "core/erosion/erosion_model.h"
#include "core/erosion/rivers/river_network.h"

namespace terrane {

struct CurvePoint {
  Point at;
  float level = 0;
  float half_width = 0;
  float floor = 0;   // Metres of flat valley floor on each side.
  float wander = 0;  // 0 where it is steep to 1 where it meanders freely.
  float loose = 1;   // 0 at a node in still water, which is the one place there that is sure to be wet.
  float bend = 0;    // As in RiverVertex.
  float silt = 0;    // 0 to 1: how much of a delta it builds, if it runs through shallow water.
};

// A river's way past one node. It ends on a point of the curve that carries its water on, or in still water.
struct RiverCurve {
  std::vector<CurvePoint> points;  // Downstream.
  Box bounds;
};

// Nodes along one side of a cached block of curves.
inline constexpr int kCurveBlock = 16;

struct CurveBlock {
  std::vector<RiverCurve> curves;
  std::vector<RiverCurve> oxbows;  // Where one could lie. oxbows.h decides.
};
size_t ByteSize(const CurveBlock& block);

// The curves around a region. They always come in the same order, so sums over them do not depend on it.
struct NearRivers {
  std::vector<std::shared_ptr<const CurveBlock>> blocks;

  template <class Visit>
  void ForEachCurve(const Box& box, Visit visit) const {
    for (const auto& block : blocks) {
      for (const RiverCurve& curve : block->curves) {
        if (curve.bounds.Touches(box)) visit(curve);
      }
    }
  }
};

// In node spacings: no river, and no river's floor, is wider on each side.
inline constexpr float kMostHalfWidth = 0.4f;
inline constexpr float kMostFloor = 2.5f;

// Those that may come within `reach` metres of the region, as finely as its level needs. There are no rivers
// above the river level, and no streams above the stream level.
NearRivers RiversNear(const ErosionPtr& model, const Region& region, double reach, StepContext& context);
NearRivers RiversAndStreamsNear(const ErosionPtr& model, const Region& region, double reach,
                                StepContext& context);

// The straight pieces in half a curve whose nodes are on `node_level`, as `level` needs them.
int PiecesAt(const ErosionModel& model, int node_level, int level);

class Meanders;

// Draws the curves of a network whose nodes are the samples of `level`.
class CurveTracer {
 public:
  // `pieces` is a power of two: the straight segments in half a curve. A point is the same for any number.
  CurveTracer(const ErosionModel& model, int level, int pieces);

  // Adds the curves of the node at (x, z), if it drains `least` nodes. `nodes` has two nodes around it.
  // A node with a `mouth` runs to that point, on a larger river, in place of following its link.
  void Trace(const Grid<RiverNode>& nodes, int64_t x, int64_t z, int least, const CurvePoint* mouth,
             CurveBlock& block) const;

 private:
  CurvePoint NodePoint(const Grid<RiverNode>& nodes, int64_t x, int64_t z, int drained) const;
  CurvePoint Bent(CurvePoint point) const;
  // The shares of its way that an arc takes up, if it meanders.
  struct Swing {
    const Meanders* way = nullptr;
    double from = 0;
    double to = 1;
  };
  void AddArc(const CurvePoint& from, const CurvePoint& toward, const CurvePoint& to, const Swing& swing,
              RiverCurve& curve) const;
  std::optional<Meanders> Wind(const CurvePoint& from, Point toward, const CurvePoint& to,
                               std::array<bool, 2> is_free) const;

  const ErosionModel& model_;
  float spacing_;
  int pieces_;
  int most_pieces_;
  int least_size_;  // A river starts no narrower than the streams that may join it.
  uint64_t seed_;
  float width_scale_;
  float floor_scale_;
};

}  // namespace terrane
