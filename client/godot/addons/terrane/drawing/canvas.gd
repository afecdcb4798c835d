@tool
extends RefCounted
# Draws many small shapes into a square image, by way of SVG, which Godot rasterises far faster than a script can.

var random := RandomNumberGenerator.new()

var _size: int
var _wraps: bool
var _shapes := PackedStringArray()


# If it wraps, what leaves on one side comes in on the other.
func _init(size: int, wraps: bool) -> void:
	_size = size
	_wraps = wraps
	random.seed = 7


func between(low: float, high: float) -> float:
	return random.randf_range(low, high)


func anywhere() -> Vector2:
	return Vector2(random.randf(), random.randf()) * _size


func polygon(corners: PackedVector2Array, color: Color) -> void:
	var bounds := Rect2(corners[0], Vector2.ZERO)
	var points := ""
	for corner in corners:
		bounds = bounds.expand(corner)
		points += "%.1f,%.1f " % [corner.x, corner.y]
	for x: int in [0] + _wrapping(bounds.position.x, bounds.end.x):
		for y: int in [0] + _wrapping(bounds.position.y, bounds.end.y):
			var shape := '<polygon transform="translate(%d %d)" fill="#%s" fill-opacity="%.2f" points="%s"/>'
			_shapes.append(shape % [x, y, color.to_html(false), color.a, points])


# Pointed at both ends.
func leaf(from: Vector2, to: Vector2, width: float, color: Color) -> void:
	var side := (to - from).orthogonal().normalized() * width / 2
	var low := from.lerp(to, 0.25)
	var high := from.lerp(to, 0.6)
	polygon([from, low + side, high + 0.9 * side, to, high - 0.9 * side, low - side], color)


# It tapers to a point, and its tip is bent aside by `bend`.
func blade(from: Vector2, to: Vector2, width: float, bend: Vector2, color: Color) -> void:
	var side := (to - from).orthogonal().normalized() * width / 2
	var left := PackedVector2Array()
	var right := PackedVector2Array()
	for share: float in [0.0, 0.4, 0.75]:
		var middle := from.lerp(to, share) + bend * share * share
		left.append(middle + side * (1 - 0.7 * share))
		right.insert(0, middle - side * (1 - 0.7 * share))
	polygon(left + PackedVector2Array([to + bend]) + right, color)


func blob(centre: Vector2, radius: float, color: Color) -> void:
	var corners := PackedVector2Array()
	var turn := between(0, TAU)
	for corner in 7:
		corners.append(centre + Vector2.from_angle(turn + TAU * corner / 7) * radius * between(0.7, 1.1))
	polygon(corners, color)


func image() -> Image:
	var drawn := Image.new()
	drawn.load_svg_from_string('<svg width="%d" height="%d">%s</svg>' % [_size, _size, "".join(_shapes)])
	return drawn


func _wrapping(low: float, high: float) -> Array[int]:
	if _wraps and (low < 0 or high > _size):
		return [_size if low < 0 else -_size]
	return []
