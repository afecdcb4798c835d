// How far each cell (one sample) of a window may move as it erodes, and how readily.
//
// By the stream-power law, dh/dt = U - K A^m S^n, ground of height h rises by an uplift U, and is cut faster
// the more area A drains through it and the steeper its slope S. K is how soft it is. The two balance at a
// slope S(A) that falls as A^(-m/n). As in the implicit solver of Braun and Willett (2013), a *round* visits
// each cell after its *receiver*, the neighbour that it drains to, and sets
//
//   h = (1 - pull) * h + pull * (the receiver's h + hardness * S(A) * the distance to it).
//
// The rest of the rules keep the result near the ground that the recipe asked for. A *crest* is a cell that
// no other drains through. *Held* ground, such as a stamp's summit, must stay near its inherited height.
#pragma once

#include "core/erosion/window/window.h"

namespace terrane {

// 1 if valley sides are so steep that the old surface should stay flat between them.
inline float Plateaus(const ErosionModel& model) { return SmoothStep(1.5f, 2.5f, model.steepness); }

// Ruggedness beyond this many times the base's own slope is *made up*: it came from erosion, not the recipe.
inline constexpr float kFreeBaseSlope = 0.7f;

// What does not change from round to round. Heights and depths are metres.
struct Rules {
  int rounds = 0;
  Grid<float> start;   // The heights before the first round.
  Grid<float> inflow;  // Cells' worth of water from beyond the window.

  Grid<float> hardness;     // Scales the slope that a cell settles to.
  Grid<float> pull;         // The share of the way to that slope that it moves in a round.
  Grid<float> creep;        // Likewise towards the mean of its neighbours, as soil slides downhill.
  Grid<float> creep_cells;  // Creep weakens where more cells drain than this, or it would fill the channels.
  Grid<float> gully_cells;  // The pull is halved where this many drain. Empty if it is always full.

  Grid<float> ceiling;      // A crest is pulled no higher than this,
  Grid<float> notch;        // and a large valley this much less high, so that even held ground has gullies.
  Grid<float> crest_floor;  // A crest sinks no lower than this,
  Grid<float> deepest_cut;  // and a large valley this much lower.
  Grid<float> held_slope;   // The slope that held ground has had so far, and may keep to reach its floor.
};

// 1 within a few samples of a sharp summit of the base, fading to 0 beyond. A summit tops its 5 x 5 samples.
Grid<float> NearSummits(const Grid<float>& base, const Grid<float>& slopes);

Rules MakeRules(const ErosionModel& model, const Window& window);

}  // namespace terrane
