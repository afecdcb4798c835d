#include "core/tile/compact_format.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <unordered_map>

#include "core/base/status_macros.h"
#include "core/tile/gzip.h"

namespace terrane::compact {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr float kDry = std::numeric_limits<float>::quiet_NaN();

// The symbols of heights. Those below kLargeBend are a bend plus kNoBend.
constexpr int kNoBend = 127;
constexpr uint8_t kLargeBend = 254;
constexpr uint8_t kNoHeight = 255;

// The symbols of samples that have a palette. Those in between are an entry plus kFirstEntry.
constexpr uint8_t kAsNorth = 0;
constexpr uint8_t kAsWest = 1;
constexpr uint8_t kFirstEntry = 2;
constexpr uint8_t kLateEntry = 255;
// With fewer samples than this for each entry, planes are smaller.
constexpr size_t kSamplesPerEntry = 16;

absl::Status Misfit() { return absl::DataLossError("compact tile data is damaged"); }

template <class T>
std::string_view BytesOf(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class T>
void Put(T number, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

template <class T>
bool Take(std::string_view& bytes, T& number) {
  if (bytes.size() < sizeof(number)) return false;
  std::memcpy(&number, bytes.data(), sizeof(number));
  bytes.remove_prefix(sizeof(number));
  return true;
}

// The first byte of every record, then the second, and so on.
std::string ToPlanes(std::string_view records, size_t record_size) {
  const size_t count = records.size() / record_size;
  std::string planes(records.size(), '\0');
  for (size_t plane = 0; plane < record_size; ++plane) {
    char* __restrict out = planes.data() + plane * count;
    for (size_t i = 0; i < count; ++i) out[i] = records[i * record_size + plane];
  }
  return planes;
}

void FromPlanes(std::string_view planes, size_t record_size, void* records) {
  const size_t count = planes.size() / record_size;
  for (size_t plane = 0; plane < record_size; ++plane) {
    char* __restrict out = static_cast<char*>(records);
    for (size_t i = 0; i < count; ++i) out[i * record_size + plane] = planes[plane * count + i];
  }
}

std::string GzipPlanes(std::string_view head, std::string_view records, size_t record_size) {
  const std::string planes = ToPlanes(records, record_size);
  const size_t count = planes.size() / record_size;
  std::vector<std::string_view> pieces = {head};
  for (size_t plane = 0; plane < record_size; ++plane)
    pieces.push_back(std::string_view(planes).substr(plane * count, count));
  return Gzip(pieces);
}

// Each height in 1/1024 m, and 0 for NaN. None if one would not come back as it is.
std::optional<std::vector<int32_t>> InUnits(std::span<const float> heights) {
  std::vector<int32_t> units(heights.size());
  uint32_t changed = 0;
  for (size_t i = 0; i < heights.size(); ++i) {
    const float metres = std::abs(heights[i]) <= 2 * kMaxHeight ? heights[i] : 0;
    units[i] = static_cast<int32_t>(metres * kHeightStepsPerMetre);
    const float back =
        std::isnan(heights[i]) ? kDry : static_cast<float>(units[i]) * (1 / kHeightStepsPerMetre);
    changed |= std::bit_cast<uint32_t>(back) ^ std::bit_cast<uint32_t>(heights[i]);
  }
  if (changed != 0) return std::nullopt;
  return units;
}

// None if the samples have too many different values.
std::optional<std::string> WriteWithPalette(std::string_view samples, size_t width, size_t channels) {
  constexpr size_t kSamplesAtOnce = 8;  // Most are as those to their north.
  const size_t count = samples.size() / channels;
  const size_t most = std::min<size_t>(count / kSamplesPerEntry, std::numeric_limits<uint16_t>::max());
  struct Entry {
    std::string_view value;
    size_t uses = 0;
    uint16_t rank = 0;
  };
  std::unordered_map<std::string_view, Entry> entries;
  std::vector<Entry*> palette;
  std::vector<std::pair<size_t, const Entry*>> named;
  std::string symbols(count, kAsNorth);
  const auto sample = [&](size_t i) { return std::string_view(&samples[i * channels], channels); };
  for (size_t i = 0; i < count; ++i) {
    if (i >= width && i % kSamplesAtOnce == 0 && i + kSamplesAtOnce <= count &&
        std::memcmp(&samples[i * channels], &samples[(i - width) * channels], kSamplesAtOnce * channels) ==
            0) {
      i += kSamplesAtOnce - 1;
      continue;
    }
    if (i >= width && sample(i) == sample(i - width)) continue;
    symbols[i] = kAsWest;
    if (i >= 1 && sample(i) == sample(i - 1)) continue;
    Entry& entry = entries.try_emplace(sample(i), Entry{sample(i)}).first->second;
    if (entry.uses++ == 0) palette.push_back(&entry);
    if (palette.size() > most) return std::nullopt;
    named.emplace_back(i, &entry);
  }

  std::ranges::stable_sort(palette, std::greater(), &Entry::uses);
  std::string head;
  Put(static_cast<uint16_t>(palette.size()), head);
  for (size_t rank = 0; rank < palette.size(); ++rank) {
    palette[rank]->rank = static_cast<uint16_t>(rank);
    head += palette[rank]->value;
  }
  std::string late;
  for (const auto& [i, entry] : named) {
    const int symbol = std::min<int>(kFirstEntry + entry->rank, kLateEntry);
    symbols[i] = static_cast<char>(symbol);
    if (symbol == kLateEntry) Put(entry->rank, late);
  }
  return Gzip(std::array<std::string_view, 3>{head, symbols, late});
}

absl::Status ReadWithPalette(std::string_view bytes, size_t entries, size_t width, size_t channels,
                             std::span<uint8_t> samples) {
  const size_t count = samples.size() / channels;
  if (bytes.size() < entries * channels + count) return Misfit();
  const std::string_view symbols = bytes.substr(entries * channels, count);
  std::string_view late = bytes.substr(entries * channels + count);
  std::vector<uint16_t> chosen(count);
  for (size_t i = 0; i < count; ++i) {
    const auto symbol = static_cast<uint8_t>(symbols[i]);
    if (symbol < kFirstEntry) {
      const size_t back = symbol == kAsNorth ? width : 1;
      if (i < back) return Misfit();
      chosen[i] = chosen[i - back];
    } else if (symbol != kLateEntry) {
      chosen[i] = symbol - kFirstEntry;
    } else if (!Take(late, chosen[i])) {
      return Misfit();
    }
    if (chosen[i] >= entries) return Misfit();
    std::memcpy(&samples[i * channels], &bytes[chosen[i] * channels], channels);
  }
  return late.empty() ? absl::OkStatus() : Misfit();
}

// Whole numbers are floats too, so that a script gets all of a part's numbers with one native cast.
struct InstanceRecord {
  std::array<uint32_t, 2> id;
  float species, x, y, z, yaw, scale, tilt_x, tilt_z, variant, tint, raised;
};
static_assert(sizeof(InstanceRecord) == 52);

}  // namespace

std::optional<std::string> WriteHeights(std::span<const float> heights, int width) {
  const std::optional<std::vector<int32_t>> units = InUnits(heights);
  if (!units) return std::nullopt;
  const auto first = std::ranges::find_if(heights, [](float height) { return !std::isnan(height); });
  const int32_t start = first == heights.end() ? 0 : (*units)[first - heights.begin()];
  uint32_t differing = 0;
  for (size_t i = 0; i < heights.size(); ++i)
    differing |= std::isnan(heights[i]) ? 0 : static_cast<uint32_t>((*units)[i] - start);
  const int shift = differing == 0 ? 0 : std::countr_zero(differing);

  std::string head;
  Put(start, head);
  Put(int32_t{1} << shift, head);
  std::string symbols(heights.size(), static_cast<char>(kNoHeight));
  std::string large;
  std::vector<int32_t> rises(width);
  int32_t north = start;
  for (size_t row = 0; row < heights.size(); row += width) {
    int32_t west = north;
    for (int column = 0; column < width; ++column) {
      const size_t i = row + column;
      const int32_t own = std::isnan(heights[i]) ? west : (*units)[i];
      const int32_t bend = (own - west - rises[column]) >> shift;
      rises[column] = own - west;
      west = own;
      if (column == 0) north = own;
      if (std::isnan(heights[i])) continue;
      const bool small = bend >= -kNoBend && bend + kNoBend < kLargeBend;
      symbols[i] = static_cast<char>(small ? bend + kNoBend : kLargeBend);
      if (!small) Put(bend, large);
    }
  }
  return Gzip(std::array<std::string_view, 3>{head, symbols, large});
}

absl::Status ReadHeights(std::string_view member, int width, std::span<float> heights) {
  const absl::StatusOr<std::string> bytes = Ungzip(member, 8 + 5 * heights.size());
  TERRANE_RETURN_IF_ERROR(bytes.status());
  std::string_view rest = *bytes;
  // Unsigned, so that no input can overflow.
  uint32_t north = 0;
  uint32_t step = 0;
  if (!Take(rest, north) || !Take(rest, step) || rest.size() < heights.size()) return Misfit();
  std::string_view large = rest.substr(heights.size());
  std::vector<uint32_t> rises(width);
  for (size_t row = 0; row < heights.size(); row += width) {
    uint32_t west = north;
    for (int column = 0; column < width; ++column) {
      const auto symbol = static_cast<uint8_t>(rest[row + column]);
      if (symbol == kNoHeight) {
        rises[column] = 0;
        heights[row + column] = kDry;
        continue;
      }
      auto bend = static_cast<uint32_t>(symbol - kNoBend);
      if (symbol == kLargeBend && !Take(large, bend)) return Misfit();
      west += rises[column] += bend * step;
      heights[row + column] = static_cast<float>(static_cast<int32_t>(west)) * (1 / kHeightStepsPerMetre);
    }
    north += rises[0];
  }
  return large.empty() ? absl::OkStatus() : Misfit();
}

std::string WriteSamples(std::span<const uint8_t> samples, int width, int channels) {
  if (channels > 1) {
    if (std::optional<std::string> member = WriteWithPalette(BytesOf(samples), width, channels))
      return *std::move(member);
  }
  const size_t row_bytes = static_cast<size_t>(width) * channels;
  std::vector<uint8_t> changes(samples.begin(), samples.end());
  if (samples.size() > row_bytes) {
    std::transform(samples.begin() + static_cast<ptrdiff_t>(row_bytes), samples.end(), samples.begin(),
                   &changes[row_bytes], std::minus<uint8_t>());
  }
  std::string no_palette;
  Put(uint16_t{0}, no_palette);
  return GzipPlanes(no_palette, BytesOf<uint8_t>(changes), channels);
}

absl::Status ReadSamples(std::string_view member, int width, int channels, std::span<uint8_t> samples) {
  const absl::StatusOr<std::string> bytes = Ungzip(member, 2 + 4 * samples.size());
  TERRANE_RETURN_IF_ERROR(bytes.status());
  std::string_view rest = *bytes;
  uint16_t entries = 0;
  if (!Take(rest, entries)) return Misfit();
  if (entries > 0) return ReadWithPalette(rest, entries, width, channels, samples);
  if (rest.size() != samples.size()) return Misfit();
  FromPlanes(rest, channels, samples.data());
  const size_t row_bytes = static_cast<size_t>(width) * channels;
  for (size_t row = row_bytes; row < samples.size(); row += row_bytes) {
    const uint8_t* __restrict north = &samples[row - row_bytes];
    uint8_t* __restrict sample = &samples[row];
    for (size_t i = 0; i < row_bytes; ++i) sample[i] += north[i];
  }
  return absl::OkStatus();
}

std::string WriteInstances(std::span<const Instance> instances) {
  std::vector<InstanceRecord> records;
  records.reserve(instances.size());
  for (const Instance& one : instances) {
    records.push_back({std::bit_cast<std::array<uint32_t, 2>>(one.id), static_cast<float>(one.species), one.x,
                       one.y, one.z, one.yaw, one.scale, one.tilt_x, one.tilt_z,
                       static_cast<float>(one.variant), one.tint, one.raised ? 1.0f : 0.0f});
  }
  return GzipPlanes("", BytesOf<InstanceRecord>(records), sizeof(InstanceRecord));
}

absl::Status ReadInstances(std::string_view member, std::vector<Instance>& instances) {
  TERRANE_ASSIGN_OR_RETURN(const std::string planes, Ungzip(member, kMaxInstances * sizeof(InstanceRecord)));
  if (planes.size() % sizeof(InstanceRecord) != 0) return Misfit();
  std::vector<InstanceRecord> records(planes.size() / sizeof(InstanceRecord));
  FromPlanes(planes, sizeof(InstanceRecord), records.data());
  const auto is_index = [](float number) { return number >= 0 && number < 1 << 24; };
  for (const InstanceRecord& one : records) {
    if (!is_index(one.species) || !is_index(one.variant)) return Misfit();
    instances.push_back({std::bit_cast<uint64_t>(one.id), static_cast<uint32_t>(one.species), one.x, one.y,
                         one.z, one.yaw, one.scale, one.tilt_x, one.tilt_z,
                         static_cast<uint32_t>(one.variant), one.tint, one.raised != 0});
  }
  return absl::OkStatus();
}

}  // namespace terrane::compact
