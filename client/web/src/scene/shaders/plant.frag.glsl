varying vec3 vPlace;
varying vec3 vNormal;
varying vec3 vAlbedo;

void main() {
  int material = int(vFinish.y + 0.5);
  Spot spot = Spot(vPlace, dFdx(vPlace), dFdy(vPlace));
  vec4 card = foliage();
  vec3 facing = normalize(vNormal), normal = facing, albedo = vAlbedo;
  if (material >= kLeafCard) {
    albedo *= 2.0 * card.r;
    normal += vec3(card.b - 0.5, card.r - 0.5, card.a - 0.5);
  } else if (material == kWood || material == kStone) {
    Finish finish = patternAt(material == kWood ? kBark : kRock, material == kWood ? 1.0 : 4.0, spot, planeShares(facing));
    albedo *= finish.color;
    normal -= finish.slope;
  } else {
    // Noise from above and from two sides, so that it streaks on no face.
    vec3 grain = 0.62 * (texture(uNoise, vPlace.xz / 16.0).rgb + texture(uNoise, vPlace.yx / 16.0).rgb +
                         texture(uNoise, vPlace.zy / 16.0).rgb - 1.5);
    albedo *= 1.0 + (material == kClump ? 1.4 : 0.7) * grain.x;
    normal += (material == kClump ? 2.0 : 0.3) * grain.yxz;
  }
  float leafy = material == kClump || material >= kLeafCard ? 1.0 : 0.0;
  float sun = sunlightAt(vPlace + leafy * 0.8 * uSunDirection, facing);
  vec3 light = lightAt(normalize(normal + leafy * 0.2 * uSunDirection), sun * mix(0.3, 0.85, vFinish.x), vFinish.x);
  light += leafy * uSunColor * vec3(0.3, 0.31, 0.09) * (0.55 + 0.35 * sun) * vFinish.x;  // What shines through them.
  gl_FragColor = toScreen(throughAir(albedo * light, vPlace));
}
