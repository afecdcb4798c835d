varying vec2 vFinish;
varying vec2 vCard;

// As in plant_models.ts.
const int kClump = 0, kWood = 2, kStone = 4, kRoof = 5, kMasonry = 6, kBoards = 7, kLeafCard = 9;

// A card's texel. It discards the gaps between leaves.
vec4 foliage() {
  float layer = floor(vFinish.y + 0.5) - float(kLeafCard);
  vec4 card = textureLod(uPatterns, vec3(vCard, kLeaves + layer), log2(300.0 * length(fwidth(vCard)) + 1e-6));
  // Smaller copies of a card would have thinner foliage, so they need less of it.
  if (layer >= 0.0 && card.g < mix(0.5, 0.3, smoothstep(0.004, 0.04, length(fwidth(vCard))))) discard;
  return card;
}
