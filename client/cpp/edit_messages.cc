#include "client/cpp/edit_messages.h"

namespace terrane::client {
namespace {

void WriteForm(const Toml& toml, v1::EditContent& message) {
  message.set_toml(toml.text);
  message.set_file_name(toml.file_name);
  Write(toml.images, *message.mutable_images());
}

void WriteForm(const auto& typed, v1::EditContent& message) { typed.WriteTo(message); }

void WriteContent(const EditContent& content, v1::EditContent& message) {
  std::visit([&message](const auto& form) { WriteForm(form, message); }, content);
}

absl::Status WriteSelector(const EditSelector& selector, v1::EditSelector& message) {
  if (const auto* id = std::get_if<uint64_t>(&selector)) message.set_id(*id);
  if (const auto* tag = std::get_if<std::string>(&selector)) message.set_tag(*tag);
  if (const auto* filter = std::get_if<EditFilter>(&selector)) {
    if (!filter->ids.empty())
      return absl::InvalidArgumentError("a selector's filter takes no ids; name each by itself");
    Copy(*filter, *message.mutable_matching());
  }
  return absl::OkStatus();
}

}  // namespace

void Write(const Images& images, google::protobuf::RepeatedPtrField<v1::Image>& message) {
  for (const auto& [path, sha256] : images) {
    v1::Image& image = *message.Add();
    image.set_path(path);
    image.set_sha256(sha256);
  }
}

absl::Status Write(const EditOperation& operation, v1::EditOperation& message) {
  if (const auto* content = std::get_if<EditContent>(&operation)) {
    WriteContent(*content, *message.mutable_add());
  } else if (const auto* expiring = std::get_if<Expiring>(&operation)) {
    WriteContent(expiring->content, *message.mutable_add());
    message.mutable_add()->set_lifetime_seconds(expiring->lifetime_seconds);
  } else if (const auto* change = std::get_if<ChangeEdit>(&operation)) {
    message.mutable_change()->set_id(change->id);
    WriteContent(change->content, *message.mutable_change()->mutable_content());
    message.mutable_change()->mutable_content()->set_lifetime_seconds(change->lifetime_seconds);
  } else if (const auto* enable = std::get_if<EnableEdits>(&operation)) {
    return WriteSelector(enable->edits,
                         enable->enabled ? *message.mutable_enable() : *message.mutable_disable());
  } else if (const auto* move = std::get_if<MoveEdits>(&operation)) {
    message.mutable_move()->set_before(move->before);
    return WriteSelector(move->edits, *message.mutable_move()->mutable_edits());
  } else if (const auto* remove = std::get_if<RemoveEdits>(&operation)) {
    return WriteSelector(remove->edits, *message.mutable_remove());
  }
  return absl::OkStatus();
}

}  // namespace terrane::client
