// For the stand-ins of rocks, buildings, walls and decks. UV2 is the share of `second_color`, and how open a vertex is
// to the sky. An instance's custom data is its tint and a random number.
shader_type spatial;

#include "common.gdshaderinc"

uniform vec3 color = vec3(0.5);
uniform vec3 tint = vec3(0.5);
uniform vec3 second_color = vec3(0.33, 0.3, 0.3);
// Boards across UV.x, which is then in metres.
uniform bool boards = false;
// For a building: a row of windows, up to this height.
uniform float windows = 0.0;

varying vec3 shape;
varying float rise;

void vertex() {
	rise = VERTEX.y;
	shape = VERTEX + 40.0 * INSTANCE_CUSTOM.y;
	COLOR.rgb = mix(mix(color, tint, INSTANCE_CUSTOM.x), second_color, UV2.x) * mix(0.6, 1.0, UV2.y);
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
	vec3 albedo = COLOR.rgb * shade;
	if (windows > 0.0 && UV2.x < 0.5) {
		float from_a_pane = max(abs(mod(UV.x, 2.8) - 1.6) - 0.4, abs(rise - windows + 0.55) - 0.55);
		albedo = from_a_pane < 0.0 ? vec3(0.12, 0.16, 0.2) : from_a_pane < 0.1 ? vec3(0.85) : albedo;
	}
	ALBEDO = to_output(albedo);
	ROUGHNESS = 0.9;
	SPECULAR = 0.2;
}
