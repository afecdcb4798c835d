extends "scenario.gd"
# Plays the sample, mostly as one of two players. The one with the lower id acts, and the other watches.

const Game := preload("res://sample/game.gd")
const Player := preload("res://sample/player.gd")

const _LEVEL_SITE := "{ slope = [0, 5], water_depth = [0, 0], water_distance = [40, 400] }"
# From the tree.
const _STAND := Vector3(2.5, 0, 0)
const _PIT := Vector3(2.5, 0, -3)
# It only turns being stuck into a failure.
const _MOST_FRAMES_TO_A_CORNER := 2000


class Chat:
	extends Node

	var heard: Array[Vector3]

	@rpc("any_peer", "reliable")
	func say(place: Vector3) -> void:
		heard.append(place)


var _chat := Chat.new()
var _me: Player
var _other: Player


func play() -> void:
	var game := await _join(2)
	var site := await world.questions.probe(_me.position)
	report({"site": [site.details.slope, site.details.water_depth]})
	report({"own edit": str((await world.edits.dig(_me.position, 3, 1)).failure)})
	if _me.get_multiplayer_authority() < _other.get_multiplayer_authority():
		await _act(game.get_node("Actors/Creature") as Node3D)
	else:
		await _watch()
	await _tunnel_to_each_other()


# Alone, from where the host has put the player to the next name that the sample shows, by the server's path.
func travel() -> void:
	await _join(1)
	await until(func() -> bool: return get_node_count_in_group(&"names") > 1)
	var names := get_nodes_in_group(&"names")
	var ends: Array[Label3D] = [names[0], names[1]]
	var route := await world.questions.find_path(_me.position, ends[1].position + Vector3.DOWN * Game.NAME_HEIGHT)
	var trail: Array[Array] = [on_map(_me.position)]
	_me.speed = _me.running_speed
	for corner in route.points:
		for frame in _MOST_FRAMES_TO_A_CORNER:
			await until(func() -> bool: return not world.is_waiting(_me))
			var way := (corner - _me.position).slide(Vector3.UP)
			if way.length() < 0.25:
				break
			_me.heading = way.normalized()
			await physics_frame
			if _me.is_swimming():
				failures.append("swimming at %s" % _me.position)
		trail.append(on_map(_me.position))
	report({"names": [ends[0].text, ends[1].text], "trail": trail, "failures": failures})


func _join(players: int) -> Game:
	_chat.name = "Chat"
	root.add_child(_chat)
	var game: Game = (preload("res://sample/game.tscn") as PackedScene).instantiate()
	root.add_child(game)
	world.free()
	world = game.terrain
	await until(func() -> bool: return get_node_count_in_group(&"players") == players)
	for player: Player in get_nodes_in_group(&"players"):
		set(&"_me" if player.is_multiplayer_authority() else &"_other", player)
	_me.uses_input = false
	await until(func() -> bool: return world.is_complete() and not world.is_waiting(_me))
	return game


func _act(creature: Node3D) -> void:
	var tree := await _lone_tree()
	await _go_to(tree.position + _STAND)
	await _use(Player.Tool.FELL, tree.position + Vector3.UP * 1.5)
	await _use(Player.Tool.DIG, (await world.questions.probe(tree.position + _PIT)).position)
	await _use(Player.Tool.BRIDGE, (await world.questions.probe(tree.position + 2 * _PIT - _STAND)).position)
	report({"news": (_me.get_node("Hud/News") as Label).text})
	# Whichever player it then follows, it has had to walk.
	var start := creature.position
	var away := start
	for place in (await world.questions.find_random_points(start, 25, 64)).points:
		away = place if place.distance_to(start) > away.distance_to(start) else away
	_tell(away)
	await _go_to(away)
	await until(func() -> bool: return creature.position.distance_to(away) < 5)
	report({"creature walked": creature.position.distance_to(start)})
	await _hear()
	_tell(Vector3.ZERO)


