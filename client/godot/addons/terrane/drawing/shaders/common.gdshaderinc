// Colours are mixed as sRGB, which the Compatibility renderer also wants back.
vec3 to_output(vec3 srgb) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return srgb;
#else
	return srgb * (srgb * (srgb * 0.305306011 + 0.682171111) + 0.012522878);
#endif
}

// Every pattern repeats after this many metres, so that it can be placed exactly however far out it is.
const float PERIOD = 4096.0;

float random_at(ivec2 cell) {
	uint bits = uint(cell.x) * 1597334673u ^ uint(cell.y) * 3812015801u;
	bits = (bits ^ (bits >> 15u)) * 2246822519u;
	return float(bits >> 8u) / 16777216.0;
}

// Value noise from 0 to 1, and its gradient. `wavelength` is a power of two.
vec3 noise(vec2 at, float wavelength) {
	vec2 scaled = at / wavelength;
	ivec2 cell = ivec2(floor(scaled));
	ivec2 wrap = ivec2(int(PERIOD / wavelength) - 1);
	vec2 f = fract(scaled);
	vec2 w = f * f * (3.0 - 2.0 * f);
	float a = random_at(cell & wrap);
	float b = random_at((cell + ivec2(1, 0)) & wrap);
	float c = random_at((cell + ivec2(0, 1)) & wrap);
	float d = random_at((cell + ivec2(1, 1)) & wrap);
	vec2 gradient = 6.0 * f * (1.0 - f) * (vec2(b - a, c - a) + (a - b - c + d) * w.yx);
	return vec3(mix(mix(a, b, w.x), mix(c, d, w.x), w.y), gradient);
}
