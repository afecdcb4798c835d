extends SceneTree
# What the scripts of tests/e2e/test_godot*.py share. The argument names the function to run, and user://arguments.json
# has those of the function. They report what they see, and Python judges it.

var world := TerraneWorld.new()
var failures: Array[String]


func _initialize() -> void:
	world.server = TerraneCaller.server_of_environment()
	world.disk_cache = 0
	world.failed.connect(func(error: TerraneError) -> void: failures.append(str(error)))
	await process_frame
	var text := FileAccess.get_file_as_string("user://arguments.json")
	var arguments: Array = JSON.parse_string(text) if text else []
	await callv(OS.get_cmdline_user_args()[0], arguments)
	if not world.is_inside_tree():
		world.free()
	quit()


func report(value: Variant) -> void:
	print("REPORT ", JSON.stringify(value, "", false, true))


# Waits for the test to say that it has done its part.
func hand_over(value: Variant) -> void:
	report(value)
	await until(func() -> bool: return FileAccess.file_exists("user://go"))
	DirAccess.remove_absolute("user://go")


# Frames have a fixed length and come as fast as they can, so this leaves the other threads some time.
func until(condition: Callable) -> void:
	while not condition.call():
		OS.delay_msec(3)
		await physics_frame


func frames(count: int) -> void:
	for frame in count:
		await physics_frame


# Puts the world in the tree, and the target on the ground at a place on the map.
func land(target: Node3D, x: float, z: float) -> void:
	root.add_child(target)
	world.target = target
	root.add_child(world)
	world.teleport(x, z)
	await until(func() -> bool: return not world.is_waiting(target))


func new_walker() -> TerraneWalker:
	var walker := TerraneWalker.new()
	walker.world = world
	walker.uses_input = false
	walker.collision_layer = 2
	return walker


func new_ball(radius: float) -> RigidBody3D:
	var sphere := SphereShape3D.new()
	sphere.radius = radius
	var shape := CollisionShape3D.new()
	shape.shape = sphere
	var ball := RigidBody3D.new()
	ball.axis_lock_linear_x = true
	ball.axis_lock_linear_z = true
	ball.collision_layer = 2
	ball.add_child(shape)
	return ball


func on_map(at: Vector3) -> Array[float]:
	return [world.origin_x + at.x, at.y, world.origin_z + at.z]


func in_scene(x: float, y: float, z: float) -> Vector3:
	return Vector3(x - world.origin_x, y, z - world.origin_z)


func cast(from: Vector3, to: Vector3) -> Dictionary:
	return root.world_3d.direct_space_state.intersect_ray(PhysicsRayQueryParameters3D.create(from, to, 1))


# The highest collision at a place, or NAN.
func solid_height(at: Vector3) -> float:
	var point: Vector3 = cast(Vector3(at.x, 200, at.z), Vector3(at.x, -200, at.z)).get("position", Vector3.ONE * NAN)
	return point.y


func instance_in(hit: Dictionary) -> TerraneInstance:
	var collider: Object = hit.get("collider")
	var shape: int = hit.get("shape", 0)
	return world.instance_of(collider, shape)
