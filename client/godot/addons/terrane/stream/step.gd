@tool
class_name TerraneStep
extends RefCounted
## One change to what a [TerraneStream] shows. Apply all of it within one frame.

var drop: Array[TerraneTile]
var show: Array[TerraneTile]
## The same object for as long as nothing in it but the revision changes.
var world: TerraneV1.World
## Null if only the world is new.
var update: TerraneV1.ViewUpdate
## If the world is new, what the stream's [member TerraneStream.prepare_world] made of it.
var prepared: Variant


func dropped_bytes() -> int:
	var sum := 0
	for tile in drop:
		sum += tile.bytes
	return sum
