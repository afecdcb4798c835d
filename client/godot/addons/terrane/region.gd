@tool
class_name TerraneRegion
extends RefCounted
## A round part of a world, to be saved as a scene that has no scripts and needs no server.
##
## The scene holds meshes, MultiMeshes, static bodies, navigation regions and the sky, where the world has them in its
## own scene. Its materials use the add-on's shaders and your palette's resources.

const _Bodies := preload("scene/bodies.gd")
const _Context := preload("scene/context.gd")
const _Sky := preload("drawing/sky.gd")
const _Solids := preload("scene/solids.gd")
const _Stage := preload("scene/stage.gd")

const _FRAME_MICROSECONDS := 30_000

var centre: Vector3
## Full detail, collision and navigation reach this far.
var radius: float
## Coarser ground and trees reach this far.
var backdrop: float

var _error: TerraneError


func _init(at: Vector3, detail_radius: float, backdrop_radius := 0.0) -> void:
	centre = at
	radius = detail_radius
	backdrop = backdrop_radius


## Fetches it with the world's settings and palette, and writes it to a path that should end in ".scn". Await it for the
## error, or null.
func save(world: TerraneWorld, path: String) -> TerraneError:
	if world == null:
		return TerraneError.missing("the world")
	var ground := await world.questions.probe(centre)
	if ground.failure:
		return ground.failure
	var context := await _context_for(world, ground.position)
	if _error:
		return _error
	var stage := _Stage.new(context, _Bodies.new())
	var apart := SubViewport.new()
	apart.own_world_3d = true
	apart.add_child(stage)
	world.add_child(apart, false, Node.INTERNAL_MODE_BACK)
	if stage.context.weather and world.sky:
		stage.add_child(_Sky.new(stage.context))
	await _load(stage, world, ground.position)
	if not is_instance_valid(apart):
		return _error
	stage.stream.stop()
	var error := _error if _error else _write(stage, path)
	apart.free()
	return error


func _context_for(world: TerraneWorld, eye: Vector3) -> _Context:
	var context := _Context.new(world)
	context.saved_distance = radius
	context.view_distance = maxf(radius, backdrop)
	context.collision_distance = radius if world.collision_distance > 0 else 0.0
	context.navigation_distance = radius if world.navigation_distance > 0 else 0.0
	if context.draws:
		var request := TerraneV1.GetEnvironmentRequest.new()
		request.point = world.to_map(eye)
		request.time = world.time
		context.weather = await world.client.get_environment(request)
	_error = context.weather.failure if context.weather else null
	return context


func _load(stage: _Stage, world: TerraneWorld, eye: Vector3) -> void:
	stage.failed.connect(_fail)
	stage.start(world.client)
	var viewer := TerraneV1.Viewer.new()
	viewer.position = world.to_map(eye)
	stage.described.connect(stage.stream.set_viewers.bind([viewer] as Array[TerraneV1.Viewer]))
	var tree := world.get_tree()
	while _error == null and not stage.is_complete():
		stage.advance(INF, eye, Time.get_ticks_usec() + _FRAME_MICROSECONDS)
		stage.follow([eye], eye)
		await tree.process_frame
		if not is_instance_valid(stage) or not stage.is_inside_tree():
			_fail(TerraneError.new(TerraneError.Code.CANCELLED, "the scene was left before the region had come"))


func _fail(error: TerraneError) -> void:
	_error = _error if _error else error


static func _write(stage: Node3D, path: String) -> TerraneError:
	for body: StaticBody3D in stage.find_children("", "StaticBody3D", true, false):
		_Solids.add_shape_nodes(body)
	var top := stage.duplicate(0) as Node3D
	top.top_level = false
	_tidy(top, top)
	var scene := PackedScene.new()
	var outcome := scene.pack(top)
	top.free()
	outcome = outcome if outcome != OK else ResourceSaver.save(scene, path, ResourceSaver.FLAG_COMPRESS)
	var message := "%s could not be written: %s" % [path, error_string(outcome)]
	return null if outcome == OK else TerraneError.new(TerraneError.Code.FAILED_PRECONDITION, message)


static func _tidy(parent: Node, top: Node) -> void:
	for child in parent.get_children():
		if "@" in child.name or child.name.begins_with("_"):
			child.name = child.get_class() + str(child.get_index())
		for meta in child.get_meta_list():
			child.remove_meta(meta)
		child.owner = top
		_tidy(child, top)
