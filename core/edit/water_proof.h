// Keys are made without looking at the ground, so they cannot know where the water is. An edit therefore
// looks once, when it is made, and keeps what it found. That only spares keys and work: no tile depends on
// it.
#pragma once

#include <cstdint>

#include "core/step/key.h"

namespace terrane {

// What an edit may do to the water that it lies on.
enum class WaterContact { kNone, kDigs, kDams };

struct WaterProof {
  // Part of the digest of the ground that it holds for, and last a bit for kDigs. 0 if nothing is known.
  uint64_t bits = 0;

  static WaterProof Of(WaterContact contact, const Key& ground) {
    if (contact == WaterContact::kDams) return {};
    return {(ground.Word() | 2) >> 1 << 1 | (contact == WaterContact::kDigs ? 1 : 0)};
  }

  // On any other ground, the worst has to be assumed.
  WaterContact On(const Key& ground) const {
    if (bits >> 1 != Of(WaterContact::kNone, ground).bits >> 1) return WaterContact::kDams;
    return (bits & 1) != 0 ? WaterContact::kDigs : WaterContact::kNone;
  }

  // What holds for two edits together.
  WaterProof And(WaterProof other) const { return {bits >> 1 == other.bits >> 1 ? bits | other.bits : 0}; }
};

}  // namespace terrane
