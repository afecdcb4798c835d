@tool
class_name TerraneInstance
extends RefCounted
## One tree, rock, building or obstacle.

## The same for every player, and in every revision.
var id: int
## Null for an obstacle that an edit made.
var species: TerraneV1.Species
## The middle of its base, in the scene as it was when this was made.
var position: Vector3
## The same on the world's map.
var at: TerraneV1.Point


## The species with this index, or null if the world has none such.
static func species_in(world: TerraneV1.World, index: int) -> TerraneV1.Species:
	return world.species[index] if world and index >= 0 and index < world.species.size() else null
