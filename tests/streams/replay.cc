// Gives the stream on standard input to the C++ reader, and prints what README.md describes.
#include <fmt/core.h>

#include <iostream>
#include <span>

#include "absl/strings/escaping.h"
#include "client/cpp/stream_reader.h"

namespace terrane::client {
namespace {

std::string NameOf(const StreamedTile& tile) {
  return fmt::format("{} {},{},{}", tile.feed, tile.address.x, tile.address.z, tile.address.lod);
}

struct ArrayPrinter {
  std::string tile_name;

  void Print(std::string_view name, const auto& values) const {
    const std::span bytes = std::as_bytes(std::span(values.data(), values.size()));
    if (bytes.empty()) return;
    fmt::print("{} {} {}\n", name, tile_name,
               absl::Base64Escape({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  }

  // No recording has the other kinds.
  void operator()(const auto& /*tile*/) const {}
  void operator()(const HeightTile& tile) const { Print("heights", tile.heights); }
  void operator()(const SplatTile& tile) const { Print("samples", tile.weights); }
  void operator()(const MaskTile& tile) const { Print("samples", tile.values); }
  void operator()(const ImageTile& tile) const { Print("samples", tile.pixels); }
  void operator()(const NavTile& tile) const {
    for (const std::string& bytes : tile.detour_tiles) Print("detour", bytes);
  }
  void operator()(const VegetationTile& tile) const {
    std::vector<uint64_t> ids;
    std::vector<float> numbers;
    for (const Instance& one : tile.instances) {
      ids.push_back(one.id);
      numbers.insert(numbers.end(), {static_cast<float>(one.species), one.x, one.y, one.z, one.yaw, one.scale,
                                     one.tilt_x, one.tilt_z, static_cast<float>(one.variant), one.tint});
    }
    Print("ids", ids);
    Print("instances", numbers);
  }
  void operator()(const WaterTile& tile) const {
    Print("heights", tile.level);
    Print("depths", tile.depth);
    Print("flow_x", tile.flow_x);
    Print("flow_z", tile.flow_z);
    for (const RiverLine& river : tile.rivers) Print("river", river.points);
  }
  void operator()(const MeshTile& tile) const {
    Print("positions", tile.positions);
    Print("indices", tile.indices);
    Print("normals", tile.normals);
    Print("uvs", tile.uvs);
    Print("colors", tile.colors);
  }
  void operator()(const GeometryTile& tile) const {
    Print("positions", tile.positions);
    Print("indices", tile.indices);
    Print("areas", tile.areas);
    std::vector<float> numbers;
    for (const Obstacle& one : tile.obstacles)
      numbers.insert(numbers.end(), {one.x, one.y, one.z, one.half_x, one.half_z, one.height, one.yaw});
    Print("obstacles", numbers);
  }
};

// False if the reader refuses the message.
bool Take(const std::string& bytes, StreamReader& reader) {
  v1::StreamViewResponse response;
  if (!response.ParseFromString(bytes)) return false;
  const absl::StatusOr<std::optional<ViewStep>> read = reader.Read(response);
  if (!read.ok()) return false;
  const ViewStep step = read->value_or(ViewStep());
  for (const StreamedTilePtr& tile : step.drop) fmt::print("drop {}\n", NameOf(*tile));
  for (const StreamedTilePtr& tile : step.show) {
    fmt::print("show {}\n", NameOf(*tile));
    const ArrayPrinter printer{NameOf(*tile)};
    printer.Print("error", tile->error.message());
    std::visit(printer, tile->data);
  }
  return true;
}

void Replay() {
  StreamReader reader(nullptr);
  uint32_t size = 0;
  for (int index = 0; std::cin.read(reinterpret_cast<char*>(&size), sizeof(size)); ++index) {
    std::string bytes(size, '\0');
    std::cin.read(bytes.data(), size);
    if (Take(bytes, reader)) continue;
    fmt::print("refuse {}\n", index);
    break;
  }
  reader.Interrupt();
  v1::StreamViewRequest request;
  reader.AddResumption(request);
  for (const v1::HeldTile& held : request.held())
    fmt::print("hold {} {} {} {}\n", held.id(), held.feed(), held.key(), held.bytes());
}

}  // namespace
}  // namespace terrane::client

int main() { terrane::client::Replay(); }
