#pragma once

#include <cstdint>
#include <optional>

#include "core/base/random.h"
#include "core/tile/address.h"
#include "core/tile/grid.h"

namespace terrane {

// An endless pattern of points, no two closer than a spacing, at a chosen density.
//
// Each square cell of the world holds one hashed candidate. Of two that are too close, the one with the
// higher hashed priority stands, unless it is itself displaced (Matérn's third process). Disputes are
// followed for a fixed number of rounds, so a point depends on a few cells around it and on nothing else.
//
// The cells' size follows from the density, so another density gives another pattern, unless it is *nested*.
// Then cells double in size from the spacing up, each inherits the candidate of one of its quarters, and a
// density between two sizes leaves some cells empty. Every sparser set of candidates is part of a denser one.
class SpacedPoints {
 public:
  struct Candidate {
    Point at;       // On multiples of 1/1024 m, so that it is exact relative to any tile's corner.
    uint64_t hash;  // Its identity, and the source of its other random values.
  };

  // `density` is per square metre. Above MaxDensity, that is what the pattern has.
  SpacedPoints(uint64_t seed, double density, double spacing, bool nested);

  static double MaxDensity(double spacing);

  // The cells whose candidates may lie in `box`.
  Rect CellsIn(const Box& box) const;
  std::optional<Candidate> CandidateIn(int64_t x, int64_t z) const {
    if (kept_share_ < 1 && !IsKept(x, z)) return std::nullopt;
    for (int size = doublings_; size > 0; --size) {
      const int quarter = QuarterOf(size, x, z);
      x = 2 * x + (quarter & 1);
      z = 2 * z + (quarter >> 1);
    }
    const uint64_t hash = HashCell(seed_, x, z);
    const auto place = [&](int64_t cell, int draw) {
      const double metres = (static_cast<double>(cell) + UnitDraw(hash, draw)) * least_cell_;
      return static_cast<double>(FloorToInt(metres * kStepsPerMetre)) / kStepsPerMetre;
    };
    return Candidate{{place(x, 0), place(z, 1)}, hash};
  }
  // Whether the candidate of this cell is a point of the pattern. REQUIRES: it has one.
  bool Stands(int64_t x, int64_t z) const;
  // The candidates of some cells, which make asking about many of those cells quicker.
  using Table = Grid<std::optional<Candidate>>;
  Table Tabulate(const Rect& cells) const;
  bool Stands(int64_t x, int64_t z, const Table& known) const;
  // Candidates per square metre.
  double candidate_density() const { return (0.25 + 0.75 * kept_share_) / (cell_ * cell_); }

 private:
  static constexpr double kStepsPerMetre = 1024;
  enum class Verdict { kStands, kDisplaced, kOpen };

  int QuarterOf(int size, int64_t x, int64_t z) const {
    return static_cast<int>(HashCell(seed_ + size, x, z) & 3);
  }
  // Whether the next larger cell has this one's candidate, or it is among the rest that are kept.
  bool IsKept(int64_t x, int64_t z) const {
    const uint64_t dice = HashCell(seed_ + doublings_ + 1, x >> 1, z >> 1);
    const auto quarter = static_cast<int>((x & 1) + 2 * (z & 1));
    return static_cast<int>(dice & 3) == quarter || UnitDraw(Scramble(dice), quarter) < kept_share_;
  }
  Verdict Judge(int64_t x, int64_t z, const Candidate& candidate, int rounds, const Table& known) const;

  uint64_t seed_;
  double spacing_;
  double cell_;
  double least_cell_;
  int doublings_ = 0;     // From the least cell to `cell_`.
  float kept_share_ = 1;  // Of the cells whose candidates are not inherited.
};

}  // namespace terrane
