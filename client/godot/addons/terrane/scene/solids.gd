@tool
# Collision shapes for the solids and slabs of a rays tile. A body holds them itself, since a node for each would cost
# more than the shape.

const Table := TerraneV1.RaySolidTable

# On a body, for each shape owner that is a solid: its id, the index of its species or -1, and the height of its base.
const _INSTANCES := &"_terrane_instances"
# How far a shape that stands on the ground goes into it, beyond what a slope of 45 degrees needs.
const _FOOTING := 0.5


static func new_body(layer: int) -> StaticBody3D:
	var body := StaticBody3D.new()
	body.collision_layer = layer
	body.collision_mask = 0
	return body


# Returns its shape owner.
static func add_shape(body: StaticBody3D, shape: Shape3D, transform: Transform3D) -> int:
	var holder := body.create_shape_owner(body)
	body.shape_owner_set_transform(holder, transform)
	body.shape_owner_add_shape(holder, shape)
	return holder


# For a body that is to be saved, which keeps only the shapes that are nodes.
static func add_shape_nodes(body: StaticBody3D) -> void:
	for holder in body.get_shape_owners():
		var node := CollisionShape3D.new()
		node.shape = body.shape_owner_get_shape(holder, 0)
		node.transform = body.shape_owner_get_transform(holder)
		body.add_child(node)


# Null unless that shape of the body is a solid. It lacks only its place on the map.
static func instance_of(body: StaticBody3D, shape: int, world: TerraneV1.World) -> TerraneInstance:
	var all: Dictionary = body.get_meta(_INSTANCES, {})
	var holder := body.shape_find_owner(shape) if all else -1
	if not all.has(holder):
		return null
	var species: int = all[holder][1]
	var instance := TerraneInstance.new()
	instance.id = all[holder][0]
	instance.species = TerraneInstance.species_in(world, species)
	instance.position = body.to_global(body.shape_owner_get_transform(holder).origin)
	instance.position.y = all[holder][2]
	return instance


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
	var instances := {}
	for row in rows:
		var shape := _shape_of(size_of(solids, row), solids.number(row, Table.BOX) != 0)
		var holder := add_shape(body, shape, transform_of(solids, row).translated(-corner))
		instances[holder] = [solids.ids[row], int(solids.number(row, Table.SPECIES)), solids.number(row, Table.Y)]
	body.set_meta(_INSTANCES, instances)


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
		add_shape(body, hull, Transform3D(Basis.IDENTITY, corners[0]))


static func _shape_of(size: Vector3, is_box: bool) -> Shape3D:
	if is_box:
		var box := BoxShape3D.new()
		box.size = size
		return box
	var cylinder := CylinderShape3D.new()
	cylinder.radius = size.x / 2
	cylinder.height = size.y
	return cylinder
