@tool
extends RefCounted
# A stream's tiles on disk, one file for each content key, the least recently used going first. Damage is a miss, and a
# write that fails is left out. Several games may share the folder. For one thread.
#
# KEY-BYTES.tile holds the MD5 of the key and the rest, the unpacked size, and a zstd frame of the tile's messages.

const Wire := preload("../api/wire.gd")

const _MOST_FILES := 32768
const _DRAFT := ".draft"

static var _file_name := RegEx.create_from_string("\\A([0-9a-f]{1,64})-(\\d{1,10})\\.tile\\z")


class Entry:
	var key: String
	var tile_bytes: int
	var file_bytes: int
	var time: int


var _folder: String
var _most_bytes: int
var _bytes := 0
var _scanned := false
# Oldest first.
var _entries: Dictionary[String, Entry]
var _entered: Dictionary[String, Entry]
var _left := PackedStringArray()


func _init(folder: String, most_bytes: int) -> void:
	_folder = folder
	_most_bytes = most_bytes


# For a new call, which must be told of all that is here.
func start_call() -> void:
	if not _scanned:
		_scan()
	_entered = _entries.duplicate()
	_left.clear()


# Adds what has entered and left since the server was last told.
func tell(request: TerraneV1.StreamViewRequest) -> void:
	for entry: Entry in _entered.values():
		var cached := TerraneV1.CachedTile.new()
		cached.key = entry.key
		cached.bytes = entry.tile_bytes
		request.cached.append(cached)
	request.uncached = _left
	_entered.clear()
	_left = PackedStringArray()


func has_losses() -> bool:
	return not _left.is_empty()


# Empty for a miss.
func take(key: String) -> Array[PackedByteArray]:
	var entry: Entry = _entries.get(key)
	var file := FileAccess.get_file_as_bytes(_path_of(entry)) if entry else PackedByteArray()
	if file.size() <= 20 or file.slice(0, 16) != _checksum(key, file.slice(16)):
		return []
	_entries.erase(key)
	_entries[key] = entry
	var wire := Wire.new(file.slice(20).decompress(file.decode_u32(16), FileAccess.COMPRESSION_ZSTD))
	var messages: Array[PackedByteArray]
	while wire.has_more():
		messages.append(wire.sized())
	return messages


func put(key: String, tile_bytes: int, messages: Array[PackedByteArray]) -> void:
	var entry := Entry.new()
	entry.key = key
	entry.tile_bytes = tile_bytes
	var path := _path_of(entry)
	if _entries.has(key) or _file_name.search("%s-%d.tile" % [key, tile_bytes]) == null:
		return
	var joined := StreamPeerBuffer.new()
	for message in messages:
		Wire.put_sized(joined, message)
	var body := PackedInt32Array([joined.get_size()]).to_byte_array()
	body.append_array(joined.data_array.compress(FileAccess.COMPRESSION_ZSTD))
	# By way of another name, since another game may be reading this one.
	var draft := "%s.%d%s" % [path, OS.get_process_id(), _DRAFT]
	var file := FileAccess.open(draft, FileAccess.WRITE)
	var written := file != null and file.store_buffer(_checksum(key, body) + body)
	if file:
		entry.file_bytes = file.get_position()
		file.close()
	if written and DirAccess.rename_absolute(draft, path) == OK:
		_entered[key] = entry
		_add(entry)
	else:
		DirAccess.remove_absolute(draft)


func remove(key: String) -> void:
	var entry: Entry = _entries.get(key)
	if entry:
		DirAccess.remove_absolute(_path_of(entry))
		_bytes -= entry.file_bytes
		_entries.erase(key)
		_entered.erase(key)
		_left.append(key)


func _scan() -> void:
	_scanned = true
	if DirAccess.make_dir_recursive_absolute(_folder) != OK:
		return
	var found: Array[Entry]
	for name in DirAccess.get_files_at(_folder):
		var parts := _file_name.search(name)
		if parts:
			var entry := Entry.new()
			entry.key = parts.get_string(1)
			entry.tile_bytes = parts.get_string(2).to_int()
			entry.file_bytes = FileAccess.get_size(_path_of(entry))
			entry.time = FileAccess.get_modified_time(_path_of(entry))
			found.append(entry)
		elif name.ends_with(_DRAFT):
			DirAccess.remove_absolute(_folder.path_join(name))
	found.sort_custom(func(a: Entry, b: Entry) -> bool: return a.time < b.time)
	for entry in found:
		_add(entry)


func _add(entry: Entry) -> void:
	_entries[entry.key] = entry
	_bytes += entry.file_bytes
	while _bytes > _most_bytes or _entries.size() > _MOST_FILES:
		for oldest in _entries:
			remove(oldest)
			break


func _path_of(entry: Entry) -> String:
	return _folder.path_join("%s-%d.tile" % [entry.key, entry.tile_bytes])


static func _checksum(key: String, body: PackedByteArray) -> PackedByteArray:
	var hashing := HashingContext.new()
	hashing.start(HashingContext.HASH_MD5)
	hashing.update(key.to_utf8_buffer())
	hashing.update(body)
	return hashing.finish()
