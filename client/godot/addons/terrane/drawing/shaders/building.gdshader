// For the stand-ins of buildings. UV is in metres, and UV2.x says what a face is made of. The species' colour is that
// of roofs and cloth. An instance's custom data is its tint and a random number.
shader_type spatial;

#include "common.gdshaderinc"

uniform vec3 color = vec3(0.5);
uniform vec3 tint = vec3(0.5);

// As in building_shapes.gd.
const int TIMBER = 1, PLASTER = 2, ROOF = 3, MASONRY = 4, BOARDS = 5, PANE = 6;

varying flat int stuff;

void vertex() {
	stuff = int(UV2.x + 0.5);
	vec3 albedo = mix(color, tint, INSTANCE_CUSTOM.x) * (0.86 + 0.22 * INSTANCE_CUSTOM.y);
	albedo = stuff == TIMBER ? vec3(0.4, 0.32, 0.24) : albedo;
	albedo = stuff == PLASTER ? mix(vec3(0.86, 0.84, 0.79), vec3(0.82, 0.74, 0.6), INSTANCE_CUSTOM.x) : albedo;
	albedo = stuff == MASONRY ? vec3(0.62, 0.6, 0.55) : albedo;
	albedo = stuff == BOARDS ? vec3(0.52, 0.41, 0.3) : albedo;
	COLOR.rgb = stuff == PANE ? vec3(0.12, 0.16, 0.2) : albedo;
}

// How light a place is on tiles, stones or boards of this size, which lie in staggered rows.
float courses(vec2 place, vec2 size) {
	vec2 at = place / size;
	vec2 blur = fwidth(at);
	at.x += 0.5 * floor(at.y);
	vec2 face = smoothstep(vec2(0.0), 0.025 / size + blur, min(fract(at), 1.0 - fract(at)));
	float near = (0.92 + 0.18 * random_at(ivec2(floor(at)))) * mix(0.75, 1.0, face.x * face.y);
	return mix(near, 0.95, smoothstep(0.2, 0.7, max(blur.x, blur.y)));
}

void fragment() {
	vec2 piece = stuff == ROOF ? vec2(0.3, 0.36) : stuff == MASONRY ? vec2(0.75, 0.36) : vec2(0.28, 40.0);
	float laid = courses(UV + vec2(0.0, 9.0), piece);
	float shade = (stuff >= ROOF && stuff <= BOARDS ? laid : 1.0) * (0.93 + 0.14 * noise(UV, 0.5).x);
	ALBEDO = to_output(COLOR.rgb * shade);
	ROUGHNESS = stuff == PANE ? 0.3 : 0.9;
	SPECULAR = 0.2;
}
