@tool
class_name TerraneMessage
extends RefCounted
## A protobuf message. Its kinds are in [TerraneV1].
##
## In one that was read, a field that is a message is null only if it is in a oneof. Any other that may be unset has a
## [code]has_[/code] twin, which setting it makes true.

enum Kind { BOOL, BYTES, DOUBLE, FIXED64, FLOAT, INT32, INT64, SINT64, STRING, UINT32, UINT64, MESSAGE, TABLE }
enum Count { ONE, OPTIONAL, REPEATED }

const _Wire := preload("wire.gd")

## In a reply: why the call failed, or null if it did not.
var failure: TerraneError


## Adds the fields in these bytes to the message. False if they are damaged.
func read(bytes: PackedByteArray) -> bool:
	var wire := _Wire.new(bytes)
	var layout := _layout()
	while wire.has_more():
		var tag := wire.varint()
		if not layout.has(tag >> 3):
			wire.skip(tag & 7)
		elif not _read_field(wire, tag & 7, layout[tag >> 3]):
			return false
	for field: Array in layout.values():
		var name: StringName = field[0]
		if field[1] == Kind.MESSAGE and field[2] == Count.ONE and get(name) == null:
			set(name, _new_message(field, PackedByteArray()))
			set("has_" + name, false)
	return wire.sound


## The message in protobuf's encoding. Tables are left out, since no request has one.
func to_bytes() -> PackedByteArray:
	var out := StreamPeerBuffer.new()
	var layout := _layout()
	for number in layout:
		var name: StringName = layout[number][0]
		var kind: Kind = layout[number][1]
		var count: Count = layout[number][2]
		var value: Variant = get(name)
		if count != Count.REPEATED:
			var has: Variant = get("has_" + name)
			if value != null and (value if has == null else has):
				_write_field(out, number, kind, value)
		elif kind == Kind.FLOAT:
			var floats: PackedFloat32Array = value
			_write_field(out, number, Kind.BYTES, floats.to_byte_array())
		elif kind != Kind.TABLE:
			for item: Variant in value:
				_write_field(out, number, kind, item)
	return out.data_array


## Makes this the reply of a call that failed, with every field empty.
func as_failed(error: TerraneError) -> TerraneMessage:
	read(PackedByteArray())
	failure = error
	return self


## Where one of its lists holds a null, such as "points[lb]2[rb]", or empty if none does. That cannot be sent.
func find_null() -> String:
	for field: Array in _layout().values():
		var name: StringName = field[0]
		if field[1] != Kind.MESSAGE or get(name) == null:
			continue
		var is_list: bool = field[2] == Count.REPEATED
		var items: Array = get(name) if is_list else [get(name)]
		for index in items.size():
			var item: TerraneMessage = items[index]
			var inner := item.find_null() if item else ""
			if inner or item == null:
				return str(name, "[%d]" % index if is_list else "", "." if inner else "", inner)
	return ""


# For each field's number: its name, Kind and Count, and for a message its class.
func _layout() -> Dictionary[int, Array]:
	return {}


func _read_field(wire: _Wire, wire_type: int, field: Array) -> bool:
	var name: StringName = field[0]
	var kind: Kind = field[1]
	var repeated: bool = field[2] == Count.REPEATED
	if wire_type != _wire_type(kind):
		return repeated and wire_type == _Wire.SIZED and _read_packed(wire.sized(), name, kind)
	if kind == Kind.TABLE:
		var table: TerraneTable = get(name)
		return table.read_rows(wire)
	var value: Variant = _new_message(field, wire.sized()) if kind == Kind.MESSAGE else _read_value(wire, kind)
	if value == null:
		return false
	if repeated:
		@warning_ignore("unsafe_method_access")
		get(name).append(value)
	else:
		set(name, value)
	return true


func _read_packed(bytes: PackedByteArray, name: StringName, kind: Kind) -> bool:
	if kind == Kind.FLOAT:
		if bytes.size() % 4 != 0:
			return false
		var floats: PackedFloat32Array = get(name)
		floats.append_array(bytes.to_float32_array())
		return true
	var wire := _Wire.new(bytes)
	var list: Variant = get(name)
	while wire.has_more():
		@warning_ignore("unsafe_method_access")
		list.append(_read_value(wire, kind))
	return wire.sound


static func _new_message(field: Array, bytes: PackedByteArray) -> TerraneMessage:
	var script: GDScript = field[3]
	var message: TerraneMessage = script.new()
	return message if message.read(bytes) else null


static func _wire_type(kind: Kind) -> int:
	match kind:
		Kind.FLOAT:
			return _Wire.FOUR_BYTES
		Kind.MESSAGE, Kind.BYTES, Kind.STRING, Kind.TABLE:
			return _Wire.SIZED
		Kind.DOUBLE, Kind.FIXED64:
			return _Wire.EIGHT_BYTES
	return _Wire.VARINT


static func _read_value(wire: _Wire, kind: Kind) -> Variant:
	match kind:
		Kind.FLOAT:
			return wire.fixed(4).decode_float(0)
		Kind.DOUBLE:
			return wire.fixed(8).decode_double(0)
		Kind.FIXED64:
			return wire.fixed(8).decode_s64(0)
		Kind.BYTES:
			return wire.sized()
		Kind.STRING:
			return wire.sized().get_string_from_utf8()
		Kind.BOOL:
			return wire.varint() != 0
		Kind.SINT64:
			var folded := wire.varint()
			return _Wire.shifted_right(folded, 1) ^ -(folded & 1)
	return wire.varint()


static func _write_field(out: StreamPeerBuffer, number: int, kind: Kind, value: Variant) -> void:
	_Wire.put_varint(out, number << 3 | _wire_type(kind))
	match kind:
		Kind.FLOAT, Kind.DOUBLE:
			var real: float = value
			if kind == Kind.FLOAT:
				out.put_float(real)
			else:
				out.put_double(real)
		Kind.MESSAGE:
			var message: TerraneMessage = value
			_Wire.put_sized(out, message.to_bytes())
		Kind.STRING:
			var text: String = value
			_Wire.put_sized(out, text.to_utf8_buffer())
		Kind.BYTES:
			var bytes: PackedByteArray = value
			_Wire.put_sized(out, bytes)
		Kind.BOOL:
			out.put_u8(1 if value else 0)
		_:
			var whole: int = value
			if kind == Kind.FIXED64:
				out.put_64(whole)
			else:
				_Wire.put_varint(out, (whole * 2) ^ (-1 if whole < 0 else 0) if kind == Kind.SINT64 else whole)
