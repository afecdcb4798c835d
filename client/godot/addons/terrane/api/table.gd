@tool
class_name TerraneTable
extends RefCounted
## Many small messages of numbers, such as a tile's trees, in two arrays.

const _Wire := preload("wire.gd")

## Row after row. A field's column is its number, and an optional field that is unset is -1.
var numbers := PackedFloat32Array()
## Each row's 64-bit id, or 0.
var ids := PackedInt64Array()

var _empty_row: PackedFloat32Array


func _init(empty_row: PackedFloat32Array) -> void:
	_empty_row = empty_row


func size() -> int:
	return ids.size()


func number(row: int, column: int) -> float:
	return numbers[row * _empty_row.size() + column]


## Three columns that lie side by side, such as X, Y and Z.
func vector(row: int, first_column: int) -> Vector3:
	var at := row * _empty_row.size() + first_column
	return Vector3(numbers[at], numbers[at + 1], numbers[at + 2])


func append_table(other: TerraneTable) -> void:
	numbers.append_array(other.numbers)
	ids.append_array(other.ids)


## Reads a row, whose tag is just behind the cursor, and those that follow it. False if one is damaged.
func read_rows(wire: _Wire) -> bool:
	var bytes := wire.bytes
	var row_tag := bytes[wire.at - 1]
	var width := _empty_row.size()
	var values := numbers
	# Most of the time that decoding takes is spent here, so the usual fields are read without a call.
	while true:
		var length := wire.varint()
		var at := wire.at
		if length < 0 or length > bytes.size() - at:
			return false
		var end := at + length
		var row := values.size()
		var id := 0
		values.append_array(_empty_row)
		while at < end:
			var tag := bytes[at]
			if tag < 128 and tag & 7 == _Wire.FOUR_BYTES and tag >> 3 < width and at + 5 <= end:
				values[row + (tag >> 3)] = bytes.decode_float(at + 1)
				at += 5
				continue
			wire.at = at
			tag = wire.varint()
			if tag < 0 or tag >> 3 >= width:
				wire.skip(tag & 7)
			elif tag & 7 == _Wire.VARINT:
				values[row + (tag >> 3)] = wire.varint()
			elif tag & 7 == _Wire.FOUR_BYTES:
				values[row + (tag >> 3)] = wire.fixed(4).decode_float(0)
			elif tag & 7 == _Wire.EIGHT_BYTES:
				id = wire.fixed(8).decode_s64(0)
			else:
				wire.skip(tag & 7)
			at = wire.at if wire.sound else end + 1
		ids.append(id)
		wire.at = end
		if at != end or end == bytes.size() or bytes[end] != row_tag:
			return at == end
		wire.at += 1
	return true
