// Whole buffers as gzip, which every engine and browser can undo natively.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace terrane::compact {

enum class Repeats {
  kRunsOnly,  // For errors of prediction, where looking further takes longer and gives larger output.
  kAnywhere,
};

// One member that holds the pieces end to end. Each starts a block, and so gets Huffman codes of its own.
std::string Gzip(std::span<const std::string_view> pieces, Repeats repeats = Repeats::kRunsOnly);

bool IsGzip(std::string_view bytes);

// DataLoss unless the bytes are exactly one sound member, of at most `max_size` bytes.
absl::StatusOr<std::string> Ungzip(std::string_view member, size_t max_size);

}  // namespace terrane::compact
