#include "client/cpp/tile_assembler.h"

#include <algorithm>
#include <utility>

#include "client/cpp/messages.h"

namespace terrane::client {

absl::Status TileAssembler::Add(v1::GetTilesResponse message, const TileReceiver& receive) {
  const auto index = static_cast<size_t>(message.index());
  const v1::TileHeader& header = message.header();
  if (index >= received_.size() || received_[index] ||
      std::cmp_not_equal(header.part_index(), parts_.size()) ||
      (!parts_.empty() && parts_.front().index() != message.index())) {
    return absl::DataLossError("the server sent a tile's parts out of order");
  }
  if (!revision_) revision_ = Read(header.revision());
  const bool last = header.part_index() + 1 >= header.part_count();
  parts_.push_back(std::move(message));
  if (!last) return absl::OkStatus();
  received_[index] = true;
  return receive(index, ToTile(std::exchange(parts_, {})));
}

absl::Status TileAssembler::Finish() const {
  if (std::find(received_.begin(), received_.end(), false) == received_.end()) return absl::OkStatus();
  return absl::DataLossError("the server ended the call before it had sent every tile");
}

}  // namespace terrane::client
