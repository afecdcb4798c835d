@tool
extends Node3D
# The nodes that stand for a world, and the stream that feeds them. It spreads the making of them over frames, and then
# shows each change to a group of feeds all at once. Collision and the ground go first, and the rest take turns.

signal described
signal failed(error: TerraneError)
signal swapped(step: TerraneStep)

const Bodies := preload("bodies.gd")
const Collision := preload("collision.gd")
const Context := preload("context.gd")
const Decks := preload("../drawing/decks.gd")
const Grass := preload("../drawing/grass.gd")
const Ground := preload("../drawing/ground.gd")
const Lane := preload("lane.gd")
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
var _lanes: Dictionary[String, Lane]
# Each takes one short step, and says whether there was one.
var _urgent_workers: Array[Callable] = [_take_a_step]
var _workers: Array[Callable]
var _turn := 0
# A new description, which waits for the tiles of the old one.
var _description: TerraneStep
var _sent_settings: PackedByteArray
var _has_new_ground := false
var _was_refused := false
var _was_starved := false
var _stream_is_dry := false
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
		_urgent_workers.append(_build_collision)
	for layer in _layers:
		add_child(layer.root)
		_squares.append_array(layer.near_bodies + layer.near_camera)
	for squares in _squares:
		if squares != bodies.collision:
			_workers.append(squares.work)
	_urgent_workers.append(_do_a_job)  # What is old is freed before more is made.
	_tile_nodes.name = "Tiles"
	add_child(_tile_nodes)
	stream.prepare_world = _prepare_world.bind(_layers)
	stream.prepare_tile = _prepare_tile.bind(_layers)
	stream.failed.connect(_on_failed)


func start(client: TerraneClient) -> void:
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
	idle = idle and _lanes_are_idle() and _description == null and context.jobs.is_empty()
	return idle and context.world and stream.is_complete()


# What is made only near the camera is left out if it would be too far below, or passed in half a second.
func follow(bodies: PackedVector3Array, camera: Vector3, camera_speed := 0.0) -> void:
	if context.world == null:
		return
	var height := camera.y - context.tiles.height_at(context.world_x(camera), context.world_z(camera))
	for layer in _layers:
		for squares in layer.near_bodies:
			squares.follow(bodies)
		for squares in layer.near_camera:
			squares.follow([] if height + camera_speed / 2 > squares.reach else [camera])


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


# Works until `end`, in microseconds. If there was no time in the last frame, it takes one step even so.
func advance(delta: float, camera: Vector3, end: int) -> void:
	for layer in _layers:
		layer.advance(delta, camera)
	_stream_is_dry = false
	_was_starved = not _was_starved and Time.get_ticks_usec() >= end
	while not _was_starved and _work() and Time.get_ticks_usec() < end:
		pass


func _work() -> bool:
	for worker in _urgent_workers:
		if worker.call():
			return true
	for tried in _workers.size():
		_turn = (_turn + 1) % _workers.size()
		if _workers[_turn].call():
			return true
	return false


func _do_a_job() -> bool:
	if context.jobs.is_empty():
		return false
	var job: Callable = context.jobs.pop_front()
	job.call()
	return true


func _build_collision() -> bool:
	var worked := _bodies.collision.work()
	if worked and _has_new_ground and _bodies.collision.is_idle():
		_has_new_ground = false
		_bodies.wake()
	return worked


func _take_a_step() -> bool:
	if _description and _lanes_are_idle():
		_adopt(_description)
		return true
	if _description or _stream_is_dry:
		return false
	stream.kept_bytes = 0
	for group in _lanes:
		stream.kept_bytes += _lanes[group].dropped_bytes
	var step := stream.take_step()
	_stream_is_dry = step == null
	if step and step.update:
		_deal_out(step)
	else:
		_description = step
	return step != null


func _deal_out(step: TerraneStep) -> void:
	for tile in step.drop:
		_lane_of(tile).drop(tile, step)
	for tile in step.show:
		_lane_of(tile).show(tile, step)
	if _was_refused:
		_was_refused = false
		update_settings()


func _lane_of(tile: TerraneTile) -> Lane:
	var group := Tiles.HEIGHT if tile.feed in Tiles.GROUND else tile.feed
	if not _lanes.has(group):
		_lanes[group] = Lane.new(_begin, _finish)
		if group == Tiles.RAYS:
			_urgent_workers.insert(1, _lanes[group].work)
		elif group == Tiles.HEIGHT:
			_urgent_workers.append(_lanes[group].work)
		else:
			_workers.append(_lanes[group].work)
	return _lanes[group]


func _lanes_are_idle() -> bool:
	return _lanes.values().all(func(lane: Lane) -> bool: return lane.is_idle())


func _adopt(step: TerraneStep) -> void:
	_description = null
	context.world = step.world
	_check_name("profile", context.profile, step.world.profiles)
	_check_name("navigation agent", context.navigation_agent, step.world.agents)
	for index in _layers.size():
		_layers[index].adopt(step.prepared[index])
	follow_weather()
	update_settings()
	described.emit()


func _begin(step: TerraneStep) -> Array[Callable]:
	var jobs: Array[Callable]
	for tile in step.show:
		if tile.error:
			failed.emit(tile.error)
			continue
		var prepared := tile.prepared as Layer.Prepared
		jobs.append_array(prepared.jobs)
		if prepared.makers:
			prepared.nodes = Node3D.new()
			prepared.nodes.hide()
			prepared.nodes.process_mode = PROCESS_MODE_DISABLED
			context.place(prepared.nodes, tile.x * tile.side(), tile.z * tile.side())
			_tile_nodes.add_child(prepared.nodes)
		for maker in prepared.makers:
			jobs.append(_make.bind(maker, prepared.nodes))
		prepared.jobs.clear()
		prepared.makers.clear()
	for layer in _layers:
		jobs.append_array(layer.plan(step))
	return jobs


func _finish(step: TerraneStep) -> void:
	_has_new_ground = _has_new_ground or step.update.edited
	# Not only for an edit: one that moves all the ground drops the collision, and brings it back in plain steps.
	var tiles := step.drop + step.show
	if tiles.any(func(tile: TerraneTile) -> bool: return tile.feed in [Tiles.RAYS, Tiles.HEIGHT]):
		_bodies.keep_above_ground(_swap.bind(step))
	else:
		_swap(step)
	swapped.emit(step)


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
	settings.encoding = TerraneV1.Encoding.COMPACT if context.compact else TerraneV1.Encoding.PLAIN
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
