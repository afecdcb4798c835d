// What species do to each other.
//
// A site displaces lesser ones whether or not it is displaced itself. So no dispute leads to another, and a
// tile depends on the sites within one clearance of it, however many species there are.
#pragma once

#include <cstdint>
#include <vector>

#include "core/ecology/species.h"

namespace terrane {

// A place that suits a species, in metres from a tile's corner.
struct Site {
  Point at;
  uint64_t id = 0;
  uint32_t species = 0;
  float scale = 1;
};

// The independent random values of a site.
enum class Draw { kSuits, kYaw, kScale, kLod, kVariant, kTint, kProfile, kShade, kCompany };
float DrawOf(uint64_t id, Draw draw);

inline float ScaleOf(const Species& species, uint64_t id) {
  return Lerp(species.least_scale, species.most_scale, DrawOf(id, Draw::kScale));
}

// Whether a site is too close to one of a greater species, or is shaded out by it. `frailty` is its draw for
// shade.
bool Displaces(const Ecology& ecology, const Site& greater, const Site& lesser, float frailty);

// Sets each species' rank, sway and margin.
void PlanCompetition(Ecology& ecology);

// Removes the sites that lack company, are too close to a greater species or are shaded out. What is left is
// right within a square from (0, 0) to (size, size), given all sites within their species' margin of it.
void Compete(const Ecology& ecology, double size, std::vector<Site>& sites);

}  // namespace terrane