func _watch() -> void:
	var trunk := await _hear()
	await _go_to(trunk + Vector3(0, 0, 10))
	var ends: Array[Vector3] = [trunk + Vector3.LEFT * 1.5, trunk + Vector3.RIGHT * 1.5]
	report({"tree": instance_in(cast(ends[0], ends[1])).species.kind})
	_tell(trunk)
	await until(func() -> bool: return cast(ends[0], ends[1]).is_empty())
	for change: String in ["dug", "bridged"]:
		var pit := trunk + _PIT
		await _hear()
		var before := solid_height(pit)
		_tell(pit)
		await until(func() -> bool: return absf(solid_height(pit) - before) > 0.1)
		report({change: solid_height(pit) - before})
	await _go_to(await _hear())
	_tell(Vector3.ZERO)
	await _hear()


# From two sides, towards a place deep under the ground between them.
func _tunnel_to_each_other() -> void:
	var goal := (await world.questions.find_sites(_LEVEL_SITE, Vector3.ZERO, 1500, 1, 6)).points[0] + Vector3.DOWN * 6
	var side := signf(_me.get_multiplayer_authority() - _other.get_multiplayer_authority())
	await _go_to(goal + Vector3.RIGHT * 16 * side)
	var news := _me.get_node("Hud/News") as Label
	var strokes := 0
	while (goal - _me.position).slide(Vector3.UP).length() > 1 and strokes < 30:
		var way := goal - _me.position
		news.text = ""
		_me.use.rpc_id(1, Player.Tool.TUNNEL, way)
		await until(func() -> bool: return not news.text.is_empty())
		var ahead := _me.position + Vector3.UP * 0.5 + way.normalized() * 2.5
		await until(func() -> bool: return world.floor_at(ahead) < ahead.y + 0.5 and world.is_complete())
		_me.heading = way.slide(Vector3.UP).normalized()
		await frames(roundi(60 * minf(way.length() - 0.5, 2.5) / _me.speed))
		_me.heading = Vector3.ZERO
		await frames(10)  # Until the host knows where it stands.
		strokes += 1
	_tell(goal)
	await _hear()
	await until(world.is_complete)
	var in_sight := cast(_me.position + Vector3.UP, _other.position + Vector3.UP).is_empty()
	var rock := world.height_at(_me.position) - world.roof_at(_me.position + Vector3.UP)
	report({"met": [_me.position.distance_to(_other.position), in_sight, rock if rock > 0 else 0.0, strokes]})
	_tell(goal)
	await _hear()
	# If both left in one frame, the host would tell each of the other, and Godot would print an error.
	if side > 0:
		await until(func() -> bool: return not is_instance_valid(_other))
	await frames(10)


# Once the other player is ready, and until the host answers.
func _use(tool: Player.Tool, at: Vector3) -> void:
	_tell(at)
	await _hear()
	var news := _me.get_node("Hud/News") as Label
	news.text = ""
	while news.text != "Wood: 1":  # At first the host may lack the ground here.
		news.text = ""
		_me.use.rpc_id(1, tool, at - _me.camera.global_position)
		await until(func() -> bool: return not news.text.is_empty())


# On level ground, with nothing else near it.
func _lone_tree() -> TerraneInstance:
	var names := PackedStringArray()
	var all := PackedStringArray()
	for species in world.description.species:
		all.append(species.name)
		if species.kind == TerraneV1.SpeciesKind.TREE:
			names.append(species.name)
	for site in (await world.questions.find_sites(_LEVEL_SITE, Vector3.ZERO, 1500, 40, 30)).points:
		for tree in (await world.questions.find(names, site, 20)).instances:
			var around := await world.questions.find(all, tree.position, 9, 2)
			if around.instances.size() == 1 and (await world.questions.probe(tree.position)).details.slope < 6:
				return tree
	return null


func _go_to(place: Vector3) -> void:
	world.teleport(world.to_map(place).x, world.to_map(place).z)
	await until(func() -> bool: return not world.is_waiting(_me) and world.is_complete())
	await frames(10)


func _tell(place: Vector3) -> void:
	_chat.say.rpc_id(_other.get_multiplayer_authority(), place)


func _hear() -> Vector3:
	await until(func() -> bool: return not _chat.heard.is_empty())
	return _chat.heard.pop_front()
