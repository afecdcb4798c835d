#include "core/image/image_library.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/status_macros.h"
#include "core/formats/channel.h"
#include "core/formats/doubts.h"
#include "core/formats/toml/image_paths.h"
#include "core/image/taking_in.h"

namespace terrane {
namespace {

template <class Enum>
void ReadOption(Section& section, const Param& param, std::span<const std::string_view> words,
                std::optional<Enum>& option, KeyBuilder& digest) {
  const std::optional<size_t> index = section.OptionalChoice(param, words);
  if (index) option = static_cast<Enum>(*index);
  digest.Add(index.value_or(words.size()));
}

HeightmapOptions ReadOptions(Section& section, KeyBuilder& digest) {
  constexpr std::string_view kFromFile = "from the file";
  HeightmapOptions options;
  const std::vector<double> pixels =
      section.Numbers({"pixels", "[width, height] of a RAW file.", "a square"}, {2, 2}, {1, 1e6});
  if (std::ranges::any_of(pixels, [](double side) { return side != std::floor(side); })) {
    section.Refuse("pixels", "two whole numbers");
  } else if (!pixels.empty()) {
    options.pixels = {static_cast<int>(pixels[0]), static_cast<int>(pixels[1])};
    digest.Add(pixels[0]).Add(pixels[1]);
  }
  ReadOption(section, {"byte_order", "Of a RAW file.", kFromFile}, HeightmapOptions::kByteOrderNames,
             options.byte_order, digest);
  ReadOption(section, {"sample_type", "Of a RAW file.", kFromFile}, HeightmapOptions::kSampleTypeNames,
             options.sample_type, digest);
  ReadOption(section, {"encoding", "How a colour image holds heights.", kFromFile},
             HeightmapOptions::kEncodingNames, options.encoding, digest);
  ReadOption(section, {"cell_units", "Of the cell size in an elevation file.", kFromFile},
             HeightmapOptions::kCellUnitsNames, options.cell_units, digest);
  options.no_data = section.OptionalNumber(
      {"no_data", "A stored value that means nothing is there.", kFromFile}, {-3.5e38, 3.5e38});
  digest.Add(options.no_data.has_value()).Add(options.no_data.value_or(0));
  return options;
}

absl::StatusOr<LoadedImage> LoadImageFile(const decltype(RecipeSource::read_file)& read_file,
                                          const std::string& path, HeightmapOptions options,
                                          std::optional<Channel> channel, const Key& options_digest,
                                          int64_t& pixels_left) {
  if (!read_file) return absl::InvalidArgumentError("this recipe came without files");
  if (path.find('\0') != std::string::npos)
    return absl::InvalidArgumentError("a path cannot hold a zero byte");
  TERRANE_ASSIGN_OR_RETURN(const std::string bytes, read_file(path));
  options.max_pixels = std::min(options.max_pixels, pixels_left);
  LoadedImage loaded;
  TERRANE_ASSIGN_OR_RETURN(loaded.facts, DecodeHeightmap(bytes, path, options, channel));
  pixels_left -= static_cast<int64_t>(loaded.facts.values.size());
  if (loaded.facts.is_elevation) {
    // Its sample type's greatest value means nothing, so its own furthest from 0 is its white.
    float furthest = 0;
    for (const float metres : loaded.facts.values)
      furthest = std::abs(metres) > furthest ? std::abs(metres) : furthest;
    loaded.facts.white = furthest > 0 ? furthest : 1;
  }
  loaded.image = std::make_shared<const Image>(std::move(loaded.facts.values));
  for (std::string& warning : loaded.facts.warnings) warning = fmt::format("{}: {}", Quoted(path), warning);
  // The name can decide how the bytes are read, so what it decides counts too.
  const Point size = loaded.SizeOnMap(1);
  loaded.digest = MakeKey(Sha256Hex(bytes), options_digest, loaded.image->width(), loaded.image->height(),
                          loaded.facts.white, loaded.facts.is_elevation, size.x, size.z);
  return loaded;
}

void ReportDoubts(const Section& section, const Param& file, const Heightmap& facts) {
  for (const std::string& warning : facts.warnings) {
    if (!IsDoubt(warning) || IsSettled(warning, [&](std::string_view key) { return section.Has(key); }))
      continue;
    TakingIn::now() ? section.Error(file.key, warning) : section.Warn(file.key, warning);
  }
}

}  // namespace

Point LoadedImage::SizeOnMap(double cell_size) const {
  const PixelSize pixel_size = facts.pixel_size.value_or(PixelSize{cell_size, cell_size});
  const auto side = [](double pixel, int count) {
    return std::clamp(pixel * std::max(count - 1, 1), kLengths.min, kLengths.max);
  };
  return Point{side(pixel_size.x, image->width()), side(pixel_size.z, image->height())};
}

Key ImageLibrary::Digest() const {
  KeyBuilder digest;
  for (const auto& [request, loaded] : loaded_) digest.Add(request).Add(loaded.ok() ? loaded->digest : Key{});
  return digest.Finish();
}

const LoadedImage* ImageLibrary::Read(Section& section, const Param& file) {
  const Value* written = section.Raw(file, "a path");
  KeyBuilder options_digest;
  const HeightmapOptions options = ReadOptions(section, options_digest);
  std::optional<Channel> channel;
  if (const auto index = section.OptionalChoice(
          {"channel", "The one to read, as of a splat map.", "the grey"}, kChannelNames)) {
    channel = static_cast<Channel>(*index);
    options_digest.Add(*index);
  }
  if (written == nullptr) return nullptr;
  if (!written->is_text() || written->text.empty()) {
    section.Refuse(file.key, "a path, from the recipe's folder");
    return nullptr;
  }
  const std::string path = PortablePath(written->text);
  const Key request = MakeKey(path, options_digest.Finish());
  const auto load = [&] {
    return LoadImageFile(read_file_, path, options, channel, options_digest.Finish(), pixels_left_);
  };
  if (!loaded_.contains(request))
    loaded_.emplace(request, cache_ ? cache_->Find(path, request, load) : load());
  const absl::StatusOr<LoadedImage>& loaded = loaded_.at(request);
  if (!loaded.ok()) {
    section.Error(file.key, fmt::format("{}: {}", Quoted(path), std::string(loaded.status().message())));
    return nullptr;
  }
  ReportDoubts(section, file, loaded->facts);
  section.Mix(loaded->digest);
  return &*loaded;
}

}  // namespace terrane
