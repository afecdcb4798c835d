@tool
@icon("editor/icon.svg")
class_name TerraneWorld
extends Node3D
## Streams a world from a Terrane server into the scene: ground, water, plants and sky, with collision and navigation.
##
## It loads around its [member target], the camera, and any node given to [method add_body]. In a scene with no target
## and no camera it adds a [TerraneWalker]. Positions are those of the scene; [method to_map] gives the world's own.
## Its own transform is not used.

## The target is on the ground, and may move. It comes again after [method teleport].
signal ground_ready
## The same for each body.
signal body_ready(body: Node3D)
## [member description] has come, or has changed.
signal described
## Somebody's edit has changed the tiles in this area of the scene, where y is south. Collision follows in a few frames.
signal edited(area: Rect2)
## The scene has moved by this much, to keep the target near its origin.
signal origin_shifted(offset: Vector3)
## [member weather] is new.
signal weather_changed
## The stream has been lost or found. The world stays as it is meanwhile.
signal connection_changed(connected: bool)
## The stream or a tile has failed. The stream tries again by itself.
signal failed(error: TerraneError)

## [constant Drawing.AUTO] draws unless Godot is headless.
enum Drawing { AUTO, ALWAYS, NEVER }

const _Bodies := preload("scene/bodies.gd")
const _Context := preload("scene/context.gd")
const _Origin := preload("scene/origin.gd")
const _Sky := preload("drawing/sky.gd")
const _Solids := preload("scene/solids.gd")
const _Stage := preload("scene/stage.gd")
const _Weather := preload("scene/weather.gd")

const _VIEWER_SECONDS := 0.1
# Until a new view is complete, frames spend this long on it, though for no more than so many seconds of play.
const _LOADING_MILLISECONDS := 8.0
const _LOADING_SECONDS := 10.0
# A camera this near to a body needs no viewer of its own.
const _SAME_VIEW_METRES := 32.0

## The server's HTTP address.
@export var server := TerraneCaller.DEFAULT_SERVER:
	set(value):
		server = value
		client.server = value
		client.use_environment()
		reload()
## Empty for the server's first.
@export var world := "":
	set(value):
		world = value
		client.world = value
		reload()
## What [code]terrane bake -o[/code] wrote, to stream in place of the server: a folder such as res://terrain, or a URL.
## The weather is then the bake's, and [member edits] and [member questions] still need a server.
@export var baked := "":
	set(value):
		baked = value
		reload()
## The player or camera. It is held still until its ground has come, and is then put on it.
@export var target: Node3D:
	set(value):
		if is_instance_valid(target):
			_bodies.remove(target)
		target = value
		if target and not Engine.is_editor_hint():
			_bodies.add(target, put_target_on_ground)
## Turn it off to keep the target's own height, as for a saved game.
@export var put_target_on_ground := true:
	set(value):
		put_target_on_ground = value
		target = target
## Your textures and scenes, by the names of the world's surfaces, species and covers.
@export var palette: TerranePalette:
	set(value):
		palette = value
		reload()

@export_group("Place")
## Where the scene's origin lies in the world: this far east.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var origin_x := 0:
	set(value):
		origin_x = value
		_origin_moved = true
## And this far south.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var origin_z := 0:
	set(value):
		origin_z = value
		_origin_moved = true
## When the target is this far out, the origin moves to it, and with it every [Node3D] beside or under this node. 0 for
## never, as when several machines share the scene's coordinates.
@export_range(0, 100000, 1, "suffix:m") var shift_distance := 4096.0

@export_group("Drawing")
## Without drawing, only collision and navigation are loaded, as a dedicated server needs.
@export var drawing := Drawing.AUTO
## One of the world's profiles, such as "pc", "console" or "mobile". It sets distances and thins plants.
@export var profile := ""
## 0 for the profile's. Set your camera's far plane to match.
@export_range(0, 100000, 1, "suffix:m") var view_distance := 0.0
## Plants have their full models at least this far, and simple ones beyond.
@export_range(16, 1000, 1, "suffix:m") var model_distance := 80.0
## Surfaces have their textures this far, and the server's colour map beyond.
@export_range(16, 2000, 1, "suffix:m") var texture_distance := 400.0
## Adds a sun, sky and fog, unless the scene has a [WorldEnvironment].
@export var sky := true
## In days: day 0 is the first of spring, and noon is at 0.5. It sets the sun, the weather and the season.
@export var time := 110.38
## How long a day takes. With 0, time stands still.
@export_range(0, 86400, 1, "suffix:s") var day_seconds := 0.0

