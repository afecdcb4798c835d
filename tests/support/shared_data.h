#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace terrane {

// The root of the checkout.
std::filesystem::path SourceDir();

// The folder of public test heightmaps, which is not part of the repository: $TERRANE_HEIGHTMAPS. A
// test that finds none skips, and says so.
std::optional<std::filesystem::path> HeightmapDir();

// Throws if the file cannot be read.
std::string ReadFileBytes(const std::filesystem::path& path);

}  // namespace terrane
