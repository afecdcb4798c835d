@tool
extends RefCounted
# The stand-ins of buildings, with their fronts to the south. A species' name picks what it is built as.

const Builder := preload("shape_builder.gd")

# As in building.gdshader.
enum Stuff { CLOTH, TIMBER, PLASTER, ROOF, MASONRY, BOARDS, PANE }

# Walls go this far into the ground, for slopes.
const _FOOTING := 1.5
const _STOREY := 2.7

var _shape: Builder
var _is_near: bool
var _place := Transform3D.IDENTITY


# From afar it has no doors, windows or timbers.
func _init(shape: Builder, is_near: bool) -> void:
	_shape = shape
	_is_near = is_near


func build(name: String, size: Vector3) -> void:
	var styles: Dictionary[String, Callable] = {
		"ruin|wall": _ruin,
		"barn|shed|stable|granary": _barn,
		"hall|church|chapel|temple": _hall,
		"(^|[^a-z])well": _well,
		"fire": _campfire,
		"tent": _tent,
		"headframe": _headframe,
	}
	for words in styles:
		if RegEx.create_from_string(words).search(name.to_lower()):
			styles[words].call(size)
			return
	_house(size)


func _house(size: Vector3) -> void:
	var eaves := _shell(Stuff.PLASTER, size, 0.5)
	var storeys := mini(roundi(eaves / _STOREY), 12)
	if storeys == 0:
		return
	var chimney := Vector3(0.5, eaves, -0.3 * size.z) if size.x < size.z else Vector3(0.3 * size.x, eaves, -0.5)
	_box(Stuff.MASONRY, chimney, Vector3(0.8, size.y - eaves + 0.5, 0.8))
	for side in 4 if _is_near else 0:
		var wall := _turn_to(side, size)
		var middles := _bays(wall.x, 2.6)
		for x in middles + PackedFloat32Array([middles[-1] + wall.x / middles.size()]):
			_box(Stuff.TIMBER, Vector3(x - wall.x / middles.size() / 2, 0, wall.y), Vector3(0.2, eaves - 0.1, 0.1))
		for storey in storeys:
			var level := storey * eaves / storeys
			_box(Stuff.TIMBER, Vector3(0, level + eaves / storeys - 0.3, wall.y), Vector3(wall.x, 0.2, 0.12))
			for x in middles:
				if side + storey == 0 and x == 0:
					_opening(Stuff.BOARDS, Vector3(0, 0.1, wall.y + 0.06), 1.1, 1.95)
				elif side % 2 == 0 or x != 0 or middles.size() == 1:
					_opening(Stuff.PANE, Vector3(x, level + 1, wall.y), 0.9, 1)
		if side % 2 == int(size.x >= size.z) and size.y - eaves > 2.2:
			_opening(Stuff.PANE, Vector3(0, eaves + 0.4, wall.y), 0.7, 0.8)


func _barn(size: Vector3) -> void:
	var door := minf(0.8 * _shell(Stuff.BOARDS, size, 0.45), 3.4)
	var half := minf(door, 0.4 * size.x) / 2
	_opening(Stuff.BOARDS, Vector3(0, 0.1, size.z / 2 + 0.06), 2 * half, door)
	for x: float in [-half, half]:
		_beam(Vector3(x, 0.1, size.z / 2 + 0.12), Vector3(-x, door, size.z / 2 + 0.12), 0.14)


# A nave, behind a tower with a spire.
func _hall(size: Vector3) -> void:
	var tower := 0.42 * minf(size.x, size.z)
	var belfry := 0.7 * size.y
	var nave := Vector3(size.x, 0.55 * size.y, size.z - tower / 2)
	_place.origin.z = -tower / 4
	var eaves := _shell(Stuff.MASONRY, nave, 0.5)
	for side: int in [1, 2, 3]:
		var wall := _turn_to(side, nave)
		for x in _bays(wall.x, 4):
			_opening(Stuff.PANE, Vector3(x, 0.35 * eaves, wall.y), 1, 0.45 * eaves)
	_place = Transform3D(Basis.IDENTITY, Vector3(0, 0, (size.z - tower) / 2))
	_box(Stuff.MASONRY, Vector3(0, -_FOOTING, 0), Vector3(tower, belfry + _FOOTING, tower))
	_opening(Stuff.BOARDS, Vector3(0, 0.1, tower / 2), 0.4 * tower, 0.6 * tower)
	for side in 4:
		var out := _turn_to(side, Vector3.ONE * (tower + 0.5)).y
		_triangle(Stuff.ROOF, Vector3(-out, belfry, out), Vector3(out, belfry, out), Vector3(0, size.y, 0))
		_opening(Stuff.PANE, Vector3(0, 0.8 * belfry, tower / 2), 0.25 * tower, 0.13 * belfry)