@export_group("Physics")
## Around each body. 0 for no collision.
@export_range(0, 1000, 1, "suffix:m") var collision_distance := 48.0
@export_flags_3d_physics var collision_layer := 1
## Around each body. 0 for no navigation.
@export_range(0, 1000, 1, "suffix:m") var navigation_distance := 96.0
## One of the recipe's agents. Empty for the first.
@export var navigation_agent := ""

@export_group("Resources")
## For tiles as they come from the server. Detail and distances shrink to fit it.
@export_range(16, 8192, 1, "suffix:MB") var memory_budget := 512
## Tiles are kept in user://terrane. 0 for none.
@export_range(0, 65536, 1, "suffix:MB") var disk_cache := 1024
## Compact tiles take a small share of the bytes. The finest ground and collision are exact, and the rest nearly so.
@export var compact := true
## How long each frame may spend on making nodes, once the first view is complete.
@export_range(0.1, 16, 0.1, "suffix:ms") var frame_budget := 0.9
## A link that has been silent for this long is given up, and another is made.
@export_range(1, 120, 1, "suffix:s") var silence_deadline := 15.0

## Holds the token and the TLS settings, and has every call of the API.
var client := TerraneClient.new()
## Changes to the world, for a client with edit rights.
var edits := TerraneEdits.new(self)
## Questions that the server answers, about places near or far.
var questions := TerraneQuestions.new(self)
## The world's surfaces, species and so on. Null until [signal described].
var description: TerraneV1.World:
	get:
		return _stage.context.world if _stage else null
## The light, wind and season where the camera is. Null at first, and without drawing.
var weather: TerraneV1.GetEnvironmentResponse:
	get:
		return _stage.context.weather if _stage else null
## For its status. Null until the first frame.
var stream: TerraneStream:
	get:
		return _stage.stream if _stage else null
## The time that the last frame, with its steps of physics, spent in this node.
var frame_microseconds := 0
## In the editor, the camera to load around. Null for no preview.
var preview_camera: Camera3D:
	set(value):
		preview_camera = value
		reload()

var _bodies := _Bodies.new()
var _stage: _Stage
var _weather: _Weather
var _stale := true
var _origin_moved := false
var _connected := false
var _loading_seconds := 0.0
var _last_warning := ""
var _viewers: PackedByteArray
var _last_eye := TerraneV1.Point.new()
var _seconds_to_viewers := 0.0
var _physics_microseconds := 0


func _init() -> void:
	process_physics_priority = -100
	add_child(client, false, INTERNAL_MODE_FRONT)
	_bodies.landed.connect(_on_landed)


func _enter_tree() -> void:
	client.use_environment()


func _exit_tree() -> void:
	_unload()


func _process(delta: float) -> void:
	var start := Time.get_ticks_usec()
	if _stale:
		_load()
	if _stage == null:
		return
	time += delta / day_seconds if day_seconds > 0 and not Engine.is_editor_hint() else 0.0
	_follow_origin()
	var eye := _eye()
	_seconds_to_viewers -= delta
	if _seconds_to_viewers <= 0:
		_follow_viewers(eye, _VIEWER_SECONDS - _seconds_to_viewers)
		_seconds_to_viewers = _VIEWER_SECONDS
		if _weather:
			_weather.advance(to_map(eye), eye.y, time)
	if _loading_seconds > 0 and description and not (_has_target() and is_waiting(target)):
		_loading_seconds = 0.0 if is_complete() else _loading_seconds - delta
	var loading := _loading_seconds > 0 or Engine.is_editor_hint()
	# A slow frame can spare more, and needs more.
	var milliseconds := maxf(frame_budget, _LOADING_MILLISECONDS if loading else 0.0) * maxf(1, 30 * delta)
	_stage.advance(delta, eye, start + int(1000 * milliseconds) - _physics_microseconds)
	if _connected != stream.connected:
		_connected = stream.connected
		_last_warning = "" if _connected else _last_warning
		connection_changed.emit(_connected)
	frame_microseconds = Time.get_ticks_usec() - start + _physics_microseconds
	_physics_microseconds = 0


func _physics_process(delta: float) -> void:
	if _stage == null or _stale:
		return
	var start := Time.get_ticks_usec()
	_follow_origin()
	if shift_distance > 0 and not Engine.is_editor_hint():
		var centre := target.global_position if _has_target() else _eye()
		if Vector2(centre.x, centre.z).length() > shift_distance:
			_shift_origin_to(to_map(centre))
	_bodies.watch(delta)
	_physics_microseconds += Time.get_ticks_usec() - start


