// A tile that replaces another starts as the ground that was drawn, and a mesh takes the next one's shape before it goes.
import assert from "node:assert/strict";
import { Vector3 } from "three";
import { Ground } from "../src/scene/ground";
import { Lighting } from "../src/scene/lighting";
import { Materials } from "../src/scene/materials";
import { WetPaint } from "../src/scene/wet_paint";

const world = { grid: { cells: 32, cellSize: 1 } };
const tile = (x, z, lod) => {
  const heights = new Float32Array(33 * 33).map((_, at) => 5 * Math.sin(at * at + x + 2 * z + lod));
  return { address: { x, z, lod }, world, data: { kind: "height", heights } };
};
const ground = Object.assign(new Ground(new Lighting(), new Materials(() => {}), new WetPaint(() => {})), {
  morphs: true,
});
const parent = tile(0, 0, 1);
ground.swap([], [parent]);
const drawn = Array.from({ length: 33 * 33 }, (_, at) =>
  ground.heightAt(32 + (at % 33) * 0.999999, Math.floor(at / 33)),
);
ground.swap([parent], [tile(1, 0, 0), tile(0, 0, 0), tile(0, 1, 0), tile(1, 1, 0)]);

const { uniforms } = ground.children[0].material;
uniforms.uBefore.value.image.data.forEach((height, at) => assert.ok(Math.abs(height - drawn[at]) < 1e-3));
const shares = [1000, 1250, 1500].map((now) => ground.advanceMorphs(now) && uniforms.uMorph.value);
assert.deepEqual(shares, [0, 0.5, 1]);
assert.equal(ground.advanceMorphs(1600), false);

let last = 0;
for (let distance = 10; distance < 2000; distance *= 1.005) {
  ground.fitDetail(new Vector3(64 + distance, 0, 16), 0.01);
  const coarseness = Math.log2(uniforms.uStride.value) + uniforms.uCoarsening.value;
  assert.ok(coarseness >= last && coarseness < last + 0.03);
  last = coarseness;
}
assert.equal(last, 3);
