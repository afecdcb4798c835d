shader_type spatial;
render_mode cull_disabled, depth_draw_always;

#include "common.gdshaderinc"
#include "relief.gdshaderinc"

// NaN where it is dry.
uniform sampler2D levels : filter_nearest, repeat_disable;
// Signed bytes: the rows of the flow east, and under them those of the flow south.
uniform sampler2D flow : filter_nearest, repeat_disable;
uniform vec2 wind = vec2(2.0, 1.0);
uniform sampler2D screen : hint_screen_texture, filter_linear, repeat_disable;
uniform sampler2D screen_depth : hint_depth_texture, filter_nearest, repeat_disable;

const vec3 SHALLOW = vec3(0.17, 0.31, 0.26);
const vec3 DEEP = vec3(0.05, 0.19, 0.26);
const float CURRENT_SPEED = 1.2;
// A ripple is carried for this long, and then fades into another.
const float RIPPLE_SECONDS = 2.0;

// By its bits, since some compilers assume that there is no NaN.
bool is_wet(float level) {
	return (floatBitsToUint(level) & 0x7f800000u) != 0x7f800000u;
}

vec2 flow_at(ivec2 at) {
	vec2 bytes = 255.0 * vec2(sample_of(flow, at), sample_of(flow, at + ivec2(0, textureSize(flow, 0).x)));
	return (bytes - 256.0 * step(127.5, bytes)) / 127.0;
}

// The gradient of small waves.
vec2 ripples(vec2 at) {
	mat2 turn = mat2(vec2(1.0, 1.0), vec2(-1.0, 1.0));
	return 0.5 * noise(at, 1.0).yz + 0.3 * (noise(turn * at, 0.5).yz * turn) + 0.25 * noise(at, 0.125).yz;
}

// Where a place in the view is on the screen, and how far it is behind what is drawn there.
vec3 against_the_screen(vec3 at, mat4 projection, mat4 unprojection) {
	vec4 clip = projection * vec4(at, 1.0);
	vec2 uv = 0.5 * clip.xy / clip.w + 0.5;
	float depth = textureLod(screen_depth, uv, 0.0).r;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	depth = 2.0 * depth - 1.0;
#endif
	vec4 drawn = unprojection * vec4(clip.xy / clip.w, depth, 1.0);
	return vec3(uv, drawn.z / drawn.w - at.z);
}

// What a ray meets on the screen, and how sure that is. Godot's own reflections leave out what is transparent.
vec4 mirrored(vec3 from, vec3 along, mat4 projection, mat4 unprojection) {
	float near = 0.0;
	float far = 0.3 + 0.03 * length(from);
	vec3 met = vec3(-1.0);
	for (int stride = 0; stride < 24 && met.z <= 0.0; stride++) {
		near = stride > 0 ? far : 0.0;
		far *= 1.5;
		met = against_the_screen(from + far * along, projection, unprojection);
		met.z = met.z < -far * along.z ? met.z : 0.0;  // What is nearer than the water is not mirrored in it.
	}
	if (met.z <= 0.0 || from.z + far * along.z > 0.0) {
		return vec4(0.0);
	}
	for (int halving = 0; halving < 4; halving++) {
		float middle = 0.5 * (near + far);
		vec3 there = against_the_screen(from + middle * along, projection, unprojection);
		if (there.z > 0.0 && there.z < -middle * along.z) {
			far = middle;
			met = there;
		} else {
			near = middle;
		}
	}
	vec3 seen = textureLod(screen, met.xy, 0.0).rgb;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	seen *= seen;
#endif
	float inside = smoothstep(0.0, 0.1, min(met.y, 1.0 - met.y));
	return vec4(seen, inside);
}

