// Reads the layers that pattern.frag.glsl makes.
uniform mediump sampler2DArray uPatterns;

const float kRock = 4.0, kGravel = 5.0, kSnow = 6.0, kBark = 7.0, kLeaves = 8.0;

// A place, and how it changes from pixel to pixel, which a branch could not work out for itself.
struct Spot {
  vec3 at, dx, dy;
};

struct Finish {
  vec3 color;
  vec3 slope;
};

// A surface is textured from above and from two sides, as far as it faces each.
vec3 planeShares(vec3 normal) {
  vec3 shares = normal * normal;
  shares *= shares;
  shares *= shares;
  shares = max(shares / dot(shares, vec3(1.0)) - 0.06, 0.0);
  return shares / dot(shares, vec3(1.0));
}

// Takes the plane with the greatest share out of `shares`. Most ground needs only one.
int takePlane(inout vec3 shares, out float share) {
  share = max(shares.x, max(shares.y, shares.z));
  int axis = shares.y == share ? 1 : shares.x == share ? 0 : 2;
  shares *= vec3(notEqual(ivec3(axis), ivec3(0, 1, 2)));
  return axis;
}

// Takes a place to a texture's x and y. Seen from the side, y runs down, as a picture's rows do.
mat3x2 planeOf(int axis) {
  return axis == 0 ? mat3x2(0, 0, 0, -1, 1, 0) : axis == 1 ? mat3x2(1, 0, 0, 0, 0, 1) : mat3x2(1, 0, 0, -1, 0, 0);
}

// Its colour is a factor, which from afar comes to about 1.
Finish patternAt(float layer, float metres, Spot spot, vec3 shares) {
  Finish sum = Finish(vec3(0.0), vec3(0.0));
  float mean = textureLod(uPatterns, vec3(0.5, 0.5, layer), 9.0).r;
  while (dot(shares, vec3(1.0)) > 0.0) {
    float share;
    int axis = takePlane(shares, share);
    mat3x2 plane = planeOf(axis) / metres;
    vec4 texel = textureGrad(uPatterns, vec3(plane * spot.at, layer), plane * spot.dx, plane * spot.dy);
    float warmth = 2.0 * texel.g - 1.0;
    sum.color += share * texel.r / mean * (1.0 + warmth * (warmth > 0.0 ? vec3(0.46, -0.04, -0.22) : vec3(0.22, 0.0, 0.1)));
    sum.slope += share * ((texel.ba - 0.5) / 0.3 * planeOf(axis));
  }
  return sum;
}
