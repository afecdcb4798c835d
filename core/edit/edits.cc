#include "core/edit/edits.h"

#include <algorithm>
#include <utility>

namespace terrane {
namespace {

// In the order of kEditChannels.
std::array<bool, kEditChannels.size()> ChannelsOf(const Effect& effect) {
  return {effect.ground.has_value(),   effect.surface.has_value(),
          effect.clearing.has_value(), (effect.placed || effect.removed) && !effect.server_only,
          effect.obstacle.has_value(), effect.server_only};
}

}  // namespace

void Edits::Add(PlacedEdit edit) {
  history_ = MakeKey(history_, "add", edit.position, edit.effect->digest);
  const auto channels = ChannelsOf(*edit.effect);
  const auto shared = std::make_shared<const PlacedEdit>(std::move(edit));
  for (size_t i = 0; i < channels.size(); ++i) {
    if (channels[i]) indices_[i].Add(shared);
  }
}

void Edits::Remove(const PlacedEdit& edit) {
  history_ = MakeKey(history_, "remove", edit.position, edit.effect->digest);
  const auto channels = ChannelsOf(*edit.effect);
  for (size_t i = 0; i < channels.size(); ++i) {
    if (channels[i]) indices_[i].Remove(edit);
  }
}

Edits Edits::Before(const std::string& position, const Box& box) const {
  Edits earlier = *this;
  for (const EditIndex& index : indices_) {
    for (const PlacedEdit* edit : index.Near(box)) {
      if (edit->position >= position) earlier.Remove(*edit);
    }
  }
  return earlier;
}

Edits Edits::Unbounded() const {
  Edits unbounded;
  for (const EditIndex& index : indices_) {
    for (const PlacedEdit* edit : index.Near({kEverywhere.min, kEverywhere.min})) unbounded.Add(*edit);
  }
  return unbounded;
}

Edits Edits::ForReaders() const {
  Edits shown = *this;
  shown.indices_[static_cast<size_t>(EditChannel::kHiddenInstance)] = {};
  shown.history_ = MakeKey(history_, "for readers");
  return shown;
}

bool Edits::empty() const { return std::ranges::all_of(indices_, &EditIndex::empty); }

}  // namespace terrane
