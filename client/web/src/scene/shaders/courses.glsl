// How light a place is on tiles, stones or boards of this size, which lie in staggered rows. All are in metres, and
// `pixel` is how far one spans.
float courses(vec2 place, vec2 size, vec2 pixel) {
  vec2 at = place / size, blur = pixel / size;
  at.x += 0.5 * floor(at.y);
  float own = fract(97.0 * sin(dot(floor(at), vec2(12.9, 7.3))));
  vec2 face = smoothstep(vec2(0.0), 0.025 / size + blur, min(fract(at), 1.0 - fract(at)));
  return mix((0.86 + 0.32 * own) * mix(0.62, 1.0, face.x * face.y), 0.92, smoothstep(0.2, 0.7, max(blur.x, blur.y)));
}
