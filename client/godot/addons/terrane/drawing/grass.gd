@tool
extends "../scene/layer.gd"
# Scatters covers around the camera, in three tiers that add up: a sparse one to the profile's distance, and denser ones
# nearer. Each tuft shrinks away towards the end of its tier.

const Model := preload("model.gd")
const StandIn := preload("stand_in.gd")

const _FEED_PREFIX := "cover "
# A stream has at most 32 feeds.
const _MOST_COVERS := 20
# A stand-in is a whole tuft, so no more are needed.
const _MOST_PER_SQUARE_METRE := 6.0
# What the driest patches add to their colour.
const _DRYING := Color(0.17, 0.07, 0.12)
# For each tier: the side of its squares in metres, its share of the distance, and its share of the tufts.
const _TIERS: Array[Vector3] = [Vector3(16, 0.2, 0.75), Vector3(32, 0.45, 0.2), Vector3(64, 1, 0.05)]


class Sward:
	extends Squares.Piece

	var ground: TerraneTile
	# For each cover. A tile may be null.
	var covers: Array[TerraneTile]
	var meshes: Array[Mesh]
	var square: Vector2i
	var across: int
	var share: float
	var reach: float

	var _bounds: AABB

	func compute() -> void:
		for index in covers.size():
			var rows := PackedVector4Array()
			if covers[index] and covers[index].part:
				_scatter(index, rows)
			essence.append(rows.to_byte_array().to_float32_array())

	func make() -> Node3D:
		var node := Node3D.new()
		for index in covers.size():
			var rows: PackedFloat32Array = essence[index]
			if rows:
				var crowd := Model.crowd(meshes[index], rows, _bounds.grow(meshes[index].get_aabb().size.length()))
				crowd.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
				crowd.visibility_range_end = reach + _bounds.size.length() / 2
				node.add_child(crowd)
		return node

	func _scatter(index: int, rows: PackedVector4Array) -> void:
		var grid := ground.world.grid
		var heights := (ground.part as TerraneV1.HeightPart).heights
		var densities := (covers[index].part as TerraneV1.MaskPart).values
		var width := ground.width()
		var cells := float(grid.cells) / across
		var random := RandomNumberGenerator.new()
		random.seed = hash([x, z, index, share])
		var patches := FastNoiseLite.new()
		patches.frequency = 0.06
		patches.fractal_octaves = 2
		var density := minf(covers[index].world.covers[index].density, _MOST_PER_SQUARE_METRE)
		for tuft in roundi(share * density * pow(cells * grid.cell_size, 2)):
			var within := Vector2(random.randf(), random.randf())
			var luck := random.randf()
			var samples := (Vector2(square) + within) * cells
			if 255 * luck >= densities[roundi(samples.y) * width + roundi(samples.x)]:
				continue
			var at := Vector3(within.x, 0, within.y) * cells * grid.cell_size
			at.y = Tiles.height_between(heights, width, samples)
			var turn := fposmod(1000 * luck, 1)
			var dryness := clampf(0.4 + 0.7 * patches.get_noise_2d(x + at.x, z + at.z), 0, 1)
			var size := 0.55 + 0.45 * fposmod(7919 * luck, 1) + 0.45 * dryness
			_bounds = _bounds.expand(at) if _bounds != AABB() else AABB(at, Vector3.ZERO)
			var cell := mini(int(samples.y), width - 2) * width + mini(int(samples.x), width - 2)
			var up := Vector3(heights[cell] - heights[cell + 1], 0, heights[cell] - heights[cell + width])
			up.y = 1.3 * grid.cell_size  # It leans most of the way with the slope, and so is lit like it.
			var basis := Basis(Quaternion(Vector3.UP, up.normalized()) * Quaternion(Vector3.UP, TAU * turn))
			Model.add_rows(rows, basis * size, at, Vector4(dryness, turn, reach, 0))


var _stand_ins: Array[Mesh]
var _meshes: Array[Mesh]


func _init(shared: Context) -> void:
	super(shared, "Grass")
	# A saved scene would be far too large with the densest.
	for tier in range(1 if context.saved_distance > 0 else 0, _TIERS.size()):
		near_camera.append(Squares.new(context, root, _gather.bind(tier), _reads))


func feeds() -> Array[TerraneV1.Feed]:
	var all: Array[TerraneV1.Feed]
	for index in _meshes.size():
		all.append(new_feed(_FEED_PREFIX + str(index), TerraneV1.TileKind.COVER, context.saved_distance))
		all[-1].query.cover = context.world.covers[index].name
	return all


func prepare_world(world: TerraneV1.World) -> Variant:
	return world.covers.slice(0, _MOST_COVERS).map(StandIn.of_cover)


func adopt(prepared: Variant) -> void:
	_stand_ins = []
	_meshes = []
	for stand_in: StandIn in prepared:
		var scene: PackedScene = context.palette.scenes.get(context.world.covers[_meshes.size()].name)
		var given := Model.of_scene(scene) if scene else null
		_stand_ins.append(stand_in.mesh())
		_meshes.append(given if given else _stand_ins[-1])
	for index in near_camera.size():
		var tier := index + _TIERS.size() - near_camera.size()
		near_camera[index].lay_out(_across(tier), maxf(_reach(tier), context.saved_distance))
		near_camera[index].make_all_again()
	follow_weather()


func follow_weather() -> void:
	var weather := context.weather
	for index in _stand_ins.size():
		var seasonal := weather and weather.cover_colors.size() == context.world.covers.size()
		var color := color_of(weather.cover_colors[index] if seasonal else context.world.covers[index].color)
		Model.dress(_stand_ins[index], color * Color(0.82, 0.88, 0.86), color * _DRYING, weather)


func prepare(tile: TerraneTile, _prepared: Prepared) -> void:
	if tile.kind == TerraneV1.TileKind.COVER:
		var densities := (tile.part as TerraneV1.MaskPart).values
		if densities.count(0) == densities.size():
			tile.part = null


func _across(tier: int) -> int:
	return Squares.across(context.world.grid, _TIERS[tier].x)


func _reach(tier: int) -> float:
	return _TIERS[tier].y * context.profile_of(context.world).cover_distance


func _reads(feed: String) -> bool:
	return feed == Tiles.HEIGHT or feed.begins_with(_FEED_PREFIX)


func _gather(address: Vector3i, square: Vector2i, tier: int) -> Sward:
	var sward := Sward.new()
	sward.ground = context.tiles.at(Tiles.HEIGHT, address)
	for index in _meshes.size():
		var cover := context.tiles.at(_FEED_PREFIX + str(index), address)
		sward.covers.append(cover if cover and index < cover.world.covers.size() else null)
	sward.meshes = _meshes
	sward.square = square
	sward.across = _across(tier)
	sward.share = _TIERS[tier].z
	sward.reach = _reach(tier)
	return sward if sward.ground else null
