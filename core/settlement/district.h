// Roads are made district by district.
//
// A *hub* is a settlement that is linked to its neighbours (links.h). Its *territory* is the land that is
// nearer to its seat than to any other hub's. Its *district* is that land with the lesser settlements on it.
// Any other settlement is a district by itself, without roads. Territories do not overlap and roads pass
// between them only at gates, so no district's roads depend on another's, and none can cross or run beside
// another's.
//
// Within a district the roads are a tree. Each branch starts at a gate, a lesser settlement or a drawn road,
// and ends where it first meets those before it. That is its *draft*. Its *plan* leaves out what leads only
// to a gate that the neighbour could not reach.
#pragma once

#include <memory>
#include <vector>

#include "core/settlement/network.h"
#include "core/settlement/sites.h"

namespace terrane::settle {

// A settlement in its district.
struct Member {
  Site site;
  int station = 0;  // At its centre.
};

struct Draft {
  // Its way's `from` is what it starts at, and its way ends on a station of an earlier one, or of a drawn
  // road.
  struct Branch {
    Way way;
    std::optional<Site> neighbour;  // If it starts at a gate.
  };

  std::vector<Station> stations;
  std::vector<Branch> branches;
  std::vector<Member> members;  // The head comes first.
  std::vector<Site> outsiders;  // The settlements around it.
};
size_t ByteSize(const Draft& draft);

Draft MakeDraft(const CountryPtr& country, const Site& head, StepContext& context);

struct Plan {
  Network network;
  std::vector<Member> members;
  std::vector<Site> outsiders;
};
size_t ByteSize(const Plan& plan);

// Null if the context is stopped.
std::shared_ptr<const Plan> PlanOf(const CountryPtr& country, const Site& head, StepContext& context);

// The head of the district that a settlement is in. `hubs` holds all within a territory's radius of it.
const Site& HeadOf(const Country& country, const Site& site, std::span<const Site> hubs);

enum class Holding { kAnything, kSettlements };

// The heads of the districts that may hold something in a box, by id. Of no use if the context is stopped.
std::vector<Site> HeadsNear(const CountryPtr& country, const Box& box, StepContext& context,
                            Holding holding = Holding::kAnything);

// The most metres from a seat to anything of its settlement, among the tables that are wanted.
double WidestExtent(const Country& country, const std::function<bool(const SettlementRules&)>& wanted);

}  // namespace terrane::settle
