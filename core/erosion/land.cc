#include "core/erosion/land.h"

#include <bit>
#include <string>

#include "core/erosion/sample_loops.h"
#include "core/field/scene.h"
#include "core/step/flat_bytes.h"

namespace terrane {
namespace {

enum class Storage : int32_t { kUniform, kSteps, kExact };

// Values under 0 become 0.
StoredChannel InSteps(const Grid<float>& values) {
  constexpr float kMostSteps = 65535;
  // Positive floats are in the order of their bits, whose maximum vectorises.
  int32_t most = 0;
  for (const float value : values) most = std::max(most, std::bit_cast<int32_t>(value));
  const float unit = std::bit_cast<float>(most) / kMostSteps;
  if (unit < 1e-12f) return {};
  StoredChannel stored{.steps = Grid<uint16_t>(values.rect()), .unit = unit};
  ForEachIndex(values.rect(), [from = values.data(), to = stored.steps.data(), scale = 1 / unit](size_t i) {
    to[i] = static_cast<uint16_t>(static_cast<int32_t>(Clamp(from[i] * scale + 0.5f, 0, kMostSteps)));
  });
  return stored;
}

std::string WriteLand(const void* value) {
  const Land& land = *static_cast<const Land*>(value);
  std::string bytes;
  AppendFlat(std::span(&land.rect, 1), bytes);
  for (const StoredChannel& channel : land.channels) {
    const Storage storage = !channel.exact.empty()  ? Storage::kExact
                            : channel.steps.empty() ? Storage::kUniform
                                                    : Storage::kSteps;
    AppendFlat(std::span(&storage, 1), bytes);
    AppendFlat(std::span(&channel.unit, 1), bytes);
    AppendFlat(channel.exact.values(), bytes);
    AppendFlat(channel.steps.values(), bytes);
  }
  return bytes;
}

template <class T>
bool TakeGrid(std::string_view& bytes, const Rect& rect, Grid<T>& grid) {
  if (rect.area() > bytes.size() / sizeof(T)) return false;
  grid = Grid<T>(rect);
  return TakeFlat(bytes, std::span(grid.data(), grid.size()));
}

Product ReadLand(std::string_view bytes) {
  Land land;
  if (!TakeFlat(bytes, std::span(&land.rect, 1)) || land.rect.empty()) return {};
  for (StoredChannel& channel : land.channels) {
    Storage storage{};
    if (!TakeFlat(bytes, std::span(&storage, 1)) || !TakeFlat(bytes, std::span(&channel.unit, 1))) return {};
    if (storage == Storage::kExact && !TakeGrid(bytes, land.rect, channel.exact)) return {};
    if (storage == Storage::kSteps && !TakeGrid(bytes, land.rect, channel.steps)) return {};
  }
  return bytes.empty() ? MakeProduct(std::move(land)) : Product{};
}

}  // namespace

const ProductFormat kLandFormat{WriteLand, ReadLand};

size_t ByteSize(const Land& land) {
  size_t bytes = sizeof(land);
  for (const StoredChannel& channel : land.channels)
    bytes += ByteSize(channel.exact) + ByteSize(channel.steps);
  return bytes;
}

Land StoreLand(const ChannelGrids& channels, const Rect& rect, bool rounds) {
  Land land{rect};
  for (size_t channel = 0; channel < channels.size(); ++channel) {
    if (channels[channel].empty()) continue;
    Grid<float> values = channels[channel].Cropped(rect);
    StoredChannel& stored = land.channels[channel];
    if (AllEqual(values, values[0])) {
      stored.unit = values[0];
    } else if (rounds && channel != kChange && channel != kAbove) {
      stored = InSteps(values);
    } else {
      stored.exact = std::move(values);
    }
  }
  return land;
}

}  // namespace terrane
