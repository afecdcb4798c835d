@tool
class_name TerraneEdits
extends RefCounted
## Changes a world, for every player at once and for good. It needs a token with edit rights, if the server has tokens.
##
## Positions are the scene's, and angles are Godot's: radians, anticlockwise from above. Await a call for its reply,
## whose [member TerraneMessage.failure] is null if it worked. Each applies once, however often it has to be sent.

## A label for the edits that follow, by which they can be listed or removed.
var tag := ""
## If not 0, the server takes the edits that follow back after this long, so that trees grow again and pits heal.
var lifetime_seconds := 0.0

var _world: TerraneWorld


func _init(world: TerraneWorld) -> void:
	_world = world


## Digs a smooth pit, or with a negative depth raises a mound.
func dig(at: Vector3, radius: float, depth: float) -> TerraneV1.ApplyEditsResponse:
	const STEPS := 8
	var patch := TerraneV1.HeightPatch.new()
	patch.corner = _world.to_map(at - Vector3(radius, 0, radius))
	patch.spacing = radius / STEPS
	patch.columns = 2 * STEPS + 1
	patch.blend = TerraneV1.PatchBlend.ADD
	for row in range(-STEPS, STEPS + 1):
		for column in range(-STEPS, STEPS + 1):
			patch.heights.append(-depth * smoothstep(STEPS, 0, Vector2(column, row).length()))
	return await _add(&"patch", patch)


## Digs a tunnel along straight lines between points, or a ball at one point. With [param floor_depth] it has a floor
## to walk on, that far under the points. [param roughness] runs from 0, smooth, to 1, like a cave's walls.
func carve(
	points: PackedVector3Array, radius: float, floor_depth := NAN, roughness := 0.3
) -> TerraneV1.ApplyEditsResponse:
	var tunnel := _carve(points, radius, roughness)
	if not is_nan(floor_depth):
		tunnel.floor = floor_depth
	return await _add(&"carve", tunnel)


## Adds rock where [method carve] would take it away.
func fill(points: PackedVector3Array, radius: float, roughness := 0.3) -> TerraneV1.ApplyEditsResponse:
	var rock := _carve(points, radius, roughness)
	rock.mode = TerraneV1.CarveMode.FILL
	return await _add(&"carve", rock)


## Paints a circle with one of the world's surfaces.
func paint(surface: String, at: Vector3, radius: float) -> TerraneV1.ApplyEditsResponse:
	return await add_toml("[[surface]]\nname = %s\n%s" % [JSON.stringify(surface), _circle(at, radius)])


## Takes away the plants, rocks and buildings in a circle.
func clear(at: Vector3, radius: float) -> TerraneV1.ApplyEditsResponse:
	return await add_toml("[[clear]]\n" + _circle(at, radius))


## Stands one instance of a species on the ground, or with [param raised] at the height of [param at], as in a cave.
func place(species: String, at: Vector3, yaw := 0.0, scale := 1.0, raised := false) -> TerraneV1.ApplyEditsResponse:
	var instance := TerraneV1.PlaceInstance.new()
	if raised:
		instance.y = at.y
	instance.species = species
	instance.at = _world.to_map(at)
	instance.yaw = _clockwise_degrees(yaw)
	instance.scale = scale
	return await _add(&"place", instance)


## Fells a tree, or takes away another instance. Of all who do so at once, one gets a reply in which
## [code]added[0].removed_instance[/code] is true. Null fails, which is what
## [method TerraneWorld.instance_of] gives for the ground.
func remove(instance: TerraneInstance) -> TerraneV1.ApplyEditsResponse:
	if instance == null:
		return TerraneV1.ApplyEditsResponse.new().as_failed(TerraneError.missing("the instance"))
	var removal := TerraneV1.RemoveInstance.new()
	removal.id = instance.id
	removal.at = instance.at
	return await _add(&"remove", removal)


## Stands a solid box on the ground, such as a wall.
func add_obstacle(at: Vector3, size: Vector3, yaw := 0.0) -> TerraneV1.ApplyEditsResponse:
	var box := TerraneV1.BoxObstacle.new()
	box.center = _world.to_map(at)
	box.size_x = size.x
	box.size_z = size.z
	box.height = size.y
	box.yaw = _clockwise_degrees(yaw)
	return await _add(&"obstacle", box)


## Lays a bridge, a ramp or a floor, whose top runs straight from one point to the other.
func add_platform(from: Vector3, to: Vector3, width: float) -> TerraneV1.ApplyEditsResponse:
	var along := Vector2(to.x - from.x, to.z - from.z)
	var platform := TerraneV1.Platform.new()
	platform.center = _world.to_map((from + to) / 2)
	platform.size_x = along.length()
	platform.size_z = width
	platform.top = (from.y + to.y) / 2
	platform.yaw = _clockwise_degrees(-along.angle())
	platform.slope = rad_to_deg(atan2(to.y - from.y, along.length()))
	return await _add(&"platform", platform)


## Any edits, as the tables of an edit file. Their positions are the world's, from [method TerraneWorld.to_map].
func add_toml(toml: String) -> TerraneV1.ApplyEditsResponse:
	return await _add(&"toml", toml)


## Takes one edit back, by the id in its reply.
func take_back(edit_id: int) -> TerraneV1.ApplyEditsResponse:
	var operation := TerraneV1.EditOperation.new()
	operation.remove = TerraneV1.EditSelector.new()
	operation.remove.id = edit_id
	return await apply([operation])


## Several operations as one revision: all of them, or none.
func apply(operations: Array[TerraneV1.EditOperation]) -> TerraneV1.ApplyEditsResponse:
	var request := TerraneV1.ApplyEditsRequest.new()
	request.operations = operations
	request.options = TerraneV1.ChangeOptions.new()
	request.options.tag = tag
	return await _world.client.apply_edits(request)


## Takes back the latest change by the client's [member TerraneCaller.author].
func undo() -> TerraneV1.UndoResponse:
	return await _world.client.undo(TerraneV1.UndoRequest.new())


func redo() -> TerraneV1.RedoResponse:
	return await _world.client.redo(TerraneV1.RedoRequest.new())


func _add(form: StringName, content: Variant) -> TerraneV1.ApplyEditsResponse:
	var operation := TerraneV1.EditOperation.new()
	operation.add = TerraneV1.EditContent.new()
	operation.add.set(form, content)
	operation.add.lifetime_seconds = lifetime_seconds
	return await apply([operation])


func _carve(points: PackedVector3Array, radius: float, roughness: float) -> TerraneV1.Carve:
	var shape := TerraneV1.Carve.new()
	for at in points:
		var point := TerraneV1.Position.new()
		point.x = _world.origin_x + at.x
		point.y = at.y
		point.z = _world.origin_z + at.z
		shape.points.append(point)
	shape.radius = radius
	shape.roughness = roughness
	return shape


func _circle(at: Vector3, radius: float) -> String:
	var centre := _world.to_map(at)
	return "where = { circle = { center = [%f, %f], radius = %f } }" % [centre.x, centre.z, radius]


static func _clockwise_degrees(radians: float) -> float:
	return fposmod(-rad_to_deg(radians), 360)
