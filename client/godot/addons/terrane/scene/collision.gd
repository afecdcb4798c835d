@tool
extends "layer.gd"
# Static bodies for the ground and what stands on it, in small squares around the bodies. Slabs, and obstacles too wide
# to belong to one square, last as long as their tile.

const Solids := preload("solids.gd")

const FEED := "collision"

const _SQUARE_METRES := 32.0
const _WIDE_METRES := 12.0
# An obstacle comes in the tile that holds its middle, and may reach this far from there.
const _WIDEST_METRES := 182.0
const _SHAPES_PER_JOB := 8


class Patch:
	extends Squares.Piece

	var ground: TerraneTile
	var holes: TerraneTile
	var obstacles: TerraneV1.ObstacleTable
	var first_cell: Vector2i
	var cells: int
	var layer: int

	var _rows: PackedInt32Array
	# Both in cells, since a height map can only be scaled alike on all axes. There are triangles only around a hole.
	var _heights: PackedFloat32Array
	var _triangles: PackedVector3Array
	var _has_holes := false

	func compute() -> void:
		var all := (ground.part as TerraneV1.HeightPart).heights
		var cell_size := ground.world.grid.cell_size
		for row in cells + 1:
			var first := (first_cell.y + row) * ground.width() + first_cell.x
			_heights.append_array(all.slice(first, first + cells + 1))
		for sample in _heights.size():
			_heights[sample] /= cell_size
		if holes:
			_cut_holes((holes.part as TerraneV1.MaskPart).values)
		essence = [_heights, _triangles, _has_holes]
		var width := TerraneV1.ObstacleTable.COLUMNS
		var square := Rect2i(first_cell, Vector2i(cells, cells))
		for row in obstacles.size():
			var at := obstacles.vector(row, TerraneV1.ObstacleTable.X) / cell_size
			var cell := Vector2i(int(at.x), int(at.z)).clampi(0, ground.width() - 2)
			if square.has_point(cell) and Solids.reach_of(obstacles, row) <= _WIDE_METRES:
				_rows.append(row)
				essence.append([obstacles.ids[row], obstacles.numbers.slice(row * width, (row + 1) * width)])

	func make() -> Node3D:
		var cell_size := ground.world.grid.cell_size
		var node := CollisionShape3D.new()
		node.scale = Vector3.ONE * cell_size
		if not _has_holes:
			var map := HeightMapShape3D.new()
			map.map_width = cells + 1
			map.map_depth = cells + 1
			map.map_data = _heights
			node.shape = map
			node.position = Vector3(cells, 0, cells) * cell_size / 2
		elif _triangles:
			var mesh := ConcavePolygonShape3D.new()
			mesh.set_faces(_triangles)
			node.shape = mesh
		var body := Solids.new_body(layer)
		body.add_child(node)
		Solids.add_obstacles(body, obstacles, _rows, Vector3(first_cell.x, 0, first_cell.y) * cell_size)
		return body

	func _cut_holes(mask: PackedByteArray) -> void:
		for row in cells:
			for column in cells:
				if Tiles.is_hole(mask, ground.width(), first_cell.x + column, first_cell.y + row):
					_has_holes = true
					continue
				for corner: Vector2i in [Vector2i(0, 0), Vector2i(1, 0), Vector2i(0, 1), Vector2i(1, 0), Vector2i(1, 1), Vector2i(0, 1)]:
					var at := corner + Vector2i(column, row)
					_triangles.append(Vector3(at.x, _heights[at.y * (cells + 1) + at.x], at.y))
		if not _has_holes:
			_triangles.clear()


var squares: Squares


func _init(shared: Context) -> void:
	super(shared, "Collision")
	squares = Squares.new(context, root, _gather, _reads)
	near_bodies.append(squares)


func feeds() -> Array[TerraneV1.Feed]:
	var solids := new_feed(FEED, TerraneV1.TileKind.COLLISION, context.collision_distance + _WIDEST_METRES)
	solids.query.max_error = 1000
	return [solids, new_feed(Tiles.FEATURES, TerraneV1.TileKind.FEATURES, context.collision_distance + _SQUARE_METRES)]


func adopt(_prepared: Variant) -> void:
	var grid := context.world.grid
	squares.lay_out(maxi(Squares.across(grid, _SQUARE_METRES), grid.cells >> 6), context.collision_distance)


func prepare(tile: TerraneTile, prepared: Prepared) -> void:
	if tile.feed == Tiles.FEATURES and tile.lod == 0:
		var slabs := Solids.slabs_of(tile.part as TerraneV1.FeaturesPart)
		for first in range(0, slabs.size(), _SHAPES_PER_JOB):
			prepared.makers.append(_make_slabs.bind(slabs.slice(first, first + _SHAPES_PER_JOB)))
	elif tile.feed == FEED:
		var obstacles := (tile.part as TerraneV1.GeometryPart).obstacles
		for row in obstacles.size():
			if Solids.reach_of(obstacles, row) > _WIDE_METRES:
				prepared.makers.append(_make_wide.bind(obstacles, row))


func _make_slabs(slabs: Array[PackedVector3Array]) -> Node3D:
	var body := Solids.new_body(context.collision_layer)
	Solids.add_slabs(body, slabs)
	return body


func _make_wide(obstacles: TerraneV1.ObstacleTable, row: int) -> Node3D:
	var body := Solids.new_body(context.collision_layer)
	Solids.add_obstacles(body, obstacles, [row], Vector3.ZERO)
	return body


func _reads(feed: String) -> bool:
	return feed in [Tiles.HEIGHT, Tiles.HOLES, Tiles.FEATURES, FEED]


func _gather(address: Vector3i, square: Vector2i) -> Patch:
	var patch := Patch.new()
	var solids := context.tiles.at(FEED, address)
	patch.ground = context.tiles.at(Tiles.HEIGHT, address)
	if patch.ground == null or solids == null or context.tiles.at(Tiles.FEATURES, address) == null:
		return null
	patch.holes = context.tiles.at(Tiles.HOLES, address)
	patch.obstacles = (solids.part as TerraneV1.GeometryPart).obstacles
	patch.cells = int(float(patch.ground.world.grid.cells) / squares.per_tile)
	patch.first_cell = square * patch.cells
	patch.layer = context.collision_layer
	return patch
