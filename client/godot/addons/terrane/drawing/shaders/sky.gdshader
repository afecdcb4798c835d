shader_type sky;

#include "common.gdshaderinc"

uniform vec3 zenith = vec3(0.3, 0.5, 0.8);
uniform vec3 horizon = vec3(0.7, 0.8, 0.9);
uniform vec3 haze = vec3(0.7, 0.8, 0.9);
uniform vec3 sun_color = vec3(1.0);
uniform vec3 sun_direction = vec3(0.0, 1.0, 0.0);
// The share of the sky that is covered.
uniform float cloud = 0.3;
uniform vec2 cloud_offset;

float billows(vec2 at) {
	float sum = 0.0;
	float weight = 0.5;
	for (int octave = 0; octave < 6; octave++) {
		sum += weight * noise(at, 1.0).x;
		at = mat2(vec2(1.6, 1.2), vec2(-1.2, 1.6)) * at;
		weight *= 0.52;
	}
	return sum;
}

void sky() {
	float rise = max(EYEDIR.y, 0.0);
	float towards_sun = max(dot(EYEDIR, sun_direction), 0.0);
	vec3 color = mix(zenith, horizon, pow(1.0 - rise, 4.0));
	float glow = 0.15 * pow(towards_sun, 12.0) + 0.3 * pow(towards_sun, 300.0);
	color += sun_color * (glow + 2.0 * smoothstep(0.9997, 0.9999, towards_sun));

	vec2 at = 1.7 * EYEDIR.xz / (rise + 0.15) + cloud_offset;
	float edge = mix(0.72, 0.3, cloud);
	float density = billows(at);
	float lit = clamp(0.65 + 3.5 * (density - billows(at + 0.2 * sun_direction.xz)) - 1.2 * (density - edge), 0.0, 1.0);
	vec3 cloud_color = mix(0.85 * horizon, max(horizon, 0.45 * horizon + 0.75 * sun_color), lit);
	color = mix(color, cloud_color, smoothstep(edge, edge + 0.13, density));
	COLOR = to_output(mix(haze, color, smoothstep(0.0, 0.08, rise)));
}
