// Patterns that repeat. Each gives a height, as a share of its width; a shade, about 1; and a warmth, about 0.
// The texel is half the shade, the warmth, and the height's two slopes. For foliage, the warmth's place holds coverage.
// PATTERN names the one to make.
varying vec2 vUv;

vec4 dice(vec2 cell, vec2 cells, int seed) {
  uvec4 v = uvec4(uvec2(cell - cells * floor((cell + 0.5) / cells)), seed, 7) * 1664525u + 1013904223u;
  v += v.yzxy * v.wxyz;
  v ^= v >> 16u;
  v += v.yzxy * v.wxyz;
  return vec4(v >> 8u) / 16777216.0;
}

// From -1 to 1.
float noise(vec2 uv, vec2 cells, int seed) {
  vec2 cell = floor(uv * cells);
  vec2 t = smoothstep(0.0, 1.0, uv * cells - cell);
  vec2 step = vec2(1.0, 0.0);
  return 2.0 * mix(mix(dice(cell, cells, seed).x, dice(cell + step.xy, cells, seed).x, t.x),
                   mix(dice(cell + step.yx, cells, seed).x, dice(cell + step.xx, cells, seed).x, t.x), t.y) - 1.0;
}

float fractal(vec2 uv, vec2 cells, int seed) {
  return 0.55 * noise(uv, cells, seed) + 0.33 * noise(uv + 0.3, 2.0 * cells, seed + 1) +
         0.2 * noise(uv + 0.7, 5.0 * cells, seed + 2);
}

struct Cell {
  vec4 dice;
  vec2 offset;  // From its middle, in cells.
  float edge;   // About how far its border is.
};

Cell cellAt(vec2 uv, vec2 cells, int seed) {
  Cell found;
  float nearest = 9.0, second = 9.0;
  for (int i = 0; i < 9; ++i) {
    vec2 cell = floor(uv * cells) + vec2(i % 3 - 1, i / 3 - 1);
    vec4 draw = dice(cell, cells, seed);
    vec2 offset = uv * cells - cell - draw.xy;
    float distance = length(offset);
    second = min(second, max(distance, nearest));
    if (distance < nearest) found = Cell(fract(37.0 * draw + draw.wxyz), offset, 0.0);
    nearest = min(nearest, distance);
  }
  found.edge = second - nearest;
  return found;
}

// Pointed ovals, one to a cell, that lie on each other. Of the top one: how high it lies (0 for none), its dome, and dice.
vec4 strewn(vec2 uv, float cells, vec2 size, int seed) {
  vec4 top = vec4(0.0);
  for (int i = 0; i < 9; ++i) {
    vec2 cell = floor(uv * cells) + vec2(i % 3 - 1, i / 3 - 1);
    vec4 draw = dice(cell, vec2(cells), seed);
    vec2 along = vec2(cos(6.283 * draw.z), sin(6.283 * draw.z));
    vec2 at = mat2(along.x, -along.y, along.y, along.x) * (uv * cells - cell - draw.xy) / size;
    float dome = 1.0 - at.x * at.x - abs(at.y);
    if (dome > 0.0 && draw.w > top.x) top = vec4(draw.w, dome, fract(91.0 * draw.xy));
  }
  return top;
}

vec3 over(vec3 under, vec3 top) { return top.x > under.x ? top : under; }

vec3 stones(vec2 uv, float cells, float share, int seed) {
  Cell cell = cellAt(uv + 0.12 / cells * noise(uv, vec2(2.0 * cells), seed + 1), vec2(cells), seed);
  float inside = min(cell.edge - 0.08, 0.3 + 0.35 * cell.dice.y - length(cell.offset));
  if (cell.dice.x > share || inside < 0.0) return vec3(-1.0);
  float height = min(2.2 * inside, 0.3 + dot(cell.offset, 0.9 * cell.dice.zw - 0.45));
  return vec3(height / cells, (0.8 + 0.6 * cell.dice.z) * (0.6 + 0.4 * smoothstep(0.0, 0.1, inside)), 0.5 * cell.dice.w - 0.25);
}

