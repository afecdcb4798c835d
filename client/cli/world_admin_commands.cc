// The subcommands of `terrane world` that go beyond reading it.
#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

#include "absl/strings/ascii.h"
#include "client/cli/changing.h"
#include "client/cli/commands.h"
#include "client/cli/edit_report.h"
#include "client/cli/output.h"
#include "client/cli/places.h"
#include "client/cli/tile_options.h"
#include "core/base/status_macros.h"
#include "support/files.h"
#include "support/json.h"

namespace terrane::cli {
namespace {

absl::StatusOr<client::ReadOptions> ReadWorld(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(auto revision, ReadRevision(arguments, "--revision", 1));
  return client::ReadOptions{.world = arguments.Text("--world"), .revision = std::move(revision)};
}

absl::Status Put(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const client::ChangeOptions options,
                           ReadChangeOptions(arguments, /*with_tag=*/true));
  TERRANE_ASSIGN_OR_RETURN(const client::Client server, Connect(arguments));
  const client::Editor editor(server);
  TERRANE_ASSIGN_OR_RETURN(const client::Toml recipe, SendToml(editor, arguments.Text("FILE")));
  TERRANE_ASSIGN_OR_RETURN(double seconds, arguments.Number("--report-seconds", 0, 600));
  if (const auto timeout = arguments.Number("--timeout", 0, 1e6); arguments.Has("--timeout") && timeout.ok())
    seconds = std::min(seconds, *timeout / 2);
  TERRANE_ASSIGN_OR_RETURN(const client::Changed checked,
                           editor.PutWorld(options, recipe, {.check_only = true, .report_seconds = seconds}));
  const Json report = {{"edits", ReportAsJson(checked.report)}};
  if (arguments.Has("--check")) {
    for (const std::string& warning : checked.warnings) fmt::print(stderr, "warning: {}\n", warning);
    fmt::print(stderr, "{}", DescribeReport(checked.report));
    return Report(arguments, {{"world", checked.world}, {"edits", report["edits"]}},
                  fmt::format("{}: ok\n", checked.world));
  }
  TERRANE_ASSIGN_OR_RETURN(const client::Changed changed, editor.PutWorld(options, recipe));
  fmt::print(stderr, "{}", DescribeReport(checked.report));
  return ReportChange(
      arguments, changed,
      fmt::format("{} world {}", changed.revision.number == 1 ? "Created" : "Updated", changed.world),
      report);
}

absl::Status Recipe(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const client::ReadOptions world, ReadWorld(arguments));
  TERRANE_ASSIGN_OR_RETURN(const client::Client server, Connect(arguments));
  TERRANE_ASSIGN_OR_RETURN(const client::Toml recipe, client::Editor(server).GetRecipe(world));
  if (arguments.Has("--output"))
    return WriteOutput(arguments, recipe.text, "the recipe", {{"images", recipe.images}});
  return Report(arguments, {{"recipe", recipe.text}, {"images", recipe.images}}, recipe.text);
}

absl::Status Fork(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const client::ReadOptions world, ReadWorld(arguments));
  TERRANE_ASSIGN_OR_RETURN(const client::Client server, Connect(arguments));
  TERRANE_ASSIGN_OR_RETURN(const client::Changed changed,
                           client::Editor(server).ForkWorld(world, arguments.Text("NAME")));
  return ReportChange(arguments, changed, "Created world " + changed.world);
}

std::vector<std::string> NamesOf(const std::vector<client::TileKind>& kinds) {
  std::vector<std::string> names;
  names.reserve(kinds.size());
  for (const client::TileKind kind : kinds) names.emplace_back(KindName(kind));
  return names;
}

Json AsJson(const client::Comparison& found) {
  Json tiles = Json::array();
  for (const auto& [address, kinds] : found.tiles)
    tiles.push_back({{"tile", {address.x, address.z}}, {"lod", address.lod}, {"kinds", NamesOf(kinds)}});
  return {{"recipes_differ", found.recipes_differ},
          {"everywhere", NamesOf(found.everywhere)},
          {"incomplete", found.incomplete},
          {"tiles", std::move(tiles)}};
}

