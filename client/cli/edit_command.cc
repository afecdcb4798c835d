#include <fmt/format.h>

#include <limits>

#include "client/cli/changing.h"
#include "client/cli/commands.h"
#include "client/cli/edit_choice.h"
#include "client/cli/output.h"
#include "core/base/status_macros.h"
#include "core/formats/toml/toml.h"
#include "support/json.h"

namespace terrane::cli {
namespace {

absl::StatusOr<uint64_t> ReadId(const Arguments& arguments, const std::string& name) {
  TERRANE_ASSIGN_OR_RETURN(const int64_t id, arguments.Integer(name, 1, std::numeric_limits<int64_t>::max()));
  return id;
}

// What became of the file's removals, if it has any.
std::string DescribeRemovals(const client::Toml& file, const client::Changed& changed) {
  const absl::StatusOr<Value> tables = ParseToml(file.text, "");
  const Value* removals = tables.ok() ? tables->Find("remove") : nullptr;
  if (removals == nullptr) return "";
  const size_t count = removals->is_table() ? 1 : removals->items.size();
  const auto taken = std::ranges::count(changed.added, true, &client::Changed::Added::removed_instance);
  if (count == 1)
    return taken == 1 ? ", which took the instance away" : ", but the instance was already gone";
  return fmt::format(", which took away {} of the {} instances", taken, count);
}

absl::Status Add(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const client::ChangeOptions options,
                           ReadChangeOptions(arguments, /*with_tag=*/true));
  TERRANE_ASSIGN_OR_RETURN(const double lifetime, ReadDuration(arguments, "--lifetime"));
  TERRANE_ASSIGN_OR_RETURN(const client::Client server, Connect(arguments));
  const client::Editor editor(server);
  TERRANE_ASSIGN_OR_RETURN(const client::Toml file, SendToml(editor, arguments.Text("FILE")));
  TERRANE_ASSIGN_OR_RETURN(const client::Changed changed,
                           editor.ApplyEdits(options, {client::Expiring{file, lifetime}}));
  if (changed.added.empty()) return absl::DataLossError("the server added no edit");
  const uint64_t first = changed.added.front().id;
  const uint64_t last = changed.added.back().id;
  const std::string edits =
      first == last ? fmt::format("edit {}", first) : fmt::format("edits {} to {}", first, last);
  return ReportChange(arguments, changed, fmt::format("Added {}{}", edits, DescribeRemovals(file, changed)));
}

absl::Status Change(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const client::ChangeOptions options,
                           ReadChangeOptions(arguments, /*with_tag=*/false));
  TERRANE_ASSIGN_OR_RETURN(const uint64_t id, ReadId(arguments, "ID"));
  TERRANE_ASSIGN_OR_RETURN(const double lifetime, ReadDuration(arguments, "--lifetime"));
  TERRANE_ASSIGN_OR_RETURN(const client::Client server, Connect(arguments));
  const client::Editor editor(server);
  TERRANE_ASSIGN_OR_RETURN(const client::Toml file, SendToml(editor, arguments.Text("FILE")));
  TERRANE_ASSIGN_OR_RETURN(const client::Changed changed,
                           editor.ApplyEdits(options, {client::ChangeEdit{id, file, lifetime}}));
  return ReportChange(arguments, changed, fmt::format("Changed edit {}", id));
}

// Acts on the edit of ID, or on those that the options choose.
absl::Status ActOn(const Arguments& arguments, std::string_view verb,
                   const std::function<client::EditOperation(client::EditSelector)>& operation) {
  TERRANE_ASSIGN_OR_RETURN(const client::EditSelector edits, ReadSelector(arguments));
  TERRANE_ASSIGN_OR_RETURN(const client::ChangeOptions options,
                           ReadChangeOptions(arguments, /*with_tag=*/false));
  TERRANE_ASSIGN_OR_RETURN(const client::Client server, Connect(arguments));
  TERRANE_ASSIGN_OR_RETURN(const client::Changed changed,
                           client::Editor(server).ApplyEdits(options, {operation(edits)}));
  const uint32_t count = changed.edits_removed + changed.edits_changed;
  std::string which = fmt::format("{} edit{}", count, count == 1 ? "" : "s");
  if (const auto* id = std::get_if<uint64_t>(&edits)) which = fmt::format("edit {}", *id);
  if (const auto* tag = std::get_if<std::string>(&edits)) which = "the edits tagged " + *tag;
  return ReportChange(arguments, changed, fmt::format("{} {}", verb, which));
}

