#include "core/route/path_finder.h"

#include <algorithm>

#include "core/route/corridor.h"

namespace terrane::route {
namespace {

using Outcome = NavPath::Outcome;

// All of these count Detour tiles, or their widths.
constexpr int kUsualTiles = 4096;  // What a search may bake by default,
constexpr int kTilesPerWidth = 8;  // and for the distance between its ends.
// Ends this near are first searched without the guess, which misses what is small, over so many tiles.
constexpr double kNearby = 8;
constexpr int kNearbyTiles = 192;
constexpr double kGuessSlack = 192;
// After so many without progress the goal is probed. After twice that, a search gives up on one that is shut
// in.
constexpr int kNearbyPatience = 12;
constexpr int kPatience = 48;
// A long way that the guess found barred is given up after so many without progress, unless it has a limit of
// its own.
constexpr double kLongWay = 128;
constexpr int kBarredPatience = 1024;
// The search goes this much further than a first stretch, so that the stretch leads into no nearby dead end.
constexpr double kLookAhead = 8;
// Straightening may bake so many more, for a path whose ends are at most as far apart.
constexpr int kStraighteningTiles = 64;

// A longer way costs more to search as widely, and its guess is coarser.
double GuideWeight(double tiles_apart) { return std::clamp(1.1 + tiles_apart / 600, 1.1, 1.6); }

}  // namespace

PathFinder::PathFinder(NavSource nav, GuessSource guess, const PathQuery& query)
    : map_(std::move(nav)),
      guess_source_(std::move(guess)),
      query_(query),
      tiles_apart_(Apart(query.from.at, query.to.at) / map_.tile_width()),
      most_tiles_(query.max_tiles > 0 ? query.max_tiles
                                      : kUsualTiles + static_cast<int>(kTilesPerWidth * tiles_apart_)) {}

NavPath PathFinder::Resume(StepContext& context) {
  if (stage_ == Stage::kEnds) FindEnds(context);
  if (!start_) return {Outcome::kStartBlocked};
  if (stage_ == Stage::kNearby) Search(context);
  if (stage_ == Stage::kGuess) MakeGuess(context);
  if (stage_ == Stage::kGuided) Search(context);
  return stage_ == Stage::kCorridor ? Refine(context) : NavPath{};
}

PortalSearch::Guide PathFinder::StraightTo(Point aim) const {
  const double cost = map_.least_cost();
  return {[aim, cost](Point place) { return Apart(place, aim) * cost; }, Apart(start_->at, aim) * cost, aim};
}

void PathFinder::FindEnds(StepContext& context) {
  start_ = map_.Nearest(query_.from, map_.source().snap_distance(), context);
  if (!start_) return;
  goal_ = map_.Nearest(query_.to, map_.source().snap_distance(), context);
  if (context.stopped()) return;
  if (goal_) from_goal_.emplace(map_, *goal_, start_->at);
  stage_ = tiles_apart_ <= kNearby ? Stage::kNearby : Stage::kGuess;
  if (stage_ == Stage::kNearby)
    search_.emplace(map_, *start_, goal_, StraightTo(goal_ ? goal_->at : query_.to.at), /*may_open=*/true);
}

// An end on a bank may lie in the very quad that holds the river. The navmesh tells which side it is on.
Guess::Cell PathFinder::CellOf(const std::optional<Foothold>& end, Point asked, StepContext& context) {
  constexpr size_t kMostPieces = 64;
  std::optional<Guess::Cell> cell = guess_->LoadOwner(end ? end->at : asked, context);
  if (cell || !end) return cell.value_or(guess_->CellAt(asked));
  Flood flood(map_, *end, end->at);
  for (size_t next = 0; !cell && next < kMostPieces && !context.stopped();) {
    if (next == flood.reached().size()) {
      if (flood.ended() || map_.Holds(most_tiles_)) break;
      flood.Spread(context);
      continue;
    }
    const Foothold& piece = flood.reached()[next++];
    for (const Portal& portal : piece.tile->mesh->portals) {
      if (!cell && !context.stopped() && piece.tile->PieceOf(portal.polygon) == piece.piece())
        cell = guess_->LoadOwner(piece.tile->World(portal.at), context);
    }
  }
  return cell.value_or(guess_->CellAt(asked));
}

void PathFinder::MakeGuess(StepContext& context) {
  const AgentInfo& agent = map_.source().agent;
  const Point aim = goal_ ? goal_->at : query_.to.at;
  if (!guess_) guess_.emplace(guess_source_, agent, start_->at, aim, kGuessSlack * map_.tile_width());
  if (!start_cell_) {
    const Guess::Cell cell = CellOf(start_, start_->at, context);
    if (context.stopped()) return;
    start_cell_ = cell;
  }
  if (!goal_cell_) {
    const Guess::Cell cell = CellOf(goal_, aim, context);
    if (context.stopped()) return;
    goal_cell_ = cell;
  }
  guess_->Search(*start_cell_, *goal_cell_, context);
  if (context.stopped()) return;
  if (tiles_apart_ > kLongWay && query_.max_tiles == 0) is_barred_ = guess_->BarsTheStart();
  PortalSearch::Guide guide{[this](Point place) { return guess_->CostFrom(place); }, guess_->CostFromStart(),
                            aim, PlainCost(agent), GuideWeight(tiles_apart_)};
  search_.emplace(map_, *start_, goal_, std::move(guide), /*may_open=*/true);
  stage_ = Stage::kGuided;
}

bool PathFinder::ProbeGoal(StepContext& context) {
  while (tiles_owed_ > 0 && !has_met_ && !from_goal_->ended()) {
    const int tiles = map_.size();
    if (!from_goal_->Spread(context)) return false;
    // It gets one tile for every two that the search opens in vain.
    tiles_owed_ -= 2 * (map_.size() - tiles);
    for (; checked_ < from_goal_->reached().size(); ++checked_)
      has_met_ = has_met_ || search_->Has(from_goal_->reached()[checked_].piece());
  }
  return true;
}

void PathFinder::Search(StepContext& context) {
  const bool is_nearby = stage_ == Stage::kNearby;
  const int patience = is_nearby ? kNearbyPatience : kPatience;
  const double horizon = query_.detail_distance > 0 && !is_nearby
                             ? 1.25 * query_.detail_distance + kLookAhead * map_.tile_width()
                             : kInfinity;
  while (!search_->ended()) {
    if (goal_ && !ProbeGoal(context)) return;
    const bool is_shut_in = !goal_ || (from_goal_->ended() && !from_goal_->Has(start_->piece()));
    if (is_shut_in && (search_->tiles_in_vain() > 2 * patience || map_.Holds(most_tiles_)))
      return Conclude(Outcome::kUnreachable, context);
    if (search_->metres_to_foremost() >= horizon) return Conclude(Outcome::kPartial, context);
    if (map_.Holds(most_tiles_) || (is_barred_ && search_->tiles_in_vain() > kBarredPatience))
      return Conclude(Outcome::kLimitReached, context);
    if (is_nearby && map_.Holds(kNearbyTiles)) {
      stage_ = Stage::kGuess;
      return;
    }
    if (!search_->Advance(context)) return;
    if (search_->tiles_in_vain() > patience) ++tiles_owed_;
  }
  Conclude(search_->arrived() ? Outcome::kComplete : Outcome::kUnreachable, context);
}

Foothold PathFinder::NearestReached() const {
  const Point aim = query_.to.at;
  const auto distance = [&](const Foothold& place) {
    return Length(Apart(place.at, aim), query_.to.y ? place.WithHeight()[1] - *query_.to.y : 0.0);
  };
  Foothold nearest = *start_;
  double least = distance(nearest);
  for (const OpenTile& tile : map_.tiles()) {
    if (map_.DistanceTo(tile.square, aim) >= least) continue;
    for (int polygon = 0; polygon < std::ssize(tile.mesh->polygons); ++polygon) {
      const Foothold place{&tile, polygon, tile.World(tile.mesh->NearestIn(polygon, tile.Local(aim)))};
      if (Apart(place.at, aim) < least && search_->Has(place.piece()) && distance(place) < least)
        std::tie(nearest, least) = std::pair(place, distance(place));
    }
  }
  return nearest;
}

// The search that opened the tiles was in a hurry. An exact one over those tiles costs little.
void PathFinder::Conclude(Outcome outcome, StepContext& context) {
  const auto search_to = [&](const std::optional<Foothold>& end, Point aim) {
    search_.emplace(map_, *start_, end, StraightTo(aim), /*may_open=*/false);
    search_->Advance(context);
  };
  std::optional<Foothold> end = outcome == Outcome::kPartial ? search_->foremost() : goal_;
  search_to(end, end ? end->at : query_.to.at);
  if (search_->arrived()) {
    outcome_ = outcome == Outcome::kPartial ? outcome : Outcome::kComplete;
  } else {
    outcome_ = outcome;
    end = NearestReached();
    search_to(end, end->at);
  }
  end_ = *end;
  crossings_ = search_->Crossings();
  search_.reset();
  tiles_searched_ = map_.size();
  stage_ = Stage::kCorridor;
}

NavPath PathFinder::Refine(StepContext& context) {
  Corridor corridor(map_, *start_, crossings_, end_);
  const bool is_short = std::ssize(crossings_) <= kStraighteningTiles;
  corridor.Straighten(is_short ? std::min(tiles_searched_ + kStraighteningTiles, most_tiles_) : 0, context);
  NavPath path{goal_ ? outcome_ : Outcome::kGoalBlocked};
  if (outcome_ != Outcome::kPartial) {
    path.points = corridor.Points();
    return path;
  }
  auto [first, rest] = corridor.PointsSplitAt(query_.detail_distance);
  path.points = std::move(first);
  path.route = std::move(rest);
  const std::vector<PathPoint> guessed = guess_->RouteFrom(end_.at, path.doubtful);
  path.route.insert(path.route.end(), guessed.begin(), guessed.end());
  if (goal_) path.route.push_back(goal_->WithHeight());
  return path;
}

}  // namespace terrane::route