void vertex() {
	UV = VERTEX.xz;
	vec3 camera = MAIN_CAM_INV_VIEW_MATRIX[3].xyz - MODEL_MATRIX[3].xyz;
	VERTEX = ground_vertex(UV, camera);
	ivec2 at = ivec2(round(UV * cells_of(heights)));
	float level = sample_of(levels, at);
	if (!is_wet(level)) {
		// The surface runs on into the bank.
		level = -100000.0;
		for (int around = 0; around < 9; around++) {
			ivec2 neighbour = at + ivec2(around % 3, around / 3) - 1;
			float beside = sample_of(levels, clamp(neighbour, ivec2(0), textureSize(levels, 0) - 1));
			level = is_wet(beside) ? max(level, beside) : level;
		}
		level = level < -99999.0 ? VERTEX.y : min(level, VERTEX.y);
	}
	// A coarse mesh of the ground can cover a narrow river, so from afar the water is laid on top.
	float farness = smoothstep(0.8, 1.5, distance(VERTEX, camera) / DETAIL);
	VERTEX.y = mix(level, max(level, VERTEX.y), farness);
	VERTEX = mix(VERTEX, camera, 0.01 * farness);
	NORMAL = vec3(0.0, 1.0, 0.0);
}

void fragment() {
	vec2 at = clamp(UV, 0.0, 0.99999) * cells_of(heights);
	vec2 f = fract(at);
	float wetness = 0.0;
	float level = 0.0;
	vec2 current = vec2(0.0);
	for (int each = 0; each < 4; each++) {
		ivec2 offset = ivec2(each & 1, each >> 1);
		vec2 shares = mix(1.0 - f, f, vec2(offset));
		float here = sample_of(levels, ivec2(at) + offset);
		if (is_wet(here)) {
			wetness += shares.x * shares.y;
			level += shares.x * shares.y * here;
			current += shares.x * shares.y * flow_at(ivec2(at) + offset);
		}
	}
	if (wetness < 0.01) {
		discard;
	}
	float depth = level / wetness - height_with_stride(heights, UV, 1.0);
	vec2 place = corner + at * spacing;
	float range = length(VERTEX);

	vec2 drift = CURRENT_SPEED * current / wetness + 0.05 * wind;
	float phase = fract(TIME / RIPPLE_SECONDS + noise(place, 8.0).x);
	vec2 first = place - drift * RIPPLE_SECONDS * phase;
	vec2 second = place + 17.3 - drift * RIPPLE_SECONDS * fract(phase + 0.5);
	float fade = abs(2.0 * phase - 1.0);
	vec2 slope = mix(ripples(first), ripples(second), fade) * (0.05 + 0.05 * length(drift)) / (1.0 + range / 60.0);
	slope += 0.02 * noise(place + 0.6 * TIME, 4.0).yz / (1.0 + range / 400.0);

	float froth = mix(noise(first, 0.25).x, noise(second, 0.25).x, fade);
	froth *= 1.0 - smoothstep(0.0, 0.2, depth);
	float foam = 0.35 * smoothstep(0.45, 0.75, froth) / (1.0 + range / 30.0);
	NORMAL = mat3(VIEW_MATRIX) * normalize(vec3(-slope.x, 1.0, -slope.y));
	float mirror = pow(1.0 - abs(dot(NORMAL, VIEW)), 3.0);
	float murk = 1.0 - exp(-0.8 * max(depth, 0.0));
	vec3 body = mix(SHALLOW, DEEP, 1.0 - exp(-0.35 * max(depth, 0.0))) * (1.0 - 0.6 * mirror);
	ALBEDO = to_output(mix(body, vec3(0.9), foam));
	ROUGHNESS = mix(0.06, 0.25, smoothstep(30.0, 1500.0, range));
	SPECULAR = 0.4;
	vec3 calm = normalize(mix(NORMAL, VIEW_MATRIX[1].xyz, 0.6));
	vec3 ray = reflect(-VIEW, calm) + 0.05 * length(current) * VIEW_MATRIX[1].xyz;  // To clear a river that slopes.
	RADIANCE = mirrored(VERTEX, ray, PROJECTION_MATRIX, INV_PROJECTION_MATRIX);
	float edge = smoothstep(0.0, 0.06, depth) * smoothstep(0.01, 0.2, wetness);
	ALPHA = edge * clamp(0.15 + murk + mirror + foam + range / 500.0, 0.0, 1.0);
}
