#pragma once

#include <span>

#include "core/settlement/works.h"

namespace terrane::settle {

// Samples around a region whose water Dig reads.
inline constexpr int kRimSamples = 2;

// Cuts and fills the region. It moves no bed under water but a ford's, leaves a rim beside water, and spares
// the samples where `spared`, if it is not empty, is above a half. `ground` covers the region and its rim.
void Dig(std::span<const Earthwork> earthworks, const Grid<float>& spared, float sea_level,
         const Region& region, Ground& ground);

}  // namespace terrane::settle
