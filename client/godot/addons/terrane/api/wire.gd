@tool
extends RefCounted
# A cursor over protobuf's encoding. Past the end or at damage it gives zeros, and `sound` turns false.

enum { VARINT = 0, EIGHT_BYTES = 1, SIZED = 2, FOUR_BYTES = 5 }

var bytes: PackedByteArray
var at := 0
var sound := true


func _init(source: PackedByteArray) -> void:
	bytes = source


func has_more() -> bool:
	return sound and at < bytes.size()


func varint() -> int:
	var value := 0
	var shift := 0
	while shift < 64 and at < bytes.size():
		var byte := bytes[at]
		at += 1
		value |= (byte & 127) << shift
		if byte < 128:
			return value
		shift += 7
	sound = false
	return 0


func fixed(size: int) -> PackedByteArray:
	var value := _take(size)
	value.resize(size)
	return value


func sized() -> PackedByteArray:
	return _take(varint())


func skip(wire_type: int) -> void:
	match wire_type:
		VARINT:
			varint()
		EIGHT_BYTES:
			_take(8)
		SIZED:
			sized()
		FOUR_BYTES:
			_take(4)
		_:
			sound = false


# Shifts zeros in, where GDScript would copy the sign.
static func shifted_right(value: int, bits: int) -> int:
	return (value & 0x7fffffffffffffff) >> bits | (1 << (63 - bits) if value < 0 else 0)


static func put_varint(out: StreamPeerBuffer, value: int) -> void:
	while value < 0 or value > 127:
		out.put_u8(value & 127 | 128)
		value = shifted_right(value, 7)
	out.put_u8(value)


static func put_sized(out: StreamPeerBuffer, value: PackedByteArray) -> void:
	put_varint(out, value.size())
	out.put_data(value)


func _take(size: int) -> PackedByteArray:
	if size < 0 or size > bytes.size() - at:
		sound = false
		return PackedByteArray()
	at += size
	return bytes.slice(at - size, at)
