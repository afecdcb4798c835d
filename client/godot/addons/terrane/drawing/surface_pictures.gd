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
	Kind.ROCK: 9, Kind.GRAVEL: 4, Kind.SAND: 4, Kind.SNOW: 5, Kind.LITTER: 2.5, Kind.GRASS: 2, Kind.SOIL: 4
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
			base = _rock()
		Kind.GRAVEL:
			_pebbles(canvas, 2200, 2, 6)
			_pebbles(canvas, 130, 6, 15)
		Kind.SOIL:
			_pebbles(canvas, 500, 1, 3.5)
		Kind.SAND:
			base = _noise(0.03, 0.85, 0.2)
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
	return normals


static func _noise(frequency: float, roughness: float, contrast: float) -> Image:
	var noise := FastNoiseLite.new()
	noise.frequency = frequency
	noise.fractal_gain = roughness
	var image := noise.get_seamless_image(SIZE, SIZE)
	image.convert(Image.FORMAT_RGB8)
	image.adjust_bcs(1, contrast, 1)
	return image


# Blocks of several sizes, each at its own height.
static func _rock() -> Image:
	var blocks := FastNoiseLite.new()
	blocks.noise_type = FastNoiseLite.TYPE_CELLULAR
	blocks.cellular_return_type = FastNoiseLite.RETURN_DISTANCE2_SUB
	blocks.frequency = 0.008
	blocks.fractal_octaves = 4
	blocks.fractal_gain = 0.55
	blocks.fractal_lacunarity = 2.3
	var cracks := blocks.get_seamless_image(SIZE, SIZE).get_data()
	var grain := _noise(0.012, 0.72, 1)
	grain.convert(Image.FORMAT_L8)
	var pixels := grain.get_data()
	for index in pixels.size():
		pixels[index] = 48 + (pixels[index] * 90 + cracks[index] * 90 >> 8)
	return Image.create_from_data(SIZE, SIZE, false, Image.FORMAT_L8, pixels)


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
		canvas.polygon([at, at + along, at + 0.14 * along.orthogonal()], Color(shade * canvas.between(0.9, 1.2), shade, 0.9 * shade))


static func _fallen_leaves(canvas: Canvas) -> void:
	for leaf in 2200:
		var at := canvas.anywhere()
		var along := Vector2.from_angle(canvas.between(0, TAU)) * canvas.between(7, 14)
		var shade := canvas.between(0.3, 0.6)
		canvas.leaf(at, at + along, 0.5 * along.length(), Color(shade * canvas.between(1.1, 1.6), shade, shade))
