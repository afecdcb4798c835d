#include "core/ecology/profiles.h"

#include <algorithm>
#include <set>
#include <string>

#include "core/ecology/competition.h"

namespace terrane {

std::vector<ProfileInfo> ReadProfiles(Section& root) {
  constexpr size_t kMaxProfiles = 32;
  const ProfileInfo pc{"pc", 1, 16000, 2000, 400, 150};
  std::vector<ProfileInfo> profiles{
      pc, {"console", 0.7f, 10000, 1200, 250, 100}, {"mobile", 0.3f, 4000, 500, 100, 40}};
  std::set<std::string> names;
  for (Section& section :
       root.Tables({"profile", "Quality profiles, beside pc, console and mobile."}, kMaxProfiles)) {
    const std::string name = section.Name({"name", "A built-in name changes that profile.", kRequired});
    if (!names.insert(name).second) section.Refuse("name", "a name that no other profile has");
    auto profile = std::ranges::find(profiles, name, &ProfileInfo::name);
    if (profile == profiles.end()) profile = profiles.insert(profiles.end(), pc);
    profile->name = name;
    const auto read = [&](std::string_view key, std::string_view doc, float& value, Limits limits) {
      value = section.Float({key, doc}, value, limits);
    };
    read("density", "The share kept of covers, and of instances that are not solid.", profile->density,
         kShare);
    read("view_distance", "Metres to which the ground is drawn.", profile->view_distance, kLengthsOrZero);
    read("tree_distance", "The same for trees and buildings.", profile->tree_distance, kLengthsOrZero);
    read("bush_distance", "The same for bushes, rocks and resources.", profile->bush_distance,
         kLengthsOrZero);
    read("cover_distance", "The same for grass and flowers.", profile->cover_distance, kLengthsOrZero);
    section.Finish();
  }
  return profiles;
}

absl::StatusOr<float> ProfileDensity(const WorldInfo& world, std::string_view name) {
  if (name.empty()) return 1.0f;
  for (const ProfileInfo& profile : world.profiles) {
    if (profile.name == name) return profile.density;
  }
  return absl::NotFoundError(NoneNamed("profile", name, world.profiles, &ProfileInfo::name));
}

VegetationTile Thinned(const VegetationTile& tile, const std::vector<SpeciesInfo>& species, float density) {
  VegetationTile thinned;
  std::ranges::copy_if(tile.instances, std::back_inserter(thinned.instances), [&](const Instance& instance) {
    return species[instance.species].solid() || DrawOf(instance.id, Draw::kProfile) < density;
  });
  return thinned;
}

}  // namespace terrane
