#include "core/erosion/rivers/river_curves.h"

#include <algorithm>
#include <array>

#include "core/base/random.h"
#include "core/erosion/neighbours.h"
#include "core/erosion/rivers/meanders.h"
#include "core/erosion/rivers/river_steps.h"
#include "core/erosion/rivers/streams.h"

namespace terrane {
namespace {

// In node spacings: how far a node's point is moved from its sample, and how far a curve can stray from it.
constexpr float kJitter = 0.22f;
constexpr int kStray = 3;

// Half the width of a river that drains one node, and of its valley floor, in node spacings. Both grow as the
// root of the area.
constexpr float kHalfWidth = 0.2f / 256;
constexpr float kFloorWidth = 0.034f;
// Metres: a half-width that wets an unbroken line of metre samples.
constexpr float kLeastHalfWidth = 0.8f;
// A floor is half as wide beside a river that falls by one part in this.
constexpr float kFloorNarrowing = 16;
// A river meanders freely below the first gradient, and not at all above the second.
constexpr float kLazyFall = 0.002f;
constexpr float kSteepFall = 0.035f;

// Smooth noise at one point: two independent values, each about -1 to 1.
std::array<float, 2> Swirl(uint64_t seed, Point at, double wavelength) {
  // Turned, so that its lattice does not line up with the nodes'.
  const double u = (0.8 * at.x + 0.6 * at.z) / wavelength;
  const double v = (0.8 * at.z - 0.6 * at.x) / wavelength;
  const int64_t column = FloorToInt(u);
  const int64_t row = FloorToInt(v);
  const auto across = static_cast<float>(u - static_cast<double>(column));
  const auto down = static_cast<float>(v - static_cast<double>(row));
  std::array<float, 2> sum{};
  for (int j = 0; j < 2; ++j) {
    for (int i = 0; i < 2; ++i) {
      const uint64_t dice = HashCell(seed, column + i, row + j);
      const float weight = 2 * Ease(i == 0 ? 1 - across : across) * Ease(j == 0 ? 1 - down : down);
      for (int k = 0; k < 2; ++k) {
        sum[k] += weight * (SignedDraw(dice, 2 * k) * (across - static_cast<float>(i)) +
                            SignedDraw(dice, 2 * k + 1) * (down - static_cast<float>(j)));
      }
    }
  }
  return sum;
}

// In doubles, so that a level between two others never rounds past them.
CurvePoint Mix(const CurvePoint& a, const CurvePoint& b, double t) {
  const auto mix = [t](double from, double to) { return from + (to - from) * t; };
  const auto mix_floats = [&](float from, float to) { return static_cast<float>(mix(from, to)); };
  return {{mix(a.at.x, b.at.x), mix(a.at.z, b.at.z)},
          mix_floats(a.level, b.level),
          mix_floats(a.half_width, b.half_width),
          mix_floats(a.floor, b.floor),
          mix_floats(a.wander, b.wander),
          mix_floats(a.loose, b.loose),
          mix_floats(a.bend, b.bend),
          mix_floats(a.silt, b.silt)};
}

void AddCurve(RiverCurve curve, std::vector<RiverCurve>& curves) {
  if (curve.points.empty()) return;
  curve.bounds = Box::Around(curve.points[0].at, 0);
  for (const CurvePoint& point : curve.points) curve.bounds = curve.bounds.Union(Box::Around(point.at, 0));
  curves.push_back(std::move(curve));
}

// The nodes that a river must drain before it is drawn.
int LeastRiverNodes(const ErosionModel& model) {
  // 2.6 km² at the tuned scale. A small world's catchments shrink less than the world does.
  return static_cast<int>(
      std::min(40 / (model.rivers * std::sqrt(Min(model.unit, 1))), 0.5f * kMostDrainedNodes));
}

Step<CurveBlock> CurveStep(const ErosionPtr& model, int pieces, int64_t x, int64_t z) {
  return MakeStep<CurveBlock>(
      Quick(model->StepFor("river_curves", pieces, x, z, kBlockWorkingBytes)), [=](StepContext& context) {
        const Rect rect = BlockRect(x, z, kCurveBlock);
        const Grid<RiverNode> nodes = ReadRiverNodes(model, rect.Grown(2), context);
        CurveBlock block;
        if (context.stopped()) return block;
        const CurveTracer tracer(*model, model->river_level, pieces);
        const int least = LeastRiverNodes(*model);
        ForEachPoint(rect, [&](int64_t i, int64_t j) { tracer.Trace(nodes, i, j, least, nullptr, block); });
        return block;
      });
}

}  // namespace

size_t ByteSize(const CurveBlock& block) {
  size_t bytes = 0;
  for (const std::vector<RiverCurve>* curves : {&block.curves, &block.oxbows}) {
    bytes += curves->capacity() * sizeof(RiverCurve);
    for (const RiverCurve& curve : *curves) bytes += curve.points.capacity() * sizeof(CurvePoint);
  }
  return bytes;
}

int PiecesAt(const ErosionModel& model, int node_level, int level) {
  // Each is a few samples long. Meanders need them shorter.
  const int finer = model.passes.river_forms ? 1 : 0;
  const int most = node_level == model.river_level ? 4 + finer : 3;
  return 1 << std::clamp(node_level - level - 2 + finer, 0, std::min(most, std::max(node_level - 2, 0)));
}

CurveTracer::CurveTracer(const ErosionModel& model, int level, int pieces)
    : model_(model),
      spacing_(model.Spacing(level)),
      pieces_(pieces),
      most_pieces_(PiecesAt(model, level, 0)),
      least_size_(level > model.stream_level ? (kMostStreamNodes >> 2 * (level - model.stream_level)) + 1
                                             : 1),
      seed_(model.Seed("curves", level)),
      // A small world's rivers shrink less than it does.
      width_scale_(model.river_width * kHalfWidth * spacing_ / std::sqrt(Min(model.unit, 1))),
      floor_scale_(model.floodplains * kFloorWidth * spacing_ * spacing_ / model.Spacing(model.river_level)) {
}

CurvePoint CurveTracer::NodePoint(const Grid<RiverNode>& nodes, int64_t x, int64_t z, int drained) const {
  const RiverNode& node = nodes.at(x, z);
  const uint64_t dice = HashCell(seed_, x, z);
  const float loose = node.still ? 0 : 1;
  const Point at{(static_cast<double>(x) + loose * kJitter * SignedDraw(dice, 0)) * spacing_,
                 (static_cast<double>(z) + loose * kJitter * SignedDraw(dice, 1)) * spacing_};
  float fall = 0;
  if (node.link != kNoLink) {
    fall = (node.level - nodes.at(x + kLinkX[node.link], z + kLinkZ[node.link]).level) /
           (spacing_ * LinkLength(node.link));
  }
  const float root = std::sqrt(static_cast<float>(std::max(drained, least_size_)));
  const float node_spacing = model_.Spacing(model_.river_level);
  const float half_width = Clamp(width_scale_ * root, Min(kLeastHalfWidth, kMostHalfWidth / 4 * node_spacing),
                                 kMostHalfWidth * node_spacing);
  const float swell = 1 + 0.7f * Swirl(seed_ + 1, at, 5.0 * node_spacing)[0];
  const float floor =
      Clamp(floor_scale_ * root * swell, 0, kMostFloor * node_spacing) / (1 + kFloorNarrowing * fall);
  CurvePoint point{at, node.level, half_width, floor, SmoothStep(kSteepFall, kLazyFall, fall), loose};
  if (!model_.passes.river_forms) return point;
  const bool tidal = node.level < model_.sea_level + 0.04f * node_spacing;
  point.silt = loose * (tidal ? SmoothStep(-0.1f, 0.1f, Swirl(seed_ + 6, at, 40.0 * node_spacing)[0]) : 1);
  return point;
}

// Every curve goes through the same warps, which keeps junctions joined. Several gentle ones make loops where
// one strong one would fold.
CurvePoint CurveTracer::Bent(CurvePoint point) const {
  const auto push = [&](uint64_t which, float wavelength, float amount) {
    const std::array<float, 2> swirl = Swirl(seed_ + which, point.at, wavelength * spacing_);
    const float push_by = amount * spacing_ * point.loose;
    point.at = {point.at.x + push_by * swirl[0], point.at.z + push_by * swirl[1]};
  };
  // Each gives a wavelength and a distance, in node spacings. The first two bend even a steep river.
  const float wide = SmoothStep(0.012f, 0.045f, point.half_width / spacing_);
  if (model_.passes.river_forms) {  // Its loops come from Meanders.
    push(2, 2.1f, 0.4f);
    push(5, 0.8f, 0.2f * (1 - wide));
    return point;
  }
  push(2, 1.7f, 0.42f);
  push(5, 0.65f, 0.17f);
  // Wide rivers swing in wide loops, and narrow ones in tight ones.
  for (int pass = 0; pass < 3; ++pass) push(3, 1.15f, 0.21f * point.wander * (0.5f + 0.5f * wide));
  for (int pass = 0; pass < 2; ++pass)
    push(4, 0.36f, 0.085f * (0.35f + 0.65f * point.wander) * (1 - 0.75f * wide));
  return point;
}

// A quadratic Bézier arc, without its first point unless the curve is new.
void CurveTracer::AddArc(const CurvePoint& from, const CurvePoint& toward, const CurvePoint& to,
                         const Swing& swing, RiverCurve& curve) const {
  if (curve.points.empty()) curve.points.push_back(Bent(from));
  const bool has_steps = model_.passes.river_forms && most_pieces_ >= 8;
  const RiverSteps steps(HashCell(seed_, FloorToInt(from.at.x), FloorToInt(from.at.z)),
                         from.loose * to.loose == 1 ? from.level - to.level : 0,
                         static_cast<float>(Length(to.at.x - from.at.x, to.at.z - from.at.z)), most_pieces_);
  for (int piece = 1; piece <= pieces_; ++piece) {
    const double t = static_cast<double>(piece) / pieces_;
    CurvePoint point = piece == pieces_ ? to : Mix(Mix(from, toward, t), Mix(toward, to, t), t);
    if (piece < pieces_) {
      if (swing.way != nullptr) swing.way->Place(swing.from + (swing.to - swing.from) * t, point);
      if (has_steps) point.level = Mix(from, to, steps.FallenAt(piece * most_pieces_ / pieces_)).level;
    }
    point = Bent(point);
    point.level = Clamp(point.level, to.level, curve.points.back().level);
    point.half_width = Clamp(point.half_width, curve.points.back().half_width, to.half_width);
    curve.points.push_back(point);
  }
}

std::optional<Meanders> CurveTracer::Wind(const CurvePoint& from, Point toward, const CurvePoint& to,
                                          std::array<bool, 2> is_free) const {
  if (!model_.passes.river_forms) return std::nullopt;
  return Meanders(seed_, model_.meanders, spacing_,
                  is_free[0] || is_free[1] ? most_pieces_ : 2 * most_pieces_, from, toward, to, is_free);
}

void CurveTracer::Trace(const Grid<RiverNode>& nodes, int64_t x, int64_t z, int least,
                        const CurvePoint* mouth, CurveBlock& block) const {
  const RiverNode& node = nodes.at(x, z);
  if (node.drained < least) return;
  const auto donor = [&](int link) -> const RiverNode& {
    return nodes.at(x - kLinkX[link], z - kLinkZ[link]);
  };
  // Curves meet halfway along each link. One inside still water is not drawn.
  const auto flows_in = [&](int link) {
    return donor(link).link == link && donor(link).drained >= least && !(donor(link).still && node.still);
  };
  const auto entry = [&](int link) {
    const int drained = donor(link).drained;
    return Mix(NodePoint(nodes, x - kLinkX[link], z - kLinkZ[link], drained), NodePoint(nodes, x, z, drained),
               0.5);
  };
  int main = kNoLink;
  for (int link = 0; link < kLinks; ++link) {
    if (flows_in(link) && (main == kNoLink || donor(link).drained > donor(main).drained)) main = link;
  }
  const CurvePoint here = NodePoint(nodes, x, z, node.drained);
  const int64_t next_x = x + (node.link == kNoLink ? 0 : kLinkX[node.link]);
  const int64_t next_z = z + (node.link == kNoLink ? 0 : kLinkZ[node.link]);
  const bool flows_out = node.link != kNoLink && !(node.still && nodes.at(next_x, next_z).still);
  const CurvePoint exit = flows_out ? Mix(here, NodePoint(nodes, next_x, next_z, node.drained), 0.5) : here;
  CurvePoint junction = here;
  if (main != kNoLink && !node.still)
    junction.at = Mix(Mix(entry(main), here, 0.5), Mix(here, exit, 0.5), 0.5).at;
  // A river starts as a trickle, unless it leaves a lake.
  if (main == kNoLink && !node.still) junction.half_width = NodePoint(nodes, x, z, 1).half_width;

  const bool flows_through = main != kNoLink && flows_out;
  std::optional<Meanders> way;
  if (flows_through && !node.still) {
    way = Wind(entry(main), here.at, exit, {false, false});
    if (way) way->Place(0.5, junction);
  } else if (!node.still && main != kNoLink) {
    way = Wind(entry(main), Mix(entry(main), here, 0.5).at, junction, {false, true});
  } else if (!node.still && flows_out) {
    way = Wind(junction, Mix(here, exit, 0.5).at, exit, {true, false});
  }
  const Meanders* winding = way ? &*way : nullptr;
  const double middle = flows_through ? 0.5 : main != kNoLink ? 1 : 0;

  RiverCurve stem;
  if (main != kNoLink) AddArc(entry(main), Mix(entry(main), here, 0.5), junction, {winding, 0, middle}, stem);
  if (flows_out)
    AddArc(junction, Mix(Mix(junction, here, main == kNoLink ? 0 : 1), exit, 0.5), exit, {winding, middle, 1},
           stem);
  if (mouth != nullptr) {
    CurvePoint end = junction;
    end.at = mouth->at;
    end.level = mouth->level;
    end.loose = 0;  // It is bent already.
    // The last reach carries on the way it came, then swings round to the river.
    CurvePoint toward = Mix(junction, end, 0.35);
    if (main != kNoLink)
      toward.at = {toward.at.x + 0.6 * (here.at.x - entry(main).at.x),
                   toward.at.z + 0.6 * (here.at.z - entry(main).at.z)};
    toward.loose = 1;
    CurvePoint last = end;
    last.loose = 1;
    const std::optional<Meanders> own = Wind(junction, toward.at, last, {true, true});
    AddArc(junction, toward, end, {own ? &*own : nullptr}, stem);
  }
  AddCurve(std::move(stem), block.curves);
  RiverCurve oxbow{way ? way->Oxbow() : std::vector<CurvePoint>()};
  for (CurvePoint& point : oxbow.points) point = Bent(point);
  AddCurve(std::move(oxbow), block.oxbows);
  for (int link = 0; link < kLinks; ++link) {
    if (link == main || !flows_in(link)) continue;
    const CurvePoint from = entry(link);
    RiverCurve tributary;
    const CurvePoint toward = Mix(from, here, 0.5);
    const std::optional<Meanders> own = Wind(from, toward.at, junction, {false, true});
    AddArc(from, toward, junction, {own ? &*own : nullptr}, tributary);
    for (CurvePoint& point : tributary.points) point.half_width = from.half_width;
    AddCurve(std::move(tributary), block.curves);
  }
}

NearRivers RiversNear(const ErosionPtr& model, const Region& region, double reach, StepContext& context) {
  if (region.level > model->river_level || model->rivers == 0) return {};
  const int pieces = PiecesAt(*model, model->river_level, region.level);
  const Rect nodes = region.Covering(region.Bounds().Grown(reach), model->river_level).rect.Grown(kStray);
  NearRivers near;
  ForEachPoint(nodes.Blocks(kCurveBlock), [&](int64_t x, int64_t z) {
    if (auto block = context.Need(CurveStep(model, pieces, x, z))) near.blocks.push_back(std::move(block));
  });
  return near;
}

NearRivers RiversAndStreamsNear(const ErosionPtr& model, const Region& region, double reach,
                                StepContext& context) {
  NearRivers near = RiversNear(model, region, reach, context);
  AddStreamsNear(model, region, reach, context, near);
  return near;
}

}  // namespace terrane
