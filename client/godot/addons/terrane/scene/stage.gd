@tool
extends Node3D
# The nodes that stand for a world, and the stream that feeds them. It spreads the making of them over frames, and then
# shows each of the stream's steps all at once.

signal described
signal failed(error: TerraneError)
signal swapped(step: TerraneStep)

const Bodies := preload("bodies.gd")
const Collision := preload("collision.gd")
const Context := preload("context.gd")
const Decks := preload("../drawing/decks.gd")
const Grass := preload("../drawing/grass.gd")
const Ground := preload("../drawing/ground.gd")
const Layer := preload("layer.gd")
const Navigation := preload("navigation.gd")
const Plants := preload("../drawing/plants.gd")
const Squares := preload("squares.gd")
const Tiles := preload("tiles.gd")

var context: Context
var stream := TerraneStream.new()

var _bodies: Bodies
var _layers: Array[Layer]
var _squares: Array[Squares]
var _tile_nodes := Node3D.new()
var _step: TerraneStep
var _sent_settings: PackedByteArray
var _has_new_ground := false
var _was_refused := false
var _was_starved := false
var _builds := false
var _encoding := TerraneV1.Encoding.UNSPECIFIED
var _season := TerraneV1.Season.UNSPECIFIED


func _init(shared: Context, bodies: Bodies) -> void:
	name = "Terrane"
	top_level = true
	physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	context = shared
	_bodies = bodies
	bodies.context = context
	bodies.collision = null
	if context.draws:
		_layers.append_array([Ground.new(context), Plants.new(context), Decks.new(context), Grass.new(context)])
	if context.navigation_distance > 0:
		_layers.append(Navigation.new(context))
	if context.collision_distance > 0:
		var collision := Collision.new(context)
		bodies.collision = collision.squares
		_layers.append(collision)
	for layer in _layers:
		add_child(layer.root)
		_squares.assign(layer.near_bodies + layer.near_camera + _squares)  # So collision comes first.
	_tile_nodes.name = "Tiles"
	add_child(_tile_nodes)
	stream.prepare_world = _prepare_world.bind(_layers)
	stream.prepare_tile = _prepare_tile.bind(_layers)
	stream.failed.connect(_on_failed)


func start(client: TerraneClient) -> void:
	# Unpacking is slow in a script, and is worth it only over a network.
	_encoding = TerraneV1.Encoding.PLAIN if client.endpoint().is_loopback() else TerraneV1.Encoding.PACKED
	stream.start(client, _settings(false))


# Sends the settings again if anything that they depend on has changed.
func update_settings() -> void:
	var settings := _settings(context.world != null and not _was_refused)
	var encoded := settings.to_bytes()
	if encoded != _sent_settings:
		_sent_settings = encoded
		stream.set_settings(settings)


func is_complete() -> bool:
	var idle := _squares.all(func(squares: Squares) -> bool: return squares.is_idle())
	idle = idle and _layers.all(func(layer: Layer) -> bool: return layer.is_still())
	return idle and context.world and _step == null and context.jobs.is_empty() and stream.is_complete()


func follow(bodies: PackedVector3Array, camera: Vector3) -> void:
	if context.world == null:
		return
	var height := camera.y - context.tiles.height_at(context.world_x(camera), context.world_z(camera))
	for layer in _layers:
		for squares in layer.near_bodies:
			squares.follow(bodies)
		for squares in layer.near_camera:
			squares.follow([] if height > squares.reach else [camera])


func follow_weather() -> void:
	if context.world and context.weather:
		for layer in _layers:
			context.jobs.append(layer.follow_weather)
		if context.weather.season != _season:
			_season = context.weather.season
			context.jobs.append(update_settings)


func follow_origin() -> void:
	for parent in get_children():
		for node in parent.get_children():
			context.place_again(node)
	# Physics would otherwise not hear of it until after the bodies' next move.
	for body: StaticBody3D in find_children("", "StaticBody3D", true, false):
		body.force_update_transform()
	update_settings()


# Works until `end`, in microseconds. The squares and the stream take turns. If there was no time for either in the
# last frame, one gets a step even so.
func advance(delta: float, camera: Vector3, end: int) -> void:
	for layer in _layers:
		layer.advance(delta, camera)
	var is_owed := _was_starved
	var idle_turns := 0
	_was_starved = true
	while idle_turns < 2 and (Time.get_ticks_usec() < end or (is_owed and _was_starved)):
		_builds = not _builds
		var worked := _build_a_square() if _builds else _take_a_step()
		idle_turns = 0 if worked else idle_turns + 1
		_was_starved = _was_starved and not worked and idle_turns < 2


func _build_a_square() -> bool:
	for squares in _squares:
		if squares.work():
			if squares == _bodies.collision and squares.is_idle() and _has_new_ground:
				_has_new_ground = false
				_bodies.wake()
			return true
	return false


