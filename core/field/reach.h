#pragma once

#include <array>
#include <cstdint>

#include "core/tile/region.h"

namespace terrane {

// How far from a sample the ground can be and still change it. The default reads the sample alone.
struct Reach {
  // For each level, the samples of that same level that are read on each side. Reads of a coarser level need
  // no halo; they are separate evaluations, and `coarse_levels` has a bit for each.
  std::array<int, kMaxLevel + 1> halo{};
  uint64_t coarse_levels = 0;
  // At any level, all reads lie within `samples` of its samples plus `metres`.
  int samples = 0;
  double metres = 0;
  double coarse_spacing = 0;  // Of the coarsest level in `coarse_levels`.

  // A stencil of `samples` plus `metres` that runs at `level` for any finer one, and is then upsampled.
  static Reach Of(double cell_size, int samples, double metres = 0, int level = 0);
  // Reads that are cached steps of their own, and so need no halo.
  static Reach Apart(double metres) { return {.metres = metres}; }

  // This stencil over something that itself reaches `inner`.
  Reach Over(const Reach& inner) const;
  // Reading both.
  Reach Widest(const Reach& other) const;
};

// Which live edits can change a value, and from how far: `samples` of its own level plus `metres`. Keys rest
// on this, so it may be too wide but never too narrow.
struct EditReach {
  bool ground = false;
  bool paint = false;
  bool water = false;  // Whether it reads water, which edits further off can flood or drain.
  int samples = 0;
  double metres = 0;

  // What a stencil over this value has.
  EditReach Under(const Reach& stencil) const;
  EditReach Widest(const EditReach& other) const;
};

}  // namespace terrane
