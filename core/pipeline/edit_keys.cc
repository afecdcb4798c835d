#include "core/pipeline/edit_keys.h"

#include <algorithm>

#include "core/ecology/inside_scatter.h"
#include "core/ecology/undermining.h"
#include "core/edit/edited_ground.h"
#include "core/pipeline/volume_blocks.h"

namespace terrane {

EditReach SurfaceReach(const World& world) {
  return TotalEditReach(world.surfaces.masks).Widest({.paint = true});
}

EditReach HabitatReach(const Habitat& habitat, double cell_size) {
  EditReach reach = TotalEditReach(habitat.bans);
  for (const Liking& liking : habitat.likings) {
    reach = reach.Widest(liking.field->edits.Under(Reach::Of(cell_size, 0, 0, liking.level)));
  }
  return reach;
}

Key EditsInReach(const World& world, const Box& box, int level, const EditReach& reach) {
  const double spacing = world.info.grid.Spacing(level);
  // An edit may change a sample that lies just outside it.
  const Box near = box.Grown((reach.samples + 1) * spacing + reach.metres);
  return Joined({reach.ground ? world.edits[EditChannel::kGround].Digest(near, spacing) : Key{},
                 reach.paint ? world.edits[EditChannel::kPaint].Digest(near, spacing) : Key{},
                 reach.water
                     ? FloodEdits(world.waters, world.edits, near, {{}, level, world.info.grid.cell_size})
                     : Key{}});
}

Key ClearingEdits(const World& world, const Region& region) {
  return world.edits[EditChannel::kClearing].Digest(EditableBox(region), region.spacing());
}

Key LayoutEdits(const World& world, const Box& box) {
  if (world.edits.empty() || world.ecology.species.empty()) return {};
  EditReach reach = TotalEditReach(world.ecology.fields);
  reach.ground = false;
  return EditsInReach(world, box.Grown(world.ecology.halo * world.info.grid.cell_size), 0, reach);
}

Key ScatterEdits(const World& world, const Box& box) {
  if (world.edits.empty() || world.ecology.species.empty()) return {};
  return EditsInReach(world, box.Grown(world.ecology.halo * world.info.grid.cell_size), 0,
                      TotalEditReach(world.ecology.fields).Widest(kGroundAlone));
}

Key PlantingEdits(const World& world, const Box& box) {
  if (world.ecology.species.empty()) return {};
  return Joined(
      {world.edits[EditChannel::kClearing].Digest(box), world.edits[EditChannel::kInstance].Digest(box)});
}

Key VolumesUnderPlants(const World& world, const Box& box) {
  const Ecology& ecology = world.ecology;
  if (ecology.species.empty() ||
      (!world.volumes && !world.country && world.edits[EditChannel::kVolume].empty()))
    return {};
  const double cell_size = world.info.grid.cell_size;
  const Region samples = Region{{}, 0, cell_size}.Covering(box, 0);
  const int halo = std::max(CrownHalo(ecology, cell_size), InsideHalo(ecology, cell_size));
  return Joined({VolumeDigest(world, samples.Grown(halo), Shaping::kRecipeAlone),
                 VolumeDigest(world, samples.Grown(FootingHalo(ecology, cell_size)))});
}

Key VegetationEdits(const World& world, const Box& box) {
  const Key volumes = VolumesUnderPlants(world, box);
  const Key planting =
      volumes == Key{} ? PlantingEdits(world, box) : MakeKey(PlantingEdits(world, box), volumes);
  return planting == Key{} ? ScatterEdits(world, box)
                           : MakeKey("planted", ScatterEdits(world, box), planting);
}

Key Joined(std::initializer_list<Key> digests) {
  if (std::ranges::all_of(digests, [](const Key& digest) { return digest == Key{}; })) return {};
  KeyBuilder joined;
  joined.Add("joined");
  for (const Key& digest : digests) joined.Add(digest);
  return joined.Finish();
}

}  // namespace terrane
