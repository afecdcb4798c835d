import type { Feature } from "terrane/v1/tiles_pb";
import { BufferGeometry, Float32BufferAttribute, Group, Mesh, type ShaderMaterial } from "three";
import { type Tile, tileSize } from "../api/tiles";
import type { Lighting } from "./lighting";
import fragment from "./shaders/deck.frag.glsl";
import vertex from "./shaders/deck.vert.glsl";
import { CASTS_NEAR } from "./shadows";

/** Corners 0 to 3 are a slab's top, and 4 to 7 lie under them. Each face is anticlockwise from outside. */
const FACES = [[0, 1, 2, 3], [7, 6, 5, 4], ...[0, 1, 2, 3].map((i) => [i, i + 4, ((i + 1) % 4) + 4, (i + 1) % 4])];

/** A slab comes in every tile that its feature touches, and is drawn by the one that holds its middle. */
function addSlabs({ slabs, thickness }: Feature, size: number, positions: number[]): void {
  for (let first = 0; first + 12 <= slabs.length; first += 12) {
    const middle = [0, 2].map((axis) => (slabs[first + axis] + slabs[first + 6 + axis]) / 2);
    if (middle.some((metres) => metres < 0 || metres >= size)) continue;
    for (const [a, b, c, d] of FACES) {
      for (const corner of [a, b, c, a, c, d]) {
        const at = first + 3 * (corner % 4);
        positions.push(slabs[at], slabs[at + 1] - (corner < 4 ? 0 : thickness), slabs[at + 2]);
      }
    }
  }
}

/** Bridges and platforms. */
export class Decks extends Group {
  private readonly drawn = new Map<Tile, Mesh>();
  private readonly material: ShaderMaterial;

  constructor(lighting: Lighting) {
    super();
    this.material = lighting.material(vertex, fragment);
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
      for (const feature of tile.data.features) addSlabs(feature, size, positions);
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
