@tool
# Moves a scene under its feet, since 32-bit positions grow coarse far from the origin.

# A round number moves every position without changing its fraction.
const _STEP := 256


static func rounded(metres: float) -> int:
	return roundi(metres / _STEP) * _STEP


# Moves the 3D nodes that are beside and under the world, and any of the bodies that are elsewhere.
static func move_scene(world: Node3D, bodies: Array[Node3D], offset: Vector3) -> void:
	var movers: Array[Node3D]
	_collect(world.get_parent(), world, movers)
	var positions: Dictionary[Node3D, Vector3]
	for node: Node3D in movers + bodies:
		positions[node] = node.global_position + offset
	for node in positions:
		node.global_position = positions[node]
		node.reset_physics_interpolation()
	for node in positions:
		for body: Node3D in [node] + node.find_children("", "CollisionObject3D", true, false):
			body.force_update_transform()


static func _collect(parent: Node, world: Node3D, movers: Array[Node3D]) -> void:
	for child in parent.get_children():
		if child is Node3D and child != world:
			movers.append(child)
		elif child is not Viewport:
			_collect(child, world, movers)