absl::Status Enable(bool enabled, const Arguments& arguments) {
  return ActOn(arguments, enabled ? "Enabled" : "Disabled", [enabled](client::EditSelector edits) {
    return client::EnableEdits{std::move(edits), enabled};
  });
}

absl::Status Remove(const Arguments& arguments) {
  return ActOn(arguments, "Removed",
               [](client::EditSelector edits) { return client::RemoveEdits{std::move(edits)}; });
}

absl::Status Move(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const uint64_t before, ReadId(arguments, "--before"));
  return ActOn(arguments, "Moved", [before](client::EditSelector edits) {
    return client::MoveEdits{std::move(edits), before};
  });
}

absl::Status Revert(bool undo, const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const client::ChangeOptions options,
                           ReadChangeOptions(arguments, /*with_tag=*/false));
  TERRANE_ASSIGN_OR_RETURN(const client::Client server, Connect(arguments));
  const client::Editor editor(server);
  const client::RevertOptions revert{.force = arguments.Has("--force")};
  TERRANE_ASSIGN_OR_RETURN(const client::Changed changed,
                           undo ? editor.Undo(options, revert) : editor.Redo(options, revert));
  return ReportChange(
      arguments, changed,
      fmt::format("{} revision {}", undo ? "Undid" : "Redid what was undone in", changed.reverted));
}

Json AsJson(const client::Edit& edit) {
  return {{"id", std::to_string(edit.id)},
          {"kind", edit.kind},
          {"author", edit.author},
          {"tag", edit.tag},
          {"added_in_revision", edit.added_in_revision},
          {"enabled", edit.enabled},
          {"bounds", CornersOf(edit.bounds)},
          {"instance_id", edit.instance_id != 0 ? Json(std::to_string(edit.instance_id)) : Json()},
          {"problem", edit.problem.empty() ? Json() : Json(edit.problem)},
          {"expire_time", edit.expire_time != 0 ? Json(TimeText(edit.expire_time)) : Json()},
          {"toml", edit.toml}};
}

std::vector<std::string> AsRow(const client::Edit& edit) {
  std::string where = edit.problem.empty() ? "everywhere" : "-";
  if (const std::optional<Box>& box = edit.bounds) {
    where = fmt::format("{:.0f},{:.0f}:{:.0f},{:.0f}", box->min.x, box->min.z, box->max.x, box->max.z);
  }
  const std::string state = edit.problem.empty() ? "on" : "idle: " + edit.problem;
  const std::string end = edit.expire_time != 0 ? ", expires " + TimeText(edit.expire_time) : "";
  return {std::to_string(edit.id),
          edit.kind,
          where,
          std::to_string(edit.added_in_revision),
          edit.author.empty() ? "-" : edit.author,
          edit.tag.empty() ? "-" : edit.tag,
          (edit.enabled ? state : "disabled") + end};
}

absl::StatusOr<std::vector<client::Edit>> FetchEdits(const Arguments& arguments,
                                                     const client::EditFilter& filter) {
  TERRANE_ASSIGN_OR_RETURN(const Session session, OpenSession(arguments));
  return client::Editor(session.client).ListEdits(session.Reading(/*bulk=*/false), filter);
}

