#include <fmt/format.h>

#include "client/cli/commands.h"
#include "client/cli/places.h"
#include "client/cli/session.h"
#include "core/base/status_macros.h"
#include "support/json.h"

namespace terrane::cli {
namespace {

// The names whose weight is above 0, each with its share of `whole`.
template <class Info, class Weight>
std::string Shares(const std::vector<Info>& infos, const std::vector<Weight>& weights, float whole,
                   bool as_json) {
  std::vector<std::string> items;
  for (size_t i = 0; i < infos.size(); ++i) {
    const float share = static_cast<float>(weights[i]) / whole;
    if (share < 0.0005f) continue;
    items.push_back(as_json ? fmt::format("{}: {:.3f}", JsonString(infos[i].name), share)
                            : fmt::format("{} {:.0f}%", infos[i].name, 100 * share));
  }
  return items.empty() && !as_json ? "none" : fmt::format("{}", fmt::join(items, ", "));
}

std::string AsJson(Point at, const Probe& probe, const WorldInfo& world) {
  return fmt::format(
      R"({{"at": [{}, {}], "height": {}, "normal": [{}, {}, {}], "slope": {}, "water_level": {}, "water_depth": {}, )"
      R"("surface": {}, "surfaces": {{{}}}, "biome": {}, "biomes": {{{}}}, )"
      R"("temperature": {}, "moisture": {}, "sun": {}, "soil": {}}})",
      at.x, at.z, static_cast<double>(probe.height), probe.normal.x, probe.normal.y, probe.normal.z,
      probe.slope, probe.water_level ? fmt::format("{}", static_cast<double>(*probe.water_level)) : "null",
      probe.water_depth, JsonString(world.surfaces[probe.surface].name),
      Shares(world.surfaces, probe.surface_weights, 255, true),
      probe.biome ? JsonString(world.biomes[*probe.biome].name) : "null",
      Shares(world.biomes, probe.biome_weights, 1, true), probe.temperature, probe.moisture, probe.sun,
      probe.soil);
}

std::string AsText(Point at, const Probe& probe, const WorldInfo& world) {
  return fmt::format(
      "at       {}, {}\nheight   {:.3f} m\nslope    {:.1f} degrees, normal {:.3f}, {:.3f}, {:.3f}\nwater    "
      "{}\n"
      "surface  {}\nbiome    {}\nclimate  {:.1f} C, moisture {:.2f}, sun {:.2f}, {:.2f} m of soil",
      at.x, at.z, probe.height, probe.slope, probe.normal.x, probe.normal.y, probe.normal.z,
      probe.water_level ? fmt::format("{:.2f} m deep, level {:.3f} m", probe.water_depth, *probe.water_level)
                        : "none",
      Shares(world.surfaces, probe.surface_weights, 255, false),
      Shares(world.biomes, probe.biome_weights, 1, false), probe.temperature, probe.moisture, probe.sun,
      probe.soil);
}

bool Fits(const Probe& probe, const WorldInfo& world) {
  return probe.surface_weights.size() == world.surfaces.size() &&
         probe.biome_weights.size() == world.biomes.size() &&
         static_cast<size_t>(probe.surface) < world.surfaces.size() &&
         (!probe.biome || static_cast<size_t>(*probe.biome) < world.biomes.size());
}

absl::Status RunProbe(const Arguments& arguments) {
  std::vector<Point> points;
  for (const std::string& text : arguments.All("--at")) {
    Arguments one;
    one.Set("--at", {text});
    TERRANE_ASSIGN_OR_RETURN(points.emplace_back(), ReadPoint(one, "--at"));
  }
  TERRANE_ASSIGN_OR_RETURN(const Session session, OpenSession(arguments));
  TERRANE_ASSIGN_OR_RETURN(const std::vector<Probe> probes,
                           session.client.Probe(points, session.Reading(/*bulk=*/false)));
  const WorldInfo& world = session.world.info;
  for (size_t i = 0; i < points.size(); ++i) {
    if (!Fits(probes[i], world)) return absl::DataLossError("the server sent an unknown surface or biome");
    const bool as_json = arguments.Has("--json");
    fmt::print("{}{}\n", i > 0 && !as_json ? "\n" : "",
               (as_json ? AsJson : AsText)(points[i], probes[i], world));
  }
  return absl::OkStatus();
}

}  // namespace

Command ProbeCommand() {
  return {.name = "probe",
          .summary = "Print the height, slope, water, surface, biome and climate at a place",
          .examples =
              "  terrane probe --at 120,-45.5\n"
              "  terrane probe --at 0,0 --at 500,0 --json",
          .options = {{.name = "--at",
                       .value = "X,Z",
                       .help = "In metres. Repeat it for more places; --json then gives one object a line",
                       .required = true,
                       .repeated = true}},
          .run = RunProbe};
}

}  // namespace terrane::cli
