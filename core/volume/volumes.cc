#include "core/volume/volumes.h"

#include <algorithm>

#include "core/volume/carve.h"
#include "core/volume/cave.h"
#include "core/volume/cliff_forms.h"

namespace terrane {

std::shared_ptr<const Volumes> Volumes::Read(Section& root, RecipeContext& recipe,
                                             const GroundSource& ground) {
  constexpr size_t kMaxSited = 256;
  constexpr size_t kMaxCarves = 100000;
  Volumes volumes;
  volumes.ground_ = ground;
  const auto read_all = [&](const Param& tables, auto read) {
    uint64_t unnamed = 0;
    for (Section& section : root.Tables(tables, kMaxSited)) {
      const std::string name = section.Name(
          {"name", "What its features are called. Renaming it moves and reshapes them.", "none"});
      const uint64_t stream = SubSeed(recipe.seed, tables.key);
      // Readers see the ids of features, so a one-way hash parts them from the seed.
      Scope scope(recipe, MakeKey(name.empty() ? SubSeed(stream, unnamed++) : SubSeed(stream, name)).Word());
      Sited sited = read(section, scope);
      sited.digest =
          MakeKey(tables.key, section.Finish(), ground.digest, recipe.sea_level.value_or(kNoWater));
      sited.make = [name, make = std::move(sited.make)](const Plot& plot, Scene& scene) {
        Formation formation = make(plot, scene);
        formation.name = name;
        return formation;
      };
      volumes.sited_.push_back(std::make_shared<const Sited>(std::move(sited)));
    }
  };
  // Those that add rock come first, so that none blocks a cave.
  for (const CliffForm* form : {&kArch, &kOverhang, &kSeaCave})
    read_all({form->name, form->doc},
             [form](Section& section, Scope& scope) { return ReadCliffForm(*form, section, scope); });
  read_all({"cave", "Networks of passages and chambers."}, ReadCave);

  std::vector<std::pair<Box, size_t>> pieces;
  for (Section& section :
       root.Tables({"carve", "Tunnels and balls that are dug out or filled in, in order."}, kMaxCarves)) {
    Formation carve = ReadCarve(section, recipe.grid, /*id=*/0);
    const Key digest = section.Finish();
    for (Landmark& landmark : carve.landmarks) landmark.id = digest.Word();
    for (const Box& piece : carve.Pieces(recipe.grid.cell_size))
      pieces.emplace_back(piece, volumes.carves_.size());
    const double width = carve.Width();
    volumes.carves_.push_back({std::make_shared<const Formation>(std::move(carve)), digest, width});
  }
  if (volumes.sited_.empty() && volumes.carves_.empty()) return nullptr;
  if (!pieces.empty()) volumes.carve_index_.emplace(pieces);
  return std::make_shared<const Volumes>(std::move(volumes));
}

std::vector<const Volumes::Carve*> Volumes::CarvesNear(const Box& box, double least_width) const {
  std::vector<size_t> numbers = carve_index_ ? carve_index_->Touching(box) : std::vector<size_t>();
  std::ranges::sort(numbers);
  std::vector<const Carve*> near;
  for (const size_t number : numbers) {
    const Carve* carve = &carves_[number];
    if (carve->width >= least_width && (near.empty() || near.back() != carve)) near.push_back(carve);
  }
  return near;
}

Key Volumes::Digest(const Box& box, double least_width) const {
  KeyBuilder digest;
  bool any = false;
  for (const auto& sited : sited_) {
    if (sited->width < least_width) continue;
    for (const Plot& plot : sited->PlotsNear(box)) {
      digest.Add(sited->digest).Add(plot.seed);
      any = true;
    }
  }
  for (const Carve* carve : CarvesNear(box, least_width)) {
    digest.Add(carve->digest);
    any = true;
  }
  return any ? digest.Finish() : Key{};
}

Formations Volumes::Near(const Box& box, double least_width, StepContext& context) const {
  Formations near;
  for (const auto& sited : sited_) {
    if (sited->width < least_width) continue;
    for (const Plot& plot : sited->PlotsNear(box)) {
      // It is small, and stands for all the ground under its plot.
      const StepInfo info{.key = MakeKey("formation", sited->digest, plot.seed),
                          .name = "formation",
                          .working_bytes = size_t{4} << 20,
                          .costly = true};
      FormationPtr formation =
          context.Need(MakeStep<Formation>(info, [sited, plot, ground = ground_](StepContext& inner) {
            Scene scene(ground, inner);
            return sited->make(plot, scene);
          }));
      if (formation && !formation->shapes.empty()) near.push_back(std::move(formation));
    }
  }
  for (const Carve* carve : CarvesNear(box, least_width)) near.push_back(carve->formation);
  return near;
}

std::vector<FieldPtr> Volumes::fields() const {
  std::vector<FieldPtr> all;
  all.reserve(sited_.size());
  for (const auto& sited : sited_) all.push_back(sited->where);
  return all;
}

}  // namespace terrane
