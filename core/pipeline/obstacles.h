// The solid things on the ground, for collision and navigation. Tiles are at LOD 0.
#pragma once

#include <vector>

#include "core/pipeline/world.h"
#include "core/step/step.h"
#include "core/tile/obstacle.h"

namespace terrane {

// Of all that decides obstacles, apart from the ground.
Key ObstacleDigest(const World& world);

// How far from its middle the solid part of any instance can reach, whether scattered or placed. 0 if no
// species is solid.
double ObstacleReach(const World& world);

// Of the edits that decide which obstacles touch `box`.
Key ObstacleEdits(const World& world, const Box& box);
// Of those that decide how high the edits' own boxes among them stand.
Key SeatingEdits(const World& world, const Box& box);

// Those whose middle is in the tile.
std::vector<Obstacle> ObstaclesIn(const WorldPtr& world, const TileAddress& tile, StepContext& context);

// Those of any tile that may come within `margin` metres of this one, relative to its corner. Unless
// `seated`, the edits' boxes on the ground have y = 0, which spares reading the ground far away under a long
// wall.
std::vector<Obstacle> ObstaclesNear(const WorldPtr& world, const TileAddress& tile, double margin,
                                    bool seated, StepContext& context);

}  // namespace terrane
