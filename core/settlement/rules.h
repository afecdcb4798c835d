// What a recipe says about settlements and roads, and the ground that they are made on.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/biome/biome_tables.h"
#include "core/field/ground.h"
#include "core/mask/recipe_context.h"

namespace terrane::settle {

// In rising order of traffic.
enum class RoadKind : uint8_t { kNone, kStreet, kTrack, kMain };
inline constexpr std::string_view kRoadKindNames[] = {"none", "street", "track", "main"};

// In the order in which they get their plots.
enum class Role : uint8_t { kCenter, kCivic, kHome, kFarm };

// What draws people to a place.
enum class Trait : uint8_t { kWater, kFord, kBay, kPass, kHilltop, kHillside };

// From the smallest settlement of a table to the largest.
struct Count {
  int least = 0;
  int most = 0;

  // `growth` runs from 0 to 1.
  int At(float growth) const {
    return least + static_cast<int>(growth * static_cast<float>(most - least) + 0.5f);
  }
};

struct BuildingRules {
  Role role = Role::kHome;
  std::optional<Count> count;  // Homes without one share what the others leave of the size.
  std::string name;            // These are all its species'.
  uint32_t species = 0;
  uint64_t seed = 0;
  Point footprint;
  float least_scale = 1;
  float most_scale = 1;
};

// One [[settlement]] table. Lengths are in metres.
struct SettlementRules {
  std::string name;
  uint64_t seed = 0;
  std::optional<Point> at;
  std::vector<std::string> names;  // Empty for made-up ones.
  std::string_view ending;         // Follows a made-up name, as in "Alder Camp".
  double spacing = 0;
  float max_grade = 0;  // Rise over run, of its site.
  std::vector<Trait> prefers;
  FieldPtr where;  // Null for anywhere.
  std::vector<Point> forbidden;
  RoadKind road = RoadKind::kNone;
  bool is_hub = false;  // It has a territory, and links to its neighbours. See district.h.

  Count size;
  std::vector<BuildingRules> buildings;
  int streets = 0;    // That leave its centre.
  double square = 0;  // Radius.
  double gap = 0;     // Between neighbouring buildings at its centre.
  float fields = 0;   // For each home.

  // What its buildings stay within.
  double Radius(int homes) const;
  double MostRadius() const { return Radius(size.most); }
};

// Metres beyond a settlement's radius within which its fields and its clearing lie.
inline constexpr double kFieldBelt = 340;

struct RoadRules {
  bool joins = false;  // Whether there is a [roads] table. Streets follow the rest even if not.
  float max_grade = 0;
  double reach = 0;  // The furthest apart that two are joined.
  float main_width = 0;
  float track_width = 0;
  float street_width = 0;
  float longest_bridge = 0;
  bool tunnels = false;

  float WidthOf(RoadKind kind) const {
    return kind == RoadKind::kMain ? main_width : kind == RoadKind::kTrack ? track_width : street_width;
  }
  // No road of a hub goes further from it.
  double territory() const { return 0.6 * reach; }
};

// The world before anyone lived in it.
struct Wilderness {
  GroundSource ground;
  std::function<std::vector<RiverCourse>(const Region&, StepContext&)> drawn_rivers;
  FeatureSource drawn;  // The recipe's own roads are among these.
};

// All that the steps of this folder read. Immutable.
struct Country : Wilderness {
  Key digest;
  uint64_t seed = 0;
  double cell_size = 1;
  float sea_level = kNoWater;
  std::vector<SettlementRules> tables;  // Of two sites that are too close, that of the earlier table stays.
  RoadRules roads;

  // Metres of level ground that a surface needs beside it, so that every quad under it is level.
  double verge() const { return std::max(0.75 * cell_size, 0.5); }
  // Describes the step `name` for one of many things.
  template <class... Values>
  StepInfo StepFor(std::string_view name, const Values&... which) const {
    return {.key = MakeKey(name, digest, which...), .name = name, .working_bytes = size_t{4} << 20};
  }
};
using CountryPtr = std::shared_ptr<const Country>;

// Reads [[settlement]] and [roads]. Null if there is no settlement. `species` is in the world's order, and
// gains the stock ones that the templates need. `merged` keeps tables that it refers to. The biomes have been
// read.
CountryPtr ReadCountry(Section& root, RecipeContext& recipe, Wilderness wilderness,
                       std::vector<TableGroup>& species, std::deque<Value>& merged);

}  // namespace terrane::settle