vec3 soil(vec2 uv) {
  float lumps = fractal(uv, vec2(14.0), 1), grit = noise(uv, vec2(200.0), 4);
  vec3 earth = vec3(0.003 * lumps + 0.0004 * grit, 1.0 + 0.25 * lumps + 0.16 * grit, 0.3 * noise(uv, vec2(5.0), 5));
  return over(over(earth, stones(uv, 70.0, 0.22, 6)), stones(uv, 26.0, 0.07, 8));
}

vec3 grass(vec2 uv) {
  float tufts = fractal(uv, vec2(12.0), 10);
  vec3 turf = vec3(0.0, 0.55, 0.5);
  for (int layer = 0; layer < 3; ++layer) {
    vec4 blade = strewn(uv + 0.37 * float(layer), 72.0, vec2(1.0, 0.2), 13 + layer);
    turf = over(turf, vec3(0.0012 * blade.x, 0.65 + 0.55 * blade.x + 0.3 * blade.z, blade.w > 0.88 ? 0.8 : -0.15));
  }
  return turf * vec3(1.0, 1.0 + 0.3 * tufts, 1.0) + vec3(0.005 * tufts, 0.0, 0.3 * noise(uv, vec2(6.0), 17));
}

vec3 litter(vec2 uv) {
  float moss = smoothstep(0.0, 0.35, fractal(uv, vec2(4.0), 20));
  float grit = noise(uv, vec2(170.0), 23);
  vec3 ground = vec3(0.0003 * grit + 0.001 * moss, mix(0.5, 0.95, moss) + 0.22 * grit, mix(0.6, -0.2, moss));
  for (int layer = 0; layer < 2; ++layer) {
    vec4 leaf = strewn(uv + 0.41 * float(layer), 50.0, vec2(0.7, 0.42), 24 + layer);
    if (leaf.x > 0.85 * moss) ground = vec3(0.0015 * (leaf.x + leaf.y), 0.55 + 0.5 * leaf.x + 0.4 * leaf.z, 0.55 + 0.45 * leaf.w);
  }
  vec4 twig = strewn(uv + 0.004 * noise(uv, vec2(24.0), 28), 9.0, vec2(0.8, 0.028), 27);
  return twig.x > 0.55 ? vec3(0.003 + 0.002 * twig.y, 0.45 + 0.6 * twig.z, 0.7) : ground;
}

vec3 sand(vec2 uv) {
  float ripple = sin(6.283 * (19.0 * uv.x + 6.0 * uv.y + 1.3 * noise(uv, vec2(6.0), 30)));
  float grit = noise(uv, vec2(256.0), 31), patches = fractal(uv, vec2(4.0), 32);
  return vec3(0.0011 * ripple * (0.6 + patches) + 0.00012 * grit, 1.0 + 0.07 * grit + 0.07 * patches, 0.08 * patches);
}

// Slabs that lean each its own way, broken into smaller ones, with cracks that come and go.
vec3 rock(vec2 uv) {
  vec2 bent = uv + 0.022 * vec2(fractal(uv, vec2(5.0), 40), fractal(uv, vec2(5.0), 43));
  float grain = fractal(uv, vec2(48.0), 46), stains = fractal(uv, vec2(7.0, 2.0), 49);
  vec3 sum = vec3(0.0011 * grain, 1.0 + 0.24 * grain + 0.3 * stains, 0.16 * fractal(uv, vec2(3.0), 52));
  vec2 cells = vec2(3.0, 5.0);
  for (int scale = 0; scale < 3; ++scale, cells *= 3.0) {
    Cell cell = cellAt(bent, cells, 55 + scale);
    float strength = 1.0 - 0.27 * float(scale);
    float crack = smoothstep(0.06, 0.0, cell.edge) * smoothstep(-0.1, 0.5, noise(uv, 2.0 * cells, 58));
    sum.x += strength * dot(cell.offset / cells, 0.9 * cell.dice.xy - 0.45) * smoothstep(0.0, 0.1, cell.edge);
    sum.y *= (1.0 + 0.36 * strength * (cell.dice.z - 0.5)) * (1.0 - 0.65 * strength * crack);
    sum.z += 0.08 * (cell.dice.w - 0.5);
  }
  float lichen = smoothstep(0.42, 0.55, fractal(uv, vec2(22.0), 60));
  return mix(sum, vec3(sum.x, 1.35, -0.35), 0.6 * lichen);
}

