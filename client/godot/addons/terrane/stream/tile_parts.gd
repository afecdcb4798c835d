@tool
extends RefCounted
# Joins the parts of a tile, trusting nothing in them.

const Packing := preload("packing.gd")
const Kind := TerraneV1.TileKind

# For each kind of grid, its arrays and the values that each has for a sample. 0 is one for each surface.
const _GRIDS: Dictionary[int, Dictionary] = {
	Kind.HEIGHT: {&"heights": 1},
	Kind.SPLAT: {&"weights": 0},
	Kind.WATER: {&"levels": 1, &"depths": 1, &"flow_x": 1, &"flow_z": 1},
	Kind.MASK: {&"values": 1},
	Kind.COVER: {&"values": 1},
	Kind.CONTROL: {&"pixels": 4},
	Kind.COLOR: {&"pixels": 4},
	Kind.RAYS: {&"heights": 1, &"marks": 1},
}


# Gives the tile its part or its error. False if the replies do not make exactly one tile.
static func fill(tile: TerraneTile, replies: Array[TerraneV1.GetTilesResponse]) -> bool:
	if replies[0].error:
		tile.error = TerraneError.new(replies[0].error.code, replies[0].error.message)
		return true
	var parts: Array[TerraneMessage]
	for reply in replies:
		var part: Variant = reply.get(str(Kind.find_key(tile.kind)).to_lower())
		if part is not TerraneMessage:
			return false
		parts.append(part)
		if not _unpack(tile, parts[-1]):
			return false
	if _GRIDS.has(tile.kind) and not _rows_fit(tile, parts):
		return false
	tile.part = parts[0]
	for part: TerraneMessage in parts.slice(1):
		_append(tile.part, part)
	return _is_whole(tile.part)


static func _unpack(tile: TerraneTile, part: TerraneMessage) -> bool:
	if part is TerraneV1.VegetationPart:
		var plants := part as TerraneV1.VegetationPart
		var member := plants.packed_instances
		plants.packed_instances = PackedByteArray()
		return member.is_empty() or Packing.add_instances(member, plants.instances)
	if part is TerraneV1.NavPart:
		var nav := part as TerraneV1.NavPart
		nav.detour_tiles.append_array(nav.packed_detour_tiles.map(Packing.detour_tile))
		nav.packed_detour_tiles.clear()
		return PackedByteArray() not in nav.detour_tiles
	var rows: TerraneV1.Rows = part.get(&"rows")
	for field: Array in part._layout().values():
		var name: String = field[0]
		if name.begins_with("packed_") and part.get(name):
			var plain := name.trim_prefix("packed_")
			var packed: PackedByteArray = part.get(name)
			if rows.count < 1 or rows.count > tile.width():
				return false
			part.set(name, PackedByteArray())
			if part.get(plain) is PackedFloat32Array:
				part.set(plain, Packing.heights(packed, tile.width(), rows.count))
			else:
				part.set(plain, Packing.samples(packed, tile.width(), rows.count, _channels(tile, plain)))
			if not part.get(plain):
				return false
	return true


static func _channels(tile: TerraneTile, array: StringName) -> int:
	var channels: int = _GRIDS[tile.kind][array]
	return channels if channels else tile.world.surfaces.size()


# The bands of rows must follow each other, and cover the tile once.
static func _rows_fit(tile: TerraneTile, parts: Array[TerraneMessage]) -> bool:
	var next := 0
	for part in parts:
		var rows: TerraneV1.Rows = part.get(&"rows")
		if rows.count != 0 and (rows.first != next or rows.width != tile.width()):
			return false
		next += rows.count
		for array: StringName in _GRIDS[tile.kind]:
			if len(part.get(array)) != rows.count * tile.width() * _channels(tile, array):
				return false
	return next == tile.width()


static func _append(whole: TerraneMessage, part: TerraneMessage) -> void:
	if whole is TerraneV1.NavPart:
		_mend_cut(whole as TerraneV1.NavPart, part as TerraneV1.NavPart)
	elif whole is TerraneV1.RaysPart and (part as TerraneV1.RaysPart).volume:
		var rays := whole as TerraneV1.RaysPart
		rays.volume = rays.volume if rays.volume else TerraneV1.VolumePart.new()
		_append(rays.volume, (part as TerraneV1.RaysPart).volume)
	for field: Array in whole._layout().values():
		var name: StringName = field[0]
		if field[1] == TerraneMessage.Kind.TABLE:
			var table: TerraneTable = whole.get(name)
			var more: TerraneTable = part.get(name)
			table.append_table(more)
		elif field[1] == TerraneMessage.Kind.BYTES or field[2] == TerraneMessage.Count.REPEATED:
			@warning_ignore("unsafe_method_access")
			whole.get(name).append_array(part.get(name))


static func _mend_cut(whole: TerraneV1.NavPart, part: TerraneV1.NavPart) -> void:
	if whole.continues and whole.detour_tiles and part.detour_tiles:
		whole.detour_tiles[-1] += part.detour_tiles.pop_front()
	whole.continues = part.continues


static func _is_whole(part: TerraneMessage) -> bool:
	if part is TerraneV1.NavPart:
		return not (part as TerraneV1.NavPart).continues
	if part is TerraneV1.FeaturesPart:
		for feature in (part as TerraneV1.FeaturesPart).features:
			if feature.line.size() % 3 != 0 or feature.slabs.size() % 12 != 0:
				return false
	if part is TerraneV1.MeshPart:
		var mesh := part as TerraneV1.MeshPart
		var size := mesh.positions.size()
		var fits := mesh.normals.size() == size and 3 * mesh.uvs.size() == 2 * size
		return fits and 3 * mesh.colors.size() == 4 * size and _are_triangles(mesh.positions, mesh.indices)
	if part is TerraneV1.RaysPart:
		var rays := part as TerraneV1.RaysPart
		var fits := rays.levels.size() in [0, rays.heights.size()] and (rays.volume == null or _is_solid(rays.volume))
		return fits and rays.slabs.all(func(slab: TerraneV1.RaySlab) -> bool: return slab.corners.size() == 12)
	if part is TerraneV1.VolumePart:
		var volume := part as TerraneV1.VolumePart
		var count := volume.surfaces.size()
		var fits := volume.normals.size() == 3 * count and volume.colors.size() == 4 * count
		return fits and volume.bare.size() == count and volume.daylight.size() == count and _is_solid(volume)
	if part is TerraneV1.GeometryPart:
		var geometry := part as TerraneV1.GeometryPart
		var fits := geometry.areas.is_empty() or 3 * geometry.areas.size() == geometry.indices.size()
		return fits and _are_triangles(geometry.positions, geometry.indices)
	return true


static func _is_solid(volume: TerraneV1.VolumePart) -> bool:
	var fits := volume.positions.size() == 3 * volume.surfaces.size()
	fits = fits and volume.pool_cells.size() == volume.pool_levels.size()
	return fits and _are_triangles(volume.positions, volume.indices)


static func _are_triangles(positions: PackedFloat32Array, indices: PackedInt64Array) -> bool:
	for index in indices:
		if index < 0 or index >= positions.size() / 3.0:
			return false
	return positions.size() % 3 == 0 and indices.size() % 3 == 0
