// For the stand-ins of rocks, walls and decks. UV2.y is how open a vertex is to the sky. An instance's custom data is
// its tint and a random number.
shader_type spatial;

#include "common.gdshaderinc"

uniform vec3 color = vec3(0.5);
uniform vec3 tint = vec3(0.5);
// Boards across UV.x, which is then in metres.
uniform bool boards = false;

varying vec3 shape;

void vertex() {
	shape = VERTEX + 40.0 * INSTANCE_CUSTOM.y;
	COLOR.rgb = mix(color, tint, INSTANCE_CUSTOM.x) * mix(0.6, 1.0, UV2.y);
}

void fragment() {
	vec2 at = UV == vec2(0.0) ? shape.xz + vec2(0.83, -0.61) * shape.y : UV;  // A rock has no UVs.
	vec3 grain = 0.45 * noise(at, 0.5) + 0.35 * noise(at, 0.125) + 0.2 * noise(at, 0.03125);
	float shade = 0.7 + 0.6 * grain.x;
	if (boards) {
		float board = UV.x / 0.25;
		shade = (0.75 + 0.25 * random_at(ivec2(int(floor(board)), 0)) + 0.2 * noise(UV * vec2(30.0, 1.0), 0.5).x);
		shade *= mix(0.45, 1.0, smoothstep(0.0, 0.08, fract(board) + fwidth(board)));
	} else {
		NORMAL = normalize(NORMAL + 0.3 * vec3(grain.yz, 0.0));
	}
	ALBEDO = to_output(COLOR.rgb * shade);
	ROUGHNESS = 0.9;
	SPECULAR = 0.2;
}
