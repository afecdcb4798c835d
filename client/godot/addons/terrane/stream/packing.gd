@tool
# Unpacks the fields of a part that came packed, in the formats of docs/packing.md.

const _ZSTD := FileAccess.COMPRESSION_ZSTD
const _HEIGHTS_FORMAT := 1
const _HEIGHTS_HEADER := 23
const _MOST_DETOUR_BYTES := 1 << 26
# Of each of the eight bytes in an int.
const _LOW_BITS := 0x7f7f7f7f7f7f7f7f


# Empty if it is damaged.
static func heights(packed: PackedByteArray, width: int, rows: int) -> PackedFloat32Array:
	var count := width * rows
	var planes := _inflate(packed.slice(_HEIGHTS_HEADER), 4 * count)
	var values := PackedFloat32Array()
	if planes.is_empty() or packed[0] != _HEIGHTS_FORMAT:
		return values
	var symbols := _interleaved(planes, 4).to_int32_array()
	values.resize(count)
	values.fill(NAN)
	# Most water tiles are dry, with no levels and all depths 0.
	if symbols.count(1) == count:
		values.fill(0)
	elif symbols.count(0) < count:
		var weights := PackedInt32Array()
		for index in 11:
			weights.append(packed.decode_s16(1 + 2 * index))
		_predict(symbols, width, weights, values)
	return values


# Empty if it is damaged.
static func samples(packed: PackedByteArray, width: int, rows: int, channels: int) -> PackedByteArray:
	var planes := _inflate(packed, width * rows * channels)
	if planes.is_empty():
		return planes
	# Rows are padded to whole ints, so that one sum adds eight samples to those above them.
	var words := (width + 7) >> 3
	var image := Image.create_from_data(width, rows * channels, false, Image.FORMAT_R8, planes)
	image.crop(8 * words, rows * channels)
	var sums := image.get_data().to_int64_array()
	for first in range(0, sums.size(), words * rows):
		if sums.slice(first, first + words * rows).count(0) == words * rows:
			continue
		for at in range(first + words, first + words * rows):
			var above := sums[at - words]
			var own := sums[at]
			sums[at] = ((above & _LOW_BITS) + (own & _LOW_BITS)) ^ ((above ^ own) & ~_LOW_BITS)
	image.set_data(8 * words, rows * channels, false, Image.FORMAT_R8, sums.to_byte_array())
	return _interleaved(image.get_region(Rect2i(0, 0, width, rows * channels)).get_data(), channels)


# Empty if it is damaged.
static func detour_tile(packed: PackedByteArray) -> PackedByteArray:
	var size := _size_of(packed)
	return _inflate(packed, size) if size <= _MOST_DETOUR_BYTES else PackedByteArray()


static func _inflate(frame: PackedByteArray, size: int) -> PackedByteArray:
	var bytes := frame.decompress(size, _ZSTD) if size > 0 and _size_of(frame) == size else PackedByteArray()
	return bytes if bytes.size() == size else PackedByteArray()


# What a zstd frame's header says that it holds, or -1.
static func _size_of(frame: PackedByteArray) -> int:
	if frame.size() < 6:
		return -1
	var single_segment := frame[4] >> 5 & 1
	var length: int = [single_segment, 2, 4, 8][frame[4] >> 6]
	var field := frame.slice(6 - single_segment, 6 - single_segment + length)
	field.resize(8)
	return field.decode_s64(0) + (256 if length == 2 else 0) if length else -1


# The first byte of each plane, then the second of each, and so on.
static func _interleaved(planes: PackedByteArray, count: int) -> PackedByteArray:
	if count == 1:
		return planes
	var image := Image.create_from_data(int(planes.size() / float(count)), count, false, Image.FORMAT_R8, planes)
	image.flip_y()
	image.rotate_90(CLOCKWISE)
	return image.get_data()


# Turns the symbols into steps of 1/1024 m, and sets the values of those that are numbers.
static func _predict(steps: PackedInt32Array, width: int, weights: PackedInt32Array, into: PackedFloat32Array) -> void:
	var west := 0
	var of_west := 0
	for weight in weights:
		of_west -= weight
	for at in steps.size():
		var symbol := steps[at]
		if symbol == 0:
			steps[at] = west
			continue
		var column := at % width
		var up := at - width
		var top := up - width
		if top >= 0 and column >= 2 and column < width - 2:
			var sum := (
				128 + of_west * west + weights[0] * steps[at - 2] + weights[1] * steps[up - 1] + weights[2] * steps[up]
				+ weights[3] * steps[up + 1] + weights[4] * steps[up + 2] + weights[5] * steps[up - 2]
				+ weights[6] * steps[top - 2] + weights[7] * steps[top - 1] + weights[8] * steps[top]
				+ weights[9] * steps[top + 1] + weights[10] * steps[top + 2]
			)
			west += (((sum + 0x80000000) & 0xffffffff) - 0x80000000) >> 8
		elif column == 0:
			west = steps[up] if up >= 0 else 0
		elif up >= 0:
			west += steps[up] - steps[up - 1]
		symbol &= 0xffffffff
		steps[at] = west + (symbol >> 1 if symbol & 1 else -(symbol >> 1))
		west = steps[at]
		into[at] = west / 1024.0
