@tool
extends RefCounted
# Keeps a node for each small square of the map that is near some places, and makes it again when its tiles change.
# A tile is a whole number of squares across.

const Context := preload("context.gd")

const _MOST_TASKS := 8


# The making of one square.
class Piece:
	# After `compute`: all that the node is made from, so that a square which has not changed is left alone.
	var essence: Array
	# The node's world position.
	var x: float
	var z: float
	var task: int

	# On a worker thread.
	func compute() -> void:
		pass

	# Null for nothing.
	func make() -> Node3D:
		return null


var side := 1.0
var per_tile := 1
var reach := 0.0

var _context: Context
var _parent: Node3D
var _gather: Callable
var _reads: Callable
# From a centre, nearest first. The wider set gives some slack to whoever paces across a border.
var _made_offsets: Array[Vector2i]
var _kept_offsets: Array[Vector2i]
var _centres: Dictionary[Vector2i, bool]
# Centres that are yet to be added, if true, or removed.
var _moves: Dictionary[Vector2i, bool]
# How many centres keep each square.
var _keepers: Dictionary[Vector2i, int]
var _to_do: Dictionary[Vector2i, bool]
var _under_way: Dictionary[Vector2i, Piece]
var _essences: Dictionary[Vector2i, Array]
var _nodes: Dictionary[Vector2i, Node3D]


# `gather` takes a tile's address and a square's place within it, and returns a Piece, or null if a tile is missing.
# `reads` takes the name of a feed.
func _init(context: Context, parent: Node3D, gather: Callable, reads: Callable) -> void:
	_context = context
	_parent = parent
	_gather = gather
	_reads = reads


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		for piece: Piece in _under_way.values():
			WorkerThreadPool.wait_for_task_completion(piece.task)


func lay_out(squares_per_tile: int, metres: float) -> void:
	var new_side := _context.world.grid.cells * _context.world.grid.cell_size / squares_per_tile
	if new_side == side and squares_per_tile == per_tile and metres == reach:
		return
	follow([])
	while _moves:
		_move()
	for piece: Piece in _under_way.values():
		WorkerThreadPool.wait_for_task_completion(piece.task)
	_under_way.clear()
	side = new_side
	per_tile = squares_per_tile
	reach = metres
	_made_offsets = _offsets_within(reach / side)
	_kept_offsets = _offsets_within(reach / side + 1)


func square_at(x: float, z: float) -> Vector2i:
	return Vector2i(floori(x / side), floori(z / side))


func has(square: Vector2i) -> bool:
	return _essences.has(square)


func is_current(square: Vector2i) -> bool:
	return has(square) and not _to_do.has(square) and not _under_way.has(square)


func is_idle() -> bool:
	return _moves.is_empty() and _to_do.is_empty() and _under_way.is_empty()


func follow(positions: PackedVector3Array) -> void:
	var centres: Dictionary[Vector2i, bool]
	for position in positions:
		centres[square_at(_context.world_x(position), _context.world_z(position))] = true
	_moves.clear()
	for centre in centres:
		if not _centres.has(centre):
			_moves[centre] = true
	for centre in _centres:
		if not centres.has(centre):
			_moves[centre] = false


func swap(step: TerraneStep) -> void:
	var changed: Dictionary[Vector2i, bool]
	for tile: TerraneTile in step.drop + step.show:
		if tile.lod == 0 and _reads.call(tile.feed):
			changed[Vector2i(tile.x, tile.z)] = true
	if changed:
		for square in _keepers:
			if changed.has(_tile_of(square)):
				_to_do[square] = true


func make_all_again() -> void:
	for square in _keepers:
		_essences.erase(square)
		_to_do[square] = true


# Takes one short step. False if there was none to take.
func work() -> bool:
	if _moves:
		_move()
		return true
	for square in _under_way:
		if WorkerThreadPool.is_task_completed(_under_way[square].task):
			_finish(square)
			return true
	if _under_way.size() < _MOST_TASKS:
		for square in _to_do:
			if not _under_way.has(square):
				_begin(square)
				return true
	return false


func _begin(square: Vector2i) -> void:
	_to_do.erase(square)
	var tile := _tile_of(square)
	var piece: Piece = _gather.call(Vector3i(tile.x, 0, tile.y), square - tile * per_tile)
	if piece == null:
		_remove(square)
		return
	piece.x = square.x * side
	piece.z = square.y * side
	piece.task = WorkerThreadPool.add_task(piece.compute, true)
	_under_way[square] = piece


func _finish(square: Vector2i) -> void:
	var piece := _under_way[square]
	WorkerThreadPool.wait_for_task_completion(piece.task)
	_under_way.erase(square)
	if not _keepers.has(square) or (has(square) and _essences[square] == piece.essence):
		return
	if _nodes.has(square):
		_nodes[square].free()  # At once, since navigation regions must never overlap.
		_nodes.erase(square)
	_essences[square] = piece.essence
	var node := piece.make()
	if node:
		_nodes[square] = node
		_context.place(node, piece.x, piece.z)
		_parent.add_child(node)


func _remove(square: Vector2i) -> void:
	_essences.erase(square)
	if _nodes.has(square):
		_context.discard(_nodes[square])
		_nodes.erase(square)


func _move() -> void:
	for centre in _moves:
		if _moves[centre]:
			_add_centre(centre)
		else:
			_remove_centre(centre)
		_moves.erase(centre)
		return


func _add_centre(centre: Vector2i) -> void:
	_centres[centre] = true
	for offset in _kept_offsets:
		_keepers[centre + offset] = _keepers.get(centre + offset, 0) + 1
	for offset in _made_offsets:
		if not has(centre + offset) and not _under_way.has(centre + offset):
			_to_do[centre + offset] = true


func _remove_centre(centre: Vector2i) -> void:
	_centres.erase(centre)
	for offset in _kept_offsets:
		var square := centre + offset
		_keepers[square] -= 1
		if _keepers[square] == 0:
			_keepers.erase(square)
			_to_do.erase(square)
			_remove(square)


func _tile_of(square: Vector2i) -> Vector2i:
	return Vector2i(floori(float(square.x) / per_tile), floori(float(square.y) / per_tile))


# The squares that come within this many sides of any point of square (0, 0).
static func _offsets_within(sides: float) -> Array[Vector2i]:
	var offsets: Array[Vector2i]
	for z in range(-ceili(sides), ceili(sides) + 1):
		for x in range(-ceili(sides), ceili(sides) + 1):
			if Vector2(maxi(absi(x) - 1, 0), maxi(absi(z) - 1, 0)).length() < sides:
				offsets.append(Vector2i(x, z))
	offsets.sort_custom(func(a: Vector2i, b: Vector2i) -> bool: return a.length_squared() < b.length_squared())
	return offsets


# How many squares of about this side go across a tile: a power of two, and at most one for each two cells.
static func across(grid: TerraneV1.Grid, metres: float) -> int:
	return clampi(nearest_po2(ceili(0.75 * grid.cells * grid.cell_size / metres)), 1, grid.cells >> 1)
