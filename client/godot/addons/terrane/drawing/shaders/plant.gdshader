// For the stand-ins of trees, bushes and grass. UV2.x is 0 for bark, 1 for foliage and 2 for foliage without a shadow,
// and UV2.y how open a vertex is to the sky. An instance's custom data is its tint, a random number, and for grass the
// distance at which it is gone.
shader_type spatial;
render_mode cull_disabled;

#include "common.gdshaderinc"

// Red is how light it is, and green how much of it has the plant's colour and not the stem's.
uniform sampler2D picture : filter_linear_mipmap, repeat_disable;
uniform vec3 color = vec3(0.3, 0.4, 0.2);
uniform vec3 tint = vec3(0.3, 0.4, 0.2);
uniform vec3 stem_color = vec3(0.36, 0.3, 0.24);
uniform float height = 10.0;
// Metres that its top moves for each metre a second of wind.
uniform float give = 0.05;
uniform vec2 wind = vec2(2.0, 1.0);
uniform float snow_line = 100000.0;
// One card that turns to face the viewer.
uniform bool billboard = false;

varying flat vec3 leaf_color;
varying vec3 shape;

void vertex() {
	vec3 foot = MODEL_MATRIX[3].xyz;
	vec3 camera = MAIN_CAM_INV_VIEW_MATRIX[3].xyz;
	float random = INSTANCE_CUSTOM.y;
	float rise = max(VERTEX.y / height, 0.0);
	leaf_color = mix(color, tint, INSTANCE_CUSTOM.x) * (0.88 + 0.24 * random);
	leaf_color += vec3(0.08, 0.02, 0.0) * (fract(7.0 * random) - 0.2);
	leaf_color = mix(leaf_color, vec3(0.85), 0.5 * smoothstep(0.0, 60.0, foot.y - snow_line));
	shape = VERTEX;
	mat3 to_model = transpose(mat3(MODEL_MATRIX)) / length(MODEL_MATRIX[0].xyz);
	if (billboard) {
		vec3 back = normalize(to_model * INV_VIEW_MATRIX[2].xyz + vec3(0.001, 0.0, 0.0));
		vec3 right = normalize(cross(vec3(0.0, 1.0, 0.0), back));
		vec3 up = normalize(mix(vec3(0.0, 1.0, 0.0), cross(back, right), 0.6));
		// Each LOD has half the trees of the one before, so far ones stand for their missing neighbours.
		float spread = mix(1.0, 1.8, smoothstep(200.0, 1600.0, distance(foot, camera)));
		UV.x = fract(31.0 * random) < 0.5 ? UV.x : 1.0 - UV.x;
		VERTEX = right * VERTEX.x * spread + up * (VERTEX.y - 0.5 * height) + vec3(0.0, 0.5 * height, 0.0);
		NORMAL = normalize(right * NORMAL.x + vec3(0.0, NORMAL.y, 0.0) + back * NORMAL.z);
	} else {
		float flutter = 0.25 * min(UV2.x, 1.0) * sin(4.0 * TIME + dot(VERTEX, vec3(2.1)));
		float gust = 0.6 + 0.4 * sin(1.3 * TIME + 6.0 * random) + flutter;
		VERTEX += to_model * vec3(wind.x, 0.0, wind.y) * give * gust * rise * rise;
		if (INSTANCE_CUSTOM.z > 0.0) {
			VERTEX *= 1.0 - smoothstep(0.6, 1.0, distance(foot, camera) / INSTANCE_CUSTOM.z);
			UV2.y = mix(UV2.y, 0.9, smoothstep(8.0, 45.0, distance(foot, camera)));  // Or far tufts would be specks.
		}
		if (IN_SHADOW_PASS && UV2.x > 1.5) {
			VERTEX = vec3(0.0);
		}
	}
}

void fragment() {
	vec4 drawn = texture(picture, UV);
	float blur = log2(max(length(fwidth(UV)) * float(textureSize(picture, 0).x), 1.0));
	vec3 albedo = mix(stem_color, leaf_color, drawn.g) * 2.0 * drawn.r;
	ALPHA = drawn.a * (1.0 + 0.09 * blur);  // Smaller mipmaps would otherwise thin it.
	ALPHA_SCISSOR_THRESHOLD = 0.5;
	// Foliage is lit as one rounded mass, from either side.
	NORMAL = FRONT_FACING ? NORMAL : -NORMAL;
	AO = mix(0.55, 1.0, UV2.y);
	if (UV2.x < 0.5) {
		vec2 grain = vec2(UV.x * 32.0, shape.y * 1.8);
		grain.x += 0.9 * noise(grain * vec2(1.0, 2.0), 1.0).x;
		vec3 ridges = noise(grain, 0.5);
		float furrow = smoothstep(0.0, 0.3, abs(ridges.x - 0.5) + fwidth(grain.x));
		albedo = stem_color * (0.6 + 0.3 * furrow + 0.25 * noise(grain * vec2(1.0, 4.0), 0.125).x);
		float moss = smoothstep(0.5, 0.9, noise(grain * vec2(1.0, 2.0), 4.0).x + 0.35 - 0.35 * min(shape.y, 2.0));
		albedo = mix(albedo, albedo * vec3(0.82, 1.0, 0.7), moss);
		NORMAL = normalize(NORMAL + vec3(0.35 * ridges.y, 0.0, 0.0));
		AO = mix(0.55, 1.0, abs(dot(NORMAL, VIEW)));
		ALPHA = 1.0;
	}
	ALBEDO = to_output(albedo * mix(0.7, 1.08, UV2.y));
	BACKLIGHT = vec3(0.5, 0.5, 0.2) * min(UV2.x, 1.0) * UV2.y;
	ROUGHNESS = 0.9;
	SPECULAR = 0.05;
}
