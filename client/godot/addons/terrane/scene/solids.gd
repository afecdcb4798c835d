@tool
# Collision shapes for the solids and slabs of a rays tile.

const Table := TerraneV1.RaySolidTable

# On a CollisionShape3D: the instance's id, the index of its species or -1, and the height of its base.
const INSTANCE := &"terrane_instance"

# How far a shape that stands on the ground goes into it, beyond what a slope of 45 degrees needs.
const _FOOTING := 0.5


static func new_body(layer: int) -> StaticBody3D:
	var body := StaticBody3D.new()
	body.collision_layer = layer
	body.collision_mask = 0
	return body


# How far from its middle a solid reaches on the map.
static func reach_of(solids: Table, row: int) -> float:
	return Vector2(solids.number(row, Table.HALF_X), solids.number(row, Table.HALF_Z)).length()


static func size_of(solids: Table, row: int) -> Vector3:
	var footing := 0.0 if solids.number(row, Table.RAISED) else _FOOTING + reach_of(solids, row)
	var height := solids.number(row, Table.HEIGHT) + footing
	return Vector3(2 * solids.number(row, Table.HALF_X), height, 2 * solids.number(row, Table.HALF_Z))


# Its middle and turn in the tile.
static func transform_of(solids: Table, row: int) -> Transform3D:
	var rise := solids.number(row, Table.HEIGHT) - size_of(solids, row).y / 2
	var turn := Basis(Vector3.UP, -atan2(solids.number(row, Table.SINE), solids.number(row, Table.COSINE)))
	return Transform3D(turn, solids.vector(row, Table.X) + Vector3(0, rise, 0))


# `corner` is where the body is in the tile.
static func add_solids(body: StaticBody3D, solids: Table, rows: PackedInt32Array, corner: Vector3) -> void:
	for row in rows:
		var size := size_of(solids, row)
		var node := CollisionShape3D.new()
		if solids.number(row, Table.BOX):
			var box := BoxShape3D.new()
			box.size = size
			node.shape = box
		else:
			var cylinder := CylinderShape3D.new()
			cylinder.radius = size.x / 2
			cylinder.height = size.y
			node.shape = cylinder
		node.transform = transform_of(solids, row).translated(-corner)
		node.set_meta(INSTANCE, [solids.ids[row], int(solids.number(row, Table.SPECIES)), solids.number(row, Table.Y)])
		body.add_child(node)


# The four corners of a slab's top, and then those of its underside.
static func corners_of(top: PackedFloat32Array, thickness: float) -> PackedVector3Array:
	var corners := top.to_byte_array().to_vector3_array()
	for corner in 4:
		corners.append(corners[corner] + thickness * Vector3.DOWN)
	return corners


static func add_slabs(body: StaticBody3D, slabs: Array[TerraneV1.RaySlab]) -> void:
	for slab in slabs:
		var corners := corners_of(slab.corners, slab.thickness)
		var hull := ConvexPolygonShape3D.new()
		hull.points = Transform3D(Basis.IDENTITY, -corners[0]) * corners
		hull.margin = 0  # Jolt would round its edges, and open a groove where two meet.
		var node := CollisionShape3D.new()
		node.shape = hull
		node.position = corners[0]
		body.add_child(node)
