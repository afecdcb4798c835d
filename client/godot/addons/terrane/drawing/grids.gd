@tool
# The flat meshes that every tile's shaders give their shape to. They run from 0 to 1, and a skirt hangs to -1.

const FEWEST_QUADS := 8


# For a full grid, then one with half as many quads each way, and so on.
static func all_arrays(cells: int) -> Array[Array]:
	var all: Array[Array]
	while cells >= FEWEST_QUADS:
		all.append(_arrays(cells))
		cells >>= 1
	return all


# For each grid, the ground's mesh and the water's, which has no skirt.
static func meshes(all: Array[Array], with_skirts: bool) -> Array[ArrayMesh]:
	var made: Array[ArrayMesh]
	for grid in all:
		var arrays := []
		arrays.resize(Mesh.ARRAY_MAX)
		arrays[Mesh.ARRAY_VERTEX] = grid[0]
		arrays[Mesh.ARRAY_INDEX] = grid[1] + grid[2] if with_skirts else grid[1]
		made.append(ArrayMesh.new())
		made[-1].add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return made


static func _arrays(quads: int) -> Array:
	const BAND := 16  # Narrow bands keep the row above in the GPU's cache of vertices.
	var width := quads + 1
	var vertices := PackedVector3Array()
	var top := PackedInt32Array()
	var skirt := PackedInt32Array()
	for row in width:
		for column in width:
			vertices.append(Vector3(column, 0, row) / quads)
	for band in range(0, quads, BAND):
		for row in quads:
			for first in range(row * width + band, row * width + mini(band + BAND, quads)):
				top.append_array([first, first + 1, first + width, first + 1, first + width + 1, first + width])
	# Clockwise round the tile: each side's first vertex, and the step to the next.
	for side: Vector2i in [
		Vector2i(0, 1), Vector2i(quads, width), Vector2i(width * width - 1, -1), Vector2i(quads * width, -width)
	]:
		for along in width:
			var upper := side.x + along * side.y
			var lower := vertices.size()
			vertices.append(vertices[upper] + Vector3.DOWN)
			if along < quads:
				skirt.append_array([upper, lower, upper + side.y, upper + side.y, lower, lower + 1])
	return [vertices, top, skirt]
