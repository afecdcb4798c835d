@tool
# The shapes of the stand-ins, from a species' height, the radius of its crown and that of its trunk.

const Builder := preload("shape_builder.gd")

# Trunks go this far into the ground, for slopes.
const _ROOTS := 1.0


static func broadleaf(shape: Builder, height: float, crown: float, trunk: float) -> void:
	var middle := Vector3(0, 0.62 * height, 0)
	var radii := Vector3(crown, 0.38 * height, crown)
	_trunk(shape, 0.85 * height, trunk)
	for lobe in 16:
		var rise := 0.9 - 1.7 * lobe / 15.0
		var out := Vector3.RIGHT.rotated(Vector3.UP, 2.4 * lobe) * sqrt(1 - rise * rise) * shape.between(0.6, 0.85)
		var centre := middle + (out + Vector3(0, 0.88 * rise, 0)) * radii
		var fork := Vector3(0, maxf(centre.y - 0.9 * crown, 0.22 * height), 0)
		var elbow := fork.lerp(centre, 0.55) + Vector3(0, -0.08 * crown, 0)
		shape.tube([_ring(fork, 0.3 * trunk), _ring(elbow, 0.2 * trunk), _ring(centre, 0.06 * trunk)], 3)
		shape.casts_shadow = lobe % 3 == 1  # So that flecks of sun reach the floor of a forest.
		_leafy_lobe(shape, centre, 0.58 * minf(crown, 0.3 * height), 11, _rounded.bind(middle, radii, centre))


static func bush(shape: Builder, height: float, crown: float) -> void:
	var middle := Vector3(0, 0.3 * height, 0)
	for lobe in 5:
		var out := Vector3.RIGHT.rotated(Vector3.UP, 1.57 * lobe) * 0.5 * crown
		var centre := middle + out if lobe < 4 else Vector3(0, 0.6 * height, 0)
		var lighting := _rounded.bind(middle, Vector3(crown, 0.6 * height, crown), centre)
		_leafy_lobe(shape, centre, 0.5 * maxf(crown, height), 9, lighting)


static func conifer(shape: Builder, height: float, crown: float, trunk: float) -> void:
	const BRANCHES := 96
	_trunk(shape, 0.97 * height, trunk)
	for branch in BRANCHES:
		var share := pow(float(branch) / BRANCHES, 0.9)
		var reach := crown * (1.18 - 1.05 * share) * shape.between(0.8, 1.1)
		var out := Vector3.RIGHT.rotated(Vector3.UP, 2.4 * branch + shape.between(-0.3, 0.3))
		var from := Vector3(0, height * lerpf(0.2, 0.99, share), 0)
		var droop := Vector3.DOWN * reach * lerpf(0.5, -0.25, share * share)
		var spine := PackedVector3Array([from, from + 0.55 * reach * out + 0.7 * droop, from + reach * out + droop])
		var across := out.cross(Vector3.UP).rotated(out, shape.between(0.3, 0.9) * (1 if branch % 2 else -1))
		shape.card(spine, 0.5 * reach * across, _conical.bind(reach))
	for across: Vector3 in [Vector3.RIGHT, Vector3.BACK]:
		shape.card([0.88 * height * Vector3.UP, 1.02 * height * Vector3.UP], 0.16 * crown * across, _conical.bind(0.1))


static func palm(shape: Builder, height: float, crown: float, trunk: float) -> void:
	_trunk(shape, 0.88 * height, trunk * 0.8, 0.6)
	fronds(shape, Vector3(0, 0.87 * height, 0), 1.2 * crown, 18, -0.3)


static func cactus(shape: Builder, height: float, crown: float, trunk: float) -> void:
	_column(shape, Vector3(0, -_ROOTS, 0), height, trunk)
	for arm in 3:
		var fork := Vector3(0, height * shape.between(0.3, 0.5), 0)
		var elbow := fork + Vector3(0.8 * crown, 0.2, 0).rotated(Vector3.UP, 2.2 * arm)
		shape.tube([_ring(fork, 0.6 * trunk), _ring(elbow, 0.6 * trunk)], 6)
		_column(shape, elbow + Vector3.DOWN * 0.5 * trunk, elbow.y + 0.3 * height, 0.65 * trunk)


# Long leaves that arch from one point. The lowest rises by `flattest` of its length.
static func fronds(shape: Builder, from: Vector3, length: float, count: int, flattest: float) -> void:
	for frond in count:
		var out := Vector3.RIGHT.rotated(Vector3.UP, 2.4 * frond) * length
		var up := Vector3.UP * length * lerpf(flattest, 0.8, float(frond) / count)
		var spine := PackedVector3Array()
		for share: float in [0.0, 0.35, 0.7, 1.0]:
			spine.append(from + share * (out + up + (up + 0.5 * length * Vector3.UP) * (1 - share) - 0.3 * up))
		shape.card(spine, 0.2 * out.cross(Vector3.UP), _upright.bind(from.y - 0.1 * length, 0.6 * length))


