#include "server/service/service.h"

#include <algorithm>
#include <utility>

#include "core/tile/tile_kinds.h"
#include "server/access/tokens.h"
#include "server/service/access_rules.h"
#include "server/service/guarded_call.h"
#include "server/service/methods.h"
#include "server/service/request_weight.h"
#include "server/worlds/editable_worlds.h"
#include "support/periodic.h"

namespace terrane {
namespace {

std::vector<Method> AllMethods() {
  std::vector<Method> methods;
  for (const auto group :
       {WorldMethods, TileMethods, StreamMethods, NavigationMethods, PlaceMethods, QueryMethods,
        SchemaMethods, StoreMethods, FileMethods, ExportMethods, TokenMethods}) {
    for (Method& method : group()) methods.push_back(std::move(method));
  }
  return methods;
}

std::vector<std::string> KindNames() {
  std::vector<std::string> names;
  for (const TileKindInfo& kind : kTileKinds) names.emplace_back(kind.name);
  return names;
}

SchedulerOptions Observed(SchedulerOptions options, Metrics& metrics) {
  options.on_run = [&metrics](const StepRun& run) { metrics.RecordStep(run); };
  return options;
}

std::unique_ptr<Tokens> TokensOf(EditableWorlds* worlds, const AccessSettings& access) {
  if (access.admin_token.empty()) return nullptr;
  return std::make_unique<Tokens>(worlds->backend(), [worlds] { return worlds->Now(); });
}

// A place within the limits of the context's client.
absl::StatusOr<Client::Ticket> TakePlace(const Method& method, const RequestContext& context,
                                         std::string_view request, bool stream) {
  TERRANE_RETURN_IF_ERROR(context.client->Spend());
  TERRANE_ASSIGN_OR_RETURN(const size_t weight, WeighRequest(method, request));
  return context.client->Open(stream, weight);
}

}  // namespace

Service::Service(const WorldStore& worlds, SchedulerOptions options)
    : Service(worlds, nullptr, std::move(options), {}) {}

Service::Service(EditableWorlds& worlds, SchedulerOptions options, const AccessSettings& access)
    : Service(worlds, &worlds, std::move(options), access) {
  metrics_.Observe(worlds.backend());
}

Service::Service(const WorldStore& worlds, EditableWorlds* editable, SchedulerOptions options,
                 const AccessSettings& access)
    : worlds_(worlds),
      editable_worlds_(editable),
      methods_(AllMethods()),
      metrics_(KindNames()),
      gatekeeper_(access, TokensOf(editable, access)),
      scheduler_(Observed(std::move(options), metrics_)),
      task_threads_(std::clamp(scheduler_.threads() / 4, 1, 8)),
      line_keeper_(Every(std::chrono::seconds(1), [this] { join_line_.Update(scheduler_.PlayersWait()); })) {}

absl::StatusOr<EditableWorlds*> Service::editable_worlds() const {
  if (editable_worlds_ == nullptr) return absl::UnimplementedError("this server's worlds cannot be changed");
  return editable_worlds_;
}

void Service::StartDraining() {
  draining_ = true;
  on_draining_.Notify("");
}

const Method* Service::FindMethod(std::string_view path) const {
  const auto found = std::ranges::find(methods_, path, &Method::path);
  return found == methods_.end() ? nullptr : &*found;
}

ReplyStreamPtr Service::Call(const Method& method, const RequestContext& context, std::string_view request) {
  const auto work = [this, &method](RequestContext& known,
                                    std::string_view bytes) -> absl::StatusOr<ReplyStreamPtr> {
    const std::unique_ptr<google::protobuf::Message> parsed(method.empty_request->New());
    TERRANE_RETURN_IF_ERROR(ParseRequest(bytes, *parsed));
    TERRANE_RETURN_IF_ERROR(CheckRequest(method, *parsed, known));
    return method.start(*this, known, *parsed);
  };
  return Identify(method, context, request, work);
}

ReplyStreamPtr Service::ReadWorld(const RequestContext& context, const v1::GetWorldRequest& request,
                                  const WorldAnswer& answer) {
  const Method& method = *FindMethod("/terrane.v1.WorldService/GetWorld");
  const auto work = [this, &method, request, answer](RequestContext& known,
                                                     std::string_view) -> absl::StatusOr<ReplyStreamPtr> {
    TERRANE_RETURN_IF_ERROR(CheckRequest(method, request, known));
    TERRANE_ASSIGN_OR_RETURN(const Snapshot snapshot,
                             ReadSnapshot(*this, known.caller, request.world(), request.revision()));
    return answer(known, snapshot);
  };
  return Identify(method, context, "", work);
}

ReplyStreamPtr Service::Identify(const Method& method, const RequestContext& context,
                                 std::string_view request, const Work& work) {
  if (draining_) return ReplyWith({.end = absl::UnavailableError("the server is stopping")});
  const absl::StatusOr<Caller> caller = gatekeeper_.Identify(context.authorization);
  if (!IsWorthWaitingFor(caller.status())) return Admit(method, context, caller, request, work);

  // Until the store has told whose the token is, the call counts against its address.
  const RequestContext stranger = WithCaller(context, {});
  const absl::StatusOr<Client::Ticket> place = TakePlace(method, stranger, request, /*stream=*/false);
  if (!place.ok()) return Guarded(*this, method, stranger, nullptr, ReplyWith({.end = place.status()}));
  const auto look_up = [this, &method, context, work, address = stranger.client, place,
                        bytes = std::string(request)] {
    const absl::StatusOr<Caller> found = gatekeeper_.Identify(context.authorization, /*ask_store=*/true);
    if (found.ok()) return Admit(method, context, found, bytes, work);
    LogRefusal(method, *address, Caller(), found.status());
    return ReplyWith({.end = found.status()});
  };
  return StartOnThreads(waiting_threads_,
                        {.lane = kTokenLane,
                         .client = stranger.priority.client,
                         .bytes = request.size(),
                         .waits_for_worlds = false},
                        look_up);
}

ReplyStreamPtr Service::Admit(const Method& method, const RequestContext& context,
                              const absl::StatusOr<Caller>& caller, std::string_view request,
                              const Work& work) {
  RequestContext known = WithCaller(context, caller.value_or(Caller()));
  const absl::StatusOr<Client::Ticket> place =
      TakePlace(method, known, request, method.many_requests && caller.ok());
  absl::Status refusal = place.status();
  refusal.Update(caller.status());
  ReplyStreamPtr stream = OrRefusal(refusal.ok() ? Start(method, known, request, work) : refusal);
  return Guarded(*this, method, known, place.value_or(nullptr), std::move(stream));
}

absl::StatusOr<ReplyStreamPtr> Service::Start(const Method& method, RequestContext& context,
                                              std::string_view request, const Work& work) {
  if (gatekeeper_.needs_tokens()) TERRANE_RETURN_IF_ERROR(RuleFor(method.path).CheckCaller(context.caller));
  absl::StatusOr<ReplyStreamPtr> stream = work(context, request);
  if (!IsWorthWaitingFor(stream.status())) return stream;
  // It wants a revision that is not at hand.
  return StartOnThreads(
      waiting_threads_, {"revisions", context.priority.client, request.size()},
      [context, work, bytes = std::string(request)]() mutable { return OrRefusal(work(context, bytes)); });
}

RequestContext Service::WithCaller(RequestContext context, Caller caller) {
  context.authorization.clear();
  context.client = gatekeeper_.ClientOf(caller, context.peer, context.forwarded_for);
  context.priority.client = context.client->number();
  context.caller = std::move(caller);
  return context;
}

absl::Status Service::CheckRequest(const Method& method, const google::protobuf::Message& request,
                                   RequestContext& context) const {
  if (!gatekeeper_.needs_tokens()) return absl::OkStatus();
  const AccessRule& rule = RuleFor(method.path);
  if (rule.check == nullptr) return absl::OkStatus();
  TERRANE_ASSIGN_OR_RETURN(context.world, rule.check({context.caller, worlds_, request, rule.needed}));
  return absl::OkStatus();
}

absl::StatusOr<Client::Ticket> Service::Expect(const Method& method, const RequestContext& context,
                                               size_t bytes) {
  const absl::StatusOr<Caller> caller = gatekeeper_.Identify(context.authorization);
  const RequestContext known = WithCaller(context, caller.value_or(Caller()));
  absl::Status refusal = IsWorthWaitingFor(caller.status()) ? absl::OkStatus() : caller.status();
  if (caller.ok() && caller->Best() == Rights::kNone) refusal = RuleFor(method.path).CheckCaller(*caller);
  if (refusal.ok()) return known.client->Open(/*stream=*/false, bytes);
  TERRANE_RETURN_IF_ERROR(known.client->Spend());
  LogRefusal(method, *known.client, known.caller, refusal);
  return refusal;
}

std::shared_ptr<Client> Service::ClientOf(const RequestContext& context) {
  return WithCaller(context, gatekeeper_.Identify(context.authorization).value_or(Caller())).client;
}

}  // namespace terrane
