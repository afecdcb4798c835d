extends "scenario.gd"
# Edits and questions, from a scene whose origin is not the world's.


func ask(x: float, z: float, species: String) -> void:
	world.origin_x = roundi(x) - 100
	world.origin_z = roundi(z) + 50
	root.add_child(world)
	var questions := world.questions
	var ground := await questions.probe(in_scene(x, 0, z))
	var here := ground.position
	var hit := await questions.cast_ray(here + Vector3(0, 60, 0), here + Vector3(30, -60, 10))
	var found := await questions.find([species], here, 50, 3)
	var trunk := found.instances[0].position + Vector3.UP
	var blocked := await questions.cast_ray(trunk + Vector3.LEFT, trunk + Vector3.RIGHT)
	var route := await questions.find_path(here, (await questions.probe(here + Vector3(40, 0, 30))).position)
	var reasons := await questions.explain(species, here)
	report({
		"probe": [on_map(here), ground.surface],
		"ray": [on_map(hit.position), hit.what, hit.surface],
		"found": found.instances.map(func(one: TerraneInstance) -> Array: return on_map(one.position)),
		"blocked": [String.num_uint64(blocked.id), blocked.species.name],
		"sites": _all_on_map((await questions.find_sites("{ slope = [0, 10] }", here, 200, 3, 20)).points),
		"path": [route.outcome, _all_on_map(route.points)],
		"walkable": _all_on_map((await questions.find_walkable(trunk)).points),
		"none walkable": _all_on_map((await questions.find_walkable(here + Vector3(0, 500, 0), 5)).points),
		"random": _all_on_map((await questions.find_random_points(here, 20, 4, 7)).points),
		"explained": [reasons.chance, reasons.rules.size()],
		"unknown": str((await questions.find(["yew"], here, 50)).failure),
	})


func edit(species: String, surface: String) -> void:
	world.origin_x = 1000
	world.origin_z = -2000
	world.client.author = "Zoë"
	root.add_child(world)
	var edits := world.edits
	edits.tag = "game"
	var tree := (await world.questions.find([species], Vector3.ZERO, 100)).instances[0]
	var fellings: Array[bool]
	for attempt in 2:
		fellings.append((await edits.remove(tree)).added[0].removed_instance)
	var replies: Array[TerraneMessage] = [
		await edits.paint(surface, Vector3(40, 0, 0), 5),
		await edits.clear(Vector3(0, 0, 200), 60),
		await edits.place(species, Vector3(3, 0, 200), PI / 2, 2),
		await edits.add_obstacle(Vector3(-20, 0, 200), Vector3(10, 4, 1), PI / 4),
		await edits.add_platform(Vector3(0, 50, 300), Vector3(30, 60, 340), 2),
		await edits.take_back((await edits.dig(Vector3(0, 0, 200), 5, 1)).added[0].id),
		await edits.dig(Vector3(9, 0, 200), 5, 1),
		await edits.undo(),
		await edits.add_toml("[[clear]]\nwhence = 1"),
	]
	var outcome := func(reply: TerraneMessage) -> String: return str(reply.failure) if reply.failure else ""
	report([fellings, replies.map(outcome)])


func pass_nulls() -> void:
	root.add_child(world)
	var carve := TerraneV1.EditOperation.new()
	carve.add = TerraneV1.EditContent.new()
	carve.add.carve = TerraneV1.Carve.new()
	carve.add.carve.points = [TerraneV1.Position.new(), null]
	var felled := await world.edits.remove(null)
	var errors: Array[TerraneError] = [
		felled.failure,
		(await world.edits.apply([null])).failure,
		(await world.edits.apply([carve])).failure,
		(await world.client.probe(null)).failure,
		await TerraneRegion.new(Vector3.ZERO, 9).save(null, "user://region.scn"),
	]
	report([felled.added.size(), errors.map(str)])
	world.client.note(null)
	world.add_body(null)
	world.remove_body(null)
	world.teleport(0, 0)
	var stream := TerraneStream.new()
	stream.start(null, TerraneV1.ViewSettings.new())
	stream.start(world.client, null)
	stream.set_settings(null)
	stream.set_viewers([null])
	report([world.is_waiting(null), world.from_map(null).is_finite(), stream.take_step() == null])


func quit_during_a_call() -> void:
	root.add_child(world)
	var ask_in_vain := func() -> void: report(str((await world.questions.probe(Vector3.ZERO)).failure))
	for more_than_run_at_once in 6:
		ask_in_vain.call()
	await frames(2)


# Reads a message, and writes it again.
func echo(cases: Array) -> void:
	var classes := (TerraneV1 as Script).get_script_constant_map()
	for name_and_bytes: Array in cases:
		var script: GDScript = classes[name_and_bytes[0]]
		var text: String = name_and_bytes[1]
		var message: TerraneMessage = script.new()
		report(message.to_bytes().hex_encode() if message.read(text.hex_decode()) else "damaged")


func _all_on_map(points: PackedVector3Array) -> Array:
	return Array(points).map(on_map)