absl::Status List(const Arguments& arguments) {
  TERRANE_RETURN_IF_ERROR(CheckText(arguments, {"--author"}));
  TERRANE_ASSIGN_OR_RETURN(client::EditFilter filter, ReadFilter(arguments));
  if (!filter.author && arguments.Has("--author")) filter.author = arguments.Text("--author");
  TERRANE_ASSIGN_OR_RETURN(const std::vector<client::Edit> edits, FetchEdits(arguments, filter));
  Json objects = Json::array();
  std::vector<std::vector<std::string>> rows{{"ID", "KIND", "AREA", "REVISION", "AUTHOR", "TAG", "STATE"}};
  for (const client::Edit& edit : edits)
    arguments.Has("--json") ? objects.push_back(AsJson(edit)) : rows.push_back(AsRow(edit));
  return Report(arguments, objects, AsColumns(rows));
}

absl::Status Show(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const uint64_t id, ReadId(arguments, "ID"));
  TERRANE_ASSIGN_OR_RETURN(const std::vector<client::Edit> edits, FetchEdits(arguments, {.ids = {id}}));
  if (edits.empty()) return absl::NotFoundError(fmt::format("there is no edit {}", id));
  return Report(arguments, AsJson(edits[0]), edits[0].toml);
}

}  // namespace

Command EditCommand() {
  const Option id = Required({"ID", "ID", "An edit, as `edit list` numbers it"});
  std::vector<Option> chosen = FilterOptions();
  chosen.insert(chosen.begin(),
                {"ID", "ID", id.help + ". Or choose edits by the next five options, all of which must hold"});
  std::vector<Option> list_options = FilterOptions();
  list_options.push_back({"--author", "NAME", "The same as --by"});
  const Option lifetime{"--lifetime", "TIME",
                        "Have the server remove what this adds after so long, such as 90s, 2h or 7d"};
  const Option force{"--force", "", "Go ahead even if that discards a recipe which somebody put later"};
  std::vector<Option> move_options = chosen;
  move_options.push_back({"--before", "ID", "The edit to apply just before (default: after all the others)"});
  return {
      .name = "edit",
      .summary = "Change places in a world, and take changes back",
      .examples =
          "  terrane edit add crater.toml --tag meteors\n"
          "  terrane edit list\n"
          "  terrane edit undo\n"
          "  terrane edit remove --tag meteors\n"
          "  terrane edit remove --by mallory --since 2h --area 0,0:500,500",
      .subcommands = {
          {.name = "add",
           .summary = "Add each table of a file as an edit: all of them, or none",
           .examples =
               "  terrane edit add crater.toml    where crater.toml is\n\n"
               "  [[height]]\n  type = \"stamp\"\n  shape = \"crater\"\n  center = [100, 100]\n  size = 60",
           .options = ChangeOptions(
               {Required({"FILE", "FILE", "Tables of edits, such as [[height]] or [[obstacle]]"}),
                {"--tag", "TAG", "A label to find them by"},
                lifetime}),
           .run = Add},
          {.name = "list",
           .summary = "List the edits, in the order in which they apply",
           .options = list_options,
           .run = List},
          {.name = "show", .summary = "Print an edit's table", .options = {id}, .run = Show},
          {.name = "change",
           .summary = "Give an edit a new table, and keep its place in the order",
           .examples =
               "  terrane edit show 3 > edit.toml; $EDITOR edit.toml; terrane edit change 3 edit.toml",
           .options = ChangeOptions({id, Required({"FILE", "FILE", "One table"}), lifetime}),
           .run = Change},
          {.name = "disable",
           .summary = "Keep edits, and have them do nothing",
           .options = ChangeOptions(chosen),
           .run = std::bind_front(Enable, false)},
          {.name = "enable",
           .summary = "Have disabled edits act again",
           .options = ChangeOptions(chosen),
           .run = std::bind_front(Enable, true)},
          {.name = "move", .summary = "Reorder edits", .options = ChangeOptions(move_options), .run = Move},
          {.name = "remove", .summary = "Remove edits", .options = ChangeOptions(chosen), .run = Remove},
          {.name = "undo",
           .summary = "Take back your latest edits or change of recipe",
           .options = ChangeOptions({force}),
           .run = std::bind_front(Revert, true)},
          {.name = "redo",
           .summary = "Take back your latest undo",
           .options = ChangeOptions({force}),
           .run = std::bind_front(Revert, false)},
      }};
}

}  // namespace terrane::cli
