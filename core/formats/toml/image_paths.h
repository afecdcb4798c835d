#pragma once

#include <set>
#include <string>
#include <string_view>

#include "core/formats/toml/value.h"

namespace terrane {

// Makes a Windows path portable, also where TOML has read "maps\terrain.png" as holding a tab.
std::string PortablePath(std::string_view written);

// The portable paths of the files that a recipe, or a file of edits, names.
std::set<std::string> ImagePaths(const Value& recipe);

// The same for the textures that its surfaces name as PNG, JPEG or WebP files. A recipe loads without them.
std::set<std::string> TexturePaths(const Value& recipe);

}  // namespace terrane