vec3 gravel(vec2 uv) {
  float grit = noise(uv, vec2(200.0), 70);
  vec3 bed = over(vec3(0.0002 * grit, 0.62 + 0.15 * grit, 0.25), stones(uv, 76.0, 0.9, 71));
  return over(over(bed, stones(uv, 30.0, 0.7, 73)), stones(uv, 11.0, 0.3, 75)) * vec3(1.0, 1.0 + 0.12 * grit, 1.0);
}

vec3 snow(vec2 uv) {
  float drifts = fractal(uv + 0.05 * noise(uv, vec2(4.0), 84), vec2(5.0, 11.0), 80), crust = noise(uv, vec2(220.0), 83);
  return vec3(0.006 * drifts + 0.00012 * crust, 1.0 + 0.03 * drifts + 0.02 * crust, 0.0);
}

vec3 bark(vec2 uv) {
  float furrows = smoothstep(0.0, 0.45, cellAt(uv + 0.01 * noise(uv, vec2(20.0), 91), vec2(18.0, 3.0), 90).edge);
  float grain = fractal(uv, vec2(40.0, 20.0), 92);
  return vec3(0.006 * furrows + 0.001 * grain, 0.55 + 0.6 * furrows + 0.3 * grain, 0.2 * noise(uv, vec2(3.0), 95));
}

// A round spray.
vec3 leaves(vec2 uv) {
  vec3 spray = vec3(0.0, 1.0, -1.0);
  for (int layer = 0; layer < 2; ++layer) {
    vec4 leaf = strewn(uv + 0.43 * float(layer), 15.0, vec2(0.62, 0.36), 100 + layer);
    if (leaf.x > 0.0 && length(uv - 0.5) < 0.22 + 0.26 * leaf.w)
      spray = vec3(0.012 * leaf.y, 0.45 + 0.35 * float(layer) + 0.6 * leaf.z, 1.0);
  }
  return spray;
}

// A bough that grows along x, with twigs swept forward.
vec3 needles(vec2 uv) {
  float aside = abs(uv.y - 0.5);
  float along = 15.0 * (uv.x - 0.9 * aside) + (uv.y > 0.5 ? 0.5 : 0.0);
  vec4 twig = dice(vec2(floor(along) + 9.0, float(uv.y > 0.5)), vec2(64.0), 110);
  float reach = (0.3 + 0.2 * twig.x) * smoothstep(1.02, 0.4, uv.x) * smoothstep(-0.25, 0.3, uv.x);
  float bristle = noise(uv, vec2(110.0), 111);
  float width = (0.4 + 0.16 * bristle) * smoothstep(reach, 0.6 * reach, aside);
  bool covered = abs(fract(along) - 0.5) < width || (aside < 0.012 && uv.x < 0.97);
  return vec3(0.0, 0.6 + 0.3 * twig.y + 0.25 * bristle + 0.55 * min(aside / max(reach, 0.01), 1.0), covered ? 1.0 : -1.0);
}

void main() {
  vec3 here = PATTERN(vUv);
  vec2 slope = vec2(dFdx(here.x), dFdy(here.x)) / dFdx(vUv.x);
  gl_FragColor = vec4(0.5 * here.y, 0.5 + 0.5 * here.z, 0.5 + 0.3 * slope);
}
