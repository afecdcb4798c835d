@tool
# Generated textures for surfaces that have none. They are about mid grey, for the surface's own colour to multiply.

const Canvas := preload("canvas.gd")

enum Kind { ROCK, GRAVEL, SAND, SNOW, LITTER, GRASS, SOIL }

const SIZE := 512

const _WORDS: Dictionary[Kind, Array] = {
	Kind.GRAVEL: ["scree", "gravel", "pebble", "shingle", "road", "path"],
	Kind.ROCK: ["rock", "cliff", "stone", "granite", "basalt"],
	Kind.SAND: ["sand", "dune", "beach"],
	Kind.SNOW: ["snow", "glacier"],
	Kind.LITTER: ["forest", "lea"],
	Kind.GRASS: ["grass", "meadow", "moss", "tundra", "lawn", "turf"],
}
const _BUMPS: Dictionary[Kind, float] = {
	Kind.ROCK: 5, Kind.GRAVEL: 4, Kind.SAND: 4, Kind.SNOW: 5, Kind.LITTER: 2.5, Kind.GRASS: 2, Kind.SOIL: 4
}


static func kind_of(name: String) -> Kind:
	for kind in _WORDS:
		for word: String in _WORDS[kind]:
			if name.containsn(word):
				return kind
	return Kind.SOIL


static func draw(kind: Kind) -> Image:
	var canvas := Canvas.new(SIZE, true)
	var base := _noise(0.02, 0.7, 0.35)
	match kind:
		Kind.ROCK:
			base = _noise(0.015, 0.75, 0.4)
			_blocks(canvas, false)
		Kind.GRAVEL:
			_pebbles(canvas, 2200, 2, 6)
			_pebbles(canvas, 130, 6, 15)
		Kind.SOIL:
			base = _noise(0.012, 0.85, 0.3)
			_pebbles(canvas, 900, 1, 3)
			_pebbles(canvas, 60, 3, 8)
		Kind.SAND:
			base = _noise(0.03, 0.95, 0.14)
		Kind.SNOW:
			base = _noise(0.012, 0.55, 0.12)
		Kind.LITTER:
			_blades(canvas, 1500)
			_fallen_leaves(canvas)
		Kind.GRASS:
			_blades(canvas, 5000)
	base.convert(Image.FORMAT_RGBA8)
	base.blend_rect(canvas.image(), Rect2i(0, 0, SIZE, SIZE), Vector2i.ZERO)
	return base


# What is lighter stands higher.
static func normals_of(albedo: Image, kind: Kind) -> Image:
	var normals: Image = albedo.duplicate()
	normals.convert(Image.FORMAT_L8)
	normals.bump_map_to_normal_map(_BUMPS[kind])
	if kind == Kind.ROCK:
		var facets := Canvas.new(SIZE, true)
		_blocks(facets, true)
		normals.blend_rect(facets.image(), Rect2i(0, 0, SIZE, SIZE), Vector2i.ZERO)
	return normals


static func _noise(frequency: float, roughness: float, contrast: float) -> Image:
	var noise := FastNoiseLite.new()
	noise.frequency = frequency
	noise.fractal_gain = roughness
	var image := noise.get_seamless_image(SIZE, SIZE)
	image.convert(Image.FORMAT_RGB8)
	image.adjust_bcs(1, contrast, 1)
	return image


# Flat faces of several sizes, wider than tall, each with a crack below. Both pictures get the same ones.
static func _blocks(canvas: Canvas, as_normals: bool) -> void:
	for block in 700:
		var size := 110 / pow(1 + block / 8.0, 0.52) * canvas.between(0.7, 1.3)
		var centre := canvas.anywhere()
		var shape := Transform2D(canvas.between(-0.1, 0.35), Vector2(1, canvas.between(0.35, 0.8)) * size, 0, centre)
		var corners := PackedVector2Array()
		for corner in 5:
			corners.append(shape * Vector2.from_angle(TAU * (corner + canvas.between(0, 0.8)) / 5))
		var lean := Vector2(canvas.between(-0.33, 0.33), canvas.between(-0.25, 0.38))
		var shade := canvas.between(0.44, 0.6) + 0.15 * lean.y
		var warmth := canvas.between(-0.005, 0.025)
		if as_normals:
			canvas.polygon(corners, Color(0.5 + lean.x, 0.5 + lean.y, 1, 0.42))
		else:
			canvas.polygon(Transform2D(0, Vector2(0, 1 + 0.04 * size)) * corners, Color(0.1, 0.1, 0.1, 0.3))
			canvas.polygon(corners, Color(1.2 * shade + warmth, 1.2 * shade, 1.2 * shade - warmth, 0.42))


static func _pebbles(canvas: Canvas, count: int, smallest: float, largest: float) -> void:
	for pebble in count:
		var at := canvas.anywhere()
		var radius := canvas.between(smallest, largest)
		var shade := canvas.between(0.42, 0.66)
		canvas.blob(at, radius + 1.5, Color(0, 0, 0, 0.25))
		canvas.blob(at, radius, Color(shade * canvas.between(0.97, 1.05), shade, shade))


static func _blades(canvas: Canvas, count: int) -> void:
	for blade in count:
		var at := canvas.anywhere()
		var along := Vector2.from_angle(canvas.between(0, TAU)) * canvas.between(7, 18)
		var shade := canvas.between(0.33, 0.66)
		var color := Color(shade * canvas.between(0.9, 1.2), shade, 0.9 * shade)
		canvas.polygon([at, at + along, at + 0.14 * along.orthogonal()], color)


static func _fallen_leaves(canvas: Canvas) -> void:
	for leaf in 2200:
		var at := canvas.anywhere()
		var along := Vector2.from_angle(canvas.between(0, TAU)) * canvas.between(7, 14)
		var shade := canvas.between(0.3, 0.6)
		canvas.leaf(at, at + along, 0.5 * along.length(), Color(shade * canvas.between(1.1, 1.45), shade, shade))
