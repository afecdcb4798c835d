extends "scenario.gd"
# The stream's guarantees.


# The test breaks the link at the first hand-over, and at the second mends it and raises the ground by an edit.
func outlast(deadline: float) -> void:
	var ball := new_ball(0.5)
	world.silence_deadline = deadline
	world.navigation_distance = 16
	await land(ball, 10, 10)
	await until(world.is_complete)
	await frames(60)
	var loaded := world.stream.received_bytes
	await hand_over([ball.position.y, loaded, failures])
	await until(func() -> bool: return not world.stream.connected)
	await frames(60)
	await hand_over([ball.position.y, failures[0]])
	await until(func() -> bool: return world.stream.connected and world.is_complete())
	await hand_over(world.stream.received_bytes - loaded)
	await until(func() -> bool: return solid_height(ball.position) > 50)
	await until(func() -> bool: return world.is_complete() and not world.is_waiting(ball))
	await frames(120)
	report(ball.position.y)


func wait_for_slow_tiles(deadline: float) -> void:
	world.silence_deadline = deadline
	world.navigation_distance = 0
	world.collision_distance = 0
	await land(Node3D.new(), 500, 500)
	var end := Time.get_ticks_msec() + 1500 * deadline
	await until(func() -> bool: return Time.get_ticks_msec() > end)
	report(failures)


func fly_within(megabytes: int) -> void:
	var eye := Node3D.new()
	world.memory_budget = megabytes
	world.view_distance = 4000
	world.navigation_distance = 0
	await land(eye, 0, 0)
	var most := 0
	while eye.position.x < 1500 or not world.is_complete():
		eye.position.x = minf(eye.position.x + 5, 1500)
		most = maxi(most, world.stream.held_bytes)
		OS.delay_msec(3)
		await physics_frame
	report([most, world.stream.update.scale, world.stream.update.covered])


func load_with_cache(megabytes: int) -> void:
	world.disk_cache = megabytes
	world.view_distance = 500
	await land(Node3D.new(), 10, 10)
	await until(world.is_complete)
	report([world.stream.received_bytes, world.height_at(Vector3(10, 0, 10))])


# The test revokes the first token at the hand-over.
func renew(authority: String, first: String, second: String) -> void:
	world.client.trusted_certificate = X509Certificate.new()
	world.client.trusted_certificate.load(authority)
	world.client.token = first
	await land(Node3D.new(), 10, 10)
	await hand_over(str((await world.edits.dig(Vector3(10, 0, 10), 4, 1)).failure))
	await until(func() -> bool: return not failures.is_empty())
	var before := world.height_at(Vector3(10, 0, 10))
	world.client.token = second
	await world.edits.dig(Vector3(10, 0, 10), 4, 1)
	await until(func() -> bool: return world.height_at(Vector3(10, 0, 10)) != before)
	report([failures[0], before - world.height_at(Vector3(10, 0, 10))])


func be_refused(server: String, name: String, token: String) -> void:
	world.server = server
	world.world = name
	world.client.token = token if token else world.client.token
	world.client.patience_seconds = 0
	root.add_child(world)
	await until(func() -> bool: return not failures.is_empty())
	report([failures[0], str((await world.questions.probe(Vector3.ZERO)).failure)])


func misname(profile: String, agent: String) -> void:
	world.profile = profile
	world.navigation_agent = agent
	await land(new_walker(), 10, 10)
	await until(world.is_complete)
	report(failures)


# TerraneWorld picks the encoding, and a stream of the test's own then takes the same.
func digest_tiles(encoding: String) -> void:
	world.collision_distance = 0
	world.navigation_distance = 0
	await land(Node3D.new(), 30, 30)
	var settings := TerraneV1.ViewSettings.new()
	settings.encoding = TerraneV1.Encoding[encoding]
	settings.view_distance = 20
	for kind: String in ["HEIGHT", "WATER", "SPLAT", "COLOR", "RAYS", "NAV"]:
		settings.feeds.append(TerraneV1.Feed.new())
		settings.feeds[-1].query = TerraneV1.TileQuery.new()
		settings.feeds[-1].query.kind = TerraneV1.TileKind[kind]
		settings.feeds[-1].reach = 20
	var viewer := TerraneV1.Viewer.new()
	viewer.position = world.to_map(world.target.position)
	var stream := TerraneStream.new()
	stream.start(world.client, settings)
	stream.set_viewers([viewer])
	var digests: Dictionary[String, String]
	while not stream.is_complete():
		var step := stream.take_step()
		for tile: TerraneTile in step.show if step else []:
			if tile.lod == 0:
				digests["%s %s" % [tile.feed, tile.address()]] = tile.part.to_bytes().hex_encode().sha256_text()
		OS.delay_msec(3)
	report({"tiles": digests, "bytes": stream.received_bytes})
