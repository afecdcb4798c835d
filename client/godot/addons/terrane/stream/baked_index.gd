@tool
extends TerraneMessage
# What a bake holds. These are the messages of client/cpp/terrane_bake.proto, which explains them.

enum Reach { GROUND, TREES, COVER, CLOSE }

const _VERSION := 1
const _KEY_BYTES := 16
const _ENTRY_BYTES := 20
const _MOST_BYTES := 256 << 20
const _LAYOUT: Dictionary[int, Array] = {
	1: [&"world", Kind.MESSAGE, Count.ONE, TerraneV1.World],
	2: [&"environment", Kind.MESSAGE, Count.ONE, TerraneV1.GetEnvironmentResponse],
	3: [&"levels", Kind.MESSAGE, Count.REPEATED, Level],
	4: [&"layers", Kind.MESSAGE, Count.REPEATED, Layer],
}


class Level:
	extends TerraneMessage

	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"x", Kind.SINT64, Count.ONE],
		2: [&"z", Kind.SINT64, Count.ONE],
		3: [&"width", Kind.INT32, Count.ONE],
		4: [&"height", Kind.INT32, Count.ONE],
	}

	var x: int
	var z: int
	var width: int
	var height: int

	func _layout() -> Dictionary[int, Array]:
		return _LAYOUT


class Layer:
	extends TerraneMessage

	const _LAYOUT: Dictionary[int, Array] = {
		1: [&"query", Kind.MESSAGE, Count.ONE, TerraneV1.TileQuery],
		2: [&"reach", Kind.INT32, Count.ONE],
		3: [&"entries", Kind.BYTES, Count.REPEATED],
	}

	var query: TerraneV1.TileQuery
	var reach: int
	var entries: Array[PackedByteArray]

	func _layout() -> Dictionary[int, Array]:
		return _LAYOUT


class TileFile:
	extends TerraneMessage

	const _LAYOUT: Dictionary[int, Array] = {1: [&"parts", Kind.BYTES, Count.REPEATED]}

	var parts: Array[PackedByteArray]

	func _layout() -> Dictionary[int, Array]:
		return _LAYOUT


var world: TerraneV1.World
var environment: TerraneV1.GetEnvironmentResponse
var levels: Array[Level]
var layers: Array[Layer]


# Empty unless the text is a manifest that this version can read.
static func path_in_manifest(text: String) -> String:
	var json := JSON.new()
	var members: Dictionary = json.data if json.parse(text) == OK and json.data is Dictionary else {}
	var name := str(members.get("index"))
	var is_known: bool = members.get("terrane_bake") is float and members["terrane_bake"] == _VERSION
	return "indexes/%s.index" % name if is_known and name.length() == 32 and name.is_valid_hex_number() else ""


static func path_of_tile(key: String) -> String:
	return "tiles/%s/%s.tile" % [key.left(2), key]


# Each is a GetTilesResponse. None if the file is damaged.
static func parts_in(file: PackedByteArray) -> Array[PackedByteArray]:
	var tile := TileFile.new()
	if not tile.read(_unzipped(file)):
		tile.parts.clear()
	return tile.parts


# False if it is damaged.
func read_file(file: PackedByteArray) -> bool:
	if not read(_unzipped(file)) or levels.is_empty() or world.profiles.is_empty():
		return false
	# A view walks the last level, for which no layer need have entries.
	var last := levels[-1]
	if last.width <= 0 or last.height <= 0 or float(last.width) * last.height * _ENTRY_BYTES > _MOST_BYTES:
		return false
	for layer in layers:
		if layer.entries.is_empty() or layer.entries.size() > levels.size():
			return false
		for lod in layer.entries.size():
			if layer.entries[lod].size() != levels[lod].width * levels[lod].height * _ENTRY_BYTES:
				return false
	return true


# An address is x, LOD and z.
func has_tile(address: Vector3i) -> bool:
	if address.y < 0 or address.y >= levels.size():
		return false
	var level := levels[address.y]
	return Rect2i(level.x, level.z, level.width, level.height).has_point(Vector2i(address.x, address.z))


func key_of(layer: Layer, address: Vector3i) -> String:
	var at := _offset_of(address)
	return layer.entries[address.y].slice(at, at + _KEY_BYTES).hex_encode() if layer else ""


func bytes_of(layer: Layer, address: Vector3i) -> int:
	return layer.entries[address.y].decode_u32(_offset_of(address) + _KEY_BYTES) if layer else 0


func _offset_of(address: Vector3i) -> int:
	var level := levels[address.y]
	return ((address.z - level.z) * level.width + address.x - level.x) * _ENTRY_BYTES


func _layout() -> Dictionary[int, Array]:
	return _LAYOUT


# A gzip file starts with these two bytes, and its last four give its size.
static func _unzipped(file: PackedByteArray) -> PackedByteArray:
	var size := file.decode_u32(file.size() - 4) if file.size() > 18 and file.decode_u16(0) == 0x8b1f else 0
	return file.decompress(size, FileAccess.COMPRESSION_GZIP) if size > 0 and size <= _MOST_BYTES else PackedByteArray()
