#include "tests/support/worlds.h"

#include <fmt/core.h>

#include <atomic>

#include "core/edit/water_survey.h"
#include "core/field/scene.h"
#include "core/formats/toml/toml.h"
#include "tests/support/shared_data.h"

namespace terrane {

absl::StatusOr<WorldPtr> TryWorld(std::string_view recipe, Files files) {
  return LoadWorld(
      {"test.toml", std::string(recipe), [&files](const std::string& path) -> absl::StatusOr<std::string> {
         if (!files.contains(path)) return absl::NotFoundError("no such file");
         return files.at(path);
       }});
}

WorldPtr WorldFrom(std::string_view recipe, Files files) {
  absl::StatusOr<WorldPtr> world = TryWorld(recipe, std::move(files));
  if (!world.ok()) throw std::runtime_error(std::string(world.status().message()));
  return *std::move(world);
}

namespace {

// Holds some edits, and those of an earlier world.
struct HeldEdits final : EditLibrary {
  std::map<uint64_t, PlacedEdit> edits;

  explicit HeldEdits(const Edits& earlier) {
    for (const EditChannel channel : kEditChannels) {
      for (const PlacedEdit& edit : earlier[channel].Near(kEverywhere)) edits[edit.id] = edit;
    }
  }
  std::vector<PlacedEdit> Find(std::span<const uint64_t> ids) const override {
    std::vector<PlacedEdit> found;
    for (const uint64_t id : ids) found.push_back(edits.at(id));
    return found;
  }
};

}  // namespace

WorldPtr Edited(const WorldPtr& world, std::string_view edits, bool proves) {
  static std::atomic<uint64_t> serial = 0;
  const absl::StatusOr<Value> file = ParseToml(edits, "edits.toml");
  if (!file.ok()) throw std::runtime_error(std::string(file.status().message()));
  Diagnostics diagnostics;
  Section root(*file, "", diagnostics);
  EditReader reader(world->vocabulary);
  Generator surveyor(world);
  Edits all = world->edits;
  const auto library = std::make_shared<HeldEdits>(all);
  all.Use(library, world->vocabulary->basis);
  for (const Section& table : EditTables(root)) {
    const uint64_t id = ++serial;
    EditReader::Result read = reader.Read(table, nullptr, {}, id);
    std::shared_ptr<const Readings> readings;
    if (read.survey) {
      readings = surveyor.Run<Readings>(read.survey->step({world->waters, all, {world, &world->ecology}}));
      read = reader.Read(table, readings, {}, id);
    }
    const auto survey = read.effect && proves
                            ? WaterSurvey(world->waters, read.effect, world->info.grid.cell_size)
                            : std::nullopt;
    if (survey)
      read = reader.Read(table, WithProof(readings, surveyor.Run<Readings>(*survey)->proof), {}, id);
    if (read.effect) all.Add({&(library->edits[id] = {fmt::format("{:020}", id), read.effect, id}), 1});
  }
  if (!diagnostics.ok()) throw std::runtime_error(std::string(diagnostics.status().message()));
  return std::make_shared<const World>(WithEdits(*world, std::move(all)));
}

std::string BundledRecipe(std::string_view name) {
  return ReadFileBytes(SourceDir() / "worlds" / (std::string(name) + ".toml"));
}

std::string WildRecipe(std::string_view name) {
  const std::string recipe = BundledRecipe(name);
  return recipe.substr(0, recipe.find("[[settlement]]"));
}

std::string ReleasedRecipe(std::string_view name) {
  return ReadFileBytes(SourceDir() / "tests/promises/0.1/recipes" / (std::string(name) + ".toml"));
}

Ground Generator::GroundOver(const Rect& rect, int level) {
  const Region region{rect, level, world_->info.grid.cell_size};
  return *Run<Ground>(
      MakeStep<Ground>({}, [&](StepContext& context) { return world_->ground.evaluate(region, context); }));
}

Grid<float> Generator::FieldOver(const FieldPtr& field, const Rect& rect, int level) {
  const Region region{rect, level, world_->info.grid.cell_size};
  return *Run<Grid<float>>(MakeStep<Grid<float>>(
      {}, [&](StepContext& context) { return Scene(world_->ground, context).Evaluate(*field, region); }));
}

Grid<uint8_t> WetSamples(const Ground& ground, std::optional<float> sea_level) {
  Grid<uint8_t> wet(ground.height.rect());
  ForEachPoint(wet.rect(), [&](int64_t x, int64_t z) {
    wet.at(x, z) = ground.LevelAt(x, z, sea_level.value_or(kNoWater)) > ground.height.at(x, z) ? 1 : 0;
  });
  return wet;
}

Rect SquareAround(Point center, int side, double spacing) {
  return {FloorToInt(center.x / spacing) - side / 2, FloorToInt(center.z / spacing) - side / 2, side, side};
}

}  // namespace terrane
