#include "core/sites/asked_mask.h"

#include <fmt/core.h>

#include "core/base/status_macros.h"
#include "core/formats/toml/toml.h"
#include "core/mask/mask_reader.h"

namespace terrane {
namespace {

constexpr size_t kMaxMaskBytes = 4096;

}  // namespace

absl::StatusOr<FieldPtr> ReadAskedMask(std::string_view text, const RecipeContext& recipe,
                                       const std::map<std::string, FieldPtr, std::less<>>& masks) {
  if (const auto named = masks.find(text); named != masks.end()) return named->second;
  if (text.size() > kMaxMaskBytes) {
    return absl::InvalidArgumentError(
        fmt::format("the mask has {} bytes; the limit is {}", text.size(), kMaxMaskBytes));
  }
  const size_t first = text.find_first_not_of(" \t\r\n");
  if (first == text.npos || text[first] != '{') {
    return absl::NotFoundError(
        NoneNamed("mask", text, masks, [](const auto& mask) -> std::string_view { return mask.first; }) +
        "; or give a table, such as { slope = [0, 10] }");
  }
  TERRANE_ASSIGN_OR_RETURN(const Value table,
                           ParseToml(fmt::format("mask = {}", text.substr(first)), "request"));
  Diagnostics diagnostics;
  Section root(table, "", diagnostics);

  // With the world's seed, a named noise or a line that only masks follow, a reader could rebuild a mask that
  // is hidden from it.
  RecipeContext shown = recipe;
  shown.seed = 0;
  std::erase_if(shown.paths, [](const auto& path) { return !path.second->built; });
  shown.masks = Names("mask");
  for (const auto& mask : masks)
    shown.masks.Define(root, mask.first, [field = mask.second] { return field; });
  Scope scope(shown, 0);
  FieldPtr mask = ReadMask(root, {"mask", "", kRequired}, scope, Stage::kSurface);
  root.Finish();
  TERRANE_RETURN_IF_ERROR(diagnostics.status());
  return mask;
}

}  // namespace terrane
