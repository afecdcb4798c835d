#include "core/formats/bundle.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace terrane {
namespace {

constexpr std::string_view kBundleSignature = "\x89Terrane heightmap bundle 1\n";

std::string TakeLine(std::string_view& bytes) {
  constexpr size_t kLongestLine = 4096;
  const size_t end = bytes.substr(0, kLongestLine).find('\n');
  if (end == std::string_view::npos) return "";
  const std::string_view line = bytes.substr(0, end);
  bytes.remove_prefix(end + 1);
  return std::string(line);
}

}  // namespace

bool IsBundle(std::string_view bytes) { return bytes.starts_with(kBundleSignature); }

std::string EncodeBundle(std::span<const BundlePart> parts) {
  std::string bytes = fmt::format("{}{}\n", kBundleSignature, parts.size());
  for (const BundlePart& part : parts) {
    std::string name = part.name;
    std::ranges::replace(name, '\n', ' ');
    bytes += fmt::format("{} {:d} {:d} {} {}\n", part.bytes.size(), part.is_upside_down, part.is_picture,
                         part.height_unit, name);
    bytes += part.bytes;
  }
  return bytes;
}

absl::StatusOr<std::vector<BundlePart>> DecodeBundle(std::string_view bytes) {
  constexpr size_t kMaxParts = 4096;
  const absl::Status damaged = absl::InvalidArgumentError("the bundle of heightmaps is damaged or cut short");
  bytes.remove_prefix(kBundleSignature.size());
  size_t count = 0;
  if (!absl::SimpleAtoi(TakeLine(bytes), &count) || count == 0) return damaged;
  if (count > kMaxParts)
    return absl::InvalidArgumentError(fmt::format("{} files are over the limit of {}", count, kMaxParts));
  std::vector<BundlePart> parts(count);
  for (BundlePart& part : parts) {
    const std::vector<std::string> words = absl::StrSplit(TakeLine(bytes), absl::MaxSplits(' ', 4));
    size_t size = 0;
    if (words.size() != 5 || !absl::SimpleAtoi(words[0], &size) || size > bytes.size() ||
        !absl::SimpleAtob(words[1], &part.is_upside_down) || !absl::SimpleAtob(words[2], &part.is_picture) ||
        !absl::SimpleAtod(words[3], &part.height_unit) || !std::isfinite(part.height_unit)) {
      return damaged;
    }
    part.name = words[4];
    part.bytes = bytes.substr(0, size);
    bytes.remove_prefix(size);
  }
  return parts;
}

}  // namespace terrane
