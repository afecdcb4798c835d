#include "support/export/instances.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "support/tile_files/tile_formats.h"

namespace terrane::exports {

std::array<double, 3> UpOf(const Instance& instance) {
  const double x = instance.tilt_x;
  const double z = instance.tilt_z;
  return {x, std::sqrt(std::max(0.0, 1 - x * x - z * z)), z};
}

void WriteInstances(Job& job, const Layers& layers, const std::vector<std::string>& files,
                    const std::function<InstanceRow(Point at, const Instance&)>& convert) {
  constexpr uint64_t kBatch = 8192;
  for (const std::string& file : files) {
    job.folder.Write(file).Append("id,species,prototype,x,y,z,yaw,scale,up_x,up_y,up_z,variant,tint\n");
  }
  const uint64_t count = layers.instances.size() / sizeof(PlacedInstance);
  std::vector<PlacedInstance> batch;
  for (uint64_t first = 0; first < count; first += kBatch) {
    batch.resize(std::min(kBatch, count - first));
    layers.instances.ReadAt(first * sizeof(PlacedInstance), batch.data(), BytesOf(batch).size());
    if (!job.folder.status().ok()) return;
    std::map<std::string, std::string> lines;
    for (const auto& [at, instance] : batch) {
      const auto [file, position, yaw, up] = convert(at, instance);
      lines[file] += fmt::format("{},{},{},{:.7f},{:.7f},{:.7f},{:.4f},{},{:.5f},{:.5f},{:.5f},{},{}\n",
                                 instance.id, CsvText(job.world().species[instance.species].name),
                                 instance.species, position[0], position[1], position[2], yaw, instance.scale,
                                 up[0], up[1], up[2], instance.variant, instance.tint);
    }
    for (const auto& [file, text] : lines) job.folder.Write(file).Append(text);
  }
  job.manifest.Add("instances", count);
}

}  // namespace terrane::exports
