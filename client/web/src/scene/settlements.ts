import { FeatureKind } from "terrane/v1/tiles_pb";
import { Vector3 } from "three";
import { type Tile, tileSize } from "../api/tiles";

export interface Settlement {
  name: string;
  /** The name of its table in the recipe. */
  table: string;
  center: Vector3;
  radius: number;
}

/** The settlements of the features tiles that are loaded. Fires "changed". */
export class Settlements extends EventTarget {
  private readonly byTile = new Map<Tile, Settlement[]>();

  get all(): Settlement[] {
    return [...this.byTile.values()].flat();
  }

  /** Takes features tiles, and ignores the rest. */
  swap(dropped: Tile[], shown: Tile[]): void {
    let changed = false;
    for (const tile of dropped) changed = this.byTile.delete(tile) || changed;
    for (const tile of shown) {
      const { data, world, address } = tile;
      const corner = new Vector3(address.x, 0, address.z).multiplyScalar(tileSize(world, address.lod));
      const found = (data.kind === "features" ? data.features : [])
        .filter(({ kind }) => kind === FeatureKind.SETTLEMENT)
        .map(({ name, type, line, width }) => ({
          name,
          table: type,
          center: new Vector3().fromArray(line).add(corner),
          radius: width / 2,
        }));
      if (found.length > 0) this.byTile.set(tile, found);
      changed ||= found.length > 0;
    }
    if (changed) this.dispatchEvent(new Event("changed"));
  }
}
