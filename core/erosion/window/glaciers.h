// What the ice left: troughs and moraines.
#pragma once

#include "core/erosion/window/window.h"

namespace terrane {

// All ground where there were glaciers is scoured this much, and their troughs more.
inline constexpr float kUnderIce = 0.2f;
constexpr float Iced(float scoured) { return Min(scoured * (1 / kUnderIce), 1); }

// Whether glaciers cut this level.
bool HasIce(const ErosionModel& model, int level);
// Window::ice. REQUIRES: HasIce.
Grid<float> IceOver(const ErosionModel& model, const Window& window, StepContext& context);

// Cuts a U along each valley whose glacier is a few samples wide. A larger glacier cuts deeper, which leaves
// its side valleys hanging, and floors go down in steps.
void CutTroughs(const ErosionModel& model, Window& window);

// Heaps arcs of rubble across the floors of the troughs.
void HeapMoraines(const ErosionModel& model, Window& window);

}  // namespace terrane
