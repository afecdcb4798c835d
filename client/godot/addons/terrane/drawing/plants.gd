@tool
extends "../scene/layer.gd"
# Draws trees, bushes, rocks and buildings, as a MultiMesh for each model in each square of a tile. Godot's visibility
# ranges swap a square's full models for its far ones.

const Model := preload("model.gd")
const StandIn := preload("stand_in.gd")
const Table := TerraneV1.InstanceTable

const FEED := "vegetation"

# Squares are no smaller than this, and are larger for a species of which they would hold only a few.
const _SQUARE_METRES := 64.0
const _FEWEST_IN_A_SQUARE := 32
const _INSTANCES_PER_JOB := 1024


# The instances of one model in one square.
class Group:
	var species: TerraneV1.Species
	# Its key among the palette's scenes.
	var name: String
	var rows := PackedVector4Array()
	var bounds: AABB


var _stand_ins: Array[Mesh]
var _near: Dictionary[String, Mesh]
var _far: Dictionary[String, Mesh]
# The palette's names for single variants. It does not change, so any thread may read it.
var _variants: Dictionary[String, bool]


func _init(shared: Context) -> void:
	super(shared, "Plants")
	for name in context.palette.scenes:
		if "/" in name:
			_variants[name] = true


func feeds() -> Array[TerraneV1.Feed]:
	return [new_feed(FEED, TerraneV1.TileKind.VEGETATION, context.tree_distance())]


func prepare_world(world: TerraneV1.World) -> Variant:
	var stand_ins: Array[StandIn]
	for species in world.species:
		stand_ins.append_array([StandIn.near(species), StandIn.far(species)])
	return stand_ins


func adopt(prepared: Variant) -> void:
	_stand_ins.clear()
	for stand_in: StandIn in prepared:
		_stand_ins.append(stand_in.mesh())
	for index in context.world.species.size():
		var species := context.world.species[index]
		_add_models(species, species.name, _stand_ins[2 * index], _stand_ins[2 * index + 1])
		for name in _variants:
			if name.begins_with(species.name + "/"):
				_add_models(species, name, _near[species.name], _far[species.name])
	follow_weather()


func follow_weather() -> void:
	var weather := context.weather
	for index in _stand_ins.size():
		var species := context.world.species[index >> 1]
		var seasonal := weather and weather.species_colors.size() == context.world.species.size()
		var color := color_of(weather.species_colors[index >> 1] if seasonal else species.color)
		Model.dress(_stand_ins[index], color, color_of(species.tint) - color_of(species.color), weather)


func prepare(tile: TerraneTile, prepared: Prepared) -> void:
	if tile.feed != FEED:
		return
	for group in _grouped(tile):
		_add_makers(prepared, group, tile)
	tile.part = null


func _add_models(species: TerraneV1.Species, name: String, near: Mesh, far: Mesh) -> void:
	var given := _mesh_in(context.palette.scenes, name)
	var given_far := _mesh_in(context.palette.far_scenes, name)
	_near[name] = given if given else near
	_far[name] = given_far if given_far else given if given and species.kind != TerraneV1.SpeciesKind.TREE else far


static func _mesh_in(scenes: Dictionary[String, PackedScene], name: String) -> Mesh:
	return Model.of_scene(scenes[name]) if scenes.get(name) else null


# For each species, how many of its squares go to a metre.
static func _squares_per_metre(tile: TerraneTile, instances: Table) -> Dictionary[int, float]:
	var counts: Dictionary[int, float]
	for row in instances.size():
		var kind := int(instances.number(row, Table.SPECIES))
		counts[kind] = counts.get(kind, 0) + 1
	var most := Squares.across(tile.world.grid, _SQUARE_METRES) if tile.lod == 0 else 1
	for kind in counts:
		counts[kind] = clampi(int(sqrt(counts[kind] / _FEWEST_IN_A_SQUARE)), 1, most) / tile.side()
	return counts


func _grouped(tile: TerraneTile) -> Array[Group]:
	var groups: Dictionary[Array, Group]
	var instances := (tile.part as TerraneV1.VegetationPart).instances
	var numbers := instances.numbers
	var all_species := tile.world.species
	var per_metre := _squares_per_metre(tile, instances)
	for index in instances.size():
		var row := index * Table.COLUMNS
		var kind := int(numbers[row + Table.SPECIES])
		if kind >= all_species.size() or (tile.lod > 1 and not _is_seen_far(all_species[kind])):
			continue
		var name := all_species[kind].name
		if _variants and _variants.has("%s/%d" % [name, numbers[row + Table.VARIANT]]):
			name = "%s/%d" % [name, numbers[row + Table.VARIANT]]
		var at := Vector3(numbers[row + Table.X], numbers[row + Table.Y], numbers[row + Table.Z])
		var key := [name, int(at.x * per_metre[kind]), int(at.z * per_metre[kind])]
		var group: Group = groups.get(key)
		if group == null:
			group = Group.new()
			group.species = all_species[kind]
			group.name = name
			group.bounds.position = at
			groups[key] = group
		var basis := Basis(Vector3.UP, -deg_to_rad(numbers[row + Table.YAW])) * numbers[row + Table.SCALE]
		var tilt := Vector3(numbers[row + Table.TILT_X], 0, numbers[row + Table.TILT_Z])
		if tilt:
			tilt.y = sqrt(maxf(1 - tilt.length_squared(), 0))
			basis = Basis(Quaternion(Vector3.UP, tilt.normalized())) * basis
		group.bounds = group.bounds.expand(at)
		var luck := (instances.ids[index] & 255) / 255.0
		Model.add_rows(group.rows, basis, at, Vector4(numbers[row + Table.TINT], luck, 0, 0))
	return groups.values()


# The near and far nodes have the same bounds, from whose centre Godot measures, so exactly one of them shows.
func _add_makers(prepared: Prepared, group: Group, tile: TerraneTile) -> void:
	var species := group.species
	var bounds := group.bounds.grow(2 * maxf(species.height, maxf(species.footprint_x, species.footprint_z)))
	var radius := group.bounds.size.length() / 2
	var limit := 0.0 if _is_seen_far(species) else context.profile_of(tile.world).bush_distance + radius
	var swap_at := context.model_distance + radius if tile.lod == 0 else 0.0
	for first in range(0, group.rows.size(), 4 * _INSTANCES_PER_JOB):
		var rows := group.rows.slice(first, first + 4 * _INSTANCES_PER_JOB).to_byte_array().to_float32_array()
		if swap_at > 0:
			prepared.makers.append(_make.bind(_near, group.name, rows, bounds, Vector2(0, swap_at)))
		if limit == 0 or limit > swap_at:
			prepared.makers.append(_make.bind(_far, group.name, rows, bounds, Vector2(swap_at, limit)))


static func _make(
	meshes: Dictionary[String, Mesh], name: String, rows: PackedFloat32Array, bounds: AABB, seen: Vector2
) -> Node3D:
	if not meshes.has(name):
		return null
	var node := Model.crowd(meshes[name], rows, bounds)
	node.visibility_range_begin = seen.x
	node.visibility_range_end = seen.y
	return node


static func _is_seen_far(species: TerraneV1.Species) -> bool:
	return species.kind in [TerraneV1.SpeciesKind.TREE, TerraneV1.SpeciesKind.BUILDING]
