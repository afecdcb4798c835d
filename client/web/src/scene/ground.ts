import { type Box2, type Box3, Group, type Ray, Vector3 } from "three";
import { type Address, type Tile, tileSize } from "../api/tiles";
import { type GroundLayers, type GroundLook, GroundTile, type Morph } from "./ground_tile";
import { squareAround } from "./lattice";
import type { Lighting } from "./lighting";
import type { Materials } from "./materials";
import type { Space } from "./rock";
import type { WetPaint } from "./wet_paint";

export const MASK_TINT = { red: 255, green: 64, blue: 129 };
export const OVERLAY_OPACITY = 0.72;
const GROUND_KINDS = ["height", "water", "color", "splat", "mask", "volume"];

/** An area's y is the world's z. */
const overlaps = ({ min, max }: Box3, area: Box2): boolean =>
  min.x <= area.max.x && max.x >= area.min.x && min.z <= area.max.y && max.z >= area.min.y;

const nameOf = (x: number, z: number, lod: number): string => `${x},${z},${lod}`;

/** Biomes get their own colours, mixed by weight. Any other mask is one tint. */
function paintOverlay(masks: Tile[]): Uint8Array | undefined {
  let sums: Float32Array | undefined;
  for (const { feed, world, data } of masks) {
    if (data.kind !== "mask") continue;
    const { red, green, blue } = world.biomes[Number(feed.split(" ")[1])]?.color ?? MASK_TINT;
    sums ??= new Float32Array(4 * data.values.length);
    for (let i = 0; i < data.values.length; ++i) {
      const weight = data.values[i] + 1e-3;
      sums[4 * i] += weight * red;
      sums[4 * i + 1] += weight * green;
      sums[4 * i + 2] += weight * blue;
      sums[4 * i + 3] += weight;
    }
  }
  if (!sums) return undefined;
  const pixels = new Uint8Array(sums.length);
  for (let i = 0; i < sums.length; ++i) pixels[i] = i % 4 === 3 ? OVERLAY_OPACITY * sums[i] : sums[i] / sums[i | 3];
  return pixels;
}

function layersOf(tiles: Tile[]): GroundLayers | undefined {
  const layers: Partial<GroundLayers> = { overlay: paintOverlay(tiles) };
  for (const { data } of tiles) {
    if (data.kind === "height") layers.heights = data.heights;
    if (data.kind === "color") layers.colors = data.pixels;
    if (data.kind === "splat") layers.weights = data.weights;
    if (data.kind === "volume" && data.volume.indices.length > 0) layers.volume = data.volume;
    if (data.kind === "water") [layers.levels, layers.rivers] = [data.levels, data.rivers];
  }
  // While the grid changes, a splat tile may be of another than the ground's.
  if (layers.weights && layers.weights.length % (layers.heights?.length ?? 1) !== 0) layers.weights = undefined;
  return layers.heights && { ...layers, heights: layers.heights };
}

/** All the ground that is loaded, and questions about it. Places are in world metres. */
export class Ground extends Group {
  readonly borders = { value: false };
  /** Whether a new tile grows out of the ground that it replaces. */
  morphs = false;
  private readonly look: GroundLook;
  private readonly sources = new Map<string, Set<Tile>>();
  private readonly tiles = new Map<string, GroundTile>();
  private finestSize = 1;
  private coarsestLod = 0;
  private changed: Box3[] = [];

  constructor(
    lighting: Lighting,
    materials: Materials,
    private readonly wetPaint: WetPaint,
  ) {
    super();
    this.look = { lighting, materials, borders: this.borders, isDetailed: false };
  }

  set isDetailed(isDetailed: boolean) {
    if (isDetailed === this.look.isDetailed) return;
    this.look.isDetailed = isDetailed;
    this.rebuildAll(new Map([...this.tiles].map(([name, { address }]) => [name, address])));
  }

  /** Takes height, water, colour, splat, mask and volume tiles, and ignores the rest. */
  swap(dropped: Tile[], shown: Tile[]): void {
    const touched = new Map<string, Address>();
    for (const tile of [...dropped, ...shown]) {
      if (!GROUND_KINDS.includes(tile.data.kind)) continue;
      const name = nameOf(tile.address.x, tile.address.z, tile.address.lod);
      const sources = this.sources.get(name) ?? new Set();
      if (!sources.delete(tile)) sources.add(tile);
      this.sources.set(name, sources);
      touched.set(name, tile.address);
    }
    const morphs = new Map<string, Morph | undefined>();
    for (const tile of this.morphs ? shown : []) {
      if (tile.data.kind === "height")
        morphs.set(nameOf(tile.address.x, tile.address.z, tile.address.lod), this.morphFor(tile));
    }
    this.rebuildAll(touched, morphs);
  }

  /** Draws these areas again with the wet paint that there is now. */
  repaint(areas: Box2[]): void {
    const stale = [...this.tiles].filter(([, { box }]) => areas.some((area) => overlaps(box, area)));
    this.rebuildAll(new Map(stale.map(([name, { address }]) => [name, address])));
  }

  /** Returns whether any tile is still on its way from the ground that it replaced. */
  advanceMorphs(now: number): boolean {
    return [...this.tiles.values()].filter((tile) => tile.advanceMorph(now)).length > 0;
  }

  /** Keeps triangles about `angle` radians wide, seen from `eye`. Returns the boxes whose ground has changed. */
  fitDetail(eye: Vector3, angle: number): Box3[] {
    for (const tile of this.tiles.values()) {
      if (tile.fitDetail(angle * tile.box.distanceToPoint(eye))) this.changed.push(tile.box);
    }
    return this.changed.splice(0);
  }