## Loads everything afresh. Call it after changing the palette's contents, or a setting of drawing, physics or the disk
## cache, while the game runs.
func reload() -> void:
	_stale = true


## Keeps collision and navigation around a node until it is freed or removed. A physics body that reaches ground which
## has not come, at the start or later, is held still until it has.
func add_body(body: Node3D, put_on_ground := true) -> void:
	if not TerraneError.is_missing(body, "the body"):
		_bodies.add(body, put_on_ground)


func remove_body(body: Node3D) -> void:
	if not TerraneError.is_missing(body, "the body"):
		_bodies.remove(body)


## Whether the body is being held for want of ground.
func is_waiting(body: Node3D) -> bool:
	return not TerraneError.is_missing(body, "the body") and _bodies.is_waiting(body)


## Puts the target on the ground at a place in the world, however far. [signal ground_ready] follows.
func teleport(x: float, z: float) -> void:
	if not _has_target():
		push_error("Terrane: there is no target in the tree to move. To start elsewhere, set origin_x and origin_z.")
		return
	var place := TerraneV1.Point.new()
	place.x = x
	place.z = z
	if shift_distance > 0 and from_map(place).length() > shift_distance:
		_shift_origin_to(place)
	target.global_position = from_map(place, target.global_position.y)
	_bodies.add(target, true)
	_loading_seconds = _LOADING_SECONDS
	_seconds_to_viewers = 0


## Whether all that is wanted here has been loaded and made.
func is_complete() -> bool:
	return _stage != null and not _stale and not _viewers.is_empty() and _stage.is_complete()


## Whether it makes anything to be seen, by [member drawing].
func draws() -> bool:
	if drawing == Drawing.AUTO:
		return DisplayServer.get_name() != "headless"
	return drawing == Drawing.ALWAYS


## Where a position of the scene is on the world's map, in 64-bit metres.
func to_map(at: Vector3) -> TerraneV1.Point:
	var place := TerraneV1.Point.new()
	place.x = origin_x + at.x
	place.z = origin_z + at.z
	return place


func from_map(place: TerraneV1.Point, y := 0.0) -> Vector3:
	if TerraneError.is_missing(place, "the place"):
		return Vector3(NAN, y, NAN)
	return Vector3(place.x - origin_x, y, place.z - origin_z)


## The height of the loaded ground: exact near a body, coarser further out, and NAN where there is none.
func height_at(at: Vector3) -> float:
	return _stage.context.tiles.height_at(origin_x + at.x, origin_z + at.z) if _stage else NAN


## Like [method height_at], but near a body it knows caves, arches and tunnels: the floor under a place, or the next
## one above if the place is in rock.
func floor_at(at: Vector3) -> float:
	return _stage.context.tiles.space_at(origin_x + at.x, at.y, origin_z + at.z).bottom if _stage else NAN


## The height of the rock over that floor, or NAN under the open sky.
func roof_at(at: Vector3) -> float:
	return _stage.context.tiles.space_at(origin_x + at.x, at.y, origin_z + at.z).roof if _stage else NAN


## The height of the water's surface over that floor, or NAN where it is dry.
func water_level_at(at: Vector3) -> float:
	return _stage.context.tiles.water_level_at(origin_x + at.x, at.y, origin_z + at.z) if _stage else NAN


## The direction of the current, or zero.
func flow_at(at: Vector3) -> Vector3:
	return _stage.context.tiles.flow_at(origin_x + at.x, origin_z + at.z) if _stage else Vector3.ZERO


## What a ray or a collision has met, by its collider and the index of its shape. Null for the ground, a platform, or
## what is not the world's.
func instance_of(collider: Object, shape: int) -> TerraneInstance:
	var body := collider as StaticBody3D
	var instance := _Solids.instance_of(body, shape, description) if body else null
	if instance:
		instance.at = to_map(instance.position)
	return instance


