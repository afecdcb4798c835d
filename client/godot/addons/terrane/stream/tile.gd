@tool
class_name TerraneTile
extends RefCounted
## One tile of a [TerraneStream], with its parts joined.

var id: int
var feed: String
var key: String
## What it counts for in the memory budget.
var bytes: int
var kind: TerraneV1.TileKind = TerraneV1.TileKind.UNSPECIFIED
var x: int
var z: int
var lod: int
## The description that it came under.
var world: TerraneV1.World
## Why it could not be made, or null.
var error: TerraneError
## Its values, as one part of the class for its kind, such as [TerraneV1.HeightPart]. Null with an error.
var part: TerraneMessage
## What the stream's [member TerraneStream.prepare_tile] made of it.
var prepared: RefCounted


## Its x, LOD and z.
func address() -> Vector3i:
	return Vector3i(x, lod, z)


## Metres along its edge.
func side() -> float:
	return world.grid.cells * world.grid.cell_size * (1 << lod)


## Samples along its edge.
func width() -> int:
	return world.grid.cells + 1
