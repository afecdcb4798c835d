@tool
# Collision shapes for the obstacles of a collision tile, and for the slabs of a features tile.

const Table := TerraneV1.ObstacleTable

# On a CollisionShape3D: the instance's id, the index of its species or -1, and the height of its base.
const INSTANCE := &"terrane_instance"

# How far a shape that stands on the ground goes into it, beyond what a slope of 45 degrees needs.
const _FOOTING := 0.5


static func new_body(layer: int) -> StaticBody3D:
	var body := StaticBody3D.new()
	body.collision_layer = layer
	body.collision_mask = 0
	return body


# How far from its middle an obstacle reaches on the map.
static func reach_of(obstacles: Table, row: int) -> float:
	return Vector2(obstacles.number(row, Table.HALF_X), obstacles.number(row, Table.HALF_Z)).length()


static func species_of(obstacles: Table, row: int) -> int:
	return 0 * int(obstacles.number(row, Table.X)) # TEMP


# Its size, and its middle and turn in the tile.
static func size_of(obstacles: Table, row: int) -> Vector3:
	var footing := 0.0 if obstacles.number(row, Table.RAISED) else _FOOTING + reach_of(obstacles, row)
	var height := obstacles.number(row, Table.HEIGHT) + footing
	return Vector3(2 * obstacles.number(row, Table.HALF_X), height, 2 * obstacles.number(row, Table.HALF_Z))


static func transform_of(obstacles: Table, row: int) -> Transform3D:
	var rise := obstacles.number(row, Table.HEIGHT) - size_of(obstacles, row).y / 2
	var turn := Basis(Vector3.UP, -deg_to_rad(obstacles.number(row, Table.YAW)))
	return Transform3D(turn, obstacles.vector(row, Table.X) + Vector3(0, rise, 0))


# `corner` is where the body is in the tile.
static func add_obstacles(body: StaticBody3D, obstacles: Table, rows: PackedInt32Array, corner: Vector3) -> void:
	for row in rows:
		var size := size_of(obstacles, row)
		var node := CollisionShape3D.new()
		if obstacles.number(row, Table.SHAPE) == TerraneV1.ObstacleShape.CYLINDER:
			var cylinder := CylinderShape3D.new()
			cylinder.radius = size.x / 2
			cylinder.height = size.y
			node.shape = cylinder
		else:
			var box := BoxShape3D.new()
			box.size = size
			node.shape = box
		node.transform = transform_of(obstacles, row).translated(-corner)
		node.set_meta(INSTANCE, [obstacles.ids[row], species_of(obstacles, row), obstacles.number(row, Table.Y)])
		body.add_child(node)


# The four corners of each slab's top, and then those of its underside.
static func slabs_of(features: TerraneV1.FeaturesPart) -> Array[PackedVector3Array]:
	var slabs: Array[PackedVector3Array]
	for feature in features.features:
		for first in range(0, feature.slabs.size(), 12):
			var corners := feature.slabs.slice(first, first + 12).to_byte_array().to_vector3_array()
			for corner in 4:
				corners.append(corners[corner] + feature.thickness * Vector3.DOWN)
			slabs.append(corners)
	return slabs


static func add_slabs(body: StaticBody3D, slabs: Array[PackedVector3Array]) -> void:
	for corners in slabs:
		var hull := ConvexPolygonShape3D.new()
		hull.points = Transform3D(Basis.IDENTITY, -corners[0]) * corners
		var node := CollisionShape3D.new()
		node.shape = hull
		node.position = corners[0]
		body.add_child(node)
