// The streets, plots and fields of a district's settlements, laid out on coarse land around its roads.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/settlement/district.h"

namespace terrane::settle {

// One building and its garden.
struct Plot {
  uint64_t id = 0;      // Also its building's.
  size_t building = 0;  // Among its table's.
  Outline outline;
  Point center;  // The rest are the building's.
  Point front;   // Towards its street or the square.
  Point half;    // Of its footprint: across its front, and from front to back.
  float scale = 1;
  float height = 0;  // Of the coarse land.
  int station = -1;  // That it is entered from, unless that is a drawn road.
  bool on_square = false;
};

enum class Crop : uint8_t { kPasture, kGrain, kTilled };
inline constexpr std::string_view kCropNames[] = {"pasture", "grain", "tilled"};

struct Farmland {
  uint64_t id = 0;
  Crop crop = Crop::kPasture;
  Outline outline;
  std::vector<float> heights;  // Of the coarse land at its corners.
};

struct Settlement {
  Site site;
  int station = 0;  // At its centre.
  Point center;
  double square = 0;  // Its radius, which water may have made less than its table's.
  std::vector<Plot> plots;
  std::vector<Farmland> fields;
};

// One part of a district: a settlement, a junction or a length of road. Each part's works are made alone, so
// a tile needs the finest ground only nearby.
struct Layout {
  Key key;          // Tells it from all others of its country.
  Network network;  // The plan's, and then the streets. A way that goes on in the next part keeps its id.
  std::vector<Settlement> settlements;
  std::vector<Box> built;  // These hold all of its ground that is moved,
  Box bounds;              // and this its fields and clearings too.
};
using Layouts = std::vector<std::shared_ptr<const Layout>>;

// Metres from the edge of a road or a pad within which its bank meets the ground.
inline constexpr float kWidestBank = 24;

// Metres around a footprint that are level, so that every quad under it is.
inline double PadMargin(const Country& country) { return 2 * country.verge(); }

// The parts of a district that may have something in a box. None if the context is stopped.
Layouts LayoutsIn(const CountryPtr& country, const Site& head, const Box& box, StepContext& context);

// Cuts the roads of a whole district at seams. It sets each part's network and settlements, and leaves out
// the stations that nothing uses.
std::vector<Layout> CutIntoParts(Layout whole);

// What the three stages of laying out one settlement share.
struct Township {
  // The side of a street, a road or the square, at one place.
  struct Kerb {
    Point at;
    Point away;
    int station = -1;
    double rank = 0;  // The lower, the sooner it is built on.
  };

  const Country& country;
  const SettlementRules& rules;
  const Land& land;
  Network& network;
  Settlement& settlement;
  Discs water;
  Discs roads;  // With their verges. A tag is a station.
  std::vector<Kerb> kerbs;

  double OutTo(Point at) const { return Apart(at, settlement.center); }
  uint64_t Dice(std::string_view purpose, uint64_t number) const {
    return SubSeed(SubSeed(settlement.site.id, purpose), number);
  }
  // Notes a road or a street for those who lay out the rest. `stations` is empty for a drawn road.
  void AddRoad(std::span<const Point> line, std::span<const int> stations, double width, double unpopularity);
};

// More streets than it will need. Those that no plot then faces are taken up again.
void LayStreets(Township& town);
void LayPlots(Township& town);
void TrimStreets(Township& town);
// `others` are the settlements around it.
void LayFields(Township& town, std::span<const Site> others);

}  // namespace terrane::settle
