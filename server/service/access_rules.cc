#include "server/service/access_rules.h"

#include <algorithm>
#include <map>

#include "core/formats/toml/toml.h"
#include "core/recipe/diagnostics.h"
#include "server/service/methods.h"
#include "terrane/v1/stream_service.pb.h"
#include "terrane/v1/world_admin_service.pb.h"

namespace terrane {
namespace {

using Checked = absl::StatusOr<std::string>;
using Call = AccessRule::Call;

// "" stands for a name that is not known yet.
Checked Named(const Caller& caller, const std::string& name, Rights needed) {
  if (caller.On(name.empty() ? kEveryWorld : name) >= needed) return name;
  return caller.Lacks(needed, name.empty() ? "every world" : "world " + Quoted(name));
}

// REQUIRES: the request has such a field.
std::string WorldField(const google::protobuf::Message& request) {
  return request.GetReflection()->GetString(request, request.GetDescriptor()->FindFieldByName("world"));
}

Checked ItsWorld(const Call& call) {
  return PermittedWorld(call.caller, call.worlds, WorldField(call.request), call.needed);
}

// An empty name does not mean the default world here.
Checked ToMakeOrDelete(const Call& call) { return Named(call.caller, WorldField(call.request), call.needed); }

// Later messages may name another world, and ReadSnapshot checks each.
Checked ToStream(const Call& call) {
  const auto& request = dynamic_cast<const v1::StreamViewRequest&>(call.request);
  return PermittedWorld(call.caller, call.worlds, request.settings().world(), call.needed);
}

Checked ToPut(const Call& call) {
  const auto& request = dynamic_cast<const v1::PutWorldRequest&>(call.request);
  if (!request.world().empty() || call.caller.On(kEveryWorld) >= call.needed) return ToMakeOrDelete(call);
  TERRANE_ASSIGN_OR_RETURN(
      const Value recipe,
      ParseToml(request.recipe(), request.file_name().empty() ? "recipe" : request.file_name()));
  const Value* name = recipe.Find("name");
  return Named(call.caller, name != nullptr ? name->text : "", call.needed);
}

Checked ItsWorldAnd(const std::string& other, const Call& call) {
  if (!other.empty()) TERRANE_RETURN_IF_ERROR(Named(call.caller, other, call.needed).status());
  return ItsWorld(call);
}

Checked ToFork(const Call& call) {
  return ItsWorldAnd(dynamic_cast<const v1::ForkWorldRequest&>(call.request).name(), call);
}

Checked ToCompare(const Call& call) {
  return ItsWorldAnd(dynamic_cast<const v1::CompareWorldsRequest&>(call.request).other_world(), call);
}

std::map<std::string, AccessRule, std::less<>> AllRules() {
  using enum Rights;
  constexpr auto kAnyWorld = nullptr;
  constexpr bool kChanges = true;
  const std::map<std::string, AccessRule> rules = {
      {"WorldService/ListWorlds", {kRead, kAnyWorld}},
      {"WorldService/GetWorld", {kRead, ItsWorld}},
      {"StreamService/StreamView", {kRead, ToStream}},
      {"NavigationService/FindPath", {kRead, ItsWorld}},
      {"NavigationService/FindPaths", {kRead, ItsWorld}},
      {"NavigationService/FindWalkable", {kRead, ItsWorld}},
      {"NavigationService/FindRandomPoints", {kRead, ItsWorld}},
      {"SiteService/FindSites", {kRead, ItsWorld}},
      {"PlaceService/Probe", {kRead, ItsWorld}},
      {"PlaceService/GetEnvironment", {kRead, ItsWorld}},
      {"QueryService/CastRays", {kRead, ItsWorld}},
      {"QueryService/Find", {kRead, ItsWorld}},
      {"QueryService/Explain", {kRead, ItsWorld}},
      {"SchemaService/GetRecipeSchema", {kRead, kAnyWorld}},
      {"ExportService/GetImage", {kRead, ItsWorld}},  // It goes on to keep all but textures for admins.
      {"ExportService/ExportRegion", {kEdit, ItsWorld}},
      {"FileService/UploadFile", {kEdit, kAnyWorld, kChanges}},
      {"FileService/FindMissingFiles", {kEdit, kAnyWorld}},
      {"EditService/ApplyEdits", {kEdit, ItsWorld, kChanges}},
      {"EditService/Undo", {kEdit, ItsWorld, kChanges}},
      {"EditService/Redo", {kEdit, ItsWorld, kChanges}},
      // These two tell of server-only instances.
      {"EditService/ListEdits", {kEdit, ItsWorld}},
      {"EditService/ListRevisions", {kEdit, ItsWorld}},
      {"WorldAdminService/PutWorld", {kAdmin, ToPut, kChanges}},
      {"WorldAdminService/GetRecipe", {kAdmin, ItsWorld}},
      {"WorldAdminService/ForkWorld", {kAdmin, ToFork, kChanges}},
      {"WorldAdminService/CompareWorlds", {kAdmin, ToCompare}},
      {"WorldAdminService/DeleteWorld", {kAdmin, ToMakeOrDelete, kChanges}},
      {"WorldAdminService/SaveWorld", {kAdmin, ItsWorld}},
      {"WorldAdminService/RestoreWorld", {kAdmin, ToMakeOrDelete, kChanges}},
      {"WorldAdminService/CompactWorld", {kAdmin, ItsWorld, kChanges}},
      {"WorldAdminService/VerifyStore", {kAdmin, ToMakeOrDelete}},
      // Each of these three goes on to compare a token's grants with the caller's.
      {"TokenService/CreateToken", {kAdmin, kAnyWorld, kChanges}},
      {"TokenService/ListTokens", {kAdmin, kAnyWorld}},
      {"TokenService/RevokeToken", {kAdmin, kAnyWorld, kChanges}},
      {"TokenService/GetCaller", {kNone, kAnyWorld}},
  };
  std::map<std::string, AccessRule, std::less<>> by_path;
  for (const auto& [name, rule] : rules) by_path["/terrane.v1." + name] = rule;
  for (const Method& method : TileMethods()) by_path[method.path] = {kRead, ItsWorld};
  return by_path;
}

}  // namespace

absl::Status AccessRule::CheckCaller(const Caller& caller) const {
  if (check == nullptr) return caller.Best() < needed ? caller.Lacks(needed, "a world") : absl::OkStatus();
  return caller.Best() == Rights::kNone ? caller.Lacks(needed, "the world") : absl::OkStatus();
}

const AccessRule& RuleFor(std::string_view path) {
  static const auto rules = AllRules();
  static const AccessRule refusal{Rights::kAdmin, [](const Call&) -> Checked {
                                    return absl::InternalError("this method has no access rule");
                                  }};
  const auto found = rules.find(path);
  return found == rules.end() ? refusal : found->second;
}

std::vector<Snapshot> ReadableWorlds(const Caller& caller, std::vector<Snapshot> all) {
  std::erase_if(all, [&](const Snapshot& one) { return caller.On(one.world->info.name) < Rights::kRead; });
  std::stable_partition(all.begin(), all.end(), [own = Caller{caller.token}](const Snapshot& one) {
    return own.On(one.world->info.name) >= Rights::kRead;
  });
  return all;
}

std::string DefaultWorld(const Caller& caller, const WorldStore& worlds) {
  const std::vector<Snapshot> readable =
      ReadableWorlds(caller, worlds.List().value_or(std::vector<Snapshot>()));
  return readable.empty() ? "" : readable.front().world->info.name;
}

absl::StatusOr<std::string> PermittedWorld(const Caller& caller, const WorldStore& worlds,
                                           const std::string& name, Rights needed) {
  const Caller own = caller.token ? Caller{caller.token} : caller;
  if (!name.empty() || own.On(kEveryWorld) >= needed) return Named(caller, name, needed);
  const std::string first = DefaultWorld(caller, worlds);
  return first.empty() ? caller.Lacks(needed, "one of this server's worlds") : Named(caller, first, needed);
}

}  // namespace terrane