func _take_a_step() -> bool:
	if context.jobs:
		var job: Callable = context.jobs.pop_front()
		job.call()
	elif _step:
		var step := _step
		_step = null
		if step.update.edited:
			_has_new_ground = true
			_bodies.keep_above_ground(_swap.bind(step))
		else:
			_swap(step)
		swapped.emit(step)
	else:
		_step = stream.take_step()
		if _step == null:
			return false
		_begin(_step)
	return true


func _begin(step: TerraneStep) -> void:
	if _was_refused and step.update:
		_was_refused = false
		update_settings()
	if step.update == null:
		_step = null
		context.world = step.world
		_check_name("profile", context.profile, step.world.profiles)
		_check_name("navigation agent", context.navigation_agent, step.world.agents)
		for index in _layers.size():
			_layers[index].adopt(step.prepared[index])
		follow_weather()
		update_settings()
		described.emit()
	for tile in step.show:
		var prepared := tile.prepared as Layer.Prepared
		if tile.error:
			failed.emit(tile.error)
			continue
		context.jobs.append_array(prepared.jobs)
		if prepared.makers:
			prepared.nodes = Node3D.new()
			prepared.nodes.hide()
			prepared.nodes.process_mode = PROCESS_MODE_DISABLED
			context.place(prepared.nodes, tile.x * tile.side(), tile.z * tile.side())
			_tile_nodes.add_child(prepared.nodes)
		for maker in prepared.makers:
			context.jobs.append(_make.bind(maker, prepared.nodes))
		prepared.jobs.clear()
		prepared.makers.clear()
	for layer in _layers:
		layer.plan(step)


func _swap(step: TerraneStep) -> void:
	context.tiles.swap(step)
	for tile in step.drop:
		var prepared := tile.prepared as Layer.Prepared
		if prepared and prepared.nodes:
			context.discard(prepared.nodes)
	for tile in step.show:
		var prepared := tile.prepared as Layer.Prepared
		if prepared and prepared.nodes:
			prepared.nodes.show()
			prepared.nodes.process_mode = PROCESS_MODE_INHERIT
	if step.drop or step.show:
		for layer in _layers:
			layer.swap(step)
		for squares in _squares:
			squares.swap(step)


# Until the world is known, and so which feeds it has, there is only the first.
func _settings(with_layers: bool) -> TerraneV1.ViewSettings:
	var settings := TerraneV1.ViewSettings.new()
	var feeds: Array[TerraneV1.Feed] = [Layer.new_feed(Tiles.HEIGHT, TerraneV1.TileKind.HEIGHT)]
	if with_layers:
		feeds.append(Layer.new_feed(Tiles.WATER, TerraneV1.TileKind.WATER))
		for layer in _layers:
			feeds.append_array(layer.feeds())
		settings.profile = context.profile_of(context.world).name if context.profile else ""
		settings.detail_distance = maxf(context.world.grid.cells * context.world.grid.cell_size, context.saved_distance)
	settings.feeds = feeds
	settings.encoding = _encoding
	settings.view_distance = context.view_distance
	if context.view_distance == 0 and not context.draws:
		settings.view_distance = maxf(2 * context.collision_distance, 64)
	settings.budget_bytes = context.budget_bytes
	return settings


# While the link was down, the world may have lost something that a feed names.
func _on_failed(error: TerraneError) -> void:
	if error.code == TerraneError.Code.NOT_FOUND:
		_was_refused = true
		update_settings()
	failed.emit(error)


func _check_name(what: String, wanted: String, items: Array) -> void:
	var names := PackedStringArray(items.map(func(item: Object) -> String: return item.get(&"name")))
	if wanted and wanted not in names:
		var message := 'the world has no %s "%s", so the first is used; it has: %s' % [what, wanted, ", ".join(names)]
		failed.emit(TerraneError.new(TerraneError.Code.NOT_FOUND, message))


static func _make(maker: Callable, parent: Node3D) -> void:
	var node: Node3D = maker.call()
	if node:
		parent.add_child(node)


static func _prepare_world(world: TerraneV1.World, layers: Array[Layer]) -> Array:
	return layers.map(func(layer: Layer) -> Variant: return layer.prepare_world(world))


static func _prepare_tile(tile: TerraneTile, layers: Array[Layer]) -> Layer.Prepared:
	var prepared := Layer.Prepared.new()
	if tile.feed == Tiles.WATER:
		var water := tile.part as TerraneV1.WaterPart
		# Most are dry, and need no memory.
		if water.depths.count(0) == water.depths.size():
			water.levels.clear()
			water.flow_x.clear()
			water.flow_z.clear()
		water.depths.clear()
	for layer in layers:
		layer.prepare(tile, prepared)
	return prepared
