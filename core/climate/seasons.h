// The year is measured as a share, from 0 at the start of spring to 1 at the end of winter.
#pragma once

#include <array>

#include "core/recipe/section.h"
#include "core/tile/world_info.h"

namespace terrane {

// REQUIRES: the season is not kNone.
constexpr double MiddleOf(Season season) { return (static_cast<int>(season) - 0.5) / 4; }
Season SeasonAt(double year_share);

// From -1 at midwinter to 1 at midsummer.
double Warmth(double year_share);

// A plant's colour through the year.
struct SeasonColors {
  std::array<Color, 4> middles;  // From spring.

  // Reads the `seasons` table. What it leaves out is `summer`, a little fresher or duller if `alive`.
  static SeasonColors Read(Section& owner, Color summer, bool alive);
  Color At(double year_share) const;
};

}  // namespace terrane
