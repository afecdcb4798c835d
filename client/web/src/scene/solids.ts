// What a walker can stand on or bump into, other than the ground. Places are in world metres.
import type { RaySlab, RaySolid } from "terrane/v1/tiles_pb";
import { Triangle, Vector2, Vector3 } from "three";
import { type Tile, tileSize } from "../api/tiles";

/** Something solid over or beside a point. */
export interface Contact {
  bottom: number;
  top: number;
  /** From the point to where it would be just clear. Undefined for a slab, which the point is within. */
  push?: Vector2;
}

function touchSolid(solid: RaySolid, x: number, z: number, radius: number): Contact | undefined {
  const { box, halfX, halfZ, cosine, sine, y, height, raised } = solid;
  const [east, south] = [x - solid.x, z - solid.z];
  if (Math.max(Math.abs(east), Math.abs(south)) > halfX + halfZ + radius) return undefined;
  let push: Vector2;
  if (box) {
    const [along, across] = [east * cosine + south * sine, south * cosine - east * sine];
    const [inX, inZ] = [halfX + radius - Math.abs(along), halfZ + radius - Math.abs(across)];
    if (inX <= 0 || inZ <= 0) return undefined;
    push =
      inX < inZ
        ? new Vector2(cosine, sine).multiplyScalar(along < 0 ? -inX : inX)
        : new Vector2(-sine, cosine).multiplyScalar(across < 0 ? -inZ : inZ);
  } else {
    const depth = halfX + radius - Math.hypot(east, south);
    if (depth <= 0) return undefined;
    push = new Vector2(east || 1e-6, south).setLength(depth);
  }
  return { bottom: raised ? y : -Infinity, top: y + height, push };
}

function touchSlab({ corners, thickness }: RaySlab, x: number, z: number): Contact | undefined {
  for (const triangle of [
    [0, 3, 6],
    [0, 6, 9],
  ]) {
    const [a, b, c] = triangle.map((at) => new Vector3(corners[at], 0, corners[at + 2]));
    const shares = Triangle.getBarycoord(new Vector3(x, 0, z), a, b, c, new Vector3())?.toArray();
    if (!shares?.every((share) => share > -1e-4)) continue;
    const top = shares.reduce((sum, share, i) => sum + share * corners[triangle[i] + 1], 0);
    return { bottom: top - thickness, top };
  }
  return undefined;
}

/** The trunks, rocks, buildings, obstacles, platforms and bridges of the rays tiles that are loaded. */
export class Solids {
  private readonly tiles = new Set<Tile>();

  /** Takes rays tiles, and ignores the rest. */
  swap(dropped: Tile[], shown: Tile[]): void {
    for (const tile of dropped) this.tiles.delete(tile);
    for (const tile of shown) if (tile.data.kind === "rays") this.tiles.add(tile);
  }

  /** Those within `radius` of a point, or undefined where nothing is loaded. */
  near(x: number, z: number, radius: number): Contact[] | undefined {
    let contacts: Contact[] | undefined;
    let isLoaded = false;
    for (const { address, world, data } of this.tiles) {
      const size = tileSize(world, 0);
      const [east, south] = [x - address.x * size, z - address.z * size];
      const outside = Math.max(-east, -south, east - size, south - size);
      if (data.kind !== "rays" || outside > radius) continue;
      isLoaded ||= outside <= 0;
      contacts = (contacts ?? []).concat(
        data.solids.flatMap((solid) => touchSolid(solid, east, south, radius) ?? []),
        data.slabs.flatMap((slab) => touchSlab(slab, east, south) ?? []),
      );
    }
    return isLoaded ? contacts : undefined;
  }
}
