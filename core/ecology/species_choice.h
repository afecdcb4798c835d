#pragma once

#include <bitset>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "core/ecology/species.h"
#include "core/tile/tile_data.h"

namespace terrane {

// Some of a world's species. By default all.
struct SpeciesChoice {
  std::bitset<kMaxSpecies> left_out;  // By index.
  Key digest;                         // All zero if none is.

  bool is_all() const { return left_out.none(); }
  bool Has(size_t species) const { return !left_out[species]; }
  // The instances of these species, in the same order.
  VegetationTile From(VegetationTile tile) const;
};

// Those with any of these names or kinds, or all if there are neither. NotFound lists the names that exist.
absl::StatusOr<SpeciesChoice> ChooseSpecies(std::span<const SpeciesInfo> all,
                                            std::span<const std::string> names,
                                            std::span<const SpeciesKind> kinds = {});

}  // namespace terrane
