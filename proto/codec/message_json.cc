#include "proto/codec/message_json.h"

#include <google/protobuf/util/json_util.h>

namespace terrane {
namespace {

// Later versions of Protobuf have another name for the option.
template <class Options>
Options PrintingZeros() {
  Options options;
  if constexpr (requires { options.always_print_fields_with_no_presence; }) {
    options.always_print_fields_with_no_presence = true;
  } else {
    options.always_print_primitive_fields = true;
  }
  return options;
}

}  // namespace

std::string ToJson(const google::protobuf::Message& message) {
  namespace util = google::protobuf::util;
  std::string json;
  // Fails only for an Any.
  static_cast<void>(util::MessageToJsonString(message, &json, PrintingZeros<util::JsonPrintOptions>()));
  return json;
}

}  // namespace terrane
