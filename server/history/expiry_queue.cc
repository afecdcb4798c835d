#include "server/history/expiry_queue.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include "server/history/stored.pb.h"

namespace terrane {

WallTime ExpireTimeOf(const EditRecord& edit) {
  using Wire = google::protobuf::internal::WireFormatLite;
  if (!edit) return 0;
  const std::string_view content = edit.fields().content;
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(content.data()),
                                               static_cast<int>(content.size()));
  for (uint32_t tag = input.ReadTag(); tag != 0; tag = input.ReadTag()) {
    if (uint64_t time = 0;
        tag == Wire::MakeTag(stored::Content::kExpireTimeFieldNumber, Wire::WIRETYPE_VARINT))
      return input.ReadVarint64(&time) ? static_cast<WallTime>(time) : 0;
    if (!Wire::SkipField(&input, tag)) break;
  }
  return 0;
}

void ExpiryQueue::Follow(const EditTable& table) {
  table_.ForEachDifference(table, [this](const EditRecord& before, const EditRecord& after) {
    if (const WallTime time = ExpireTimeOf(before); time != 0) ids_by_time_.erase({time, before.id()});
    if (const WallTime time = ExpireTimeOf(after); time != 0) ids_by_time_.emplace(time, after.id());
  });
  table_ = table;
}

std::vector<uint64_t> ExpiryQueue::Due(WallTime now, size_t most) const {
  std::vector<uint64_t> ids;
  for (const auto& [time, id] : ids_by_time_) {
    if (time > now || ids.size() == most) break;
    ids.push_back(id);
  }
  return ids;
}

}  // namespace terrane
