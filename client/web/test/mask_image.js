// Paints discs on pictures of any size and turn, and reads the result as the server lays a picture on the map.
import assert from "node:assert/strict";
import { MathUtils, Vector2 } from "three";
import { painted } from "../src/files/mask_image";
import { squareAround } from "../src/scene/lattice";

const random = (low, high) => low + (high - low) * MathUtils.seededRandom();

function valueAt({ pixels: { width, height, values }, center, size, rotation }, x, z) {
  const [east, south, cosine, sine] = [x - center.x, z - center.y, Math.cos(rotation), Math.sin(rotation)];
  const column = Math.round(((east * cosine + south * sine) / size.x + 0.5) * (width - 1));
  const row = Math.round(((south * cosine - east * sine) / size.y + 0.5) * (height - 1));
  return column < 0 || row < 0 || column >= width || row >= height ? 0 : values[row * width + column];
}

const disc = (image, at, radius) =>
  painted(image, squareAround(at, radius), (value, x, z) => (Math.hypot(x - at.x, z - at.z) < radius ? 1 : value));

MathUtils.seededRandom(1);
for (let round = 0; round < 40; ++round) {
  const pixels = { width: 30, height: 21, values: new Uint8Array(630).map(() => random(0, 200)) };
  const before = {
    pixels,
    center: new Vector2(random(-9, 9), 5),
    size: new Vector2(random(20, 60), 40),
    rotation: random(-3, 3),
  };
  const at = { x: random(-80, 80), z: random(-80, 80) };
  const after = disc(before, at, 15);
  for (let probe = 0; probe < 500; ++probe) {
    const [x, z] = [random(-100, 100), random(-100, 100)];
    const distance = Math.hypot(x - at.x, z - at.z);
    if (Math.abs(distance - 15) > 2) assert.equal(valueAt(after, x, z), distance < 15 ? 255 : valueAt(before, x, z));
  }
}

const blank = {
  pixels: { width: 2, height: 2, values: new Uint8Array(4) },
  center: new Vector2(),
  size: new Vector2(2, 2),
  rotation: 0,
};
const far = disc(blank, { x: 1e6, z: 0 }, 50);
assert.ok(far.pixels.width < 60);
const wide = disc(far, { x: 1.02e6, z: 0 }, 50);
assert.ok(wide.pixels.width < 2100);
assert.deepEqual(
  [1e6, 1.01e6, 1.02e6].map((x) => valueAt(wide, x, 0)),
  [255, 0, 255],
);
