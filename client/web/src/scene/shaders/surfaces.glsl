// The ground from near: each of a tile's chief surfaces with its pattern, or with the recipe's textures.
uniform mediump sampler2DArray uTextures;
uniform sampler2D uWeights[2];
uniform vec4 uLooks[8];  // Materials.looks and Materials.maps, for the surfaces in those eight channels.
uniform vec4 uMaps[8];

Finish surfaceAt(vec4 look, vec4 maps, Spot spot, vec3 shares) {
  Finish finish = patternAt(look.w, maps.x, spot, shares);
  finish.color *= look.rgb;
  if (max(maps.z, maps.w) < 0.0) return finish;
  Finish own = Finish(vec3(0.0), vec3(0.0));
  while (dot(shares, vec3(1.0)) > 0.0) {
    float share;
    int axis = takePlane(shares, share);
    mat3x2 plane = planeOf(axis) / maps.y;
    vec3 color = textureGrad(uTextures, vec3(plane * spot.at, maps.z), plane * spot.dx, plane * spot.dy).rgb;
    vec3 normal = textureGrad(uTextures, vec3(plane * spot.at, maps.w), plane * spot.dx, plane * spot.dy).rgb - 0.5;
    own.color += share * pow(color, vec3(2.2));
    own.slope += share * (vec2(-normal.x, normal.y) / max(normal.z, 0.1) * planeOf(axis));
  }
  // The pattern's bumps would not fit a texture's picture.
  return Finish(maps.z < 0.0 ? finish.color : own.color, maps.w < 0.0 ? vec3(0.0) : own.slope);
}

// Where two meet, the brighter parts of each win, which are its higher ones: stones show through grass.
// `plain` is the surfaces' colour without any pattern, and `rock` the share that is rock.
Finish surfacesAt(vec2 uv, Spot spot, vec3 shares, out vec3 plain, out float rock) {
  vec4 weights[2] = vec4[2](textureLod(uWeights[0], uv, 0.0), textureLod(uWeights[1], uv, 0.0));
  Finish sum = Finish(vec3(0.0), vec3(0.0));
  float total = 1e-9;
  plain = vec3(0.0);
  rock = 0.0;
  int left = 0;  // A bit for each that shows here.
  for (int i = 0; i < 8; ++i) {
    plain += weights[i / 4][i % 4] * uLooks[i].rgb;
    left |= weights[i / 4][i % 4] > 0.06 ? 1 << i : 0;
  }
  for (; left != 0; left &= left - 1) {
    int i = int(log2(float(left & -left)) + 0.5);
    float weight = weights[i / 4][i % 4];
    Finish finish = surfaceAt(uLooks[i], uMaps[i], spot, shares);
    float height = uMaps[i].z < 0.0 ? clamp(finish.color.g / max(uLooks[i].g, 1e-3), 0.4, 1.6) : 1.0;
    weight = pow((weight - 0.05) * height * height, 2.5);
    sum = Finish(sum.color + weight * finish.color, sum.slope + weight * finish.slope);
    rock += uLooks[i].w == kRock && uMaps[i].z < 0.0 ? weight : 0.0;
    total += weight;
  }
  rock /= total;
  return Finish(sum.color / total, sum.slope / total);
}
