uniform vec3 uColor;
varying vec3 vPlace;
varying vec3 vNormal;
varying vec3 vPart;
varying vec3 vTint;

const int kStalk = 1, kPetal = 2, kFrond = 3;

void main() {
  int part = int(vPart.x + 0.5);
  float along = vPart.y, across = abs(vPart.z), open = mix(0.45, 1.1, along);
  vec3 albedo = vTint * (part == kStalk ? vec3(0.15, 0.27, 0.06) : uColor);
  if (part == kPetal) {
    vec2 at = vec2(2.0 * along - 1.0, vPart.z);
    if (length(at) > 0.8 + 0.2 * cos(5.0 * atan(at.y, at.x))) discard;
    albedo = length(at) < 0.25 ? vec3(0.5, 0.3, 0.02) : uColor;
    open = 1.0;
  } else if (part == kFrond) {
    float leaflet = abs(2.0 * fract(17.0 * along - 0.8 * across) - 1.0);
    if (across > 0.08 && (along < 0.18 || leaflet > 1.0 - 0.8 * across * across)) discard;
    albedo *= (1.25 - 0.45 * leaflet) * vec3(1.25, 1.0, 1.0);
    open = mix(0.25, 1.2, along);
  }
  vec3 normal = normalize(vNormal);
  float sun = sunlightAt(vPlace, normal);
  vec3 light = open * (lightAt(normal, sun, 1.0) + uSunColor * vec3(0.14, 0.11, 0.05) * (0.6 + sun));
  gl_FragColor = toScreen(throughAir(albedo * light, vPlace));
}
