@tool
# Unpacks the fields of a part that came compact, in the formats of docs/packing.md. Each gives nothing for damage.

const _MOST_PART_BYTES := 1 << 20
const _NO_BEND := 127
const _LARGE_BEND := 254
const _NO_HEIGHT := 255
const _AS_NORTH := 0
const _AS_WEST := 1
const _FIRST_ENTRY := 2
const _LATE_ENTRY := 255
const _ID_BYTES := 8
const _INSTANCE_BYTES := 52
# Of each of the eight bytes in an int.
const _LOW_BITS := 0x7f7f7f7f7f7f7f7f


static func heights(packed: PackedByteArray, width: int, rows: int) -> PackedFloat32Array:
	var count := width * rows
	var bytes := _inflate(packed, 8 + 5 * count)
	var symbols := bytes.slice(8, 8 + count)
	var values := PackedFloat32Array()
	if bytes.size() != 8 + count + 4 * symbols.count(_LARGE_BEND):
		return values
	var north := bytes.decode_s32(0) / 1024.0
	var step := bytes.decode_s32(4) / 1024.0
	var large := bytes.slice(8 + count).to_int32_array()
	values.resize(count)
	# Most water tiles are dry, with no levels and all depths 0.
	if symbols.count(_NO_HEIGHT) == count or symbols.count(_NO_BEND) == count:
		values.fill(NAN if symbols[0] == _NO_HEIGHT else north)
		return values
	var rises := PackedFloat64Array()
	rises.resize(width)
	var next_large := 0
	for first in range(0, count, width):
		var west := north
		for column in width:
			var symbol := symbols[first + column]
			var rise := rises[column]
			if symbol < _LARGE_BEND:
				rise += (symbol - _NO_BEND) * step
			elif symbol == _LARGE_BEND:
				rise += large[next_large] * step
				next_large += 1
			else:
				rises[column] = 0.0
				values[first + column] = NAN
				continue
			rises[column] = rise
			west += rise
			values[first + column] = west
		north += rises[0]
	return values


static func samples(packed: PackedByteArray, width: int, rows: int, channels: int) -> PackedByteArray:
	var count := width * rows
	var bytes := _inflate(packed, 2 + 4 * count * channels)
	if bytes.size() > 2 and bytes.decode_u16(0) > 0:
		return _from_palette(bytes, width, count, channels)
	if bytes.size() != 2 + count * channels:
		return PackedByteArray()
	return _interleaved(_summed_southwards(bytes.slice(2), width, rows), channels)


# Adds them to the table, and says whether they were sound.
static func add_instances(packed: PackedByteArray, table: TerraneV1.InstanceTable) -> bool:
	var planes := _inflate(packed, _MOST_PART_BYTES)
	if planes.is_empty() or planes.size() % _INSTANCE_BYTES != 0:
		return false
	var id_bytes := int(planes.size() / float(_INSTANCE_BYTES)) * _ID_BYTES
	table.ids.append_array(_interleaved(planes.slice(0, id_bytes), _ID_BYTES).to_int64_array())
	# A record's numbers lie as the table's do, where the id's place is two columns of 0.
	var numbers := PackedByteArray()
	numbers.resize(id_bytes)
	numbers.append_array(planes.slice(id_bytes))
	table.numbers.append_array(_interleaved(numbers, _INSTANCE_BYTES).to_float32_array())
	return true


static func detour_tile(packed: PackedByteArray) -> PackedByteArray:
	return _inflate(packed, _MOST_PART_BYTES)


# A gzip member ends with the size of what it holds.
static func _inflate(member: PackedByteArray, most: int) -> PackedByteArray:
	var size := member.decode_u32(member.size() - 4) if member.size() >= 4 else 0
	return member.decompress(size, FileAccess.COMPRESSION_GZIP) if size > 0 and size <= most else PackedByteArray()


static func _from_palette(bytes: PackedByteArray, width: int, count: int, channels: int) -> PackedByteArray:
	var start := 2 + bytes.decode_u16(0) * channels
	var symbols := bytes.slice(start, start + count)
	var next_late := start + count
	if bytes.size() != next_late + 2 * symbols.count(_LATE_ENTRY):
		return PackedByteArray()
	var palette: Array[PackedByteArray]
	for at in range(2, start, channels):
		palette.append(bytes.slice(at, at + channels))
	var entries := palette.size()
	var north := PackedInt32Array()
	north.resize(width)
	north.fill(entries)
	var entry := entries
	var values := PackedByteArray()
	for first in range(0, count, width):
		for column in width:
			var symbol := symbols[first + column]
			if symbol == _AS_NORTH:
				entry = north[column]
			else:
				if symbol == _LATE_ENTRY:
					entry = bytes.decode_u16(next_late)
					next_late += 2
				elif symbol != _AS_WEST:
					entry = symbol - _FIRST_ENTRY
				north[column] = entry
			if entry >= entries:
				return PackedByteArray()
			values.append_array(palette[entry])
	return values


# Adds each byte of each plane to the one below it. Rows are padded to whole ints, so that one sum does eight.
static func _summed_southwards(planes: PackedByteArray, width: int, rows: int) -> PackedByteArray:
	var words := (width + 7) >> 3
	var all_rows := int(planes.size() / float(width))
	var image := Image.create_from_data(width, all_rows, false, Image.FORMAT_R8, planes)
	image.crop(8 * words, all_rows)
	var sums := image.get_data().to_int64_array()
	for first in range(0, sums.size(), words * rows):
		if sums.slice(first, first + words * rows).count(0) == words * rows:
			continue
		for at in range(first + words, first + words * rows):
			var above := sums[at - words]
			var own := sums[at]
			sums[at] = ((above & _LOW_BITS) + (own & _LOW_BITS)) ^ ((above ^ own) & ~_LOW_BITS)
	image.set_data(8 * words, all_rows, false, Image.FORMAT_R8, sums.to_byte_array())
	return image.get_region(Rect2i(0, 0, width, all_rows)).get_data()


# The first byte of each plane, then the second of each, and so on.
static func _interleaved(planes: PackedByteArray, count: int) -> PackedByteArray:
	if count == 1:
		return planes
	var image := Image.create_from_data(int(planes.size() / float(count)), count, false, Image.FORMAT_R8, planes)
	image.flip_y()
	image.rotate_90(CLOCKWISE)
	return image.get_data()
