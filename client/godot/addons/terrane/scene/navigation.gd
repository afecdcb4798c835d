@tool
extends "layer.gd"
# A NavigationRegion3D for each area type of each Detour tile near the bodies. They hold Detour's detail triangles,
# which follow the ground, and not its polygons, which can be metres above or below it.

const FEED := "nav"

# The origin of the served navmesh moves in steps of this many metres, since each move fetches it again.
const _ORIGIN_STEP := 8192.0
# Godot joins edges whose ends round to the same cell, and its usual cells are wider than some of the triangles.
const _MERGING_METRES := 1.0 / 128


class DetourTile:
	extends Squares.Piece

	# The sizes of Detour's structures, with 32-bit references.
	enum { HEADER = 100, VERTEX = 12, POLYGON = 32, LINK = 12, DETAIL_MESH = 12, TRIANGLE = 4 }
	# Where the header has its fields.
	enum { X = 8, Z = 12, COUNTS = 24 }

	var tile: TerraneTile
	var square: Vector2i
	var agent: TerraneV1.Agent
	var cell: Vector2

	var _meshes: Dictionary[int, NavigationMesh]

	func compute() -> void:
		var split := agent.nav_mesh_params.split
		for bytes in (tile.part as TerraneV1.NavPart).detour_tiles:
			if bytes.size() < HEADER:
				continue
			if Vector2i(posmod(bytes.decode_s32(X), split), posmod(bytes.decode_s32(Z), split)) == square:
				essence = [bytes, agent.to_bytes()]
				_read(bytes)

	func make() -> Node3D:
		var node := Node3D.new()
		for area in _meshes:
			var region := NavigationRegion3D.new()
			region.name = agent.areas[area].name.validate_node_name()
			region.use_edge_connections = false
			region.travel_cost = agent.areas[area].cost
			region.navigation_mesh = _meshes[area]
			node.add_child(region)
		return node

	func _read(bytes: PackedByteArray) -> void:
		var counts := bytes.slice(COUNTS, COUNTS + 24).to_int32_array()
		var polygons := HEADER + VERTEX * counts[1]
		var details := polygons + POLYGON * counts[0] + LINK * counts[2]
		var detail_vertices := details + DETAIL_MESH * counts[3]
		var triangles := detail_vertices + VERTEX * counts[4]
		if Array(counts).min() < 0 or counts[3] != counts[0] or triangles + TRIANGLE * counts[5] > bytes.size():
			return
		var vertices := _placed(bytes, bytes.slice(HEADER, polygons) + bytes.slice(detail_vertices, triangles))
		for index in counts[0]:
			var polygon := polygons + POLYGON * index
			var detail := details + DETAIL_MESH * index
			var corners := bytes[polygon + 30]
			var area := bytes[polygon + 31] & 63
			if area >= agent.areas.size() or is_inf(agent.areas[area].cost):
				continue
			var mesh := _mesh_of(area, vertices)
			for triangle in bytes[detail + 9]:
				var indices := PackedInt32Array()
				for turn: int in [0, 2, 1]:
					var corner := bytes[triangles + TRIANGLE * (bytes.decode_u32(detail + 4) + triangle) + turn]
					if corner < corners:
						indices.append(bytes.decode_u16(polygon + 4 + 2 * corner))
					else:
						indices.append(counts[1] + bytes.decode_u32(detail) + corner - corners)
				mesh.add_polygon(indices)

	# On a fine grid, from a corner in whole metres, so that Godot's sums give neighbours the very same vertices.
	func _placed(bytes: PackedByteArray, packed: PackedByteArray) -> PackedVector3Array:
		var east := x - bytes.decode_s32(X) * agent.nav_mesh_params.tile_width
		var south := z - bytes.decode_s32(Z) * agent.nav_mesh_params.tile_width
		x = floorf(x)
		z = floorf(z)
		var vertices := packed.to_vector3_array()
		for index in vertices.size():
			var at := vertices[index]
			vertices[index] = Vector3(snappedf(at.x + east, 1.0 / 64) - x, at.y, snappedf(at.z + south, 1.0 / 64) - z)
		return vertices

	func _mesh_of(area: int, vertices: PackedVector3Array) -> NavigationMesh:
		if not _meshes.has(area):
			_meshes[area] = NavigationMesh.new()
			_meshes[area].cell_size = cell.x
			_meshes[area].cell_height = cell.y
			_meshes[area].vertices = vertices
		return _meshes[area]


var _squares: Squares
var _agent: TerraneV1.Agent
var _cell: Vector2


func _init(shared: Context) -> void:
	super(shared, "Navigation")
	_squares = Squares.new(context, root, _gather, _reads)
	near_bodies.append(_squares)


func feeds() -> Array[TerraneV1.Feed]:
	var feed := new_feed(FEED, TerraneV1.TileKind.NAV, context.navigation_distance + _squares.side)
	var tile_side := context.world.grid.cells * context.world.grid.cell_size
	feed.query.agent = _agent.name
	feed.query.origin = TerraneV1.NavOrigin.new()
	feed.query.origin.x = roundi(snappedf(context.origin_x, _ORIGIN_STEP) / tile_side)
	feed.query.origin.z = roundi(snappedf(context.origin_z, _ORIGIN_STEP) / tile_side)
	return [feed]


func adopt(_prepared: Variant) -> void:
	_agent = context.world.agents[0] if context.world.agents else TerraneV1.Agent.new()
	for agent in context.world.agents:
		if agent.name == context.navigation_agent:
			_agent = agent
	var split := _agent.nav_mesh_params.split if _agent.nav_mesh_params else 1
	_squares.lay_out(maxi(split, 1), context.navigation_distance)
	_squares.make_all_again()
	var map := root.get_world_3d().navigation_map
	_cell = Vector2(NavigationServer3D.map_get_cell_size(map), NavigationServer3D.map_get_cell_height(map))
	var share := minf(NavigationServer3D.map_get_merge_rasterizer_cell_scale(map), _MERGING_METRES / _cell.x)
	NavigationServer3D.map_set_merge_rasterizer_cell_scale(map, share)


func _reads(feed: String) -> bool:
	return feed == FEED


func _gather(address: Vector3i, square: Vector2i) -> DetourTile:
	var piece := DetourTile.new()
	piece.tile = context.tiles.at(FEED, address)
	piece.square = square
	piece.agent = _agent
	piece.cell = _cell
	return piece if piece.tile else null
