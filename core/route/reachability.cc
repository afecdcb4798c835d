#include "core/route/reachability.h"

namespace terrane::route {
namespace {

// In Detour tiles: all that it bakes; what it bakes around the start, to see whether that is shut in; and
// what one place may take, beside so many for each tile's width to the start.
constexpr int kMostTiles = 8192;
constexpr int kHomeTiles = 16;
constexpr int kTilesForPlace = 2048;
constexpr int kTilesForWidth = 4;

}  // namespace

bool Reachability::spent() const { return map_.Holds(kMostTiles); }

bool Reachability::Begin(StepContext& context) {
  if (!home_) {
    const std::optional<Foothold> start = map_.Nearest(start_, map_.source().snap_distance(), context);
    if (!start) return false;
    home_.emplace(map_, *start, start_.at);
  }
  while (!home_->ended() && !map_.Holds(kHomeTiles)) {
    if (!home_->Spread(context)) return false;
  }
  return true;
}

std::optional<Reachability::Answer> Reachability::Pursue(Trial& trial, StepContext& context) {
  while (true) {
    for (; trial.checked < trial.flood.reached().size(); ++trial.checked) {
      const int piece = trial.flood.reached()[trial.checked].piece();
      if (home_->Has(piece)) return Answer::kYes;
      if (const auto known = answers_.find(piece); known != answers_.end()) return known->second;
    }
    if (trial.flood.ended() || home_->ended()) return Answer::kNo;
    if (map_.Holds(trial.most_tiles) || spent()) return Answer::kUnknown;
    if (!trial.flood.Spread(context)) return std::nullopt;
  }
}

Reachability::Answer Reachability::Reaches(const PathEnd& place, StepContext& context) {
  constexpr double kRounding = 1e-3;
  if (!trial_) {
    if ((home_->ended() || spent()) && !map_.IsOpen(map_.SquareAt(place.at)))
      return home_->ended() ? Answer::kNo : Answer::kUnknown;
    const std::optional<Foothold> feet = map_.Nearest(place.at, kRounding, context);
    // The lowest level there may be a deck over ground that is no good.
    const AgentInfo& agent = map_.source().agent;
    if (!feet ||
        feet->WithHeight()[1] - place.y.value_or(kInfinity) > agent.max_step + 2 * agent.detail_error)
      return Answer::kNo;
    const auto widths = static_cast<int>(Apart(place.at, start_.at) / map_.tile_width());
    trial_.emplace(
        Trial{Flood(map_, *feet, start_.at), map_.size() + kTilesForPlace + kTilesForWidth * widths});
  }
  const std::optional<Answer> answer = Pursue(*trial_, context);
  if (!answer) return Answer::kUnknown;
  for (const Foothold& piece : trial_->flood.reached()) answers_.try_emplace(piece.piece(), *answer);
  trial_.reset();
  return *answer;
}

}  // namespace terrane::route
