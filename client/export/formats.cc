#include "client/export/formats.h"

#include <fmt/core.h>

#include "core/base/status_macros.h"
#include "support/json.h"

namespace terrane::exports {

absl::Status ExportDetour(Job&), ExportGeoTiff(Job&), ExportGltf(Job&), ExportGodot(Job&), ExportUnity(Job&),
    ExportUnreal(Job&);

namespace {

constexpr Format kFormats[] = {
    {"unity", ExportUnity, "--samples --range --profile"},
    {"unreal", ExportUnreal, "--range --profile"},
    {"godot", ExportGodot, "--range --profile --season"},
    {"gltf", ExportGltf, "--max-error --profile"},
    {"geotiff", ExportGeoTiff, "--profile"},
    {"detour", ExportDetour, "--agent --origin"},
};

template <class Items, class Details>
std::string Describe(const Items& items, Details details) {
  std::vector<std::string> objects;
  for (const auto& item : items) {
    objects.push_back(fmt::format(R"({{"name": {}, "color": "#{:02x}{:02x}{:02x}", {}}})",
                                  JsonString(item.name), item.color.red, item.color.green, item.color.blue,
                                  details(item)));
  }
  return JsonList(objects);
}

}  // namespace

std::span<const Format> Formats() { return kFormats; }

absl::Status Export(const Format& format, Job& job) {
  TERRANE_RETURN_IF_ERROR(format.write(job));
  const WorldInfo& world = job.world();
  const Rect& samples = job.samples;
  Members& members = job.manifest.members;
  members.insert(members.begin(),
                 {{"format", JsonString(format.name)},
                  {"world", JsonString(world.name)},
                  {"revision", std::to_string(job.source.reading.revision->number)},
                  {"lod", std::to_string(job.source.lod)},
                  {"spacing", fmt::format("{}", job.spacing())},
                  {"samples", fmt::format("[{}, {}]", samples.width, samples.height)},
                  {"area", fmt::format("[[{}, {}], [{}, {}]]", job.Metres(samples.x), job.Metres(samples.z),
                                       job.Metres(samples.end_x() - 1), job.Metres(samples.end_z() - 1))},
                  {"sea_level", world.sea_level ? fmt::format("{}", *world.sea_level) : "null"}});
  job.manifest.Add("surfaces", Describe(world.surfaces, [](const SurfaceInfo& surface) {
                     return fmt::format(R"("texture": {}, "normal_texture": {}, "tiling": {})",
                                        JsonString(surface.texture), JsonString(surface.normal_texture),
                                        surface.tiling);
                   }));
  job.manifest.Add("species", Describe(world.species, [](const SpeciesInfo& species) {
                     return fmt::format(R"("height": {}, "radius": {}, "variants": {})", species.height,
                                        species.radius, species.variants);
                   }));
  job.manifest.Add("covers", Describe(world.covers, [](const CoverInfo& cover) {
                     return fmt::format(R"("density": {}, "height": {})", cover.density, cover.height);
                   }));
  return job.folder.status();
}

}  // namespace terrane::exports
