attribute vec3 aEdge;   // From the middle of a strip to this vertex.
attribute vec3 aPart;   // Which part, and how far along and across it.
attribute vec4 aPlace;  // x, y, z, and its place in the order in which tufts are left out, from 0 for the last.
attribute vec4 aDraw;   // Dice for its turn and its size, and the ground's rise to the east and the south.
uniform float uHeight;
uniform float uFullDistance;
uniform float uFarthest;
uniform float uSnowLine;
uniform float uSeconds;
uniform sampler2D uNoise;
varying vec3 vPlace;
varying vec3 vNormal;
varying vec3 vPart;
varying vec3 vTint;

void main() {
  vec3 root = (modelMatrix * vec4(aPlace.xyz, 1.0)).xyz;
  float distance = length(root - cameraPosition);
  // A tuft shrinks away before it is left out, and those that stay grow broader.
  float kept = pow(uFullDistance / distance, 2.0);
  float size = smoothstep(kept, 0.6 * kept, aPlace.w) * smoothstep(uFarthest, 0.7 * uFarthest, distance);
  float patches = textureLod(uNoise, root.xz / 64.0, 1.0).r - 0.5;
  size *= uHeight * (0.65 + 0.6 * aDraw.y + 1.2 * patches) * smoothstep(uSnowLine + 30.0, uSnowLine - 30.0, root.y);
  float broad = clamp(distance / uFullDistance, 1.0, 4.0);

  vec3 at = size * (position * vec3(sqrt(broad), 1.0, sqrt(broad)) + (aPart.x > 2.5 ? sqrt(broad) : broad) * aEdge);
  float angle = 6.283 * aDraw.x;
  at.xz = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * at.xz;
  float gust = sin(1.7 * uSeconds + 0.35 * root.x + 0.2 * root.z + 2.0 * aDraw.y);
  at.xz += size * position.y * position.y * (0.08 + 0.1 * gust) * vec2(1.0, 0.4);
  at.y += dot(at.xz, aDraw.zw);

  vec4 inPatch = vec4(aPlace.xyz + at, 1.0);
  vPlace = (modelMatrix * inPatch).xyz;
  // Lit nearly as the ground is, so that it meets the ground where it ends.
  vNormal = normalize(vec3(-aDraw.z, 1.0, -aDraw.w)) + 0.4 * normalize(vec3(at.x, 1e-3, at.z));
  vPart = aPart;
  vTint = (0.82 + 0.36 * fract(7.0 * aDraw.x)) * (1.0 + (0.5 * fract(13.0 * aDraw.y) - 0.25 - patches) * vec3(0.7, 0.1, 0.0));
  gl_Position = projectionMatrix * (modelViewMatrix * inPatch);
}