func _well(size: Vector3) -> void:
	for x: float in [-0.4 * size.x, 0.4 * size.x]:
		_box(Stuff.TIMBER, Vector3(x, 0, 0), Vector3(0.14, 0.85 * size.y, 0.14))
	_box(Stuff.TIMBER, Vector3(0, 0.55 * size.y, 0), Vector3(0.9 * size.x, 0.12, 0.12))
	_roof(Stuff.BOARDS, Stuff.ROOF, Vector3(0.85 * size.x, size.y, 0.7 * size.x), 0.8 * size.y)
	_ring_of_stones(0.45 * size.x, 0.33 * size.y)


func _campfire(size: Vector3) -> void:
	for stick in 5:
		_beam(Vector3(0, 0, 0.3 * size.x).rotated(Vector3.UP, TAU * stick / 5), Vector3(0, size.y, 0), 0.07 * size.x)
	_ring_of_stones(size.x / 2, 0.3 * size.y)


func _tent(size: Vector3) -> void:
	_roof(Stuff.CLOTH, Stuff.CLOTH, size, 0)
	var front := Vector3(0, 0, size.z / 2 + 0.02)
	var flap := Vector3(0.15 * size.x, 0, 0)
	if size.x < size.z:
		_triangle(Stuff.PANE, front - flap, front + flap, front + Vector3(0, 0.7 * size.y, 0))


# Walls with broken tops, round its footprint. A narrow one is a single wall.
func _ruin(size: Vector3) -> void:
	var thickness := minf(1.2, minf(size.x, size.z))
	for side in 1 if size.z < 3 else 4:
		var wall := _turn_to(side, size) - Vector2(2 * thickness * (side % 2), thickness / 2)
		var middles := _bays(wall.x, 1)
		for x in middles:
			var along := side + x / wall.x
			var top := size.y * (0.66 + 0.26 * sin(1.9 * along + 2) + 0.08 * sin(37 * along))
			var foot := minf(2.2, top / 2) if side == 0 and x == 0 and size.z > 4 else -_FOOTING
			_box(Stuff.MASONRY, Vector3(x, foot, wall.y), Vector3(wall.x / middles.size(), top - foot, thickness))


# A braced tower over a shaft, with a wheel at its top.
func _headframe(size: Vector3) -> void:
	var radius := 0.1 * size.y
	var hub := Vector3(0, size.y - radius, 0)
	_box(Stuff.MASONRY, Vector3(0, -_FOOTING, 0), Vector3(size.x, _FOOTING + 0.4, size.z))
	_box(Stuff.PANE, Vector3.ZERO, Vector3(size.x / 2, 0.45, size.z / 2))
	for spoke in 12:
		var rim := Vector3.UP.rotated(Vector3.RIGHT, TAU * spoke / 12) * radius
		_beam(hub + rim, hub + rim.rotated(Vector3.RIGHT, TAU / 12), 0.14)
		_beam(hub + rim, hub, 0.06)
	for side in 4:
		var wall := _turn_to(side, size - Vector3.ONE * 0.6)
		var foot := Vector3(wall.x / 2, 0, wall.y)
		var head := 0.4 * foot + Vector3(0, 0.8 * size.y, 0)
		_beam(foot, head, 0.35)
		for stage in 3:
			var joint := foot.lerp(head, (stage + 1) / 3.0)
			_beam(joint * Vector3(-1, 1, 1), joint, 0.22)
			_beam(foot.lerp(head, stage / 3.0) * Vector3(-1, 1, 1), joint, 0.16)


