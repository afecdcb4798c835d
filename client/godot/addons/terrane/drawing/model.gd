@tool
extends RefCounted
# What one kind of instance is drawn with: one mesh, which may have many surfaces.

const Layer := preload("../scene/layer.gd")


# All the meshes of a scene as one, with their materials. A scene of one mesh at its origin keeps that mesh's LODs.
static func of_scene(scene: PackedScene) -> Mesh:
	var top := scene.instantiate()
	var nodes: Array[MeshInstance3D]
	for node: Node in [top] + top.find_children("", "MeshInstance3D", true, false):
		if node is MeshInstance3D and (node as MeshInstance3D).mesh and (node as MeshInstance3D).visible:
			nodes.append(node)
	var mesh: Mesh = null
	if nodes.size() == 1 and _transform_in(top, nodes[0]).is_equal_approx(Transform3D.IDENTITY):
		mesh = nodes[0].mesh.duplicate()
		for surface in mesh.get_surface_count():
			mesh.surface_set_material(surface, nodes[0].get_active_material(surface))
	elif nodes:
		mesh = _merged(top, nodes)
	else:
		push_warning("Terrane: %s has no MeshInstance3D, so a stand-in is drawn" % scene.resource_path)
	top.free()
	return mesh


# Stand-ins take the colour of the season, and keep their tint's difference from it.
static func dress(stand_in: Mesh, color: Color, to_tint: Color, weather: TerraneV1.GetEnvironmentResponse) -> void:
	var material := stand_in.surface_get_material(0) as ShaderMaterial
	var tint := color + to_tint
	material.set_shader_parameter(&"color", Vector3(color.r, color.g, color.b))
	material.set_shader_parameter(&"tint", Vector3(tint.r, tint.g, tint.b))
	if weather:
		material.set_shader_parameter(&"wind", Vector2(weather.wind.x, weather.wind.z).limit_length(12))
		material.set_shader_parameter(&"snow_line", weather.snow_line)


# `rows` has four for each instance: three of its transform, and its custom data. `bounds` holds their origins.
static func crowd(mesh: Mesh, rows: PackedFloat32Array, bounds: AABB) -> MultiMeshInstance3D:
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_custom_data = true
	multimesh.custom_aabb = bounds
	multimesh.mesh = mesh
	multimesh.instance_count = rows.size() >> 4
	multimesh.buffer = rows
	var node := MultiMeshInstance3D.new()
	node.multimesh = multimesh
	return node


static func add_rows(rows: PackedVector4Array, basis: Basis, at: Vector3, custom: Vector4) -> void:
	rows.append(Vector4(basis.x.x, basis.y.x, basis.z.x, at.x))
	rows.append(Vector4(basis.x.y, basis.y.y, basis.z.y, at.y))
	rows.append(Vector4(basis.x.z, basis.y.z, basis.z.z, at.z))
	rows.append(custom)


static func _merged(top: Node, nodes: Array[MeshInstance3D]) -> ArrayMesh:
	var mesh := ArrayMesh.new()
	for node in nodes:
		for surface in node.mesh.get_surface_count():
			var tool := SurfaceTool.new()
			tool.append_from(node.mesh, surface, _transform_in(top, node))
			tool.set_material(node.get_active_material(surface))
			tool.commit(mesh)
	return mesh


static func _transform_in(top: Node, node: Node) -> Transform3D:
	var own := (node as Node3D).transform if node is Node3D else Transform3D.IDENTITY
	return own if node == top else _transform_in(top, node.get_parent()) * own