std::string AsText(const client::Comparison& found) {
  std::vector<std::vector<std::string>> rows{{"TILE", "DIFFERS IN"}};
  if (!found.everywhere.empty())
    rows.push_back({"all", fmt::format("{}", fmt::join(NamesOf(found.everywhere), ", "))});
  for (const auto& [address, kinds] : found.tiles) {
    rows.push_back(
        {fmt::format("{},{}", address.x, address.z), fmt::format("{}", fmt::join(NamesOf(kinds), ", "))});
  }
  return fmt::format("{}{}{}", found.recipes_differ ? "The recipes differ.\n" : "",
                     rows.size() > 1 ? AsColumns(rows) : "No tile differs.\n",
                     found.incomplete ? "There may be more: give --area, or a coarser --lod.\n" : "");
}

absl::Status Diff(const Arguments& arguments) {
  if (!arguments.Has("NAME") && !arguments.Has("--other-revision") && !arguments.Has("--revision")) {
    return absl::InvalidArgumentError("give another world's NAME, or a --revision of this one");
  }
  TERRANE_ASSIGN_OR_RETURN(const client::ReadOptions world, ReadWorld(arguments));
  client::ReadOptions other{.world = arguments.Text("NAME")};
  TERRANE_ASSIGN_OR_RETURN(other.revision, ReadRevision(arguments, "--other-revision", 1));
  TERRANE_ASSIGN_OR_RETURN(const int64_t lod, arguments.Integer("--lod", 0, kMaxLod));
  client::CompareOptions compare{.lod = static_cast<int>(lod)};
  if (arguments.Has("--kinds")) {
    TERRANE_ASSIGN_OR_RETURN(compare.kinds, ReadKinds(arguments));
  }
  if (arguments.Has("--area")) {
    TERRANE_ASSIGN_OR_RETURN(const auto corners, ReadEnds(arguments, "--area"));
    compare.area = Box::Spanning(corners[0], corners[1]);
  }
  TERRANE_ASSIGN_OR_RETURN(const client::Client server, Connect(arguments));
  TERRANE_ASSIGN_OR_RETURN(const client::Comparison found,
                           client::Editor(server).CompareWorlds(world, other, compare));
  return Report(arguments, AsJson(found), AsText(found));
}

std::string Summary(const client::RevisionInfo& info) {
  using Kind = client::RevisionInfo::Kind;
  std::vector<std::string> parts;
  if (info.changed_recipe) parts.emplace_back("recipe");
  for (const auto& [count, verb] :
       {std::pair(info.added, "added"), {info.changed, "changed"}, {info.removed, "removed"}}) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, verb));
  }
  const std::string what = parts.empty() ? "nothing" : fmt::format("{}", fmt::join(parts, ", "));
  if (info.reverted == 0) return what;
  return fmt::format("{} {}: {}", info.kind == Kind::kUndo ? "undo of" : "redo after", info.reverted, what);
}

