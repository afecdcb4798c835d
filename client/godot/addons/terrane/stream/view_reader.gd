@tool
extends RefCounted
# Keeps the map of tiles that the server steers, across calls. For one thread.

const DiskCache := preload("disk_cache.gd")
const TileParts := preload("tile_parts.gd")

const _MOST_PART_BYTES := 1 << 20

var world: TerraneV1.World
# Of all the tiles in the map.
var bytes := 0
# What the last message finished, if anything.
var step: TerraneStep
var tile: TerraneTile
var cache: DiskCache

var _description: PackedByteArray
var _shown: Dictionary[int, TerraneTile]
var _waiting: Dictionary[int, TerraneTile]
var _parts: Array[TerraneV1.ViewTile]
var _part_messages: Array[PackedByteArray]


# After an error, the call must end.
func read(message: PackedByteArray) -> TerraneError:
	step = null
	tile = null
	var response := TerraneV1.StreamViewResponse.new()
	if not response.read(message):
		return TerraneError.broken("a damaged message")
	if _parts and (response.tile == null or response.tile.id != _parts[0].id):
		return TerraneError.broken("only part of a tile")
	if response.world:
		return _read_world(response.world)
	if world == null:
		return TerraneError.broken("no description of the world")
	if response.tile:
		return _read_part(response.tile, message)
	return _read_update(response.update) if response.update else null


# Forgets what the last call left unfinished, and tells the next what is held.
func resume() -> TerraneV1.StreamViewRequest:
	_parts.clear()
	_part_messages.clear()
	for unshown: TerraneTile in _waiting.values():
		bytes -= unshown.bytes
	_waiting.clear()
	var request := TerraneV1.StreamViewRequest.new()
	for shown: TerraneTile in _shown.values():
		var held := TerraneV1.HeldTile.new()
		held.id = shown.id
		held.feed = shown.feed
		held.key = shown.key
		held.bytes = shown.bytes
		held.address = TerraneV1.TileAddress.new()
		held.address.x = shown.x
		held.address.z = shown.z
		held.address.lod = shown.lod
		request.held.append(held)
	return request


func _read_world(sent: TerraneV1.World) -> TerraneError:
	if sent.grid.cells < 32 or sent.grid.cells > 1024 or not sent.grid.cell_size > 0:
		return TerraneError.broken("a world with no sound grid")
	var revision := sent.revision
	sent.revision = null
	var description := sent.to_bytes()
	sent.revision = revision
	if description != _description:
		_description = description
		world = sent
		step = TerraneStep.new()
		step.world = world
	return null


func _read_part(part: TerraneV1.ViewTile, message: PackedByteArray) -> TerraneError:
	if _shown.has(part.id) or _waiting.has(part.id):
		return TerraneError.broken("a tile twice")
	var header := part.content.header
	var first := _parts[0].content.header if _parts else header
	if header.part_index != _parts.size() or header.part_count != first.part_count or header.key != first.key:
		return TerraneError.broken("a tile's parts out of order")
	_parts.append(part)
	_part_messages.append(message)
	if _parts.size() < header.part_count:
		return null
	var whole := _new_tile(part)
	if header.unchanged:
		if cache == null or not _fill_from_cache(whole):
			if cache:
				cache.remove(header.key)
			return TerraneError.broken("a tile without its values, which the disk cache lacks")
	elif not _fill(whole, _parts):
		return TerraneError.broken("a tile whose parts do not fit together")
	elif cache and whole.error == null:
		cache.put(whole.key, whole.bytes, _part_messages)
	_parts.clear()
	_part_messages.clear()
	tile = whole
	_waiting[tile.id] = tile
	bytes += tile.bytes
	return null


func _new_tile(part: TerraneV1.ViewTile) -> TerraneTile:
	var header := part.content.header
	var made := TerraneTile.new()
	made.id = part.id
	made.feed = part.feed
	made.bytes = part.bytes
	made.key = header.key
	made.kind = header.kind
	made.x = header.address.x
	made.z = header.address.z
	made.lod = clampi(header.address.lod, 0, 30)
	made.world = world
	return made


func _fill_from_cache(whole: TerraneTile) -> bool:
	var parts: Array[TerraneV1.ViewTile]
	for message in cache.take(whole.key):
		var response := TerraneV1.StreamViewResponse.new()
		if not response.read(message) or response.tile == null:
			return false
		parts.append(response.tile)
	return _fill(whole, parts)


static func _fill(whole: TerraneTile, parts: Array[TerraneV1.ViewTile]) -> bool:
	var replies: Array[TerraneV1.GetTilesResponse]
	for part in parts:
		replies.append(part.content)
	return not replies.is_empty() and TileParts.fill(whole, replies)


func _read_update(update: TerraneV1.ViewUpdate) -> TerraneError:
	var listed: Dictionary[int, bool]
	for id in update.drop:
		listed[id] = true
	for id in update.show:
		if listed.has(id) or not _waiting.has(id):
			return TerraneError.broken("an update that shows a tile which is not waiting")
		listed[id] = true
	step = TerraneStep.new()
	step.world = world
	step.update = update
	for id in update.drop:
		if _shown.has(id):
			step.drop.append(_shown[id])
			bytes -= _shown[id].bytes
		elif _waiting.has(id):
			bytes -= _waiting[id].bytes
		_shown.erase(id)
		_waiting.erase(id)
	for id in update.show:
		_shown[id] = _waiting[id]
		_waiting.erase(id)
		step.show.append(_shown[id])
	return null
