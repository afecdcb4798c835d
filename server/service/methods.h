// The service's methods, in groups of one file each, and what they have in common.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/status_macros.h"
#include "server/service/service.h"
#include "server/worlds/revision_of.h"
#include "terrane/v1/common.pb.h"

namespace terrane {

// AllMethods in service.cc lists these.
std::vector<Method> WorldMethods();
std::vector<Method> TileMethods();
std::vector<Method> StreamMethods();
std::vector<Method> NavigationMethods();
std::vector<Method> PlaceMethods();
std::vector<Method> QueryMethods();
std::vector<Method> StoreMethods();
std::vector<Method> FileMethods();
std::vector<Method> ExportMethods();
std::vector<Method> SchemaMethods();
std::vector<Method> TokenMethods();

// Tokens are looked up and revoked in one lane, so that a look-up cannot bring a revoked one back.
inline constexpr const char* kTokenLane = "tokens";

// The revision that a request's `world` and `revision` name, as far as the caller may see it.
absl::StatusOr<Snapshot> ReadSnapshot(const Service& service, const Caller& caller, const std::string& world,
                                      const v1::RevisionSelector& revision);
// Without the species that the caller may not see.
Snapshot AsSeenBy(const Caller& caller, Snapshot snapshot);

// The context with a request's `priority`.
absl::StatusOr<RequestContext> WithPriority(RequestContext context, v1::Priority priority);

absl::Status ParseRequest(std::string_view bytes, google::protobuf::Message& request);

template <class Response>
Reply LastReply(const Response& response) {
  return {ReplyMessage{response.SerializeAsString()}, absl::OkStatus()};
}

// `start` is called as Method::start is, with a Request.
template <class Request, class Start>
Method MethodFor(std::string path, Start start) {
  return {std::move(path), Request::default_instance(),
          [start](Service& service, const RequestContext& context, google::protobuf::Message& request) {
            return start(service, context, std::move(static_cast<Request&>(request)));
          }};
}

// A method that answers with a stream, or later.
template <class Request>
Method StreamingMethod(std::string path,
                       absl::StatusOr<ReplyStreamPtr> (*start)(Service&, const RequestContext&, Request)) {
  return MethodFor<Request>(std::move(path), start);
}

// A method that answers at once, with one message.
template <class Request, class Response>
Method ImmediateMethod(std::string path,
                       absl::StatusOr<Response> (*answer)(Service&, const RequestContext&, const Request&)) {
  return MethodFor<Request>(std::move(path), [answer](auto&&... call) -> absl::StatusOr<ReplyStreamPtr> {
    TERRANE_ASSIGN_OR_RETURN(const Response response, answer(call...));
    return ReplyWith(LastReply(response));
  });
}

}  // namespace terrane
