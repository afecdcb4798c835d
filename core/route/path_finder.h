// The work of a resumed step that finds one path, on three levels: a Guess, a PortalSearch that it guides,
// and a Corridor. Only the last two bake, and only the tiles that they come to.
#pragma once

#include <optional>

#include "core/route/flood.h"
#include "core/route/guess.h"
#include "core/route/portal_search.h"
#include "core/tile/ways.h"

namespace terrane::route {

class PathFinder {
 public:
  PathFinder(NavSource nav, GuessSource guess, const PathQuery& query);
  PathFinder(const PathFinder&) = delete;

  NavPath Resume(StepContext& context);

 private:
  enum class Stage { kEnds, kNearby, kGuess, kGuided, kCorridor };

  void FindEnds(StepContext& context);
  void MakeGuess(StepContext& context);
  void Search(StepContext& context);
  NavPath Refine(StepContext& context);

  PortalSearch::Guide StraightTo(Point aim) const;
  Guess::Cell CellOf(const std::optional<Foothold>& end, Point asked, StepContext& context);
  // Takes a turn at flooding from the goal, if one is due. False if the context is stopped.
  bool ProbeGoal(StepContext& context);
  Foothold NearestReached() const;
  void Conclude(NavPath::Outcome outcome, StepContext& context);

  WalkMap map_;
  GuessSource guess_source_;
  PathQuery query_;
  double tiles_apart_;
  int most_tiles_;
  Stage stage_ = Stage::kEnds;

  std::optional<Foothold> start_;
  std::optional<Foothold> goal_;
  std::optional<Guess> guess_;
  std::optional<Guess::Cell> start_cell_;
  std::optional<Guess::Cell> goal_cell_;
  bool is_barred_ = false;
  std::optional<PortalSearch> search_;

  // The flood from the goal tells whether that is shut in, or meets the search.
  std::optional<Flood> from_goal_;
  size_t checked_ = 0;
  int tiles_owed_ = 0;
  bool has_met_ = false;

  NavPath::Outcome outcome_ = NavPath::Outcome::kComplete;
  Foothold end_;
  std::vector<Crossing> crossings_;
  int tiles_searched_ = 0;
};

}  // namespace terrane::route
