#include "core/ecology/site_judge.h"

#include <algorithm>

#include "core/ecology/one_per_cell.h"
#include "core/ecology/scatter.h"

namespace terrane {
namespace {

SiteJudge::Cost CostOf(const Field& field, int level) {
  using enum SiteJudge::Cost;
  if (level > 0) return field.stage == Stage::kPlace ? kCoarseNoise : kCoarseGround;
  return field.edits.ground ? kFineGround : kFine;
}

// The samples around a site whose ground its habitat reads.
int GroundHalo(const Habitat& habitat) {
  int halo = TotalReach(habitat.bans).halo[0];
  for (const Liking& liking : habitat.likings) {
    if (liking.level == 0) halo = std::max(halo, liking.field->reach.halo[0]);
  }
  return halo;
}

}  // namespace

SiteJudge::SiteJudge(const Ecology& ecology, Scene& scene, const Region& tile)
    : ecology_(ecology), scene_(scene), tile_(tile), whole_(scene, tile, tile.rect.Grown(ecology.halo)) {}

void SiteJudge::ReadWholeTile() {
  reads_whole_ = true;
  scene_.GroundOver(tile_.Grown(ecology_.halo + TotalReach(ecology_.fields).halo[0]));
}

std::vector<Prospect> SiteJudge::ProspectsIn(uint32_t index, const Box& box) {
  const Species& species = ecology_.species[index];
  std::vector<Prospect> prospects;
  if (species.cell > 0) {
    for (const Site& site : SitesOfCells(ecology_, index, tile_, box, scene_)) prospects.push_back({site});
    return prospects;
  }
  const Point corner = tile_.Bounds().min;
  const Box in_world{{corner.x + box.min.x, corner.z + box.min.z},
                     {corner.x + box.max.x, corner.z + box.max.z}};
  ForEachPoint(species.sites.CellsIn(in_world), [&](int64_t x, int64_t z) {
    const auto candidate = species.sites.CandidateIn(x, z);
    if (!candidate) return;
    const auto [at, id] = *candidate;
    const Point inside{at.x - corner.x, at.z - corner.z};
    if (box.Touches({inside, inside})) prospects.push_back({{inside, id, index, ScaleOf(species, id)}, x, z});
  });
  return prospects;
}

std::vector<Prospect> SiteJudge::ProspectsInTile(uint32_t species) {
  const Box square = tile_.Bounds();
  const double size = square.max.x - square.min.x;
  std::vector<Prospect> prospects = ProspectsIn(species, {{0, 0}, {size, size}});
  std::erase_if(prospects,
                [size](const Prospect& one) { return one.site.at.x == size || one.site.at.z == size; });
  return prospects;
}

bool SiteJudge::IsSpaced(const Prospect& prospect) const {
  const Species& species = ecology_.species[prospect.site.species];
  return species.cell > 0 || species.sites.Stands(prospect.cell_x, prospect.cell_z);
}

// No score is above 1, so leaving some out of the product can only raise it, however it rounds.
bool SiteJudge::MayLike(const Site& site, Cost most) {
  const Species& species = ecology_.species[site.species];
  if (species.cell > 0) return true;
  const float needs = DrawOf(site.id, Draw::kSuits);
  float suitability = 1;
  for (const Liking& liking : species.habitat.likings) {
    if (CostOf(*liking.field, liking.level) <= most) {
      suitability *= liking.Score(ValueAt(*liking.field, liking.level, site));
      if (suitability <= needs) return false;
      continue;
    }
    for (const MaskFactor& factor : liking.factors) {
      if (CostOf(*factor.mask, 0) <= most && ValueAt(*factor.mask, 0, site) <= needs) return false;
    }
  }
  return true;
}

bool SiteJudge::Suits(const Prospect& prospect) {
  const Site& site = prospect.site;
  const Species& species = ecology_.species[site.species];
  if (species.cell > 0) return true;
  if (!IsSpaced(prospect) || !MayLike(site, Cost::kCoarseGround) || scene_.context().stopped()) return false;
  scene_.GroundOver(tile_.With(whole_.SamplesNear(site.at, BodyOf(site)).Grown(GroundHalo(species.habitat))));
  return !scene_.context().stopped() && MayLike(site, Cost::kFineGround) && HasFooting(site);
}

bool SiteJudge::Survives(const Prospect& prospect) {
  const Site& site = prospect.site;
  return Suits(prospect) && !IsDisplaced(site) && (!NeedsCompany(site) || FindsCompany(site));
}

SiteReader& SiteJudge::FineReader(const Site& site) {
  if (reads_whole_) return whole_;
  const Rect samples = whole_.SamplesNear(site.at, BodyOf(site));
  if (!local_ || samples != local_samples_) local_.emplace(scene_, tile_, samples);
  local_samples_ = samples;
  return *local_;
}

float SiteJudge::ValueAt(const Field& field, int level, const Site& site) {
  SiteReader& reader = level > 0 ? whole_ : FineReader(site);
  const Values& values = reader.Read(field, level);
  return values.is_uniform() ? values.uniform : reader.At(values.grid, level, site.at);
}

float SiteJudge::MostUnder(const Field& field, const Site& site) {
  SiteReader& reader = FineReader(site);
  const Values& values = reader.Read(field, 0);
  return values.is_uniform() ? values.uniform : reader.ExtremesNear(values.grid, site.at, BodyOf(site)).most;
}

float SiteJudge::ReliefUnder(const Site& site) {
  SiteReader& reader = FineReader(site);
  const auto [lowest, highest] = reader.ExtremesNear(reader.heights(), site.at, BodyOf(site));
  return highest - lowest;
}

bool SiteJudge::HasFooting(const Site& site) {
  const Species& species = ecology_.species[site.species];
  if (species.max_relief && ReliefUnder(site) > *species.max_relief) return false;
  return std::ranges::none_of(species.habitat.bans,
                              [&](const FieldPtr& ban) { return MostUnder(*ban, site) > 0; });
}

bool SiteJudge::NeedsCompany(const Site& site) const {
  const std::optional<Company>& company = ecology_.species[site.species].company;
  return company && DrawOf(site.id, Draw::kCompany) < company->strength;
}

template <class Test>
bool SiteJudge::AnyCompany(const Site& site, Test test) {
  const Company& company = *ecology_.species[site.species].company;
  const Box around = Box::Around(site.at, company.within + 0.01);
  return std::ranges::any_of(ProspectsIn(company.species, around), [&](const Prospect& other) {
    const Point way{site.at.x - other.site.at.x, site.at.z - other.site.at.z};
    return way.x * way.x + way.z * way.z <= Square(company.within) && Suits(other) && test(other.site);
  });
}

bool SiteJudge::FindsCompany(const Site& site) {
  return AnyCompany(site, [this](const Site& other) { return !IsDisplaced(other); });
}

bool SiteJudge::IsDisplaced(const Site& site) {
  return ecology_.species[site.species].cell == 0 &&
         Displacer(site, DrawOf(site.id, Draw::kShade)).has_value();
}

std::optional<uint32_t> SiteJudge::Displacer(const Site& site, float frailty) {
  const Species& own = ecology_.species[site.species];
  const auto displaces = [&](const Prospect& rival) {
    if (!Displaces(ecology_, rival.site, site, frailty) || !Suits(rival)) return false;
    // A cell's site keeps clear of rivals that may lack company too, as it could be that company itself.
    return own.cell > 0 || !NeedsCompany(rival.site) ||
           AnyCompany(rival.site, [](const Site&) { return true; });
  };
  for (uint32_t index = 0; index < ecology_.species.size(); ++index) {
    const Species& greater = ecology_.species[index];
    if (greater.rank < own.rank &&
        std::ranges::any_of(ProspectsIn(index, Box::Around(site.at, greater.sway)), displaces))
      return index;
  }
  return std::nullopt;
}

Instance SiteJudge::Planted(const Site& site) {
  const Region under = tile_.With(whole_.SamplesNear(site.at, 0).Grown(1));
  return Plant(ecology_, site, scene_.GroundOver(under).height, tile_);
}

std::optional<VegetationTile> ScatterFew(const Ecology& ecology, const SpeciesChoice& choice, Scene& scene,
                                         const Region& tile) {
  using enum SiteJudge::Cost;
  SiteJudge judge(ecology, scene, tile);
  std::vector<Prospect> prospects;
  for (uint32_t species = 0; species < ecology.species.size(); ++species) {
    if (choice.Has(species)) std::ranges::copy(judge.ProspectsInTile(species), std::back_inserter(prospects));
  }
  for (const SiteJudge::Cost cost : {kCoarseNoise, kCoarseGround, kFine}) {
    if (cost == kFine && prospects.size() > 8 * kMostSitesJudged) return std::nullopt;
    std::erase_if(prospects, [&](const Prospect& one) { return !judge.MayLike(one.site, cost); });
    if (scene.context().stopped()) return VegetationTile{};
  }
  if (prospects.size() > kMostSitesJudged) return std::nullopt;
  VegetationTile few;
  for (const Prospect& prospect : prospects) {
    if (judge.Survives(prospect)) few.instances.push_back(judge.Planted(prospect.site));
  }
  for (uint32_t species = 0; species < ecology.species.size(); ++species) {
    if (!choice.Has(species) || !ecology.species[species].built) continue;
    std::ranges::copy_if(BuiltIn(ecology, tile, scene.context()), std::back_inserter(few.instances),
                         [&](const Instance& one) { return choice.Has(one.species); });
    break;
  }
  return few;
}

}  // namespace terrane
