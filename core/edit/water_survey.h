#pragma once

#include <optional>

#include "core/edit/edited_water.h"

namespace terrane {

// The step that finds an edit's WaterProof, and gives it in otherwise empty Readings. None if the edit needs
// no proof, or is too large to look under.
std::optional<Step<Readings>> WaterSurvey(const Waters& waters, const EffectPtr& effect, double cell_size);

// The same finding for a small edit if there is no water anywhere around it, and otherwise no proof. Its
// neighbours share the step, so it is usually cached. REQUIRES: the edit has a WaterSurvey.
std::optional<Step<Readings>> DrySurvey(const Waters& waters, const Effect& effect, double cell_size);

// `readings` may be null.
std::shared_ptr<const Readings> WithProof(const std::shared_ptr<const Readings>& readings, WaterProof proof);

}  // namespace terrane