absl::Status History(const Arguments& arguments) {
  TERRANE_RETURN_IF_ERROR(CheckNoRevision(arguments));
  constexpr std::string_view kKinds[] = {"unknown", "recipe", "edits", "undo", "redo"};
  TERRANE_ASSIGN_OR_RETURN(const int64_t limit, arguments.Integer("--limit", 1, 1'000'000'000));
  TERRANE_ASSIGN_OR_RETURN(const client::Client server, Connect(arguments));
  TERRANE_ASSIGN_OR_RETURN(const auto revisions,
                           client::Editor(server).ListRevisions(arguments.Text("--world"), limit));
  Json objects = Json::array();
  std::vector<std::vector<std::string>> rows{{"REVISION", "TIME", "AUTHOR", "TAG", "CHANGE"}};
  for (const client::RevisionInfo& info : revisions) {
    const std::string time = TimeText(info.create_time);
    const auto kind = static_cast<size_t>(info.kind);
    rows.push_back({std::to_string(info.revision.number), time, info.author.empty() ? "-" : info.author,
                    info.tag.empty() ? "-" : info.tag, Summary(info)});
    objects.push_back({{"revision", info.revision.number},
                       {"revision_hash", info.revision.hash},
                       {"create_time", time},
                       {"kind", kKinds[kind < std::size(kKinds) ? kind : 0]},
                       {"author", info.author},
                       {"tag", info.tag},
                       {"reverted", info.reverted > 0 ? Json(info.reverted) : Json()},
                       {"changed_recipe", info.changed_recipe},
                       {"edits_added", info.added},
                       {"edits_changed", info.changed},
                       {"edits_removed", info.removed}});
  }
  return Report(arguments, objects, AsColumns(rows));
}

absl::Status Save(const Arguments& arguments) {
  if (arguments.Has("--revision"))
    return absl::InvalidArgumentError("an archive holds every revision; fork one to save it alone");
  TERRANE_ASSIGN_OR_RETURN(const Session session, OpenSession(arguments));
  const std::string& name = session.world.info.name;
  TERRANE_ASSIGN_OR_RETURN(const std::string archive, client::Editor(session.client).SaveWorld(name));
  return WriteOutput(arguments, archive, fmt::format("world {}, with its history and images", name),
                     {{"world", name}});
}

absl::Status Restore(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const client::ChangeOptions options,
                           ReadChangeOptions(arguments, /*with_tag=*/false));
  TERRANE_ASSIGN_OR_RETURN(const std::string archive, ReadFile(arguments.Text("FILE"), kMaxUploadBytes));
  if (archive.empty()) return absl::InvalidArgumentError(arguments.Text("FILE") + " is empty");
  TERRANE_ASSIGN_OR_RETURN(const client::Client server, Connect(arguments));
  const absl::StatusOr<client::Changed> changed = client::Editor(server).RestoreWorld(archive, options.world);
  if (absl::IsAlreadyExists(changed.status())) {
    return absl::AlreadyExistsError(std::string(changed.status().message()) +
                                    "; delete it, or give another name with --world");
  }
  TERRANE_RETURN_IF_ERROR(changed.status());
  return ReportChange(arguments, *changed, "Restored world " + changed->world);
}

absl::Status Delete(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const client::ChangeOptions options,
                           ReadChangeOptions(arguments, /*with_tag=*/false));
  TERRANE_ASSIGN_OR_RETURN(const client::Client server, Connect(arguments));
  const std::string name = arguments.Text("NAME");
  TERRANE_RETURN_IF_ERROR(client::Editor(server).DeleteWorld(name, options.expected_revision));
  return Report(arguments, {{"world", name}}, fmt::format("Deleted world {}\n", name));
}

// Whether a person has typed the command and nothing after it, perhaps only to see what it takes.
bool IsTypedBare(const Arguments& arguments) {
  return !arguments.Has("--world") && !arguments.Has("--expect") && !arguments.Has("--json") &&
         arguments.IsPreset("--keep") && isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
}

absl::Status ConfirmCompacting(const client::WorldDescription& world) {
  TERRANE_RETURN_IF_ERROR(
      WriteStandardOutput(fmt::format("Discard the history of world {} before revision {}, for good? [y/N] ",
                                      world.info.name, world.revision.number)));
  std::string answer;
  std::getline(std::cin, answer);
  absl::AsciiStrToLower(&answer);
  return answer == "y" || answer == "yes" ? absl::OkStatus() : absl::CancelledError("nothing was discarded");
}

absl::Status Compact(const Arguments& arguments) {
  TERRANE_RETURN_IF_ERROR(CheckNoRevision(arguments));
  TERRANE_ASSIGN_OR_RETURN(const int64_t keep, arguments.Integer("--keep", 1, 1'000'000'000'000));
  TERRANE_ASSIGN_OR_RETURN(const auto expected, ReadRevision(arguments, "--expect", 1));
  std::string name = arguments.Text("--world");
  // As from a shell variable that is not set.
  if (arguments.Has("--world") && name.empty()) return arguments.Refuse("--world", "a world's name");
  TERRANE_ASSIGN_OR_RETURN(const client::Client server, Connect(arguments));
  if (IsTypedBare(arguments)) {
    TERRANE_ASSIGN_OR_RETURN(const client::WorldDescription world, server.GetWorld(name));
    name = world.info.name;
    TERRANE_RETURN_IF_ERROR(ConfirmCompacting(world));
  }
  TERRANE_ASSIGN_OR_RETURN(const client::Compacted done,
                           client::Editor(server).CompactWorld(name, keep, expected));
  return Report(arguments,
                {{"world", done.world},
                 {"revision", done.revision.number},
                 {"revision_hash", done.revision.hash},
                 {"oldest", done.oldest},
                 {"discarded", done.discarded}},
                fmt::format("World {} has revisions {} to {}; discarded: {}\n", done.world, done.oldest,
                            done.revision.number, done.discarded));
}

