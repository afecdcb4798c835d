// Where settlements are.
//
// Each table cuts the world into cells, and each cell offers its best spot on rough ground. A spot is settled
// unless a better one, or one of an earlier table, is too close. That holds whether or not the better one is
// settled itself, so no dispute leads to another.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/settlement/land.h"

namespace terrane::settle {

// Metres from its seat within which a settlement's centre lies.
inline constexpr double kCenterShift = 100;

struct Site {
  uint64_t id = 0;
  size_t table = 0;
  int64_t cell_x = 0;
  int64_t cell_z = 0;
  Point seat;  // Territories and spacing go by this.
  float score = 0;
  std::optional<Trait> trait;  // The one that drew people most.
  float growth = 0;            // From 0, the smallest of its table, to 1.
  double radius = 0;           // Around its centre, of its buildings.

  // Around its seat, of its buildings wherever its centre is.
  double extent = 0;
};

// Those with a seat in the box, of the tables that are wanted, by id. Of no use if the context is stopped.
std::vector<Site> SitesIn(const CountryPtr& country, const Box& box, StepContext& context,
                          const std::function<bool(const SettlementRules&)>& wanted);
inline bool IsHub(const SettlementRules& table) { return table.is_hub; }
inline bool IsNoHub(const SettlementRules& table) { return !table.is_hub; }
inline bool IsAny(const SettlementRules&) { return true; }

struct Center {
  Point at;
  float height = 0;
};
inline size_t ByteSize(const Center&) { return 0; }

// The best place near its seat, on finer ground. Of no use if the context is stopped.
Center CenterOf(const CountryPtr& country, const Site& site, StepContext& context);

}  // namespace terrane::settle
