#include "core/settlement/templates.h"

#include "core/formats/toml/toml.h"

namespace terrane::settle {
namespace {

constexpr std::string_view kStock = R"(
species = [
  { name = "house", kind = "building", footprint = [10, 7], height = 7, scale = [0.85, 1.15], variants = 4, color = "#a4654a" },
  { name = "cottage", kind = "building", footprint = [8, 5.5], height = 5, scale = [0.9, 1.1], variants = 4, color = "#a8895a" },
  { name = "townhouse", kind = "building", footprint = [8, 10], height = 10, scale = [0.9, 1.1], variants = 4, color = "#9a5642" },
  { name = "barn", kind = "building", footprint = [15, 8], height = 8, scale = [0.9, 1.1], variants = 2, color = "#7c5a40" },
  { name = "inn", kind = "building", footprint = [15, 10], height = 9, scale = 1, color = "#8e4c3c" },
  { name = "hall", kind = "building", footprint = [11, 21], height = 19, scale = 1, color = "#7d7f86" },
  { name = "well", kind = "building", footprint = [2, 2], height = 2.5, scale = 1, color = "#86827a" },
  { name = "tent", kind = "building", footprint = [3, 4], height = 2.2, scale = [0.9, 1.2], variants = 3, color = "#cfc4a4" },
  { name = "campfire", kind = "building", footprint = [1.2, 1.2], height = 0.5, scale = 1, color = "#4a4038" },
  { name = "ruined_tower", kind = "building", footprint = [7, 7], height = 12, scale = 1, color = "#85837c" },
  { name = "ruined_wall", kind = "building", footprint = [9, 1.5], height = 3, scale = [0.7, 1.2], variants = 3, color = "#85837c" },
  { name = "headframe", kind = "building", footprint = [6, 6], height = 11, scale = 1, color = "#5e4c3c" },
  { name = "shed", kind = "building", footprint = [6, 4], height = 3.5, scale = [0.9, 1.2], variants = 2, color = "#756046" },
]
surface = [
  { name = "road", color = "#968874", texture = "road", where = { road = true } },
  { name = "yard", color = "#a39680", texture = "road", where = { settlement = "square", water_depth = [0, 0] } },
  { name = "grain", color = "#c2ae5e", texture = "dry_grass", where = { settlement = "grain", slope = [0, 0, 16, 22], water_depth = [0, 0], road = false } },
  { name = "tilled", color = "#7d6446", texture = "wet_soil", where = { settlement = "tilled", slope = [0, 0, 16, 22], water_depth = [0, 0], road = false } },
]
)";

const Value& Stock() {
  static const Value kTables = ParseToml(kStock, "settlement templates").value();
  return kTables;
}

}  // namespace

std::span<const Template> Templates() {
  using enum Role;
  using enum Trait;
  // clang-format off
  static const Template kTemplates[] = {
      {.name = "village", .spacing = 2000, .max_slope = 7, .prefers = {kWater, kFord, kBay, kPass},
       .road = RoadKind::kMain, .size = {14, 44}, .streets = 3, .square = 13, .gap = 5, .fields = 0.8,
       .buildings = {{kCenter, "well", {{1, 1}}}, {kCivic, "hall", {{1, 1}}}, {kCivic, "inn", {{0, 1}}},
                     {kHome, "house"}, {kHome, "cottage"}, {kFarm, "barn", {{2, 6}}}}},
      {.name = "hamlet", .spacing = 1500, .max_slope = 9, .prefers = {kWater, kPass},
       .road = RoadKind::kTrack, .size = {3, 9}, .streets = 2, .square = 0, .gap = 9, .fields = 1.3,
       .buildings = {{kCenter, "well", {{0, 1}}}, {kHome, "cottage"}, {kFarm, "barn", {{1, 3}}}}},
      {.name = "town", .spacing = 7000, .max_slope = 4, .prefers = {kWater, kFord, kBay},
       .road = RoadKind::kMain, .size = {90, 180}, .streets = 5, .square = 22, .gap = 3, .fields = 0.3,
       .buildings = {{kCenter, "well", {{1, 1}}}, {kCivic, "hall", {{1, 2}}}, {kCivic, "inn", {{2, 3}}},
                     {kHome, "townhouse", {{30, 70}}}, {kHome, "house"}, {kFarm, "barn", {{4, 8}}}}},
      {.name = "camp", .ending = "Camp", .spacing = 3000, .max_slope = 10, .prefers = {kWater, kPass},
       .road = RoadKind::kNone, .size = {3, 7}, .streets = 0, .square = 5, .gap = 3, .fields = 0,
       .buildings = {{kCenter, "campfire", {{1, 1}}}, {kHome, "tent"}}},
      {.name = "ruin", .ending = "Keep", .spacing = 4000, .max_slope = 12, .prefers = {kHilltop},
       .road = RoadKind::kNone, .size = {3, 6}, .streets = 0, .square = 11, .gap = 4, .fields = 0,
       .buildings = {{kCenter, "ruined_tower", {{1, 1}}}, {kHome, "ruined_wall"}}},
      {.name = "mine", .ending = "Mine", .spacing = 5000, .max_slope = 14, .prefers = {kHillside},
       .road = RoadKind::kTrack, .size = {2, 5}, .streets = 0, .square = 9, .gap = 4, .fields = 0,
       .buildings = {{kCivic, "headframe", {{1, 1}}}, {kHome, "shed"}}},
  };
  // clang-format on
  return kTemplates;
}

const Value& StockSpecies() { return *Stock().Find("species"); }
const Value& StockSurfaces() { return *Stock().Find("surface"); }

}  // namespace terrane::settle
