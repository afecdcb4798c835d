// Joins a tile's parts into plain arrays.
import type { GetTilesResponse } from "terrane/v1/tile_service_pb";
import type { Feature, Instance, NavPart, RaySlab, RaySolid, River, Rows, VolumePart } from "terrane/v1/tiles_pb";
import type { World } from "terrane/v1/world_service_pb";
import { inflate, unpackHeights, unpackInstances, unpackSamples } from "./unpack";

export interface Address {
  x: number;
  z: number;
  lod: number;
}

/** As VolumePart explains it. */
export interface Volume {
  holes: Uint32Array;
  positions: Float32Array;
  normals: Float32Array;
  colors: Uint8Array;
  indices: Uint32Array;
  surfaces: Uint8Array;
  bare: Uint8Array;
  daylight: Uint8Array;
  poolCells: Uint32Array;
  poolLevels: Float32Array;
}

export type TileData =
  | { kind: "height"; heights: Float32Array }
  | { kind: "water"; levels: Float32Array; rivers: River[] }
  | { kind: "color"; pixels: Uint8Array }
  | { kind: "splat"; weights: Uint8Array }
  | { kind: "mask"; values: Uint8Array }
  | { kind: "cover"; values: Uint8Array }
  | { kind: "rays"; solids: RaySolid[]; slabs: RaySlab[] }
  | { kind: "vegetation"; instances: Instance[] }
  | { kind: "features"; features: Feature[] }
  | { kind: "volume"; volume: Volume }
  | { kind: "nav"; detourTiles: Uint8Array[] }
  | { kind: "error"; message: string };

export interface Tile {
  feed: string;
  address: Address;
  /** The description that was current when it came. */
  world: World;
  revision: bigint;
  /** On the clock of `performance.now`. */
  arrivedAt: number;
  data: TileData;
}

export function tileSize(world: World, lod: number): number {
  return world.grid!.cells * world.grid!.cellSize * 2 ** lod;
}

type Band<Values> = [rows: Rows | undefined, plain: Values, packed: Uint8Array];

/** The bands must follow each other, and cover the tile once. */
function joinBands<Grid extends Float32Array | Uint8Array>(
  bands: Band<ArrayLike<number>>[],
  GridType: new (length: number) => Grid,
  channels: number,
  unpack: (packed: Uint8Array, width: number, out: Grid, channels: number) => void,
): Grid {
  const width = bands[0][0]?.width ?? 0;
  const grid = new GridType(width * width * channels);
  let next = 0;
  for (const [rows, plain, packed] of bands) {
    if (!rows) continue;
    const share = grid.subarray(next * width * channels, (next + rows.count) * width * channels) as Grid;
    if (rows.first !== next || rows.width !== width || (packed.length === 0 && plain.length !== share.length))
      throw new Error("a tile's parts do not fit together");
    if (packed.length > 0) unpack(packed, width, share, channels);
    else share.set(plain);
    next += rows.count;
  }
  if (next !== width || width === 0) throw new Error("a tile's parts do not cover it");
  return grid;
}

const joinHeights = (bands: Band<number[]>[]) => joinBands(bands, Float32Array, 1, unpackHeights);
const joinSamples = (bands: Band<Uint8Array>[], channels: number) =>
  joinBands(bands, Uint8Array, channels, unpackSamples);

function joinDetourTiles(parts: NavPart[]): Uint8Array[] {
  if (parts.at(-1)!.continues) throw new Error("a nav tile lacks its last part");
  const tiles: Uint8Array[] = [];
  parts.forEach((part, index) => {
    const pieces = [...part.detourTiles, ...part.packedDetourTiles.map((member) => inflate(member))];
    if (parts[index - 1]?.continues) pieces[0] = Uint8Array.from([...tiles.pop()!, ...pieces[0]]);
    tiles.push(...pieces);
  });
  return tiles;
}

function joinVolume(parts: VolumePart[]): Volume {
  const join = <Values extends Uint8Array | Uint32Array | Float32Array>(
    Type: new (length: number) => Values,
    name: keyof Volume,
  ): Values => {
    const whole = new Type(parts.reduce((sum, part) => sum + part[name].length, 0));
    let next = 0;
    for (const part of parts) {
      whole.set(part[name], next);
      next += part[name].length;
    }
    return whole;
  };
  const volume = {
    holes: join(Uint32Array, "holes"),
    positions: join(Float32Array, "positions"),
    normals: join(Float32Array, "normals"),
    colors: join(Uint8Array, "colors"),
    indices: join(Uint32Array, "indices"),
    surfaces: join(Uint8Array, "surfaces"),
    bare: join(Uint8Array, "bare"),
    daylight: join(Uint8Array, "daylight"),
    poolCells: join(Uint32Array, "poolCells"),
    poolLevels: join(Float32Array, "poolLevels"),
  };
  const { positions, normals, colors, indices, surfaces, bare, daylight, poolCells, poolLevels } = volume;
  const counts = [positions.length / 3, normals.length / 3, colors.length / 4, surfaces.length, daylight.length];
  const areTriangles = indices.length % 3 === 0 && indices.every((index) => index < bare.length);
  if (!areTriangles || counts.some((count) => count !== bare.length) || poolCells.length !== poolLevels.length)
    throw new Error("a volume tile's parts do not fit together");
  return volume;
}

/** Throws unless the messages make exactly one tile. */
export function decodeTile(messages: GetTilesResponse[]): TileData {
  const first = messages[0].result;
  if (messages.some(({ result }) => result.case !== first.case)) throw new Error("a tile's parts differ in kind");
  const like = <Part>(part: Part): Part[] => [part, ...messages.slice(1).map(({ result }) => result.value as Part)];
  switch (first.case) {
    case "height":
      return {
        kind: "height",
        heights: joinHeights(like(first.value).map((p) => [p.rows, p.heights, p.packedHeights])),
      };
    case "water":
      return {
        kind: "water",
        levels: joinHeights(like(first.value).map((p) => [p.rows, p.levels, p.packedLevels])),
        rivers: like(first.value).flatMap((part) => part.rivers),
      };
    case "color":
      return {
        kind: "color",
        pixels: joinSamples(
          like(first.value).map((p) => [p.rows, p.pixels, p.packedPixels]),
          4,
        ),
      };
    case "splat":
      return {
        kind: "splat",
        weights: joinSamples(
          like(first.value).map((p) => [p.rows, p.weights, p.packedWeights]),
          first.value.surfaceCount,
        ),
      };
    case "rays":
      return {
        kind: "rays",
        solids: like(first.value).flatMap((part) => part.solids),
        slabs: like(first.value).flatMap((part) => part.slabs),
      };
    case "mask":
    case "cover":
      return {
        kind: first.case,
        values: joinSamples(
          like(first.value).map((p) => [p.rows, p.values, p.packedValues]),
          1,
        ),
      };
    case "vegetation":
      return {
        kind: "vegetation",
        instances: like(first.value).flatMap((part) =>
          part.packedInstances.length > 0 ? unpackInstances(part.packedInstances) : part.instances,
        ),
      };
    case "features":
      return { kind: "features", features: like(first.value).flatMap((part) => part.features) };
    case "volume":
      return { kind: "volume", volume: joinVolume(like(first.value)) };
    case "nav":
      return { kind: "nav", detourTiles: joinDetourTiles(like(first.value)) };
    case "error":
      return { kind: "error", message: first.value.message };
    default:
      return { kind: "error", message: `the viewer cannot draw a tile of kind ${first.case}` };
  }
}
