// A species that has one instance in each square cell of the world, on the spot that suits it best.
//
// A cell is surveyed on a level that is at most 256 samples across it. Its most promising patches of LOD 0
// ground are then searched sample by sample, for a spot that has footing and that no greater species claims.
// All this reads the recipe's own ground, without even paint, so that no edit moves an instance across its
// cell.
#pragma once

#include <algorithm>
#include <vector>

#include "core/base/random.h"
#include "core/ecology/competition.h"
#include "core/field/scene.h"

namespace terrane {

// The metres along a cell's edges that are left free, so that neighbours keep their spacing.
inline double CellBorder(const Species& species) {
  return std::max(species.spacing / 2, species.body * species.most_scale) + 0.002;
}

inline Rect CellsTouching(const Species& species, const Box& box) {
  return Rect::Spanning(FloorToInt(box.min.x / species.cell), FloorToInt(box.min.z / species.cell),
                        FloorToInt(box.max.x / species.cell), FloorToInt(box.max.z / species.cell));
}

inline uint64_t IdInCell(const Species& species, int64_t x, int64_t z) {
  return HashCell(species.seed, x, z);
}

// The sites within a box, which like them is measured from the corner of `tile`.
std::vector<Site> SitesOfCells(const Ecology& ecology, uint32_t species, const Region& tile, const Box& box,
                               Scene& scene);

}  // namespace terrane
