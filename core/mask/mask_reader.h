// The mask language. A mask is a name, or a table whose conditions must all hold:
//
//   where = "cliffs"
//   where = { slope = [0, 30], not = { path = "road" }, blur = 10 }
#pragma once

#include <string>
#include <vector>

#include "core/field/field.h"
#include "core/mask/recipe_context.h"
#include "core/recipe/section.h"

namespace terrane {

// One of the masks whose product is another, with its place in the recipe, such as "where.slope".
struct MaskFactor {
  std::string name;
  FieldPtr mask;
};

// The mask under `param`, or null if there is none. Mixes its digest into the section's. It is an error for
// it to read a stage after `latest`.
FieldPtr ReadMask(Section& section, const Param& param, Scope& scope, Stage latest);
// The same, and its factors: its conditions, or the whole of it if it is a name or is filtered.
FieldPtr ReadMask(Section& section, const Param& param, Scope& scope, Stage latest,
                  std::vector<MaskFactor>& factors);

// Reads a table as a mask. Never null.
FieldPtr ReadMaskTable(Section& table, Scope& scope);

// The `name` of a [[mask]] table. The rest of the table is the mask.
std::string ReadMaskName(Section& table);

// Masks multiplied together, the greatest of them, their sum up to 1, and one minus one.
FieldPtr AllOf(std::vector<FieldPtr> masks);
FieldPtr AnyOf(std::vector<FieldPtr> masks);
FieldPtr SumOf(std::vector<FieldPtr> masks);
FieldPtr Not(const FieldPtr& mask);

// A mask's bell-shaped mean over `radius` metres.
FieldPtr Blurred(const FieldPtr& mask, double radius, double cell_size);

}  // namespace terrane
