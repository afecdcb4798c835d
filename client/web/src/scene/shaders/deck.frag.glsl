varying vec3 vPlace;
varying vec3 vNormal;

void main() {
  vec3 normal = normalize(vNormal);
  vec3 albedo = vec3(0.33, 0.29, 0.23) * (0.8 + 0.4 * texture(uNoise, vPlace.xz / 16.0).r);
  vec2 stones = abs(normal.y) > 0.7 ? vPlace.xz : vec2(abs(normal.x) > abs(normal.z) ? vPlace.z : vPlace.x, vPlace.y);
  albedo *= 1.1 * courses(stones, vec2(0.75, 0.36), fwidth(stones));
  gl_FragColor = toScreen(throughAir(albedo * lightAt(normal, sunlightAt(vPlace, normal), 1.0), vPlace));
}
