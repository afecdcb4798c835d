@tool
extends RefCounted
# Gathers the triangles of a stand-in, on any thread. `marks` go into UV2, whose meaning is the shader's.

var random := RandomNumberGenerator.new()
# Of the cards that follow.
var casts_shadow := true

var _vertices := PackedVector3Array()
var _normals := PackedVector3Array()
var _uvs := PackedVector2Array()
var _marks := PackedVector2Array()
var _indices := PackedInt32Array()


func _init(name := "") -> void:
	random.seed = name.hash()


func between(low: float, high: float) -> float:
	return random.randf_range(low, high)


func direction() -> Vector3:
	return Vector3(random.randfn(), random.randfn(), random.randfn()).normalized()


func vertex(at: Vector3, normal: Vector3, uv: Vector2, marks: Vector2) -> void:
	_vertices.append(at)
	_normals.append(normal.normalized())
	_uvs.append(uv)
	_marks.append(marks)


# Joins the vertices that were added last, which are rows of a sheet. It faces whoever sees them run right and upwards.
func join(columns: int, rows: int) -> void:
	var first := _vertices.size() - columns * rows
	for row in rows - 1:
		for at in range(first + row * columns, first + (row + 1) * columns - 1):
			_indices.append_array([at, at + columns, at + 1, at + 1, at + columns, at + columns + 1])


# A flat face, whose corners go anticlockwise. Its UVs are in metres.
func face(corners: PackedVector3Array, marks: Vector2) -> void:
	var normal := (corners[2] - corners[0]).cross(corners[3] - corners[1])
	var along := (corners[1] - corners[0]).normalized()
	for index: int in [0, 1, 3, 2]:
		var offset := corners[index] - corners[0]
		vertex(corners[index], normal, Vector2(offset.dot(along), offset.slide(along).length()), marks)
	join(2, 2)


# From the four corners of its top, anticlockwise from above, and then those of its underside.
func prism(corners: PackedVector3Array, marks: Vector2) -> void:
	var turn := int(corners[0].distance_to(corners[1]) < corners[1].distance_to(corners[2]))
	face([corners[turn], corners[turn + 1], corners[turn + 2], corners[(turn + 3) % 4]], marks)
	face([corners[7], corners[6], corners[5], corners[4]], marks)
	for side in 4:
		var next := (side + 1) % 4
		face([corners[4 + side], corners[4 + next], corners[next], corners[side]], marks)


static func box_corners(transform: Transform3D, size: Vector3) -> PackedVector3Array:
	var corners := PackedVector3Array()
	for y: float in [0.5, -0.5]:
		for corner: Vector2 in [Vector2(-0.5, -0.5), Vector2(-0.5, 0.5), Vector2(0.5, 0.5), Vector2(0.5, -0.5)]:
			corners.append(transform * (Vector3(corner.x, y, corner.y) * size))
	return corners


# A trunk or a limb, through points whose w is the radius there.
func tube(points: PackedVector4Array, sides: int) -> void:
	var axis := Vector3(points[-1].x - points[0].x, points[-1].y - points[0].y, points[-1].z - points[0].z).normalized()
	var across := axis.cross(Vector3(0.6, 0.01, 0.8)).normalized()
	for point in points:
		for side in sides + 1:
			var out := across.rotated(axis, TAU * side / sides)
			var at := Vector3(point.x, point.y, point.z) + out * point.w
			vertex(at, out, Vector2(float(side) / sides, 0), Vector2(0, 0.8))
	join(sides + 1, points.size())


# A strip with a picture on it, from its foot to its tip. `lighting` takes a position, and returns its normal and, as w,
# how open it is to the sky.
func card(spine: PackedVector3Array, half_width: Vector3, lighting: Callable) -> void:
	for row in spine.size():
		for side: int in [-1, 1]:
			var at := spine[row] + side * half_width
			var lit: Vector4 = lighting.call(at)
			var uv := Vector2(0.5 + 0.5 * side, 1 - row / (spine.size() - 1.0))
			vertex(at, Vector3(lit.x, lit.y, lit.z), uv, Vector2(1 if casts_shadow else 2, lit.w))
	join(2, spine.size())


# On the main thread.
func mesh(material: Material) -> ArrayMesh:
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = _vertices
	arrays[Mesh.ARRAY_NORMAL] = _normals
	arrays[Mesh.ARRAY_TEX_UV] = _uvs
	arrays[Mesh.ARRAY_TEX_UV2] = _marks
	arrays[Mesh.ARRAY_INDEX] = _indices
	var made := ArrayMesh.new()
	made.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	made.surface_set_material(0, material)
	return made