absl::Status Verify(const Arguments& arguments) {
  using Severity = client::Verified::Finding::Severity;
  TERRANE_RETURN_IF_ERROR(CheckNoRevision(arguments));
  TERRANE_ASSIGN_OR_RETURN(const client::Client server, Connect(arguments));
  TERRANE_ASSIGN_OR_RETURN(const client::Verified found,
                           client::Editor(server).VerifyStore(arguments.Text("--world")));
  Json findings = Json::array();
  std::vector<std::vector<std::string>> rows;
  bool sound = true;
  for (const auto& [severity, world, message] : found.findings) {
    sound = sound && severity < Severity::kDamaged;
    const char* word = severity == Severity::kNotice   ? "notice"
                       : severity == Severity::kMended ? "mended"
                                                       : "damaged";
    findings.push_back(
        {{"severity", word}, {"world", world.empty() ? Json() : Json(world)}, {"message", message}});
    rows.push_back({word, world.empty() ? "the database" : world, message});
  }
  if (found.unlisted > 0) rows.push_back({"", "", fmt::format("and {} more", found.unlisted)});
  TERRANE_RETURN_IF_ERROR(
      Report(arguments,
             {{"sound", sound},
              {"worlds", found.worlds},
              {"revisions", found.revisions},
              {"findings", findings},
              {"unlisted", found.unlisted}},
             fmt::format("{}Worlds checked: {}; revisions: {}{}\n", rows.empty() ? "" : AsColumns(rows),
                         found.worlds, found.revisions, sound ? "; all is sound" : "")));
  return sound ? absl::OkStatus() : absl::DataLossError("the store is damaged");
}

}  // namespace

std::vector<Command> WorldAdminCommands() {
  Option optional_output = OutputOption("Where to write it");
  optional_output.required = false;
  return {
      {.name = "put",
       .summary = "Create a world from a recipe and its images, or update one and keep its edits",
       .examples = "  terrane world put valley.toml\n  terrane world put valley.toml --world staging",
       .options = ChangeOptions(
           {Required({"FILE", "FILE", "The recipe. Without --world, its `name` is the world's"}),
            {"--check", "", "Only look for mistakes, and report what it would do to the world's edits"},
            {"--report-seconds", "S", "How long to compare the ground under edits", "10"},
            {"--tag", "TAG", "A label for the revision"}}),
       .run = Put},
      {.name = "recipe", .summary = "Print a world's recipe", .options = {optional_output}, .run = Recipe},
      {.name = "history",
       .summary = "List a world's revisions, the oldest first",
       .options = {{"--limit", "N", "List only the newest N"}},
       .run = History},
      {.name = "fork",
       .summary = "Copy a world, with its history",
       .examples = "  terrane world fork staging --world valley",
       .options = {Required({"NAME", "NAME", "What to call the copy"})},
       .run = Fork},
      {.name = "diff",
       .summary = "List the tiles that differ between two worlds, or two revisions",
       .examples = "  terrane world diff staging --world valley\n  terrane world diff --revision 7 --kinds "
                   "height,nav",
       .options = {{"NAME", "NAME", "The other world (default: the same)"},
                   {"--other-revision", "N", "Of the other world (default: its newest)"},
                   {"--kinds", "KIND,...",
                    "What to compare (default: height, splat, vegetation, water, mesh, nav)"},
                   {"--lod", "L", "Level of detail, 0 to 10", "0"},
                   {"--area", "X0,Z0:X1,Z1", "Only tiles that touch these metres"}},
       .run = Diff},
      {.name = "save",
       .summary = "Write a world, its history and its images to one archive",
       .examples = "  terrane world save --world valley -o valley.terrane",
       .options = {OutputOption("The archive")},
       .run = Save},
      {.name = "restore",
       .summary = "Make a world from an archive",
       .options = {Required(
           {"FILE", "FILE", "The archive. Without --world, the world has the name that it was saved under"})},
       .run = Restore},
      {.name = "compact",
       .summary = "Discard a world's history, for good, and free its room in the store",
       .examples = "  terrane world compact --world valley --keep 1000",
       .options = {{"--keep", "N", "How many of the newest revisions stay", "1"}, ExpectOption()},
       .run = Compact},
      {.name = "verify",
       .summary = "Check the store for damage: every world, or that of --world",
       .run = Verify},
      {.name = "delete",
       .summary = "Delete a world and its history, for good",
       .options = {Required({"NAME", "NAME", "The world"}), ExpectOption()},
       .run = Delete},
  };
}

}  // namespace terrane::cli
