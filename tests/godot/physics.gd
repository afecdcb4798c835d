extends "scenario.gd"
# Bodies on the streamed collision.


func rest(x: float, z: float) -> void:
	var ball := new_ball(0.5)
	await land(ball, x, z)
	ball.position.y += 2
	await frames(180)
	report(on_map(ball.position))


func cast_rays(x: float, z: float, rays: Array) -> void:
	await land(Node3D.new(), x, z)
	await until(world.is_complete)
	await frames(2)
	for ray: Array in rays:
		var ends := PackedFloat64Array(ray)
		var hit := cast(in_scene(ends[0], ends[1], ends[2]), in_scene(ends[3], ends[4], ends[5]))
		var point: Vector3 = hit.get("position", in_scene(ends[3], ends[4], ends[5]))
		var instance := instance_in(hit)
		var id := String.num_uint64(instance.id) if instance else ""
		report([on_map(point), id, instance.species.name if instance and instance.species else ""])


# Far faster than the stream, since frames come as fast as they can.
func walk(metres: float) -> void:
	var walker := new_walker()
	walker.speed = 12
	world.shift_distance = 512
	world.navigation_distance = 0
	var shifts: Array[Vector3]
	world.origin_shifted.connect(shifts.append)
	await land(walker, 0, 0)
	var trail: Array[Array]
	while world.to_map(walker.position).x < metres:
		walker.heading = Vector3.RIGHT.rotated(Vector3.UP, 0.3 * sin(trail.size() / 40.0))
		await physics_frame
		await until(func() -> bool: return not world.is_waiting(walker))
		trail.append(on_map(walker.position))
	var bodies := root.find_children("", "StaticBody3D", true, false)
	report({"trail": trail, "shifts": shifts.size(), "bodies": bodies.size()})


func crowd(count: int) -> void:
	var balls: Array[RigidBody3D]
	world.navigation_distance = 0
	world.collision_distance = 8
	root.add_child(world)
	for index in count:
		balls.append(new_ball(0.5))
		balls[-1].position = Vector3(150, 0, 0).rotated(Vector3.UP, index) * sqrt(index)
		root.add_child(balls[-1])
		world.add_body(balls[-1])
	await until(func() -> bool: return not balls.any(world.is_waiting))
	await frames(120)
	report(balls.map(func(ball: Node3D) -> Array: return on_map(ball.position)))
	for ball in balls:
		ball.free()
	await until(func() -> bool: return root.find_children("", "StaticBody3D", true, false).is_empty())


func swim() -> void:
	var walker := new_walker()
	await land(walker, 0, 0)
	await until(world.is_complete)
	await frames(600)
	report([walker.is_swimming(), on_map(walker.position), world.water_level_at(walker.position)])


func ride_edits() -> void:
	var ball := new_ball(0.5)
	await land(ball, 10, 10)
	for depth: float in [3.0, -8.0]:
		await until(func() -> bool: return ball.sleeping)
		world.edits.dig(ball.position, 8, depth)
		var area: Rect2 = await world.edited
		await until(func() -> bool: return world.is_complete() and not world.is_waiting(ball))
		await frames(180)
		report([ball.position.y, area.has_point(Vector2(10, 10))])
