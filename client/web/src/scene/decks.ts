import { type Feature, FeatureKind } from "terrane/v1/tiles_pb";
import { BufferGeometry, Float32BufferAttribute, Group, Mesh, type ShaderMaterial, Vector3 } from "three";
import { type Tile, tileSize } from "../api/tiles";
import type { Lighting } from "./lighting";
import courses from "./shaders/courses.glsl";
import fragment from "./shaders/deck.frag.glsl";
import vertex from "./shaders/deck.vert.glsl";
import { CASTS_NEAR } from "./shadows";

/** Corners 0 to 3 are a slab's top, and 4 to 7 lie under them. Each face is anticlockwise from outside. */
const FACES = [[0, 1, 2, 3], [7, 6, 5, 4], ...[0, 1, 2, 3].map((i) => [i, i + 4, ((i + 1) % 4) + 4, (i + 1) % 4])];

/** In metres. A pier is as deep as the highest viaduct, and the ground hides the rest. */
const PARAPET = { width: 0.4, height: 0.9, below: 0.5 };
const PIER = { length: 1.4, depth: 40, everySlabs: 3 };

function addBlock(top: Vector3[], depth: number, positions: number[]): void {
  for (const [a, b, c, d] of FACES) {
    for (const corner of [a, b, c, a, c, d]) {
      const { x, y, z } = top[corner % 4];
      positions.push(x, y - (corner < 4 ? 0 : depth), z);
    }
  }
}

/** The part of a slab's plane between two shares of its width from the left, and as far along as a third. */
function partOf(top: Vector3[], left: number, right: number, along: number, rise: number): Vector3[] {
  const at = (across: number, ahead: number): Vector3 =>
    top[0].clone().lerp(top[1], across).lerp(top[3].clone().lerp(top[2], across), ahead).add({ x: 0, y: rise, z: 0 });
  return [at(left, 0), at(right, 0), at(right, along), at(left, along)];
}

/** A slab comes in every tile that its feature touches, and is drawn by the one that holds its middle. */
function addSlabs({ slabs, thickness, kind }: Feature, hasPiers: boolean, size: number, positions: number[]): void {
  for (let slab = 0; 12 * slab < slabs.length; ++slab) {
    const top = [0, 1, 2, 3].map((corner) => new Vector3().fromArray(slabs, 12 * slab + 3 * corner));
    const { x, z } = top[0].clone().lerp(top[2], 0.5);
    if (x < 0 || z < 0 || x >= size || z >= size) continue;
    addBlock(top, thickness, positions);
    if (kind !== FeatureKind.BRIDGE) continue;
    const beside = PARAPET.width / top[0].distanceTo(top[1]);
    for (const left of [-beside, 1])
      addBlock(
        partOf(top, left, left + beside, 1, PARAPET.height),
        PARAPET.height + thickness + PARAPET.below,
        positions,
      );
    if (!hasPiers || slab % PIER.everySlabs !== 1) continue;
    const along = PIER.length / top[0].distanceTo(top[3]);
    addBlock(partOf(top, -1.5 * beside, 1 + 1.5 * beside, along, -thickness / 2), PIER.depth, positions);
  }
}

/** Bridges and platforms. */
export class Decks extends Group {
  private readonly drawn = new Map<Tile, Mesh>();
  private readonly material: ShaderMaterial;

  constructor(lighting: Lighting) {
    super();
    this.material = lighting.material(vertex, courses + fragment);
  }

  /** Takes features tiles, and ignores the rest. */
  swap(dropped: Tile[], shown: Tile[]): void {
    for (const tile of dropped) {
      this.drawn.get(tile)?.removeFromParent().geometry.dispose();
      this.drawn.delete(tile);
    }
    for (const tile of shown) {
      if (tile.data.kind !== "features") continue;
      const size = tileSize(tile.world, tile.address.lod);
      const positions: number[] = [];
      // A drawn road's bridge may pass over another road, which a pier would stand in.
      const generated = new Set(tile.data.features.flatMap(({ id, type }) => (type ? [id] : [])));
      for (const feature of tile.data.features) addSlabs(feature, generated.has(feature.road), size, positions);
      if (positions.length === 0) continue;
      const geometry = new BufferGeometry().setAttribute("position", new Float32BufferAttribute(positions, 3));
      geometry.computeVertexNormals();
      const mesh = new Mesh(geometry, this.material);
      mesh.position.set(tile.address.x * size, 0, tile.address.z * size);
      mesh.layers.enable(CASTS_NEAR);
      this.drawn.set(tile, mesh);
      this.add(mesh);
    }
  }
}
