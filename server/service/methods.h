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
std::vector<Method> StoreMethods();
std::vector<Method> FileMethods();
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

template <class Request>
absl::StatusOr<Request> ParseRequest(std::string_view bytes) {
  Request request;
  if (request.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return request;
  return absl::InvalidArgumentError("the request is not a valid " + std::string(request.GetTypeName()));
}

template <class Response>
Reply LastReply(const Response& response) {
  return {ReplyMessage{response.SerializeAsString()}, absl::OkStatus()};
}

// A method that answers with a stream, or later.
template <class Request>
Method StreamingMethod(std::string path,
                       absl::StatusOr<ReplyStreamPtr> (*start)(Service&, const RequestContext&, Request)) {
  return {std::move(path),
          [start](Service& service, const RequestContext& context,
                  std::string_view bytes) -> absl::StatusOr<ReplyStreamPtr> {
            TERRANE_ASSIGN_OR_RETURN(Request request, ParseRequest<Request>(bytes));
            return start(service, context, std::move(request));
          }};
}

// A method whose client sends a stream. `start` gets the first message, and its ReplyStream the rest.
template <class Request>
Method ManyRequestsMethod(std::string path,
                          absl::StatusOr<ReplyStreamPtr> (*start)(Service&, const RequestContext&, Request)) {
  Method method = StreamingMethod(std::move(path), start);
  method.many_requests = true;
  return method;
}

// A method that answers at once, with one message.
template <class Request, class Response>
Method ImmediateMethod(std::string path,
                       absl::StatusOr<Response> (*answer)(Service&, const RequestContext&, const Request&)) {
  return {std::move(path),
          [answer](Service& service, const RequestContext& context,
                   std::string_view bytes) -> absl::StatusOr<ReplyStreamPtr> {
            TERRANE_ASSIGN_OR_RETURN(const Request request, ParseRequest<Request>(bytes));
            TERRANE_ASSIGN_OR_RETURN(const Response response, answer(service, context, request));
            return ReplyWith(LastReply(response));
          }};
}

}  // namespace terrane