func _ring_of_stones(radius: float, height: float) -> void:
	_box(Stuff.PANE, Vector3.ZERO, Vector3(1.4 * radius, 0.4 * height, 1.4 * radius))
	for stone in 8:
		_place.basis = Basis(Vector3.UP, TAU * stone / 8)
		_box(Stuff.MASONRY, Vector3(0, -0.3, 0.85 * radius), Vector3(0.83 * radius, height + 0.3, 0.3 * radius))


# Walls and a roof. It returns the height of the eaves.
func _shell(wall: Stuff, size: Vector3, pitch: float) -> float:
	var eaves := size.y - minf(pitch * minf(size.x, size.z), 0.48 * size.y)
	var plinth := Vector3(size.x + 0.16, _FOOTING + minf(0.5, 0.1 * size.y), size.z + 0.16)
	_box(wall, Vector3(0, -_FOOTING, 0), Vector3(size.x, eaves + _FOOTING - 0.1, size.z))
	_box(Stuff.MASONRY, Vector3(0, -_FOOTING, 0), plinth)
	_roof(wall, Stuff.ROOF, size, eaves)
	return eaves


# Two slopes and their gables. The ridge runs the long way.
func _roof(wall: Stuff, stuff: Stuff, size: Vector3, eaves: float) -> void:
	for half in 2:
		var facing := _turn_to(2 * half + int(size.x < size.z), size)
		var over := minf(0.45, 0.2 * facing.y)
		var end := Vector3(facing.x / 2 + over, 0, 0)
		var ridge := Vector3(0, size.y, 0)
		var edge := ridge.lerp(Vector3(0, eaves, facing.y), 1 + over / facing.y)
		var corners := PackedVector3Array([edge - end, edge + end, ridge + end, ridge - end])
		corners += Transform3D(Basis.IDENTITY, Vector3(0, -over / 2, 0)) * corners
		_shape.prism(_place * corners, Vector2(stuff, 1))
		var gable := Vector3(facing.x / 2, -over / 4, 0)
		_triangle(wall, gable + Vector3(0, eaves, facing.y), gable + Vector3(0, eaves, -facing.y), gable + ridge)
	_place.basis = Basis.IDENTITY


func _opening(stuff: Stuff, sill: Vector3, width: float, height: float) -> void:
	if not _is_near:
		return
	_box(Stuff.TIMBER, sill + Vector3.DOWN * 0.1, Vector3(width + 0.2, height + 0.2, 0.1))
	_box(stuff, sill, Vector3(width, height, 0.14))
	if stuff == Stuff.PANE:
		_box(Stuff.TIMBER, sill, Vector3(0.07, height, 0.18))


# What follows is drawn on that side as if it were the front, which is 0. It returns the wall's length and distance.
func _turn_to(side: int, size: Vector3) -> Vector2:
	_place.basis = Basis(Vector3.UP, TAU * side / 4)
	return Vector2(size.z, size.x / 2) if side % 2 else Vector2(size.x, size.z / 2)


# The middles of an odd number of bays along a wall, so that a door has the one at 0.
static func _bays(length: float, width: float) -> PackedFloat32Array:
	var each := clampi(roundi((length / width - 1) / 2), 0, 12)
	var middles := PackedFloat32Array()
	for bay in range(-each, each + 1):
		middles.append(bay * length / (2 * each + 1))
	return middles


# From the middle of its underside.
func _box(stuff: Stuff, foot: Vector3, size: Vector3) -> void:
	_shape.prism(Builder.box_corners(_place.translated_local(foot + Vector3.UP * size.y / 2), size), Vector2(stuff, 1))


func _beam(from: Vector3, to: Vector3, thickness: float) -> void:
	var middle := _place * Transform3D(Basis(Quaternion(Vector3.UP, from.direction_to(to))), from.lerp(to, 0.5))
	var size := Vector3(thickness, from.distance_to(to), thickness)
	_shape.prism(Builder.box_corners(middle, size), Vector2(Stuff.TIMBER, 1))


func _triangle(stuff: Stuff, left: Vector3, right: Vector3, top: Vector3) -> void:
	_shape.face(_place * PackedVector3Array([left, right, top, top]), Vector2(stuff, 1))
