#include "server/service/region_export.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/status_macros.h"
#include "core/recipe/diagnostics.h"
#include "proto/codec/tile_codec.h"
#include "server/tiles/tile_kinds.h"
#include "support/export/formats.h"
#include "support/tile_files/tile_parameters.h"

namespace terrane {
namespace {

constexpr int64_t kMaxExportSide = 4097;

absl::StatusOr<const exports::Format*> FindExportFormat(const std::string& name) {
  std::vector<std::string_view> names;
  for (const exports::Format& format : exports::Formats()) {
    if (format.name == name) return &format;
    names.push_back(format.name);
  }
  return absl::InvalidArgumentError(
      fmt::format("format is {}; allowed: {}", Quoted(name), fmt::join(names, ", ")));
}

absl::StatusOr<Rect> SamplesToExport(const v1::ExportRegionRequest& request, const WorldInfo& world) {
  if (!request.has_area() && !world.bounds)
    return absl::InvalidArgumentError("the world has no bounds, so give an area");
  const v1::Box& sent = request.area();
  const Box area = request.has_area()
                       ? Box{{sent.min().x(), sent.min().z()}, {sent.max().x(), sent.max().z()}}
                       : *world.bounds;
  if (!(area.min.x < area.max.x && area.min.z < area.max.z))
    return absl::InvalidArgumentError("the area's min must lie north-west of its max");
  TERRANE_RETURN_IF_ERROR(world.grid.Check({0, 0, request.lod()}));
  for (const Point corner : {area.min, area.max})
    TERRANE_RETURN_IF_ERROR(world.grid.TileAt(corner, request.lod()).status());
  const double spacing = world.grid.Spacing(request.lod());
  const int64_t west = FloorToInt(area.min.x / spacing);
  const int64_t north = FloorToInt(area.min.z / spacing);
  const int64_t east = std::max(west + 1, CeilToInt(area.max.x / spacing));
  const int64_t south = std::max(north + 1, CeilToInt(area.max.z / spacing));
  if (std::max(east - west, south - north) >= kMaxExportSide) {
    return absl::InvalidArgumentError(
        fmt::format("the region is {} x {} samples at LOD {}, and the limit is {} each way; choose less or a "
                    "coarser LOD, or use `terrane export`",
                    east - west + 1, south - north + 1, request.lod(), kMaxExportSide));
  }
  return Rect::Spanning(west, north, east, south);
}

absl::StatusOr<TileQuery> ExportOptions(const v1::ExportRegionRequest& request, const WorldInfo& world,
                                        const Rect& samples) {
  if (!v1::Season_IsValid(request.season()))
    return absl::InvalidArgumentError(fmt::format("season is {}", static_cast<int>(request.season())));
  const Rect tiles = samples.Blocks(world.grid.cells);
  TileQuery options = {TileKind::kNav, {tiles.x + tiles.width / 2, tiles.z + tiles.height / 2}};
  options.profile = request.profile();
  options.season = static_cast<Season>(request.season());
  options.mesh.max_error = request.max_error();
  options.agent = request.agent();
  TERRANE_RETURN_IF_ERROR(ChooseOrigin(world, options));
  return options;
}

// A few at a time, which bounds the memory and lets a cancelled export stop soon.
absl::Status MakeTiles(const WorldPtr& world, Scheduler& scheduler, Priority priority,
                       const std::function<bool()>& is_wanted, std::span<const TileQuery> queries,
                       const exports::TakeTile& take) {
  const size_t batch = 8 * static_cast<size_t>(scheduler.threads());
  for (size_t first = 0; first < queries.size(); first += batch) {
    if (!is_wanted()) return absl::UnavailableError("the export was stopped");
    std::vector<Step<EncodedTile>> steps;
    for (const TileQuery& query : queries.subspan(first, std::min(batch, queries.size() - first))) {
      TERRANE_ASSIGN_OR_RETURN(TilePlan plan, PlanTile(world, ToProto(query), v1::ENCODING_PLAIN));
      steps.push_back(std::move(plan.step));
    }
    TERRANE_ASSIGN_OR_RETURN(const auto tiles, scheduler.RunAll(steps, priority));
    for (size_t i = 0; i < tiles.size(); ++i) {
      const TileQuery& query = queries[first + i];
      TERRANE_ASSIGN_OR_RETURN(TileData data, DecodeTile(query.kind, query.address, *tiles[i]));
      TERRANE_RETURN_IF_ERROR(take(first + i, std::move(data)));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::set<std::string>> WriteRegion(const v1::ExportRegionRequest& request,
                                                  const Snapshot& snapshot, Scheduler& scheduler,
                                                  Priority priority, const std::function<bool()>& is_wanted,
                                                  const std::filesystem::path& folder) {
  const WorldInfo& world = snapshot.world->info;
  TERRANE_ASSIGN_OR_RETURN(const exports::Format* format, FindExportFormat(request.format()));
  TERRANE_ASSIGN_OR_RETURN(const Rect samples, SamplesToExport(request, world));
  TERRANE_ASSIGN_OR_RETURN(TileQuery options, ExportOptions(request, world, samples));
  TERRANE_ASSIGN_OR_RETURN(const auto files, exports::Folder::Open(folder));
  Arguments arguments;
  arguments.Set("--lod", {std::to_string(request.lod())}, "lod");
  exports::Job job{
      .source = {std::bind_front(MakeTiles, snapshot.world, std::ref(scheduler), priority, is_wanted),
                 snapshot.revision, world, request.lod(), std::move(options),
                 [](int64_t, const std::string&) { return [] {}; }},
      .samples = samples,
      .arguments = arguments,
      .folder = *files};
  TERRANE_RETURN_IF_ERROR(exports::Export(*format, job));
  TERRANE_RETURN_IF_ERROR(files->Commit(job.manifest.ToJson(files->names())));
  return files->names();
}

}  // namespace terrane
