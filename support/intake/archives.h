// Downloads, unpacked in memory. Nothing may unpack to more than `bytes_left`, which goes down.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace terrane {

bool IsGzip(std::string_view bytes);
absl::StatusOr<std::string> Gunzip(std::string_view bytes, size_t& bytes_left);

// ZIP or tar.
bool IsArchive(std::string_view bytes);
// Its files by their paths, without those that macOS hides in it.
absl::StatusOr<std::map<std::string, std::string>> Unpack(std::string_view bytes, size_t& bytes_left);

}  // namespace terrane