static func tuft(shape: Builder, height: float) -> void:
	for card in 3:
		var across := Vector3.RIGHT.rotated(Vector3.UP, PI * card / 3) * minf(1.1 * height, 0.6)
		var lean := across.cross(Vector3.UP) * (0.4 if card % 2 else -0.4)
		var spine := PackedVector3Array([0.4 * lean + Vector3.DOWN * 0.04, lean + Vector3.UP * 1.15 * height])
		shape.card(spine, across, _upright.bind(-0.1 * height, 0.9 * height))


# plant.gdshader turns it to face the viewer.
static func billboard(shape: Builder, height: float, crown: float) -> void:
	shape.card([Vector3.ZERO, Vector3(0, height, 0)], Vector3(1.15 * crown, 0, 0), _flat_crown.bind(height))


static func rock(shape: Builder, height: float, radius: float, rings: int) -> void:
	var facets: Array[Plane]
	for facet in 16:
		facets.append(Plane(shape.direction(), shape.between(0.65, 0.95)))
	var radii := Vector3(1.3 * radius, 0.85 * height, 1.15 * radius)
	for ring in rings + 1:
		for side in 2 * rings + 1:
			var out := Vector3.DOWN.rotated(Vector3.BACK, PI * ring / rings).rotated(Vector3.UP, PI * side / rings)
			var at := out
			var normal := out
			for facet in facets:
				if facet.is_point_over(at):
					at = out * facet.d / facet.normal.dot(out)
					normal = facet.normal + 0.4 * out
			shape.vertex(at * radii + Vector3(0, 0.25 * height, 0), normal, Vector2.ZERO, Vector2(0, 0.6 + 0.5 * at.y))
	shape.join(2 * rings + 1, rings + 1)


static func _trunk(shape: Builder, height: float, radius: float, top := 0.12) -> void:
	var points := PackedVector4Array([Vector4(0, -_ROOTS, 0, 2.2 * radius), Vector4(0, 0.01 * height, 0, 1.1 * radius)])
	points.append(Vector4(0, 0.04 * height, 0, 0.9 * radius))
	for share: float in [0.15, 0.4, 0.7, 1.0]:
		var sway := shape.direction() * Vector3(1, 0, 1) * radius * (1.4 * share if share < 1 else 0.0)
		points.append(_ring(sway + Vector3(0, share * height, 0), radius * lerpf(0.82, top, share)))
	shape.tube(points, 8)


static func _column(shape: Builder, from: Vector3, top: float, radius: float) -> void:
	var tip := Vector3(from.x, top, from.z)
	var shoulder := tip + Vector3.DOWN * radius
	shape.tube([_ring(from, radius), _ring(shoulder, radius), _ring(tip, 0.5 * radius), _ring(tip, 0)], 7)


static func _leafy_lobe(shape: Builder, centre: Vector3, size: float, cards: int, lighting: Callable) -> void:
	for card in cards:
		var out := (shape.direction() * Vector3(1, 0.6, 1)).normalized()
		var from := centre + 0.25 * size * (shape.direction() - out)
		shape.card([from, from + 1.2 * size * out], out.cross(shape.direction()).normalized() * 0.6 * size, lighting)


static func _ring(at: Vector3, radius: float) -> Vector4:
	return Vector4(at.x, at.y, at.z, radius)


static func _rounded(at: Vector3, middle: Vector3, radii: Vector3, lobe: Vector3) -> Vector4:
	var out := (at - middle) / radii
	var from_lobe := (at - lobe).normalized()
	var openness := clampf(0.7 * out.length() + 0.15 * out.y + 0.25 * from_lobe.y, 0, 1)
	return _ring(out + 0.6 * from_lobe + 0.5 * Vector3.UP, openness)


static func _conical(at: Vector3, reach: float) -> Vector4:
	var out := Vector3(at.x, 0, at.z) / reach
	return _ring(out + 0.7 * Vector3.UP, minf(0.15 + out.length(), 1))


static func _upright(at: Vector3, foot: float, height: float) -> Vector4:
	return _ring(Vector3.UP, clampf((at.y - foot) / height, 0, 1))


static func _flat_crown(at: Vector3, height: float) -> Vector4:
	return Vector4(0.8 * signf(at.x), 0.2 + 0.8 * at.y / height, 0.45, 0.9 * at.y / height)
