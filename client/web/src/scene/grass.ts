import type { GetEnvironmentResponse } from "terrane/v1/place_service_pb";
import type { Cover } from "terrane/v1/world_service_pb";
import {
  Box3,
  Color,
  DoubleSide,
  Group,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  MathUtils,
  Mesh,
  type ShaderMaterial,
  Sphere,
  SRGBColorSpace,
  Vector3,
} from "three";
import { type Tile, tileSize } from "../api/tiles";
import { tuftOf } from "./grass_models";
import type { Ground } from "./ground";
import type { Lighting } from "./lighting";
import fragment from "./shaders/grass.frag.glsl";
import vertex from "./shaders/grass.vert.glsl";

/** At a reach of 1. Tufts thin out with the square of their distance, so most of them are near the eye. */
export const GRASS_DISTANCE = 100;
const FULL_SHARE = 0.16;
const PATCH_METRES = 16;
const MOST_DENSITY = 20;

/** From 0 to 1, the same for the same numbers. */
function dice(x: number, z: number, draw: number): number {
  let bits = Math.imul(x, 0x27d4eb2d) ^ Math.imul(z, 0x165667b1) ^ Math.imul(draw, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  return (Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32;
}

/** One cover's tiles, and how it looks. */
interface Kind {
  cover: Cover;
  tiles: Map<string, Uint8Array>;
  tileSize: number;
  material: ShaderMaterial;
}

function densityAt({ tiles, tileSize }: Kind, x: number, z: number): number {
  const [column, row] = [Math.floor(x / tileSize), Math.floor(z / tileSize)];
  const values = tiles.get(`${column},${row}`);
  if (!values) return 0;
  const cells = Math.sqrt(values.length) - 1;
  const [across, down] = [(x / tileSize - column) * cells, (z / tileSize - row) * cells];
  const at = Math.floor(down) * (cells + 1) + Math.floor(across);
  const along = (first: number): number => MathUtils.lerp(values[first], values[first + 1], across % 1);
  return MathUtils.lerp(along(at), along(at + cells + 1), down % 1) / 255;
}

/** The first `share` of one cover's tufts in one square. A larger share has the same ones, and more. */
class Patch extends Mesh<InstancedBufferGeometry, ShaderMaterial> {
  readonly boundingSphere: Sphere;

  constructor(
    kind: Kind,
    seed: number,
    column: number,
    row: number,
    readonly share: number,
    ground: Ground,
  ) {
    super(new InstancedBufferGeometry(), kind.material);
    const corner = this.position.set(column * PATCH_METRES, 0, row * PATCH_METRES);
    const count = Math.min(kind.cover.density, MOST_DENSITY) * PATCH_METRES ** 2;
    const [places, draws, box]: [number[], number[], Box3] = [[], [], new Box3()];
    for (let i = 0; i < share * count; ++i) {
      const [east, south, chance, turn, size] = [0, 1, 2, 3, 4].map((draw) =>
        dice(column, row, 320 * i + 5 * seed + draw),
      );
      const [x, z] = [corner.x + PATCH_METRES * east, corner.z + PATCH_METRES * south];
      const y = chance < densityAt(kind, x, z) ? ground.heightAt(x, z, false) : undefined;
      if (y === undefined) continue;
      const [riseEast, riseSouth] = [ground.heightAt(x + 0.5, z, false), ground.heightAt(x, z + 0.5, false)].map(
        (next) => 2 * ((next ?? y) - y),
      );
      places.push(x - corner.x, y, z - corner.z, i / count);
      draws.push(turn, size, riseEast, riseSouth);
      box.expandByPoint(new Vector3(x - corner.x, y, z - corner.z));
    }
    this.boundingSphere = box.expandByScalar(2 * kind.cover.height).getBoundingSphere(new Sphere());
    this.visible = places.length > 0;
    if (!this.visible) return;
    const { index, attributes } = tuftOf(kind.cover);
    const [aPlace, aDraw] = [places, draws].map((values) => new InstancedBufferAttribute(Float32Array.from(values), 4));
    this.geometry.setIndex(index).attributes = { ...attributes, aPlace, aDraw };
    this.geometry.instanceCount = aPlace.count;
  }
}

/** Grass, flowers and ferns around the eye. */
export class Grass extends Group {
  private readonly kinds = new Map<number, Kind>();
  private readonly patches = new Map<string, Patch>();
  private readonly colors: Color[] = [];
  private readonly uniforms = { uFullDistance: { value: 1 }, uFarthest: { value: 1 }, uSnowLine: { value: Infinity } };

  constructor(private readonly lighting: Lighting) {
    super();
  }

  setEnvironment(covers: Cover[], { coverColors, snowLine }: GetEnvironmentResponse): void {
    covers.forEach(({ color }, index) => {
      const { red, green, blue } = coverColors[index] ?? color;
      (this.colors[index] ??= new Color()).setRGB(red / 255, green / 255, blue / 255, SRGBColorSpace);
    });
    this.uniforms.uSnowLine.value = snowLine;
  }

  /** Takes cover tiles from feeds named "cover N" after their index, and ignores the rest. */
  swap(dropped: Tile[], shown: Tile[]): void {
    const indexOf = ({ feed }: Tile): number => Number(feed.split(" ")[1]);
    const nameOf = ({ address }: Tile): string => `${address.x},${address.z}`;
    for (const tile of dropped)
      if (tile.data.kind === "cover") this.kinds.get(indexOf(tile))?.tiles.delete(nameOf(tile));
    for (const tile of shown) {
      const cover = tile.world.covers[indexOf(tile)];
      if (tile.data.kind !== "cover" || !cover) continue;
      const kind = this.kinds.get(indexOf(tile)) ?? { tiles: new Map(), material: this.materialFor(indexOf(tile)) };
      kind.material.uniforms.uHeight.value = cover.height;
      kind.tiles.set(nameOf(tile), tile.data.values);
      this.kinds.set(indexOf(tile), { ...kind, cover, tileSize: tileSize(tile.world, 0) });
    }
    if ([...dropped, ...shown].some(({ data }) => data.kind === "cover")) this.dropPatches(() => true);
  }

  /** Prepares a frame. `reach` scales the distances. */
  fit(eye: Vector3, reach: number, ground: Ground, changedGround: Box3[]): void {
    const farthest = (this.uniforms.uFarthest.value = GRASS_DISTANCE * reach);
    const full = (this.uniforms.uFullDistance.value = FULL_SHARE * farthest);
    const altitude = Math.abs(eye.y - (ground.heightAt(eye.x, eye.z) ?? Infinity));
    const distanceTo = (west: number, north: number): number =>
      Math.hypot(
        Math.max(west - eye.x, eye.x - west - PATCH_METRES, 0),
        altitude / 2,
        Math.max(north - eye.z, eye.z - north - PATCH_METRES, 0),
      );
    this.dropPatches(({ position: { x, z }, share }) => {
      const distance = distanceTo(x, z);
      const wanted = Math.min((full / distance) ** 2, 1);
      const isStale = changedGround.some(
        ({ min, max }) => min.x < x + PATCH_METRES && max.x > x && min.z < z + PATCH_METRES && max.z > z,
      );
      return isStale || distance >= farthest || share < wanted || share > 4 * wanted;
    });
    const range = (middle: number): number[] =>
      Array.from(
        { length: Math.ceil((2 * farthest) / PATCH_METRES) + 1 },
        (_, i) => Math.floor((middle - farthest) / PATCH_METRES) + i,
      );
    for (const [index, kind] of this.kinds) {
      for (const row of kind.tiles.size > 0 ? range(eye.z) : []) {
        for (const column of range(eye.x)) {
          const [name, distance] = [`${index} ${column},${row}`, distanceTo(column * PATCH_METRES, row * PATCH_METRES)];
          if (distance >= farthest || this.patches.has(name)) continue;
          const patch = new Patch(kind, index, column, row, Math.min(1.5 * (full / distance) ** 2, 1), ground);
          this.patches.set(name, patch);
          this.add(patch);
        }
      }
    }
  }

  private materialFor(index: number): ShaderMaterial {
    const own = { ...this.uniforms, uColor: { value: (this.colors[index] ??= new Color()) }, uHeight: { value: 1 } };
    return Object.assign(this.lighting.material(vertex, fragment, own), {
      side: DoubleSide,
      defines: { FOLIAGE: true },
    });
  }

  private dropPatches(isUnwanted: (patch: Patch) => boolean): void {
    for (const [name, patch] of this.patches) {
      if (!isUnwanted(patch)) continue;
      this.patches.delete(name);
      patch.removeFromParent().geometry.dispose();
    }
  }
}
