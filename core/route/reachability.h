#pragma once

#include <optional>
#include <unordered_map>

#include "core/route/flood.h"

namespace terrane::route {

// Tells whether places can be walked to from one start. Each answer makes later ones cheaper.
class Reachability {
 public:
  enum class Answer { kYes, kNo, kUnknown };

  Reachability(NavSource source, const PathEnd& start) : map_(std::move(source)), start_(start) {}
  Reachability(const Reachability&) = delete;

  // Whether there is walkable ground near the start. If the context is stopped, call it again.
  bool Begin(StepContext& context);
  // For feet that are exactly here. If the context is stopped, ask again about the same place.
  // REQUIRES: Begin gave true.
  Answer Reaches(const PathEnd& place, StepContext& context);

 private:
  // The flood from a place, until it meets ground that has an answer.
  struct Trial {
    Flood flood;
    int most_tiles = 0;
    size_t checked = 0;
  };

  // Whether it has baked all that it may.
  bool spent() const;
  std::optional<Answer> Pursue(Trial& trial, StepContext& context);

  WalkMap map_;
  PathEnd start_;
  std::optional<Flood> home_;
  std::optional<Trial> trial_;
  std::unordered_map<int, Answer> answers_;  // By piece.
};

}  // namespace terrane::route
