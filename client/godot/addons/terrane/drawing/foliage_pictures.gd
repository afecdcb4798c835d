@tool
# Generated cut-outs for the stand-ins of plants, in the channels that plant.gdshader explains. Each grows upwards from
# the middle of its lower edge.

const Canvas := preload("canvas.gd")

enum Kind { LEAVES, NEEDLES, FROND, GRASS, FLOWERS, ROUND_TREE, POINTED_TREE, BUSH }

const _SIZE := 256
const _FOOT := Vector2(128, 256)
const _STEM := Color(0.45, 0, 0)


static func draw(kind: Kind) -> Image:
	var canvas := Canvas.new(_SIZE, false)
	match kind:
		Kind.LEAVES:
			_leaves(canvas)
		Kind.NEEDLES:
			_needles(canvas)
		Kind.FROND:
			_frond(canvas)
		Kind.GRASS:
			_grass(canvas, 70, 1)
		Kind.FLOWERS:
			_flowers(canvas)
		Kind.ROUND_TREE:
			canvas.blade(_FOOT, Vector2(128, 40), 14, Vector2.ZERO, _STEM)
			_crown(canvas, Rect2(8, 4, 240, 186))
		Kind.BUSH:
			_crown(canvas, Rect2(8, 8, 240, 260))
		Kind.POINTED_TREE:
			_pointed_tree(canvas)
	var image := canvas.image()
	# What is cut out gets a middling colour, which is then what bleeds into the mipmaps.
	var picture := Image.create_empty(_SIZE, _SIZE, false, Image.FORMAT_RGBA8)
	picture.fill(Color(0.48, 0 if kind == Kind.FLOWERS else 1, 0, 0))
	picture.blit_rect_mask(image, image, Rect2i(0, 0, _SIZE, _SIZE), Vector2i.ZERO)
	picture.generate_mipmaps()
	return picture


static func _green(canvas: Canvas, low := 0.38, high := 0.66) -> Color:
	return Color(canvas.between(low, high), 1, 0)


static func _leaves(canvas: Canvas) -> void:
	for twig in 17:
		var from := _FOOT.lerp(Vector2(128, 90), 0.1 + twig / 19.0)
		var tip := Vector2(128, 128) + Vector2.from_angle(-PI / 2 + (1 - twig / 17.0) * (2.4 if twig % 2 else -2.4)) * canvas.between(80, 110)
		canvas.blade(from, tip, 2, Vector2.ZERO, _STEM)
		for leaf in 14:
			var at := from.lerp(tip, canvas.between(0.25, 1))
			var along := (tip - from).normalized().rotated(canvas.between(-1.4, 1.4)) * canvas.between(13, 20)
			canvas.leaf(at, at + along, 0.58 * along.length(), _green(canvas))


static func _needles(canvas: Canvas) -> void:
	canvas.blade(_FOOT, Vector2(128, 8), 5, Vector2.ZERO, _STEM)
	for twig in 44:
		var share := 0.08 + twig / 49.0
		var from := _FOOT.lerp(Vector2(128, 16), share)
		var length := 135 * minf(0.4 + 2 * share, 1.12 - share) * canvas.between(0.8, 1.15)
		var along := Vector2.UP.rotated(canvas.between(0.75, 1.05) * (1 if twig % 2 else -1))
		canvas.leaf(from, from + along * length, 4, _green(canvas, 0.32, 0.42))
		for needle in int(length / 2.5):
			var out := canvas.between(0.1, 1)
			var at := from + along * length * out
			var tip := at + along.rotated(canvas.between(0.4, 0.9) * (1 if needle % 2 else -1)) * canvas.between(8, 15)
			canvas.polygon([at - along * 2, tip, at + along * 2], _green(canvas, 0.36 + 0.15 * out, 0.5 + 0.22 * out))


static func _frond(canvas: Canvas) -> void:
	canvas.blade(_FOOT, Vector2(128, 4), 5, Vector2.ZERO, _green(canvas))
	for leaflet in 46:
		var share := 0.14 + (leaflet >> 1) / 27.0
		var from := _FOOT.lerp(Vector2(128, 4), share)
		var along := Vector2(1 if leaflet % 2 else -1, -0.2) * 122 * minf(0.4 + 2.4 * share, 1.4 * (1.02 - share)) 
		canvas.leaf(from, from + along.limit_length(124), 8, _green(canvas, 0.45, 0.62))


static func _grass(canvas: Canvas, count: int, tinted: float) -> void:
	for blade in count:
		var from := Vector2(canvas.between(40, 216), 258)
		var to := Vector2(from.x + canvas.between(-12, 12), canvas.between(4, 170))
		var bend := Vector2(clampf(0.25 * (from.x - 128) + canvas.between(-30, 30), 4 - to.x, 252 - to.x), 0)
		canvas.blade(from, to, canvas.between(3, 5.5), bend, Color(canvas.between(0.38, 0.64), tinted, 0))


static func _flowers(canvas: Canvas) -> void:
	_grass(canvas, 12, 0)
	for flower in 6:
		var head := Vector2(canvas.between(24, 232), canvas.between(18, 110))
		canvas.blade(Vector2(lerpf(head.x, 128, 0.4), 258), head, 4, Vector2.ZERO, _STEM)
		for petal in 7:
			canvas.leaf(head, head + Vector2.from_angle(TAU * petal / 7) * Vector2(13, 11), 8, _green(canvas, 0.48, 0.56))


static func _crown(canvas: Canvas, bounds: Rect2) -> void:
	for clump in 60:
		var offset := Vector2.from_angle(canvas.between(0, TAU)) * sqrt(canvas.between(0, 1)) * 0.4
		var centre := bounds.get_center() + offset * bounds.size
		for leaf in 22:
			var within := Vector2(canvas.between(-1, 1), canvas.between(-1, 1)).limit_length()
			var shade := 0.47 - 0.13 * within.y + canvas.between(-0.06, 0.06)
			canvas.blob(centre + within * Vector2(26, 12), canvas.between(3, 6.5), Color(shade, 1, 0))


static func _pointed_tree(canvas: Canvas) -> void:
	canvas.blade(_FOOT, Vector2(128, 0), 16, Vector2.ZERO, _STEM)
	for branch in 260:
		var share := 1 - branch / 260.0
		var from := Vector2(128, 4 + 205 * share)
		var reach := (8 + 116 * share) * sin(canvas.between(-PI / 2, PI / 2))
		canvas.leaf(from, from + Vector2(reach, canvas.between(8, 12 + 12 * share)), 5 + 6 * share, _green(canvas, 0.34, 0.58))
