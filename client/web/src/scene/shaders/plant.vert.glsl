attribute vec2 aFinish;  // Openness to the sky, and which of the materials in plant_models.ts.
attribute vec3 aOffset;  // Added to the position, in radii.
attribute vec4 aPlace;   // x, y, z and yaw in radians.
attribute vec3 aSize;
attribute vec4 aLook;    // Tilt east and south, species, and tint.
attribute float aDaylight;
uniform sampler2D uSpeciesColors;  // Row 0: this season's colour. Row 1: the factor at full tint.
varying vec3 vPlace;
varying vec3 vNormal;
varying vec3 vAlbedo;
varying float vDaylight;
varying vec2 vFinish;
varying vec2 vCard;

vec3 turned(vec3 v) {
  float c = cos(aPlace.w), s = sin(aPlace.w);
  v.xz = mat2(c, s, -s, c) * v.xz;
  vec3 up = vec3(aLook.x, sqrt(max(1.0 - dot(aLook.xy, aLook.xy), 0.0)), aLook.y);
  vec3 axis = vec3(up.z, 0.0, -up.x);
  return v + cross(axis, v) + cross(axis, cross(axis, v)) / (1.0 + up.y);
}

void main() {
  vec4 inTile = vec4(aPlace.xyz + turned(position * aSize + aOffset * aSize.x), 1.0);
  vPlace = (modelMatrix * inTile).xyz;
  vNormal = turned(normal);
  vAlbedo = texelFetch(uSpeciesColors, ivec2(aLook.z, 0), 0).rgb *
            mix(vec3(1.0), texelFetch(uSpeciesColors, ivec2(aLook.z, 1), 0).rgb, aLook.w);
  if (aFinish.y == 2.0) vAlbedo = vec3(0.2, 0.16, 0.105);
  if (aFinish.y == 3.0) vAlbedo = mix(vec3(0.74, 0.7, 0.62), vec3(0.66, 0.53, 0.35), aLook.w * aLook.w);
  if (aFinish.y == 5.0) vAlbedo *= 0.7 + 0.5 * fract(7.0 * aLook.w);
  if (aFinish.y == 6.0) vAlbedo = vec3(0.36, 0.33, 0.28);
  if (aFinish.y == 7.0) vAlbedo = vec3(0.24, 0.15, 0.085);
  if (aFinish.y == 8.0) vAlbedo = vec3(0.02, 0.028, 0.035);
  vCard = uv;
  vDaylight = aDaylight;
  vFinish = aFinish;
  gl_Position = projectionMatrix * (modelViewMatrix * inTile);
}
