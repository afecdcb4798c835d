#include <fmt/format.h>

#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/places.h"
#include "client/cli/session.h"
#include "core/base/status_macros.h"
#include "support/json.h"

namespace terrane::cli {
namespace {

// The names whose weight is above 0, each with its share of `whole`.
template <class Info, class Weight>
Json Shares(const std::vector<Info>& infos, const std::vector<Weight>& weights, double whole) {
  Json shares = Json::object();
  for (size_t i = 0; i < infos.size(); ++i) {
    if (const double share = Rounded(weights[i] / whole, 3); share > 0) shares[infos[i].name] = share;
  }
  return shares;
}

std::string Percentages(const Json& shares) {
  std::vector<std::string> items;
  for (const auto& share : shares.items())
    items.push_back(fmt::format("{} {:.0f}%", share.key(), 100 * share.value().get<double>()));
  return items.empty() ? "none" : fmt::format("{}", fmt::join(items, ", "));
}

// Heights are widened, so that all the digits of their 1/1024 m steps show.
Json AsJson(Point at, const Probe& probe, const WorldInfo& world) {
  return {{"at", {at.x, at.z}},
          {"height", double{probe.height}},
          {"normal", {probe.normal.x, probe.normal.y, probe.normal.z}},
          {"slope", probe.slope},
          {"water_level", std::optional<double>(probe.water_level)},
          {"water_depth", probe.water_depth},
          {"surface", world.surfaces[probe.surface].name},
          {"surfaces", Shares(world.surfaces, probe.surface_weights, 255)},
          {"biome", probe.biome ? Json(world.biomes[*probe.biome].name) : Json()},
          {"biomes", Shares(world.biomes, probe.biome_weights, 1)},
          {"temperature", probe.temperature},
          {"moisture", probe.moisture},
          {"sun", probe.sun},
          {"soil", probe.soil}};
}

std::string AsText(Point at, const Probe& probe, const WorldInfo& world) {
  return fmt::format(
      "at       {}, {}\nheight   {:.3f} m\nslope    {:.1f} degrees, normal {:.3f}, {:.3f}, {:.3f}\nwater    "
      "{}\n"
      "surface  {}\nbiome    {}\nclimate  {:.1f} C, moisture {:.2f}, sun {:.2f}, {:.2f} m of soil\n",
      at.x, at.z, probe.height, probe.slope, probe.normal.x, probe.normal.y, probe.normal.z,
      probe.water_level ? fmt::format("{:.2f} m deep, level {:.3f} m", probe.water_depth, *probe.water_level)
                        : "none",
      Percentages(Shares(world.surfaces, probe.surface_weights, 255)),
      Percentages(Shares(world.biomes, probe.biome_weights, 1)), probe.temperature, probe.moisture, probe.sun,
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
  TERRANE_ASSIGN_OR_RETURN(const Session session, OpenOrStartSession(arguments));
  TERRANE_ASSIGN_OR_RETURN(const std::vector<Probe> probes,
                           session.client.Probe(points, session.Reading(/*bulk=*/false)));
  const WorldInfo& world = session.world.info;
  for (size_t i = 0; i < points.size(); ++i) {
    if (!Fits(probes[i], world)) return absl::DataLossError("the server sent an unknown surface or biome");
    TERRANE_RETURN_IF_ERROR(Report(arguments, AsJson(points[i], probes[i], world),
                                   (i > 0 ? "\n" : "") + AsText(points[i], probes[i], world)));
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
          .options = {Required(Repeated(
              {"--at", "X,Z", "In metres. Repeat it for more places; --json then gives one object a line"}))},
          .run = RunProbe};
}

}  // namespace terrane::cli
