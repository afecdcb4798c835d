// The types of editor.h as messages, and back.
#pragma once

#include "client/cpp/editor.h"
#include "client/cpp/messages.h"
#include "terrane/v1/world_admin_service.pb.h"

namespace terrane::client {

void Write(const Box& box, v1::Box& message);
void Write(const Images& images, google::protobuf::RepeatedPtrField<v1::Image>& message);
void Write(const ChangeOptions& options, v1::ChangeOptions& message);
void Write(const EditOperation& operation, v1::EditOperation& message);

Edit Read(const v1::Edit& message);
RevisionInfo Read(const v1::RevisionInfo& message);
Comparison Read(const v1::CompareWorldsResponse& message);

}  // namespace terrane::client
