#pragma once

#include <string>

namespace google::protobuf {
class Message;
}

namespace terrane {

// Protobuf's standard JSON, with zeros and empty lists written out.
std::string ToJson(const google::protobuf::Message& message);

}  // namespace terrane
