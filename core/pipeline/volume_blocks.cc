// One more edit redoes only the blocks that it touches. Where there are edits, blocks are also listed in
// groups, so that a tile need not work out the key of every one again.
#include "core/pipeline/volume_blocks.h"

#include <algorithm>

#include "core/mesh/holes.h"
#include "core/pipeline/edit_keys.h"
#include "core/settlement/settled.h"
#include "core/volume/volumes.h"

namespace terrane {
namespace {

constexpr int kBlocksInGroup = 4;  // Along a side.
// A shape that is further than this many samples from a cell cannot change it.
constexpr int kShapeHalo = 4;

double LeastWidth(const Region& samples) { return samples.level == 0 ? 0 : samples.spacing(); }
Box ShapeArea(const Region& samples) { return samples.Grown(kShapeHalo).Bounds(); }

bool MayHaveTunnels(const World& world, const Region& samples) {
  return world.country && settle::ShowsTunnels(*world.country, samples.spacing());
}

// Every key that takes this also has the address and the ground's digest, which decide the roads' tunnels.
Key RecipeShapes(const World& world, const Region& samples) {
  const Key own = world.volumes ? world.volumes->Digest(ShapeArea(samples), LeastWidth(samples)) : Key{};
  return MayHaveTunnels(world, samples) ? MakeKey("with_tunnels", own) : own;
}

Key EditedShapes(const World& world, const Region& samples, Shaping shaping) {
  if (shaping == Shaping::kRecipeAlone) return {};
  return world.edits[EditChannel::kVolume].Digest(ShapeArea(samples), LeastWidth(samples));
}

Formations RecipeFormations(const World& world, const Region& samples, StepContext& context) {
  Formations near =
      world.volumes ? world.volumes->Near(ShapeArea(samples), LeastWidth(samples), context) : Formations{};
  if (MayHaveTunnels(world, samples))
    std::ranges::move(settle::TunnelsNear(world.country, ShapeArea(samples), context),
                      std::back_inserter(near));
  return near;
}

void AddEditedFormations(const World& world, const Region& samples, Formations& formations) {
  for (const PlacedEdit& edit :
       world.edits[EditChannel::kVolume].Near(ShapeArea(samples), LeastWidth(samples)))
    formations.push_back(edit.effect->formation);
}

Key WithGroundEdits(const World& world, const Region& samples, Shaping shaping, const Key& edited_shapes) {
  const Key shapes = Joined({RecipeShapes(world, samples), edited_shapes});
  if (shapes == Key{}) return {};
  return Joined({shapes, shaping == Shaping::kWithEdits ? EditsInReach(world, samples, kSlopeAlone) : Key{}});
}

Region SamplesOfBlocks(const Region& level, const Rect& blocks) {
  return level.With({blocks.x * kBlockCells, blocks.z * kBlockCells, blocks.width * kBlockCells + 1,
                     blocks.height * kBlockCells + 1});
}

StepInfo BlockInfo(std::string_view name, const World& world, const Region& samples, const Key& digest) {
  return {.key = MakeKey(name, world.terrain.ground.digest, samples.level, samples.rect.x, samples.rect.z,
                         digest),
          .name = name,
          .working_bytes = size_t{1} << 20};
}

Step<VolumeBlock> VolumeBlockStep(const WorldPtr& world, const Region& samples, Shaping shaping,
                                  const Key& edited_shapes) {
  const StepInfo info =
      BlockInfo("volume_block", *world, samples, WithGroundEdits(*world, samples, shaping, edited_shapes));
  return MakeStep<VolumeBlock>(info, [world, samples, shaping](StepContext& context) {
    const Region cells = samples.With(QuadsOf(samples.rect));
    const bool with_edits = shaping == Shaping::kWithEdits;
    Formations formations = RecipeFormations(*world, samples, context);
    const Ground ground =
        (with_edits ? world->ground : world->terrain.ground).evaluate(ColumnsOf(cells), context);
    if (context.stopped()) return VolumeBlock{};
    if (with_edits) AddEditedFormations(*world, samples, formations);
    return MakeBlock(cells, ground.height, formations);
  });
}

void AddBlocks(const WorldPtr& world, const Region& level, const Rect& blocks, Shaping shaping,
               StepContext& context, VolumeBlocks& all) {
  const Region whole = SamplesOfBlocks(level, blocks);
  // A cave leaves most of its plot alone.
  Grid<uint8_t> reached(blocks, 0);
  for (const FormationPtr& formation : RecipeFormations(*world, whole, context)) {
    for (const RockShape& shape : formation->shapes) {
      const Rect near = whole.Within(shape.Bounds(level.cell_size).Grown(kShapeHalo * level.spacing())).rect;
      if (near.empty()) continue;
      ForEachPoint(near.Blocks(kBlockCells).Overlap(blocks), [&](int64_t x, int64_t z) {
        reached.at(x, z) |=
            RockField::Reaches(shape, ColumnsOf(SamplesOfBlocks(level, {x, z, 1, 1}))) ? 1 : 0;
      });
    }
  }
  const bool has_edits = EditedShapes(*world, whole, shaping) != Key{};
  ForEachPoint(blocks, [&](int64_t x, int64_t z) {
    const Region samples = SamplesOfBlocks(level, {x, z, 1, 1});
    const Key edited = has_edits ? EditedShapes(*world, samples, shaping) : Key{};
    if (reached.at(x, z) == 0 && edited == Key{}) return;
    BlockPtr block = context.Need(VolumeBlockStep(world, samples, shaping, edited));
    if (block && (!block->triangles.empty() || !block->pools.empty() || std::ranges::max(block->holes) != 0))
      all.push_back(std::move(block));
  });
}

struct BlockGroup {
  VolumeBlocks blocks;
};

// It keeps them alive.
size_t ByteSize(const BlockGroup& group) {
  size_t bytes = 0;
  for (const BlockPtr& block : group.blocks) bytes += sizeof(*block) + ByteSize(*block);
  return bytes;
}

void AddGroup(const WorldPtr& world, const Region& level, const Rect& blocks, StepContext& context,
              VolumeBlocks& all) {
  const Region samples = SamplesOfBlocks(level, blocks);
  const Key digest = VolumeDigest(*world, samples);
  if (digest == Key{}) return;
  const auto group = context.Need(MakeStep<BlockGroup>(
      BlockInfo("volume_group", *world, samples, MakeKey(digest, blocks.width, blocks.height)),
      [world, level, blocks](StepContext& inner) {
        BlockGroup made;
        AddBlocks(world, level, blocks, Shaping::kWithEdits, inner, made.blocks);
        return made;
      }));
  if (group) all.insert(all.end(), group->blocks.begin(), group->blocks.end());
}

}  // namespace

Key VolumeDigest(const World& world, const Region& samples, Shaping shaping) {
  return WithGroundEdits(world, samples, shaping, EditedShapes(world, samples, shaping));
}

Key FormationDigest(const World& world, const Region& samples) {
  return Joined({RecipeShapes(world, samples), EditedShapes(world, samples, Shaping::kWithEdits)});
}

Formations FormationsNear(const World& world, const Region& samples, StepContext& context) {
  Formations formations = RecipeFormations(world, samples, context);
  if (!context.stopped()) AddEditedFormations(world, samples, formations);
  return formations;
}

VolumeBlocks BlocksOver(const WorldPtr& world, const Region& samples, StepContext& context, Shaping shaping) {
  const Rect blocks = QuadsOf(samples.rect).Blocks(kBlockCells);
  VolumeBlocks all;
  if (shaping == Shaping::kRecipeAlone ||
      !world->edits[EditChannel::kVolume].HasMoreThan(0, ShapeArea(samples), LeastWidth(samples))) {
    if (RecipeShapes(*world, samples) != Key{}) AddBlocks(world, samples, blocks, shaping, context, all);
    return all;
  }
  ForEachPoint(blocks.Blocks(kBlocksInGroup), [&](int64_t x, int64_t z) {
    AddGroup(world, samples,
             blocks.Overlap({x * kBlocksInGroup, z * kBlocksInGroup, kBlocksInGroup, kBlocksInGroup}),
             context, all);
  });
  std::ranges::sort(
      all, {}, [](const BlockPtr& block) { return std::pair(block->cells.rect.z, block->cells.rect.x); });
  return all;
}

}  // namespace terrane
