// The shape of a tile of ground. Its mesh is a flat grid from 0 to 1, and heights are filtered here, since not every
// GPU filters floats.

uniform sampler2D heights : filter_nearest, repeat_disable;
// Metres between samples.
uniform float spacing = 1.0;
// The tile's corner in the world, modulo PERIOD.
uniform vec2 corner;
// While one LOD replaces another, the finer tile has this share of the shape of the other.
uniform float morph = 0.0;
uniform sampler2D other_heights : filter_nearest, repeat_disable;
// Where this tile lies in the other: an offset, and a scale.
uniform vec3 within_other = vec3(0.0, 0.0, 1.0);

// No triangle is wider than its distance over this. GroundTile picks its mesh by the same rule.
const float DETAIL = 64.0;

float cells_of(sampler2D map) {
	return float(textureSize(map, 0).x - 1);
}

float sample_of(sampler2D map, ivec2 at) {
	return texelFetch(map, at, 0).r;
}

// For a map with a sample on each edge.
vec2 texel_uv(vec2 uv) {
	return (uv * cells_of(heights) + 0.5) / (cells_of(heights) + 1.0);
}

// On the triangles through every `stride`th sample.
float height_with_stride(sampler2D map, vec2 uv, float stride) {
	float quads = cells_of(map) / stride;
	vec2 quad = min(floor(uv * quads), quads - 1.0);
	vec2 f = uv * quads - quad;
	int next = int(stride);
	ivec2 first = ivec2(quad) * next;
	float north_east = sample_of(map, first + ivec2(next, 0));
	float south_west = sample_of(map, first + ivec2(0, next));
	if (f.x + f.y <= 1.0) {
		return sample_of(map, first) * (1.0 - f.x - f.y) + north_east * f.x + south_west * f.y;
	}
	return sample_of(map, first + next) * (f.x + f.y - 1.0) + south_west * (1.0 - f.x) + north_east * (1.0 - f.y);
}

// Further off, the surface slides into that of fewer samples, so a coarser mesh can take over unseen.
float height_from_afar(sampler2D map, vec2 uv, float metres_per_sample, float range) {
	float level = clamp(log2(range / (DETAIL * metres_per_sample)), 0.0, log2(cells_of(map)) - 3.0);
	float stride = round(exp2(floor(level)));
	float coarseness = smoothstep(0.5, 1.0, fract(level));
	return mix(height_with_stride(map, uv, stride), height_with_stride(map, uv, 2.0 * stride), coarseness);
}

// Where a vertex of the grid is drawn, in the tile. So is the camera.
vec3 ground_vertex(vec2 uv, vec3 camera) {
	vec3 exact = vec3(uv.x, 0.0, uv.y) * cells_of(heights) * spacing;
	exact.y = sample_of(heights, ivec2(round(uv * cells_of(heights))));
	float range = distance(exact, camera);
	float height = height_from_afar(heights, uv, spacing, range);
	if (morph > 0.0) {
		vec2 other_uv = within_other.xy + uv * within_other.z;
		height = mix(height, height_from_afar(other_heights, other_uv, spacing / within_other.z, range), morph);
	}
	return vec3(exact.x, height, exact.z);
}

// The rise for each sample, east and south, and how far the ground lies under what is around it.
vec3 shape_at_sample(sampler2D map, ivec2 at) {
	ivec2 low = max(at - 1, 0);
	ivec2 high = min(at + 1, textureSize(map, 0) - 1);
	vec2 before = vec2(sample_of(map, ivec2(low.x, at.y)), sample_of(map, ivec2(at.x, low.y)));
	vec2 after = vec2(sample_of(map, ivec2(high.x, at.y)), sample_of(map, ivec2(at.x, high.y)));
	vec2 bend = (before + after - 2.0 * sample_of(map, at)) * vec2(high - low - 1);
	return vec3((after - before) / vec2(high - low), bend.x + bend.y);
}

vec3 shape_at(sampler2D map, vec2 uv) {
	vec2 at = clamp(uv, 0.0, 0.99999) * cells_of(map);
	ivec2 cell = ivec2(at);
	vec2 f = fract(at);
	vec3 north = mix(shape_at_sample(map, cell), shape_at_sample(map, cell + ivec2(1, 0)), f.x);
	return mix(north, mix(shape_at_sample(map, cell + ivec2(0, 1)), shape_at_sample(map, cell + 1), f.x), f.y);
}
