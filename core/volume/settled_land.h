#pragma once

#include "core/field/scene.h"
#include "core/mask/settlement_fields.h"

namespace terrane {

// What generated formations keep away from: above 0 at the samples that a settlement's clearing or a
// generated road takes. Of no use if the scene's context is stopped.
Grid<float> SettledLand(const SettlementFields& settlements, Scene& scene, const Region& region);

}  // namespace terrane
