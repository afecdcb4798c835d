varying vec3 vPlace;
varying vec3 vNormal;
varying vec3 vAlbedo;
varying float vDaylight;

void main() {
  int material = int(vFinish.y + 0.5);
  Spot spot = Spot(vPlace, dFdx(vPlace), dFdy(vPlace));
  vec4 card = foliage();
  vec2 pixel = fwidth(vCard);
  vec3 facing = normalize(vNormal);
  bool isCard = material >= kLeafCard;
  // A layer, and its metres. A clump of leaves, seen from afar, is as lumpy as gravel.
  vec2 pattern = material == kWood    ? vec2(kBark, 1.0)
                 : material == kStone ? vec2(kRock, 4.0)
                 : material == kClump ? vec2(kGravel, 16.0)
                                      : vec2(kSnow, 2.0);
  Finish finish = patternAt(pattern.x, pattern.y, spot, isCard ? vec3(0.0) : planeShares(facing));
  if (isCard) finish = Finish(vec3(2.0 * card.r), 0.5 - card.bra);
  if (material >= kRoof && material <= kBoards) {
    vec2 piece = material == kRoof ? vec2(0.3, 0.36) : material == kMasonry ? vec2(0.75, 0.36) : vec2(0.28, 40.0);
    finish.color *= courses(vCard + vec2(0.0, 9.0), piece, pixel);
  }
  vec3 albedo = vAlbedo * finish.color, normal = facing - finish.slope;
  float leafy = material == kClump || isCard ? 1.0 : 0.0;
  float sun = sunlightAt(vPlace + leafy * 0.8 * uSunDirection, facing);
  vec3 light = lightAt(normalize(normal + leafy * 0.2 * uSunDirection), sun * mix(0.3, 0.85, vFinish.x), vFinish.x);
  light += leafy * uSunColor * vec3(0.3, 0.27, 0.13) * (0.55 + 0.35 * sun) * vFinish.x;  // What shines through them.
  if (vDaylight < 1.0) light = light * vDaylight + lampAt(vPlace, facing);
  gl_FragColor = toScreen(throughAir(albedo * light, vPlace));
}
