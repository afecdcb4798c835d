// Turns a tile's heights and water into what the ground's shaders read.
import type { River } from "terrane/v1/tiles_pb";
import type { Vector4 } from "three";

const FAR_FROM_WATER = -1000;

/** Water depth at each sample, running on below zero for one sample past a shore so that shores are smooth. */
export function signedDepths(heights: Float32Array, levels: Float32Array, width: number): Float32Array | undefined {
  const depths = new Float32Array(heights.length).fill(FAR_FROM_WATER);
  let anyWet = false;
  for (let at = 0; at < levels.length; ++at) {
    const level = levels[at];
    if (Number.isNaN(level)) continue;
    anyWet = true;
    depths[at] = level - heights[at];
    const [column, row] = [at % width, Math.floor(at / width)];
    for (let z = Math.max(row - 1, 0); z <= Math.min(row + 1, width - 1); ++z) {
      for (let x = Math.max(column - 1, 0); x <= Math.min(column + 1, width - 1); ++x) {
        const beside = z * width + x;
        if (Number.isNaN(levels[beside])) depths[beside] = Math.max(depths[beside], -Math.abs(level - heights[beside]));
      }
    }
  }
  return anyWet ? depths : undefined;
}

/** Four floats a sample: its depth, and how the water's surface falls to the east and the south. */
export function waterTexels(depths: Float32Array, levels: Float32Array, width: number, spacing: number): Float32Array {
  const texels = new Float32Array(4 * depths.length);
  const fall = (at: number, step: number, place: number): number => {
    const [before, after] = [
      place > 0 ? levels[at - step] - levels[at] : NaN,
      place < width - 1 ? levels[at] - levels[at + step] : NaN,
    ];
    return ((before + after) / 2 || before || after || 0) / spacing;
  };
  for (let at = 0; at < depths.length; ++at) {
    texels[4 * at] = depths[at];
    if (Number.isNaN(levels[at])) continue;
    texels[4 * at + 1] = fall(at, 1, at % width);
    texels[4 * at + 2] = fall(at, width, Math.floor(at / width));
  }
  return texels;
}

/**
 * The eight surfaces that cover most of a tile, and their weights as two images. The rest give their weight to the one
 * that is nearest in colour.
 */
export function chiefSurfaces(
  weights: Uint8Array,
  samples: number,
  looks: Vector4[],
): { surfaces: number[]; images: Uint8Array[] } {
  const count = weights.length / samples;
  const totals = new Float64Array(count);
  for (let at = 0; at < weights.length; at += count) {
    for (let surface = 0; surface < count; ++surface) totals[surface] += weights[at + surface];
  }
  const surfaces = [...totals.keys()].sort((a, b) => totals[b] - totals[a]).slice(0, 8);
  const images = [new Uint8Array(4 * samples), new Uint8Array(4 * samples)];
  totals.forEach((total, surface) => {
    if (total === 0) return;
    const unlike = surfaces.map((chief) =>
      chief === surface ? -1 : looks[chief].clone().sub(looks[surface]).setW(0).length(),
    );
    const channel = unlike.indexOf(Math.min(...unlike));
    const image = images[channel >> 2];
    for (let at = 0; at < samples; ++at) image[4 * at + (channel & 3)] += weights[at * count + surface];
  });
  return { surfaces, images };
}

/** Reads a sample that may lie a few beyond the tile. */
export type HeightReader = (column: number, row: number) => number;

/** How many samples away a hollow's sides are looked for. */
export const RELIEF_REACH = 3;

/** Writes the normal and the openness to the sky of the samples in `rows` x `columns`, both half-open. */
export function writeRelief(
  heightAt: HeightReader,
  spacing: number,
  width: number,
  columns: number[],
  rows: number[],
  relief: Uint8Array,
): void {
  for (let z = rows[0]; z < rows[1]; ++z) {
    for (let x = columns[0]; x < columns[1]; ++x) {
      const east = heightAt(x - 1, z) - heightAt(x + 1, z);
      const south = heightAt(x, z - 1) - heightAt(x, z + 1);
      const scale = 127.5 / Math.sqrt(east * east + south * south + 4 * spacing * spacing);
      const around =
        heightAt(x - RELIEF_REACH, z) +
        heightAt(x + RELIEF_REACH, z) +
        heightAt(x, z - RELIEF_REACH) +
        heightAt(x, z + RELIEF_REACH);
      const hollow = (around / 4 - heightAt(x, z)) / (RELIEF_REACH * spacing);
      const at = 4 * (z * width + x);
      relief[at] = 128 + east * scale;
      relief[at + 1] = 128 + south * scale;
      relief[at + 2] = Math.min(255, Math.max(110, 235 - 520 * hollow));
    }
  }
}

/** Writes into alpha the share of each sample that rivers cover, for those too narrow to show in the depths. */
export function writeRivers(rivers: River[], spacing: number, width: number, relief: Uint8Array): void {
  for (const { points } of rivers) {
    for (let i = 1; i < points.length; ++i) {
      const across = points[i].width / spacing;
      if (across > 2.5) continue;
      const [x0, z0, x1, z1] = [points[i - 1].x, points[i - 1].z, points[i].x, points[i].z].map((m) => m / spacing);
      const squared = (x1 - x0) ** 2 + (z1 - z0) ** 2 + 1e-9;
      const [lastX, lastZ] = [Math.max(x0, x1), Math.max(z0, z1)].map((end) => Math.min(end + 2, width - 1));
      for (let z = Math.max(Math.floor(Math.min(z0, z1)) - 1, 0); z <= lastZ; ++z) {
        for (let x = Math.max(Math.floor(Math.min(x0, x1)) - 1, 0); x <= lastX; ++x) {
          const along = Math.min(1, Math.max(0, ((x - x0) * (x1 - x0) + (z - z0) * (z1 - z0)) / squared));
          const distance = Math.hypot(x - x0 - along * (x1 - x0), z - z0 - along * (z1 - z0));
          const share = Math.min(1, 1.5 * across, across / 2 + 0.5 - distance);
          const at = 4 * (z * width + x) + 3;
          relief[at] = Math.max(relief[at], 255 * share);
        }
      }
    }
  }
}