  /** The height as it is drawn, or undefined where nothing is loaded. */
  heightAt(x: number, z: number, withWater = true): number | undefined {
    return this.tileAt(x, z)?.heightAt(x, z, withWater);
  }

  /** The floor, roof and water at a place. Undefined unless a cave, an arch or a tunnel has a part in them. */
  spaceAt(place: Vector3): Space | undefined {
    return this.tileAt(place.x, place.z)?.spaceAt(place);
  }

  /** The share of daylight that reaches a place. */
  daylightAt(place: Vector3): number {
    return this.tileAt(place.x, place.z)?.daylightAt(place) ?? 1;
  }

  /** The height of the ground or water under a place. In rock, it is that of the next floor above. */
  levelUnder(place: Vector3, withWater = true): number | undefined {
    const space = this.spaceAt(place);
    return space
      ? Math.max(space.floor, withWater ? space.water : -Infinity)
      : this.heightAt(place.x, place.z, withWater);
  }

  /** The ground's height from all the samples that are loaded, also those that are not drawn. */
  sampleAt(x: number, z: number): number | undefined {
    return this.tileAt(x, z)?.heightAt(x, z, false, 1);
  }

  /** The share of the ground that crowns hide, over a stone's throw. */
  canopyAround({ x, z }: Vector3): number {
    let sum = 0;
    for (let i = 0; i < 36; ++i) {
      const [east, south] = [x + 7 * ((i % 6) - 2.5), z + 7 * (Math.floor(i / 6) - 2.5)];
      sum += this.tileAt(east, south)?.canopyAt(east, south) ?? 0;
    }
    return sum / 36;
  }

  /** Where a ray first meets ground, rock or water. */
  pick(ray: Ray, reach: number): Vector3 | undefined {
    const point = new Vector3();
    const isUnder = (distance: number): boolean => ray.at(distance, point).y < (this.levelUnder(point) ?? -Infinity);
    let [near, far] = [0, 1];
    for (; !isUnder(far); [near, far] = [far, 1.01 * far + 0.5]) {
      if (far > reach) return undefined;
    }
    while (far - near > 0.01) {
      const middle = (near + far) / 2;
      if (isUnder(middle)) far = middle;
      else near = middle;
    }
    // Just inside a cave's wall, a place would be taken for the ground above it.
    return ray.at(this.spaceAt(ray.at(near, point)) ? near : far, point);
  }

  private tileAt(x: number, z: number): GroundTile | undefined {
    for (let lod = 0, size = this.finestSize; lod <= this.coarsestLod; ++lod, size *= 2) {
      const tile = this.tiles.get(nameOf(Math.floor(x / size), Math.floor(z / size), lod));
      if (tile) return tile;
    }
    return undefined;
  }

  /** The ground that is drawn now, at the samples of a tile that is to replace it. */
  private morphFor({ address, world }: Tile): Morph | undefined {
    const [size, cells] = [tileSize(world, address.lod), world.grid!.cells];
    const [west, north, half] = [address.x * size, address.z * size, cells / 2];
    const quarters = [0, 1, 2, 3].map((i) =>
      this.tileAt(west + size * (0.25 + 0.5 * (i & 1)), north + size * (0.25 + 0.25 * (i & 2))),
    );
    if (this.finestSize !== tileSize(world, 0) || quarters.some((old) => !old || old.address.lod < address.lod - 1))
      return undefined;
    const heights = new Float32Array((cells + 1) ** 2);
    for (let row = 0, at = 0; row <= cells; ++row) {
      for (let column = 0; column <= cells; ++column, ++at) {
        const old = quarters[(column > half ? 1 : 0) + (row > half ? 2 : 0)]!;
        heights[at] = old.heightAt(west + (size * column) / cells, north + (size * row) / cells, true);
      }
    }
    return { heights };
  }

  private rebuildAll(addresses: Map<string, Address>, morphs?: Map<string, Morph | undefined>): void {
    const stale = new Set<string>();
    for (const [name, address] of addresses) {
      this.rebuild(name, address, morphs?.get(name) ?? this.tiles.get(name)?.morph);
      const { x, z, lod } = address;
      if (!this.tiles.has(name)) continue;
      for (const [east, south] of [
        [0, 0],
        [-1, 0],
        [1, 0],
        [0, -1],
        [0, 1],
      ])
        stale.add(nameOf(x + east, z + south, lod));
    }
    for (const name of stale) {
      const tile = this.tiles.get(name);
      tile?.shadeBorder((east, south) =>
        this.tiles.get(nameOf(tile.address.x + east, tile.address.z + south, tile.address.lod)),
      );
    }
  }

  private rebuild(name: string, address: Address, morph?: Morph): void {
    this.tiles.get(name)?.release();
    this.tiles.delete(name);
    const sources = [...this.sources.get(name)!];
    if (sources.length === 0) this.sources.delete(name);
    const layers = layersOf(sources);
    if (!layers) return;
    const heightTile = sources.find(({ data }) => data.kind === "height")!;
    const { world } = heightTile;
    const [size, cells] = [tileSize(world, address.lod), world.grid!.cells];
    const lattice = { x: address.x * size, z: address.z * size, spacing: size / cells, width: cells + 1 };
    const square = squareAround({ x: lattice.x + size / 2, z: lattice.z + size / 2 }, size / 2);
    for (const retouch of this.wetPaint.missingFrom(heightTile)) {
      if (retouch.area.intersectsBox(square)) retouch.repaint?.(layers, lattice);
    }
    const tile = new GroundTile(address, size, layers, this.look, morph);
    this.finestSize = tileSize(world, 0);
    this.coarsestLod = Math.max(this.coarsestLod, address.lod);
    this.tiles.set(name, tile);
    this.changed.push(tile.box);
    this.add(tile);
  }
}
