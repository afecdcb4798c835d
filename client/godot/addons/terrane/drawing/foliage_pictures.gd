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
			_grass(canvas, 120, 1)
		Kind.FLOWERS:
			_flowers(canvas)
		Kind.ROUND_TREE:
			canvas.blade(_FOOT, Vector2(128, 40), 10, Vector2.ZERO, _STEM)
			_crown(canvas, Rect2(8, 4, 240, 206))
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
	for twig in 15:
		var from := _FOOT.lerp(Vector2(128, 90), 0.1 + twig / 17.0)
		var angle := (1 - twig / 15.0) * (2.4 if twig % 2 else -2.4)
		var tip := Vector2(128, 128) + Vector2.UP.rotated(angle) * canvas.between(70, 110)
		canvas.blade(from, tip, 2, Vector2.ZERO, _STEM)
		for leaf in 17:
			var out := canvas.between(0.3, 1)
			var at := from.lerp(tip, out)
			var along := (tip - from).normalized().rotated(canvas.between(-1.4, 1.4)) * canvas.between(11, 17)
			canvas.leaf(at, at + along, 0.58 * along.length(), _green(canvas, 0.28 + 0.16 * out, 0.5 + 0.2 * out))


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
	canvas.blade(_FOOT, Vector2(128, 4), 6, Vector2.ZERO, _green(canvas))
	for leaflet in 36:
		var share := 0.16 + (leaflet >> 1) / 21.5
		var from := _FOOT.lerp(Vector2(128, 4), share)
		var along := Vector2(1 if leaflet % 2 else -1, -0.16) * 122 * minf(0.3 + 2.4 * share, 1.4 * (1.03 - share))
		canvas.blade(from, from + along.limit_length(124), 9.5, Vector2(0, -5), _green(canvas, 0.42, 0.6 + 0.1 * share))


# Blades fan out under a dome, so that from afar a tuft is no box.
static func _grass(canvas: Canvas, count: int, tinted: float) -> void:
	for blade in count:
		var side := canvas.between(-0.5, 0.5) + canvas.between(-0.5, 0.5)
		var from := Vector2(128 + 105 * side, 258)
		var length := 250 * (1 - 0.6 * side * side) * (0.3 + 0.7 * pow(canvas.between(0, 1), 1.6))
		var to := from + Vector2(length * canvas.between(-0.12, 0.12), -length)
		var bend := clampf(length * (0.3 * side + canvas.between(-0.3, 0.3)), 3 - to.x, 253 - to.x)
		var shade := canvas.between(0.36, 0.56) + 0.1 * blade / count
		canvas.blade(from, to, canvas.between(2.5, 4), Vector2(bend, 0.3 * absf(bend)), Color(shade, tinted, 0))


static func _flowers(canvas: Canvas) -> void:
	_grass(canvas, 12, 0)
	for flower in 6:
		var head := Vector2(canvas.between(24, 232), canvas.between(18, 110))
		canvas.blade(Vector2(lerpf(head.x, 128, 0.4), 258), head, 4, Vector2.ZERO, _STEM)
		for petal in 7:
			var tip := head + Vector2.from_angle(TAU * petal / 7) * Vector2(10, 11)
			canvas.leaf(head, tip, 7, _green(canvas, 0.48, 0.56))


# Boughs from the bottom up, each light on top and dark below.
static func _crown(canvas: Canvas, bounds: Rect2) -> void:
	const BOUGHS := 26
	for bough in BOUGHS:
		var rise := 1 - 2 * (bough + 0.5) / BOUGHS
		var out := sin(2.4 * bough) * sqrt(1 - rise * rise) * canvas.between(0.75, 1.15)
		var centre := bounds.get_center() + Vector2(0.36 * out, 0.43 * rise) * bounds.size
		var radii := Vector2(30, 17) * canvas.between(0.7, 1.2)
		for leaf in 70:
			var within := Vector2.from_angle(canvas.between(0, TAU)) * sqrt(canvas.between(0, 1))
			var shade := 0.42 - 0.17 * within.y + canvas.between(-0.06, 0.06)
			canvas.blob(centre + within * radii, canvas.between(2.5, 5), Color(shade, 1, 0))


static func _pointed_tree(canvas: Canvas) -> void:
	canvas.blade(_FOOT, Vector2(128, 0), 16, Vector2.ZERO, _STEM)
	for branch in 260:
		var share := 1 - branch / 260.0
		var from := Vector2(128, 4 + 205 * share)
		var reach := (8 + 116 * share) * sin(canvas.between(-PI / 2, PI / 2))
		var tip := from + Vector2(reach, canvas.between(8, 12 + 12 * share))
		canvas.leaf(from, tip, 5 + 6 * share, _green(canvas, 0.3, 0.58))
