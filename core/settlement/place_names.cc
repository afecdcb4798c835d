#include "core/settlement/place_names.h"

#include <array>

namespace terrane::settle {
namespace {

// clang-format off
constexpr std::array<std::string_view, 128> kFirstParts = {
    "Alder", "Amber", "Apple", "Arden", "Ash", "Aspen", "Badger", "Barley", "Barrow", "Beacon", "Beech", "Bell",
    "Birch", "Black", "Bracken", "Bram", "Briar", "Bright", "Broad", "Broom", "Buck", "Calder", "Chalk", "Cherry",
    "Clay", "Clover", "Cold", "Copper", "Corn", "Crane", "Crow", "Dar", "Deep", "Dove", "Drake", "Dun",
    "Eagle", "Elder", "Elm", "Ember", "Fair", "Fallow", "Far", "Fen", "Fern", "Finch", "Flax", "Flint",
    "Fox", "Gold", "Goose", "Gorse", "Green", "Grey", "Hale", "Hare", "Hart", "Hawk", "Hay", "Hazel",
    "Heath", "Heron", "Holly", "Honey", "Ivy", "Kel", "Kings", "Kite", "Lamb", "Lang", "Lark", "Laven",
    "Linden", "Little", "Long", "Maple", "Marl", "Merry", "Mill", "Mist", "Moor", "Moss", "Nettle", "New",
    "Oak", "Oat", "Old", "Otter", "Ox", "Pen", "Pine", "Plum", "Queens", "Raven", "Red", "Reed",
    "Ring", "Rook", "Rose", "Rowan", "Rush", "Rye", "Salt", "Sand", "Sedge", "Shep", "Silver", "Sloe",
    "Sorrel", "Stag", "Stan", "Summer", "Swan", "Tansy", "Thistle", "Thorn", "Tor", "Under", "Wether", "Wheat",
    "White", "Willow", "Winter", "Withy", "Wolf", "Wren", "Yarrow", "Yew"};
// For no trait, and then in the order of Trait.
constexpr std::string_view kLastParts[][4] = {
    {"ton", "ham", "field", "stead"}, {"brook", "well", "beck", "wick"}, {"ford", "wade", "ford", "bury"},
    {"haven", "hythe", "strand", "port"}, {"gate", "gap", "saddle", "cross"}, {"crest", "top", "down", "law"},
    {"side", "combe", "bank", "cliff"}};
// clang-format on

}  // namespace

std::string NameOf(const Country& country, const Site& site) {
  const SettlementRules& table = country.tables[site.table];
  const uint64_t dice = SubSeed(site.id, "name");
  if (!table.names.empty()) return table.names[dice % table.names.size()];
  // An odd multiplier shuffles the 64 cells of a block, and each of them has two first parts.
  const auto cell = static_cast<uint64_t>((site.cell_x & 7) * 8 + (site.cell_z & 7));
  std::string name(kFirstParts[(cell * 37 + table.seed) % 64 * 2 + dice % 2]);
  if (!table.ending.empty()) return name.append(" ").append(table.ending);
  const std::string_view last = kLastParts[site.trait ? static_cast<int>(*site.trait) + 1 : 0][dice / 2 % 4];
  if (name.back() == last.front()) name.pop_back();
  return name.append(last);
}

}  // namespace terrane::settle
