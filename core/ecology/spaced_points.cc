#include "core/ecology/spaced_points.h"

#include <array>
#include <cmath>

namespace terrane {
namespace {

constexpr int kRounds = 5;

// The measured share of candidates that stand, when the spacing is 0, 0.1, ... 1 times the side of a cell.
// At 1, a candidate's rivals still all lie in the eight cells around its own.
constexpr std::array<double, 11> kSurvival{1,      0.9987, 0.9896, 0.9665, 0.9246, 0.8614,
                                           0.7805, 0.6899, 0.5990, 0.5166, 0.4449};

// The same for a nested pattern, by the side that each candidate has to itself.
constexpr std::array<double, 11> kNestedSurvival{1,      0.9984, 0.9875, 0.9558, 0.9097, 0.8616,
                                                 0.7392, 0.6459, 0.5688, 0.5021, 0.4449};
// Metres: fine enough for any density that a species may have.
constexpr double kLeastNestedCell = 0.125;

// Points per square spacing at this ratio of spacing to side.
double Crowding(double ratio, const std::array<double, 11>& survival = kSurvival) {
  const double at = ratio * static_cast<double>(survival.size() - 1);
  const size_t index = std::min(static_cast<size_t>(at), survival.size() - 2);
  return ratio * ratio *
         (survival[index] + (survival[index + 1] - survival[index]) * (at - static_cast<double>(index)));
}

double CellSide(double density, double spacing, const std::array<double, 11>& survival) {
  const double wanted = density * spacing * spacing;
  if (wanted < 1e-4) return 1 / std::sqrt(density);
  double low = 0;
  double high = 1;
  for (int round = 0; round < 40; ++round)
    (Crowding((low + high) / 2, survival) < wanted ? low : high) = (low + high) / 2;
  return spacing / high;
}

}  // namespace

SpacedPoints::SpacedPoints(uint64_t seed, double density, double spacing, bool nested)
    : seed_(seed),
      spacing_(spacing),
      cell_(CellSide(density, spacing + 1 / kStepsPerMetre, nested ? kNestedSurvival : kSurvival)),
      least_cell_(cell_) {
  if (!nested) return;
  const double side = cell_;
  least_cell_ = spacing + 1 / kStepsPerMetre;
  while (least_cell_ < kLeastNestedCell) least_cell_ *= 2;
  for (cell_ = least_cell_; 2 * cell_ <= side; cell_ *= 2) ++doublings_;
  kept_share_ = Min(static_cast<float>((cell_ * cell_ / (side * side) - 0.25) / 0.75), 1);
}

double SpacedPoints::MaxDensity(double spacing) { return Crowding(1) / (spacing * spacing); }

Rect SpacedPoints::CellsIn(const Box& box) const {
  const Box padded = box.Grown(1 / kStepsPerMetre);
  return Rect::Spanning(FloorToInt(padded.min.x / cell_), FloorToInt(padded.min.z / cell_),
                        FloorToInt(padded.max.x / cell_), FloorToInt(padded.max.z / cell_));
}

SpacedPoints::Table SpacedPoints::Tabulate(const Rect& cells) const {
  Table table(cells);
  auto* next = table.begin();
  ForEachPoint(cells, [&](int64_t x, int64_t z) { *next++ = CandidateIn(x, z); });
  return table;
}

bool SpacedPoints::Stands(int64_t x, int64_t z) const { return Stands(x, z, {}); }

bool SpacedPoints::Stands(int64_t x, int64_t z, const Table& known) const {
  const Candidate own = *(known.rect().Contains(x, z) ? known.at(x, z) : CandidateIn(x, z));
  return Judge(x, z, own, kRounds, known) == Verdict::kStands;
}

SpacedPoints::Verdict SpacedPoints::Judge(int64_t x, int64_t z, const Candidate& candidate, int rounds,
                                          const Table& known) const {
  if (rounds == 0) return Verdict::kOpen;
  // A rival in the next cell is at least as far as the side between them.
  const double in_x = candidate.at.x - static_cast<double>(x) * cell_;
  const double in_z = candidate.at.z - static_cast<double>(z) * cell_;
  const double reach = spacing_ + 1 / kStepsPerMetre;
  Verdict verdict = Verdict::kStands;
  for (int64_t row = z - (in_z < reach ? 1 : 0); row <= z + (cell_ - in_z < reach ? 1 : 0); ++row) {
    for (int64_t column = x - (in_x < reach ? 1 : 0); column <= x + (cell_ - in_x < reach ? 1 : 0);
         ++column) {
      if (column == x && row == z) continue;
      const std::optional<Candidate> found =
          known.rect().Contains(column, row) ? known.at(column, row) : CandidateIn(column, row);
      if (!found) continue;
      const Candidate& rival = *found;
      const double dx = rival.at.x - candidate.at.x;
      const double dz = rival.at.z - candidate.at.z;
      // The hash's top bits, which do not place it, are the priority.
      if (rival.hash < candidate.hash || dx * dx + dz * dz >= spacing_ * spacing_) continue;
      const Verdict theirs = Judge(column, row, rival, rounds - 1, known);
      if (theirs == Verdict::kStands) return Verdict::kDisplaced;
      if (theirs == Verdict::kOpen) verdict = Verdict::kOpen;
    }
  }
  return verdict;
}

}  // namespace terrane
