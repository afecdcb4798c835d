// Tiles that are grids, cut into bands of whole rows.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/status_macros.h"
#include "core/ray/ray_index.h"
#include "core/tile/compact_format.h"
#include "core/tile/gzip.h"
#include "core/tile/packing.h"
#include "proto/codec/fields.h"
#include "proto/codec/parts.h"

namespace terrane {

TERRANE_SAME_FIELDS(RiverPoint, v1::RiverPoint, x, level, z, width)
TERRANE_SAME_FIELDS(RiverLine, v1::River, points)
TERRANE_SAME_FIELDS(RaySolid, v1::RaySolid, id, species, box, x, y, z, half_x, half_z, height, cosine, sine,
                    raised)
TERRANE_SAME_FIELDS(RaySlab, v1::RaySlab, id, bridge, corners, thickness)

namespace {

using Floats = google::protobuf::RepeatedField<float>;

constexpr int kMaxWidth = 1025;
constexpr int kMaxSurfaces = 255;
// A longer river goes as several, each starting where the last ends.
constexpr size_t kMaxRiverPoints = 32768;
constexpr size_t kMaxRiverPointBytes = 22;

absl::Status Mismatch() { return absl::DataLossError("a tile's parts do not fit together"); }

// Calls fill(part) for each band, with its rows set.
template <class Part, class Fill>
std::vector<Part> Bands(int width, size_t bytes_per_sample, Fill fill) {
  const auto most = static_cast<int>(kPartPayloadBytes / (bytes_per_sample * width));
  std::vector<Part> parts;
  for (int first = 0; first < width; first += most) {
    Part& part = parts.emplace_back();
    part.mutable_rows()->set_first(first);
    part.mutable_rows()->set_count(std::min(most, width - first));
    part.mutable_rows()->set_width(width);
    fill(part);
  }
  return parts;
}

template <class Part>
EncodedTile Serialised(const std::vector<Part>& parts) {
  EncodedTile tile;
  for (const Part& part : parts) tile.parts.push_back(part.SerializeAsString());
  return tile;
}

// The samples that the parts cover, if they cover one tile once.
template <class Part>
absl::StatusOr<Rect> SamplesOf(Parts<Part> parts, const TileAddress& address) {
  const int width = parts.empty() ? 0 : parts.front()->rows().width();
  if (width < 2 || width > kMaxWidth) return Mismatch();
  int next = 0;
  for (const Part* part : parts) {
    if (!part->has_rows()) continue;
    const v1::Rows& rows = part->rows();
    if (rows.width() != width || rows.first() != next || rows.count() < 1 || rows.count() > width - next) {
      return Mismatch();
    }
    next += rows.count();
  }
  const GridSpec grid = {.cells = width - 1};
  if (next != width || !grid.Check(address).ok()) return Mismatch();
  return grid.Samples(address);
}

template <class T>
std::span<T> Band(T* values, const v1::Rows& rows, int channels = 1) {
  const size_t row_size = static_cast<size_t>(rows.width()) * channels;
  return {values + rows.first() * row_size, rows.count() * row_size};
}

// Bands are sized for plain values, which noise can exceed in the compact formats.
template <class T>
std::string IfSmaller(std::string packed, std::span<const T> band) {
  return packed.size() < band.size_bytes() ? std::move(packed) : "";
}

void Write(std::span<const float> band, int width, v1::Encoding encoding, Floats* plain,
           std::string* packed) {
  if (encoding == v1::ENCODING_PACKED) *packed = PackHeights(band, width).value_or("");
  if (encoding == v1::ENCODING_COMPACT)
    *packed = IfSmaller(compact::WriteHeights(band, width).value_or(""), band);
  if (!packed->empty()) return;
  plain->Reserve(static_cast<int>(band.size()));
  std::ranges::copy(band, plain->AddNAlreadyReserved(static_cast<int>(band.size())));
}

absl::Status Read(const Floats& plain, const std::string& packed, int width, std::span<float> band) {
  if (compact::IsGzip(packed)) return compact::ReadHeights(packed, width, band);
  if (!packed.empty()) return UnpackHeights(packed, width, band);
  if (static_cast<size_t>(plain.size()) != band.size()) return Mismatch();
  std::copy_n(plain.data(), band.size(), band.begin());
  return absl::OkStatus();
}

template <class Byte>
void Write(std::span<const Byte> band, int width, int channels, v1::Encoding encoding, std::string* plain,
           std::string* packed) {
  const std::span bytes(reinterpret_cast<const uint8_t*>(band.data()), band.size());
  if (encoding == v1::ENCODING_PACKED) *packed = PackSamples(bytes, width, channels);
  if (encoding == v1::ENCODING_COMPACT)
    *packed = IfSmaller(compact::WriteSamples(bytes, width, channels), band);
  if (packed->empty()) plain->assign(reinterpret_cast<const char*>(band.data()), band.size());
}

template <class Byte>
absl::Status Read(const std::string& plain, const std::string& packed, int width, int channels,
                  std::span<Byte> band) {
  const std::span bytes(reinterpret_cast<uint8_t*>(band.data()), band.size());
  if (compact::IsGzip(packed)) return compact::ReadSamples(packed, width, channels, bytes);
  if (!packed.empty()) return UnpackSamples(packed, width, channels, bytes);
  if (plain.size() != band.size()) return Mismatch();
  std::memcpy(band.data(), plain.data(), band.size());
  return absl::OkStatus();
}

void AddRivers(const std::vector<RiverLine>& rivers, std::vector<v1::WaterPart>& parts) {
  size_t bytes = parts.back().ByteSizeLong();
  for (const RiverLine& line : rivers) {
    size_t first = 0;
    do {
      const size_t count = std::min(kMaxRiverPoints, line.points.size() - first);
      const size_t cost = (count + 1) * kMaxRiverPointBytes;
      if (bytes + cost > kPartPayloadBytes) {
        parts.emplace_back();
        bytes = 0;
      }
      bytes += cost;
      v1::River& river = *parts.back().add_rivers();
      for (const RiverPoint& point : std::span(line.points).subspan(first, count))
        Copy(point, *river.add_points());
      first += kMaxRiverPoints - 1;
    } while (first + 1 < line.points.size());
  }
}

void AddShapes(const RaysTile& tile, std::vector<v1::RaysPart>& parts) {
  constexpr size_t kMaxShapeBytes = 80;
  size_t bytes = parts.back().ByteSizeLong();
  const auto with_room = [&]() -> v1::RaysPart& {
    if ((bytes += kMaxShapeBytes) <= kPartPayloadBytes) return parts.back();
    bytes = kMaxShapeBytes;
    return parts.emplace_back();
  };
  for (const RaySolid& solid : tile.solids) Copy(solid, *with_room().add_solids());
  for (const RaySlab& slab : tile.slabs) Copy(slab, *with_room().add_slabs());
}

}  // namespace

EncodedTile EncodeParts(const HeightTile& tile, v1::Encoding encoding) {
  const int width = tile.heights.width();
  return Serialised(Bands<v1::HeightPart>(width, sizeof(float), [&](v1::HeightPart& part) {
    Write(Band(tile.heights.data(), part.rows()), width, encoding, part.mutable_heights(),
          part.mutable_packed_heights());
  }));
}

absl::StatusOr<HeightTile> DecodeParts(Parts<v1::HeightPart> parts, const TileAddress& address) {
  TERRANE_ASSIGN_OR_RETURN(const Rect samples, SamplesOf(parts, address));
  HeightTile tile = {Grid<float>(samples)};
  for (const v1::HeightPart* part : parts) {
    TERRANE_RETURN_IF_ERROR(Read(part->heights(), part->packed_heights(), samples.width,
                                 Band(tile.heights.data(), part->rows())));
  }
  return tile;
}

EncodedTile EncodeParts(const SplatTile& tile, v1::Encoding encoding) {
  const size_t samples = tile.weights.size() / tile.surface_count;
  const auto width = static_cast<int>(std::sqrt(static_cast<double>(samples)));
  return Serialised(Bands<v1::SplatPart>(width, tile.surface_count, [&](v1::SplatPart& part) {
    part.set_surface_count(tile.surface_count);
    Write(Band(tile.weights.data(), part.rows(), tile.surface_count), width, tile.surface_count, encoding,
          part.mutable_weights(), part.mutable_packed_weights());
  }));
}

absl::StatusOr<SplatTile> DecodeParts(Parts<v1::SplatPart> parts, const TileAddress& address) {
  TERRANE_ASSIGN_OR_RETURN(const Rect samples, SamplesOf(parts, address));
  const int surfaces = parts.front()->surface_count();
  if (surfaces < 1 || surfaces > kMaxSurfaces) return Mismatch();
  SplatTile tile = {surfaces, std::vector<uint8_t>(samples.area() * surfaces)};
  for (const v1::SplatPart* part : parts) {
    TERRANE_RETURN_IF_ERROR(Read(part->weights(), part->packed_weights(), samples.width, surfaces,
                                 Band(tile.weights.data(), part->rows(), surfaces)));
  }
  return tile;
}

EncodedTile EncodeParts(const MaskTile& tile, v1::Encoding encoding) {
  const int width = tile.values.width();
  return Serialised(Bands<v1::MaskPart>(width, 1, [&](v1::MaskPart& part) {
    Write(Band(tile.values.data(), part.rows()), width, 1, encoding, part.mutable_values(),
          part.mutable_packed_values());
  }));
}

absl::StatusOr<MaskTile> DecodeParts(Parts<v1::MaskPart> parts, const TileAddress& address) {
  TERRANE_ASSIGN_OR_RETURN(const Rect samples, SamplesOf(parts, address));
  MaskTile tile = {Grid<uint8_t>(samples)};
  for (const v1::MaskPart* part : parts) {
    TERRANE_RETURN_IF_ERROR(Read(part->values(), part->packed_values(), samples.width, 1,
                                 Band(tile.values.data(), part->rows())));
  }
  return tile;
}

EncodedTile EncodeParts(const ImageTile& tile, v1::Encoding encoding) {
  const int width = tile.pixels.width();
  return Serialised(Bands<v1::ImagePart>(width, 4, [&](v1::ImagePart& part) {
    Write(Band(tile.bytes().data(), part.rows(), 4), width, 4, encoding, part.mutable_pixels(),
          part.mutable_packed_pixels());
  }));
}

absl::StatusOr<ImageTile> DecodeParts(Parts<v1::ImagePart> parts, const TileAddress& address) {
  TERRANE_ASSIGN_OR_RETURN(const Rect samples, SamplesOf(parts, address));
  ImageTile tile = {Grid<std::array<uint8_t, 4>>(samples)};
  for (const v1::ImagePart* part : parts) {
    TERRANE_RETURN_IF_ERROR(Read(part->pixels(), part->packed_pixels(), samples.width, 4,
                                 Band(reinterpret_cast<uint8_t*>(tile.pixels.data()), part->rows(), 4)));
  }
  return tile;
}

EncodedTile EncodeParts(const WaterTile& tile, v1::Encoding encoding) {
  const int width = tile.level.width();
  auto parts = Bands<v1::WaterPart>(width, 2 * sizeof(float) + 2, [&](v1::WaterPart& part) {
    const v1::Rows& rows = part.rows();
    Write(Band(tile.level.data(), rows), width, encoding, part.mutable_levels(),
          part.mutable_packed_levels());
    Write(Band(tile.depth.data(), rows), width, encoding, part.mutable_depths(),
          part.mutable_packed_depths());
    Write(Band(tile.flow_x.data(), rows), width, 1, encoding, part.mutable_flow_x(),
          part.mutable_packed_flow_x());
    Write(Band(tile.flow_z.data(), rows), width, 1, encoding, part.mutable_flow_z(),
          part.mutable_packed_flow_z());
  });
  AddRivers(tile.rivers, parts);
  return Serialised(parts);
}

absl::StatusOr<WaterTile> DecodeParts(Parts<v1::WaterPart> parts, const TileAddress& address) {
  TERRANE_ASSIGN_OR_RETURN(const Rect samples, SamplesOf(parts, address));
  WaterTile tile = {Grid<float>(samples), Grid<float>(samples), Grid<int8_t>(samples), Grid<int8_t>(samples)};
  for (const v1::WaterPart* part : parts) {
    const v1::Rows& rows = part->rows();
    const int width = samples.width;
    TERRANE_RETURN_IF_ERROR(
        Read(part->levels(), part->packed_levels(), width, Band(tile.level.data(), rows)));
    TERRANE_RETURN_IF_ERROR(
        Read(part->depths(), part->packed_depths(), width, Band(tile.depth.data(), rows)));
    TERRANE_RETURN_IF_ERROR(
        Read(part->flow_x(), part->packed_flow_x(), width, 1, Band(tile.flow_x.data(), rows)));
    TERRANE_RETURN_IF_ERROR(
        Read(part->flow_z(), part->packed_flow_z(), width, 1, Band(tile.flow_z.data(), rows)));
    Copy(part->rivers(), tile.rivers);
  }
  return tile;
}

EncodedTile EncodeParts(const RaysTile& tile, v1::Encoding encoding) {
  const int width = tile.heights.width();
  auto parts = Bands<v1::RaysPart>(width, 2 * sizeof(float) + 1, [&](v1::RaysPart& part) {
    const v1::Rows& rows = part.rows();
    part.set_cell_size(tile.cell_size);
    Write(Band(tile.heights.data(), rows), width, encoding, part.mutable_heights(),
          part.mutable_packed_heights());
    Write(Band(tile.marks.data(), rows), width, 1, encoding, part.mutable_marks(),
          part.mutable_packed_marks());
    if (tile.levels.empty()) return;
    Write(Band(tile.levels.data(), rows), width, encoding, part.mutable_levels(),
          part.mutable_packed_levels());
  });
  AddShapes(tile, parts);
  if (!tile.volume.empty()) {
    for (const std::string& volume : EncodeParts(tile.volume, encoding).parts)
      parts.emplace_back().mutable_volume()->ParseFromString(volume);
  }
  return Serialised(parts);
}

absl::StatusOr<RaysTile> DecodeParts(Parts<v1::RaysPart> parts, const TileAddress& address) {
  TERRANE_ASSIGN_OR_RETURN(const Rect samples, SamplesOf(parts, address));
  const v1::RaysPart& first = *parts.front();
  RaysTile tile = {first.cell_size(), Grid<float>(samples), Grid<uint8_t>(samples)};
  if (!first.levels().empty() || !first.packed_levels().empty()) tile.levels = Grid<float>(samples);
  std::vector<const v1::VolumePart*> volume;
  for (const v1::RaysPart* part : parts) {
    volume.push_back(&part->volume());
    Copy(part->solids(), tile.solids);
    Copy(part->slabs(), tile.slabs);
    if (!part->has_rows()) continue;
    const v1::Rows& rows = part->rows();
    const int width = samples.width;
    TERRANE_RETURN_IF_ERROR(
        Read(part->heights(), part->packed_heights(), width, Band(tile.heights.data(), rows)));
    TERRANE_RETURN_IF_ERROR(
        Read(part->marks(), part->packed_marks(), width, 1, Band(tile.marks.data(), rows)));
    if (tile.levels.empty()) continue;
    TERRANE_RETURN_IF_ERROR(
        Read(part->levels(), part->packed_levels(), width, Band(tile.levels.data(), rows)));
  }
  TERRANE_ASSIGN_OR_RETURN(tile.volume, DecodeVolume(volume, /*for_drawing=*/false));
  if (!CanBeIndexed(tile)) return Mismatch();
  IndexForRays(tile);
  return tile;
}

}  // namespace terrane