func _load() -> void:
	_unload()
	_stale = false
	_loading_seconds = _LOADING_SECONDS
	if Engine.is_editor_hint() and preview_camera == null:
		return
	var context := _Context.new(self)
	if Engine.is_editor_hint():
		context.navigation_distance = 0
	_stage = _Stage.new(context, _bodies)
	add_child(_stage, false, INTERNAL_MODE_FRONT)
	_stage.described.connect(described.emit)
	_stage.swapped.connect(_on_swapped)
	stream.baked = baked
	stream.cache_folder = "user://terrane" if disk_cache > 0 else ""
	stream.cache_bytes = disk_cache << 20
	stream.silence_seconds = silence_deadline
	_stage.failed.connect(_on_failed)
	_stage.start(client)
	if context.draws:
		if baked:
			_stage.described.connect(func() -> void: _on_weather(stream.baked_weather))
		else:
			_weather = _Weather.new(client)
			_weather.changed.connect(_on_weather)
		if sky and not _has_environment():
			_stage.add_child(_Sky.new(context))
	if not _has_target() and _camera() == null and _bodies.nodes().is_empty() and context.draws:
		var walker := TerraneWalker.new()
		walker.world = self
		add_child(walker)
		target = walker


func _unload() -> void:
	if _stage:
		_stage.stream.stop()
		_stage.free()
	_stage = null
	_weather = null
	_bodies.collision = null
	_viewers.clear()
	_seconds_to_viewers = 0
	_stale = true


# The editor's own does not count, and steps aside for ours.
func _has_environment() -> bool:
	if Engine.is_editor_hint():
		return not get_tree().edited_scene_root.find_children("", "WorldEnvironment").is_empty()
	return get_world_3d().environment != null


func _has_target() -> bool:
	return is_instance_valid(target) and target.is_inside_tree()


func _camera() -> Camera3D:
	return preview_camera if Engine.is_editor_hint() else get_viewport().get_camera_3d()


func _eye() -> Vector3:
	var camera := _camera()
	return camera.global_position if camera else target.global_position if _has_target() else Vector3.ZERO


func _follow_viewers(eye: Vector3, seconds: float) -> void:
	var speed := from_map(_last_eye, eye.y).distance_to(eye) / seconds
	_last_eye = to_map(eye)
	var viewers := _bodies.viewers()
	var positions := PackedVector3Array()
	var camera_is_apart := _camera() != null and (_stage.context.draws or viewers.is_empty())
	for body in _bodies.nodes():
		positions.append(body.global_position)
		camera_is_apart = camera_is_apart and eye.distance_to(body.global_position) > _SAME_VIEW_METRES
	if camera_is_apart:
		viewers.append(_bodies.viewer_at(eye, Vector3.ZERO))
	if positions.is_empty() and camera_is_apart:
		positions.append(eye)
	_stage.follow(positions, eye, speed)
	var summary := PackedFloat64Array([viewers.size()])
	for viewer in viewers:
		summary.append_array([viewer.position.x, viewer.position.z, viewer.velocity.x, viewer.velocity.z])
		summary.append(viewer.height_above_ground)
	if description and summary.to_byte_array() != _viewers:
		_viewers = summary.to_byte_array()
		stream.set_viewers(viewers)
	if view_distance != _stage.context.view_distance or memory_budget << 20 != _stage.context.budget_bytes:
		_stage.context.view_distance = view_distance
		_stage.context.budget_bytes = memory_budget << 20
		_stage.update_settings()


func _shift_origin_to(place: TerraneV1.Point) -> void:
	var offset := Vector3(origin_x - _Origin.rounded(place.x), 0, origin_z - _Origin.rounded(place.z))
	origin_x = _Origin.rounded(place.x)
	origin_z = _Origin.rounded(place.z)
	_Origin.move_scene(self, _bodies.nodes(), offset)
	_bodies.shift(offset)
	_follow_origin()
	origin_shifted.emit(offset)


func _follow_origin() -> void:
	if _origin_moved and _stage:
		_origin_moved = false
		_stage.context.origin_x = origin_x
		_stage.context.origin_z = origin_z
		_stage.follow_origin()


func _on_landed(body: Node3D) -> void:
	body_ready.emit(body)
	if body == target:
		ground_ready.emit()


func _on_weather(report: TerraneV1.GetEnvironmentResponse) -> void:
	_stage.context.weather = report
	_stage.follow_weather()
	weather_changed.emit()


func _on_swapped(step: TerraneStep) -> void:
	var area := Rect2()
	for tile in step.show:
		var side := tile.side()
		var square := Rect2(tile.x * side - origin_x, tile.z * side - origin_z, side, side)
		area = area.merge(square) if area.has_area() else square
	if step.update.edited and area.has_area():
		edited.emit(area)


func _on_failed(error: TerraneError) -> void:
	if str(error) != _last_warning and failed.get_connections().is_empty():
		push_warning("Terrane: %s" % error)
	_last_warning = str(error)
	failed.emit(error)
