#include "core/ecology/species_choice.h"

#include <fmt/core.h>

#include <algorithm>

namespace terrane {

VegetationTile SpeciesChoice::From(VegetationTile tile) const {
  std::erase_if(tile.instances, [this](const Instance& instance) { return !Has(instance.species); });
  tile.instances.shrink_to_fit();
  return tile;
}

absl::StatusOr<SpeciesChoice> ChooseSpecies(std::span<const SpeciesInfo> all,
                                            std::span<const std::string> names,
                                            std::span<const SpeciesKind> kinds) {
  SpeciesChoice choice;
  if (names.empty() && kinds.empty()) return choice;
  if (const size_t count = names.size() + kinds.size(); count > kMaxSpecies)
    return absl::InvalidArgumentError(
        fmt::format("{} species are named; the limit is {}", count, kMaxSpecies));
  for (size_t i = 0; i < all.size(); ++i) choice.left_out[i] = std::ranges::count(kinds, all[i].kind) == 0;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(all, name, &SpeciesInfo::name);
    if (found == all.end()) return absl::NotFoundError(NoneNamed("species", name, all, &SpeciesInfo::name));
    choice.left_out[found - all.begin()] = false;
  }
  if (!choice.is_all()) choice.digest = MakeKey("left_out", choice.left_out.to_string());
  return choice;
}

}  // namespace terrane
