// Edited ground as floods read it, and how far they go.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "core/field/ground.h"

namespace terrane {

// In samples of one level. No flood reads or reaches further, which is what keys rest on.
struct FloodReach {
  explicit FloodReach(const Region& region);

  // Coarser levels show edits without their floods.
  bool shown() const { return pond >= 6; }

  int full;    // Along a trench, the water keeps its level this far,
  int sink;    // and sinks to the bed within this many more. It finds a way out from as far.
  int settle;  // A step in it is eased over this many.
  int pond;    // From a dam.

  // From the water that fills a trench, and from any ground that decides how high.
  int trench() const { return full + sink + settle + 1; }
  int trench_halo() const { return trench() + sink + 1; }
};

struct DugSample {
  float height = 0;
  float water = kNoWater;  // The level of the river, lake or sea that covers it, before any flood.
  bool changed = false;    // By edits.
  bool raised = false;     // So much that it can block a river.

  bool wet() const { return water != kNoWater; }
  float surface() const { return wet() ? water : height; }
};

// Fetches square pages of samples as a flood comes to them.
class DugGround {
 public:
  static constexpr int kPage = 64;
  using Page = std::shared_ptr<const Grid<DugSample>>;

  // `fetch` takes a page's column and row, and gives null if it is not ready.
  explicit DugGround(std::function<Page(int64_t, int64_t)> fetch) : fetch_(std::move(fetch)) {}

  // Null if it is not ready.
  const DugSample* At(int64_t x, int64_t z) {
    if (last_ == nullptr || !last_->rect().Contains(x, z))
      last_ = PageAt(FloorDiv(x, kPage), FloorDiv(z, kPage));
    return last_ != nullptr ? &last_->at(x, z) : nullptr;
  }

  const Grid<DugSample>* PageAt(int64_t column, int64_t row);

 private:
  std::function<Page(int64_t, int64_t)> fetch_;
  std::map<std::pair<int64_t, int64_t>, Page> pages_;
  const Grid<DugSample>* last_ = nullptr;
};

// Metres of water that run over a crest or down a steep bed.
inline constexpr float kFilm = 0.12f;

}  // namespace terrane
