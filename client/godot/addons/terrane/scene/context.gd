@tool
extends RefCounted
# What the layers of a scene share.

const Tiles := preload("tiles.gd")

const _PLACE := &"_terrane_place"

# TerraneWorld's settings of the same names. They do not change, so any thread may read them.
var draws: bool
var compact: bool
var profile: String
var palette: TerranePalette
var model_distance: float
var texture_distance: float
var collision_distance: float
var collision_layer: int
var navigation_distance: float
var navigation_agent: String
# If not 0, everything is made to this distance, for a scene that is to be saved.
var saved_distance := 0.0

# The rest is for the main thread.
var world: TerraneV1.World
var weather: TerraneV1.GetEnvironmentResponse
var tiles := Tiles.new()
# The world position of the scene's origin.
var origin_x := 0
var origin_z := 0
# 0 for the profile's.
var view_distance := 0.0
var budget_bytes := 0
# Short pieces of work, of which each frame does some.
var jobs: Array[Callable]


func _init(settings: TerraneWorld) -> void:
	for setting: StringName in [
		&"profile", &"palette", &"model_distance", &"texture_distance", &"collision_distance", &"collision_layer",
		&"navigation_distance", &"navigation_agent", &"origin_x", &"origin_z", &"compact"
	]:
		set(setting, settings.get(setting))
	draws = settings.draws()
	palette = palette if palette else TerranePalette.new()


func world_x(position: Vector3) -> float:
	return origin_x + position.x


func world_z(position: Vector3) -> float:
	return origin_z + position.z


func profile_of(described: TerraneV1.World) -> TerraneV1.Profile:
	for each in described.profiles:
		if each.name == profile:
			return each
	return described.profiles[0] if described.profiles else TerraneV1.Profile.new()


# No tree stands beyond the ground.
func tree_distance() -> float:
	return minf(profile_of(world).tree_distance, view_distance if view_distance > 0 else INF)


# Puts a node at a world position, which it keeps when the origin moves.
func place(node: Node3D, x: float, z: float) -> void:
	node.set_meta(_PLACE, PackedFloat64Array([x, z]))
	node.position = Vector3(x - origin_x, 0, z - origin_z)


func place_again(node: Node) -> void:
	if node.has_meta(_PLACE):
		var at: PackedFloat64Array = node.get_meta(_PLACE)
		(node as Node3D).position = Vector3(at[0] - origin_x, 0, at[1] - origin_z)


# Hides a node now, and frees it bit by bit.
func discard(node: Node3D) -> void:
	node.hide()
	node.process_mode = Node.PROCESS_MODE_DISABLED
	if node.get_child_count() > 4:
		for index in range(node.get_child_count() - 1, -1, -1):
			jobs.append(_free.bind(node.get_child(index)))
	jobs.append(_free.bind(node))


static func _free(node: Node) -> void:
	node.free()
