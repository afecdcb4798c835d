#include "core/ecology/explain_species.h"

#include <functional>

#include "core/ecology/site_judge.h"

namespace terrane {
namespace {

// What is known of a site as it goes from rule to rule.
struct Trial {
  Site site;
  bool is_real = false;  // A site of the pattern, whose own draws decide. Any other has only a chance.
  float suitability = 1;
  float within_where = 1;
  double chance = 1;
  std::optional<double> value;  // What the last rule read.
  // Who would displace it if it could not bear shade, and if it could.
  std::optional<std::array<std::optional<uint32_t>, 2>> displacers;

  void Suit(float whole, float before) {
    if (is_real) {
      chance = whole > DrawOf(site.id, Draw::kSuits) ? chance : 0;
    } else {
      chance = before > 0 ? chance * whole / before : 0;
    }
  }
};

struct SpeciesRule {
  std::string name;
  std::function<void(Trial&)> apply;
};

void AddLikingRules(const Liking& liking, SiteJudge& judge, std::vector<SpeciesRule>& rules) {
  const auto whole = [&liking, &judge](Trial& trial) {
    const float value = judge.ValueAt(*liking.field, liking.level, trial.site);
    const float before = trial.suitability * trial.within_where;
    trial.suitability *= liking.Score(value);
    trial.Suit(trial.suitability, before);
    if (liking.edges && liking.name != "stands") trial.value = value;
  };
  for (size_t i = 0; i + 1 < liking.factors.size(); ++i) {
    rules.push_back({liking.factors[i].name, [&mask = *liking.factors[i].mask, &judge](Trial& trial) {
                       const float before = trial.suitability * trial.within_where;
                       trial.within_where *= Saturate(judge.ValueAt(mask, 0, trial.site));
                       trial.Suit(trial.suitability * trial.within_where, before);
                     }});
  }
  rules.push_back({liking.factors.empty() ? std::string(liking.name) : liking.factors.back().name, whole});
}

void YieldTo(uint32_t greater, const Species& species, SiteJudge& judge, Trial& trial) {
  if (!trial.displacers) {
    const auto frail = judge.Displacer(trial.site, trial.is_real ? DrawOf(trial.site.id, Draw::kShade) : 1);
    trial.displacers = {{frail, trial.is_real || !frail ? frail : judge.Displacer(trial.site, 0)}};
  }
  if ((*trial.displacers)[0] == greater) trial.chance *= species.shade_tolerance;
  if ((*trial.displacers)[1] == greater) trial.chance = 0;
}

// They refer to the ecology and the judge.
std::vector<SpeciesRule> RulesOf(const Ecology& ecology, uint32_t index, SiteJudge& judge) {
  const Species& species = ecology.species[index];
  const Habitat& habitat = species.habitat;
  std::vector<SpeciesRule> rules;
  for (const Liking& liking : habitat.likings) AddLikingRules(liking, judge, rules);
  for (size_t i = 0; i < habitat.bans.size(); ++i) {
    rules.push_back({std::string(habitat.ban_names[i]), [&ban = *habitat.bans[i], &judge](Trial& trial) {
                       if (judge.MostUnder(ban, trial.site) > 0) trial.chance = 0;
                     }});
  }
  if (species.max_relief) {
    rules.push_back({"max_relief", [&species, &judge](Trial& trial) {
                       trial.value = judge.ReliefUnder(trial.site);
                       if (trial.value > *species.max_relief) trial.chance = 0;
                     }});
  }
  if (species.company) {
    rules.push_back({"near", [strength = species.company->strength, &judge](Trial& trial) {
                       if (trial.is_real && DrawOf(trial.site.id, Draw::kCompany) >= strength) return;
                       if (!judge.FindsCompany(trial.site)) trial.chance *= trial.is_real ? 0 : 1 - strength;
                     }});
  }
  for (uint32_t greater = 0; greater < ecology.species.size(); ++greater) {
    if (ecology.species[greater].rank >= species.rank) continue;
    rules.push_back({"yields to " + ecology.info[greater].name,
                     [greater, &species, &judge](Trial& trial) { YieldTo(greater, species, judge, trial); }});
  }
  return rules;
}

Trial TrialAt(const Ecology& ecology, uint32_t index, Point from_corner) {
  const Species& species = ecology.species[index];
  return {{from_corner, 0, index, Lerp(species.least_scale, species.most_scale, 0.5f)}};
}

// A lattice of places, to show what share of the ground each rule leaves to a cell's search.
std::vector<Trial> TrialsOver(const Ecology& ecology, uint32_t index, const Box& part) {
  constexpr int kSide = 6;
  const auto along = [](double from, double to, int64_t step) {
    return RoundedToStep(from + (to - from) * (static_cast<double>(step) + 0.5) / kSide);
  };
  std::vector<Trial> trials;
  ForEachPoint({0, 0, kSide, kSide}, [&](int64_t x, int64_t z) {
    trials.push_back(
        TrialAt(ecology, index, {along(part.min.x, part.max.x, x), along(part.min.z, part.max.z, z)}));
  });
  return trials;
}

}  // namespace

std::vector<RuleOutcome> ExplainSpeciesAt(const Ecology& ecology, uint32_t species, Scene& scene, Point at,
                                          double cell_size) {
  const Region quad = Region{{}, 0, cell_size}.Covering({at, at}, 0).Grown(1);
  const Point corner = quad.Bounds().min;
  SiteJudge judge(ecology, scene, quad);
  Trial trial = TrialAt(ecology, species, {RoundedToStep(at.x) - corner.x, RoundedToStep(at.z) - corner.z});
  std::vector<RuleOutcome> outcomes;
  for (const SpeciesRule& rule : RulesOf(ecology, species, judge)) {
    const double before = trial.chance;
    trial.value.reset();
    rule.apply(trial);
    outcomes.push_back({rule.name, before, trial.chance, trial.value});
  }
  return outcomes;
}

std::vector<RuleOutcome> ExplainSpeciesIn(const Ecology& ecology, uint32_t species, Scene& scene,
                                          const Region& tile, const Box& area) {
  const Box square = tile.Bounds();
  const Box part{
      {std::max(area.min.x, square.min.x) - square.min.x, std::max(area.min.z, square.min.z) - square.min.z},
      {std::min(area.max.x, square.max.x) - square.min.x, std::min(area.max.z, square.max.z) - square.min.z}};
  SiteJudge judge(ecology, scene, tile);
  std::vector<Trial> trials;
  if (ecology.species[species].cell > 0) {
    trials = TrialsOver(ecology, species, part);
  } else {
    for (const Prospect& one : judge.ProspectsIn(species, part)) {
      if (one.site.at.x < part.max.x && one.site.at.z < part.max.z && judge.IsSpaced(one))
        trials.push_back({one.site, /*is_real=*/true});
    }
  }
  if (trials.size() > kMostSitesJudged) judge.ReadWholeTile();
  const std::vector<SpeciesRule> rules = RulesOf(ecology, species, judge);
  std::vector<RuleOutcome> outcomes;
  outcomes.reserve(rules.size());
  for (const SpeciesRule& rule : rules) outcomes.push_back({rule.name});
  for (Trial& trial : trials) {
    for (size_t i = 0; i < rules.size() && trial.chance > 0 && !scene.context().stopped(); ++i) {
      outcomes[i].before += trial.chance;
      rules[i].apply(trial);
      outcomes[i].after += trial.chance;
    }
  }
  outcomes.insert(outcomes.begin(), {"spacing", 0, static_cast<double>(trials.size())});
  return outcomes;
}

}  // namespace terrane
