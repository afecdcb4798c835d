// Scatter's rules, asked of one site at a time. Scatter works species by species over a whole tile. This
// works outwards from a site to the few rivals that could displace it, and comes to the same verdict.
#pragma once

#include <optional>
#include <vector>

#include "core/ecology/competition.h"
#include "core/ecology/site_reader.h"
#include "core/ecology/species_choice.h"

namespace terrane {

// About the most sites for which judging each costs less than making the fields of a whole tile.
inline constexpr size_t kMostSitesJudged = 48;

// A candidate of a species' pattern, and its cell there.
struct Prospect {
  Site site;
  int64_t cell_x = 0;
  int64_t cell_z = 0;
};

// Once the scene's context is stopped, its answers mean nothing.
class SiteJudge {
 public:
  // What a field costs to read at a site, in rising order.
  enum class Cost { kCoarseNoise, kCoarseGround, kFine, kFineGround };

  // It judges sites within `tile`, which is some LOD 0 samples, and measures them from its corner.
  SiteJudge(const Ecology& ecology, Scene& scene, const Region& tile);

  // From now on each field is made once for all of the tile, and not around each site.
  void ReadWholeTile();

  // Those within a box, edges included, in Scatter's order.
  std::vector<Prospect> ProspectsIn(uint32_t species, const Box& box);
  // Those in the tile's half-open square.
  std::vector<Prospect> ProspectsInTile(uint32_t species);

  // Whether it keeps its species' spacing.
  bool IsSpaced(const Prospect& prospect) const;
  // False only if its habitat rules it out, going by the fields that cost no more than `most`.
  bool MayLike(const Site& site, Cost most);
  // Whether it would stand if its species were alone.
  bool Suits(const Prospect& prospect);
  // Whether it is in the vegetation tile.
  bool Survives(const Prospect& prospect);

  float ValueAt(const Field& field, int level, const Site& site);
  // The greatest value under its solid part, and how much the ground there varies.
  float MostUnder(const Field& field, const Site& site);
  float ReliefUnder(const Site& site);
  // Whether it is clear of its species' bans, and within its `max_relief`.
  bool HasFooting(const Site& site);
  // Whether one of the species that it likes stands near. REQUIRES: it likes one.
  bool FindsCompany(const Site& site);
  // The first species that displaces it. `frailty` is its draw for shade.
  std::optional<uint32_t> Displacer(const Site& site, float frailty);

  Instance Planted(const Site& site);

 private:
  double BodyOf(const Site& site) const { return ecology_.species[site.species].body * site.scale; }
  SiteReader& FineReader(const Site& site);
  bool NeedsCompany(const Site& site) const;
  template <class Test>
  bool AnyCompany(const Site& site, Test test);
  bool IsDisplaced(const Site& site);

  const Ecology& ecology_;
  Scene& scene_;
  const Region tile_;
  SiteReader whole_;
  bool reads_whole_ = false;
  std::optional<SiteReader> local_;  // Of `local_samples_`, around the last site.
  Rect local_samples_;
};

// What Scatter gives for the chosen species, if they have few enough sites here. Only the ground under those,
// and under their rivals, is made.
std::optional<VegetationTile> ScatterFew(const Ecology& ecology, const SpeciesChoice& choice, Scene& scene,
                                         const Region& tile);

}  // namespace terrane
