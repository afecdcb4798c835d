varying vec3 vPlace;
varying vec3 vNormal;

void main() {
  vec3 normal = normalize(vNormal);
  vec3 albedo = vec3(0.3, 0.25, 0.18) * (0.8 + 0.4 * texture(uNoise, vPlace.xz / 16.0).r);
  gl_FragColor = toScreen(throughAir(albedo * lightAt(normal, sunlightAt(vPlace, normal), 1.0), vPlace));
}
