// What a recipe says about who walks where.
#pragma once

#include <cstdint>
#include <vector>

#include "core/feature/slab.h"
#include "core/field/scene.h"
#include "core/mask/recipe_context.h"
#include "core/recipe/section.h"
#include "core/tile/world_info.h"

namespace terrane {

// The area types that every agent has, numbered as in RecastDemo. Its own follow.
inline constexpr uint8_t kGroundArea = 0;
inline constexpr uint8_t kWaterArea = 1;
inline constexpr uint8_t kRoadArea = 2;

struct AreaMask {
  FieldPtr mask;
  uint8_t area = kGroundArea;
};

struct AgentRules {
  AgentInfo info;
  std::vector<AreaMask> area_masks;  // Later ones paint over earlier ones, and water over them all.
  FieldPtr water_depth;
  Key digest;  // Of what decides its navmesh, given the ground and what stands on it. Not of finite costs.

  std::vector<FieldPtr> fields() const;
};

// Reads the [[agent]] tables. With none, there is one human-sized agent. The surfaces have been read.
std::vector<AgentRules> ReadAgents(Section& root, RecipeContext& recipe);

// The area type of each quad between the region's samples, or kBlockedArea.
Grid<uint8_t> PaintAreas(const AgentRules& agent, Scene& scene, const Region& region);
// That of a slab's top under this many metres of water, whatever its slope.
uint8_t SlabArea(const Slab& slab, float depth, const AgentInfo& agent);
bool IsTooSteep(const Slab& slab, const AgentInfo& agent);
// The height of the water over each of those quads, or minus infinity.
Grid<float> FindWaterLevels(const AgentRules& agent, Scene& scene, const Region& region);

}  // namespace terrane
