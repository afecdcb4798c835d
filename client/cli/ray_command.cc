#include <fmt/core.h>

#include "absl/strings/numbers.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/places.h"
#include "client/cli/session.h"
#include "core/base/status_macros.h"
#include "support/json.h"

namespace terrane::cli {
namespace {

// In the order of HitKind.
constexpr std::string_view kHitWords[] = {"nothing",  "ground",   "water", "instance",
                                          "obstacle", "platform", "bridge"};

absl::StatusOr<Position> ReadRayEnd(const Arguments& arguments, const std::string& name) {
  const absl::StatusOr<PathEnd> end = ReadPathEnd(arguments, name);
  if (!end.ok() || !end->y) return arguments.Refuse(name, "X,Y,Z in metres, such as -120.5,40,300");
  return Position{end->at.x, *end->y, end->at.z};
}

template <class Info>
std::optional<std::string> NameAt(const std::vector<Info>& infos, std::optional<int> index) {
  if (!index || static_cast<size_t>(*index) >= infos.size()) return std::nullopt;
  return infos[*index].name;
}

absl::Status RunRay(const Arguments& arguments) {
  Ray ray{.water = arguments.Has("--water"), .ground_only = arguments.Has("--ground-only")};
  TERRANE_ASSIGN_OR_RETURN(ray.from, ReadRayEnd(arguments, "--from"));
  TERRANE_ASSIGN_OR_RETURN(ray.to, ReadRayEnd(arguments, "--to"));
  if (arguments.Has("--ignore") && !absl::SimpleAtoi(arguments.Text("--ignore"), &ray.ignore))
    return arguments.Refuse("--ignore", "the id of an instance, obstacle or platform");
  TERRANE_ASSIGN_OR_RETURN(const Session session, OpenOrStartSession(arguments));
  TERRANE_ASSIGN_OR_RETURN(const std::vector<RayHit> hits,
                           session.client.CastRays({&ray, 1}, session.Reading(/*bulk=*/false)));
  const RayHit& hit = hits.front();
  if (hit.clear()) {
    return Report(arguments, {{"hit", false}, {"distance", Rounded(hit.distance, 6)}},
                  fmt::format("Clear for all {:.2f} m.\n", hit.distance));
  }
  const auto kind = static_cast<size_t>(hit.what);
  const std::string_view what = kind < std::size(kHitWords) ? kHitWords[kind] : "unknown";
  const std::optional<std::string> surface = NameAt(session.world.info.surfaces, hit.surface);
  const std::optional<std::string> species = NameAt(session.world.info.species, hit.species);
  const auto [x, y, z] = hit.point;
  const Json json = {{"hit", true},
                     {"what", what},
                     {"point", {Rounded(x, 6), Rounded(y, 6), Rounded(z, 6)}},
                     {"distance", Rounded(hit.distance, 6)},
                     {"normal", {hit.normal.x, hit.normal.y, hit.normal.z}},
                     {"surface", surface},
                     {"id", hit.id == 0 ? Json() : Json(std::to_string(hit.id))},
                     {"species", species}};
  std::vector<std::vector<std::string>> rows = {
      {"hit", fmt::format("{}, after {:.2f} m", what, hit.distance)},
      {"point", fmt::format("{:.3f}, {:.3f}, {:.3f}", x, y, z)},
      {"normal", fmt::format("{:.3f}, {:.3f}, {:.3f}", hit.normal.x, hit.normal.y, hit.normal.z)}};
  if (surface) rows.push_back({"surface", *surface});
  if (species) rows.push_back({"species", *species});
  if (hit.id != 0) rows.push_back({"id", std::to_string(hit.id)});
  return Report(arguments, json, AsColumns(rows));
}

}  // namespace

Command RayCommand() {
  return {.name = "ray",
          .summary = "Print the first thing between two places, or that they are in sight of each other",
          .examples =
              "  terrane ray --from 0,3000,0 --to 0,-500,0 --water\n"
              "  terrane ray --from 10,52,10 --to 400,61,-80 --json",
          .options = {Required({"--from", "X,Y,Z", "The start, in metres"}),
                      Required({"--to", "X,Y,Z", "The end"}),
                      {"--water", "", "Stop at the surface of water too"},
                      {"--ground-only", "", "Pass through instances, obstacles, platforms and bridges"},
                      {"--ignore", "ID", "Pass through whatever has this id"}},
          .run = RunRay};
}

}  // namespace terrane::cli
