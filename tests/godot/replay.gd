extends "scenario.gd"
# Gives recorded streams to the add-on's reader, and reports the lines that tests/streams/README.md describes.

const ViewReader := preload("res://addons/terrane/stream/view_reader.gd")

const _ARRAYS: Dictionary[String, String] = {
	"heights": "heights levels", "samples": "weights values pixels", "depths": "depths", "flow_x": "flow_x",
	"flow_z": "flow_z", "positions": "positions", "indices": "indices", "normals": "normals", "uvs": "uvs",
	"colors": "colors", "areas": "areas",
}

var _lines: PackedStringArray


func replay(paths: Array) -> void:
	for path: String in paths:
		_lines = []
		var reader := ViewReader.new()
		_read(FileAccess.open(path, FileAccess.READ), reader)
		var held := reader.resume().held
		held.sort_custom(func(a: TerraneV1.HeldTile, b: TerraneV1.HeldTile) -> bool: return a.id < b.id)
		for tile in held:
			_lines.append("hold %d %s %s %d" % [tile.id, tile.feed, tile.key, tile.bytes])
		report(_lines)


func _read(file: FileAccess, reader: ViewReader) -> void:
	var index := 0
	while file.get_position() < file.get_length():
		if reader.read(file.get_buffer(file.get_32())):
			_lines.append("refuse %d" % index)
			return
		index += 1
		if reader.step:
			for tile in reader.step.drop:
				_lines.append("drop " + _name_of(tile))
			for tile in reader.step.show:
				_show(tile)


func _show(tile: TerraneTile) -> void:
	_lines.append("show " + _name_of(tile))
	if tile.error:
		_add("error", tile, tile.error.message.to_utf8_buffer())
		return
	for name in _ARRAYS:
		for field in _ARRAYS[name].split(" "):
			if field in tile.part:
				_add(name, tile, _bytes_of(tile.part.get(field)))
	if tile.part is TerraneV1.NavPart:
		for bytes in (tile.part as TerraneV1.NavPart).detour_tiles:
			_add("detour", tile, bytes)
	elif tile.part is TerraneV1.VegetationPart:
		var instances := (tile.part as TerraneV1.VegetationPart).instances
		_add("ids", tile, instances.ids.to_byte_array())
		_add("instances", tile, _columns(instances, 2, 11))
	elif tile.part is TerraneV1.WaterPart:
		for river in (tile.part as TerraneV1.WaterPart).rivers:
			_add("river", tile, _columns(river.points, 1, 4))
	elif tile.part is TerraneV1.GeometryPart:
		_add("obstacles", tile, _columns((tile.part as TerraneV1.GeometryPart).obstacles, 3, 9))


func _add(name: String, tile: TerraneTile, bytes: PackedByteArray) -> void:
	if bytes:
		_lines.append("%s %s %s" % [name, _name_of(tile), Marshalls.raw_to_base64(bytes)])


static func _bytes_of(values: Variant) -> PackedByteArray:
	if values is PackedFloat32Array:
		var floats: PackedFloat32Array = values
		return floats.to_byte_array()
	if values is PackedInt64Array:
		var indices: PackedInt64Array = values
		return PackedInt32Array(Array(indices)).to_byte_array()
	return values


static func _columns(table: TerraneTable, first: int, last: int) -> PackedByteArray:
	var numbers := PackedFloat32Array()
	for row in table.size():
		for column in range(first, last + 1):
			numbers.append(table.number(row, column))
	return numbers.to_byte_array()


static func _name_of(tile: TerraneTile) -> String:
	return "%s %d,%d,%d" % [tile.feed, tile.x, tile.z, tile.lod]
