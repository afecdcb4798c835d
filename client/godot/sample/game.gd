extends Node3D
## A small multiplayer game, which scripts/godot-sample starts. The host and every player run this same scene.
##
## Each streams the terrain from Terrane, so the game's own network carries only positions and actions.

const Creature := preload("creature.gd")
const Player := preload("player.gd")

const GOOD_SITE := "{ slope = [0, 8], water_depth = [0, 0], road = true }"
const NAMED_SETTLEMENTS := 4
const NAME_HEIGHT := 25.0

var _joined := 0

@onready var terrain: TerraneWorld = $TerraneWorld
@onready var _spawner: MultiplayerSpawner = $Spawner


func _ready() -> void:
	terrain.server = TerraneCaller.server_of_environment()  # The token comes from $TERRANE_TOKEN.
	_spawner.spawn_function = _make
	var port := OS.get_environment("SAMPLE_PORT").to_int() if OS.has_environment("SAMPLE_PORT") else 7422
	var peer := ENetMultiplayerPeer.new()
	if "--host" in OS.get_cmdline_user_args():
		peer.set_bind_ip("127.0.0.1")
		if peer.create_server(port) != OK:
			get_tree().quit(1)
			return
		multiplayer.peer_connected.connect(_welcome)
		multiplayer.peer_disconnected.connect(_see_off)
	else:
		terrain.navigation_distance = 0  # Only the host steers the creature.
		peer.create_client("127.0.0.1", port)
		multiplayer.connection_failed.connect(get_tree().quit.bind(1))
		multiplayer.server_disconnected.connect(get_tree().quit)
		terrain.ground_ready.connect(_name_the_settlements, CONNECT_ONE_SHOT)
	multiplayer.multiplayer_peer = peer


# On the host: asks Terrane for level places in the nearest village's streets. The first player brings the creature.
func _welcome(id: int) -> void:
	_joined += 1
	var turn := _joined
	var nearest := await terrain.questions.find_settlements(Vector3.ZERO)
	var centre := nearest.settlements[0].position if nearest.settlements else Vector3.ZERO
	var sites := await terrain.questions.find_sites(GOOD_SITE, centre, 60 + 3 * turn, turn + 1, 6)
	if sites.points.is_empty():
		push_error("There is nowhere to spawn. %s" % sites.failure)
		return
	if turn == 1:
		_spawner.spawn([0, sites.points[0]])
	if id in multiplayer.get_peers():
		_spawner.spawn([id, sites.points[-1]])


# Each name floats over its settlement, and shows through hills, so that a player knows which way to go.
func _name_the_settlements() -> void:
	for settlement in (await terrain.questions.find_settlements(Vector3.ZERO, 0, NAMED_SETTLEMENTS)).settlements:
		var label := Label3D.new()
		label.text = settlement.name
		label.position = settlement.position + Vector3.UP * NAME_HEIGHT
		label.billboard = BaseMaterial3D.BILLBOARD_ENABLED
		label.fixed_size = true
		label.no_depth_test = true
		label.pixel_size = 0.0012
		label.add_to_group(&"names")
		add_child(label)


func _see_off(id: int) -> void:
	var player := get_node_or_null("Actors/%d" % id)
	if player:
		player.queue_free()


# On every machine: makes a player, or for id 0 the creature.
func _make(id_and_place: Array) -> Node3D:
	var id: int = id_and_place[0]
	var actor: Node3D = (preload("player.tscn") if id else preload("creature.tscn")).instantiate()
	actor.name = str(id) if id else "Creature"
	actor.position = id_and_place[1]
	actor.set_multiplayer_authority(id if id else 1)
	if actor is Player:
		(actor as Player).world = terrain
	if id == multiplayer.get_unique_id():
		terrain.target = actor
	elif multiplayer.is_server():
		terrain.add_body(actor, actor is Creature)  # The host keeps collision and navigation around them all.
	return actor
