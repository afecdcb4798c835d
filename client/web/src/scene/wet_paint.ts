// Brush strokes that the server's tiles do not have yet. They are drawn over those tiles, so a brush responds at once.
import type { Instance } from "terrane/v1/tiles_pb";
import type { World } from "terrane/v1/world_service_pb";
import type { Box2 } from "three";
import type { Tile } from "../api/tiles";
import type { GroundLayers } from "./ground_tile";
import type { Lattice } from "./lattice";

/** Instances whose places are counted from `origin`. */
export interface Planted {
  world: World;
  origin: { x: number; z: number };
  instances: Instance[];
}

export interface Retouch {
  /** It changes nothing outside. Its y is the world's z. */
  readonly area: Box2;
  /** Replaces some of a tile's grids with changed copies. */
  repaint?(layers: GroundLayers, lattice: Lattice): void;
  hides?(x: number, z: number, species: number): boolean;
  readonly planted?: Planted;
}

export class WetPaint {
  /** With when each was sent, and the revision that it made, once those are known. */
  private readonly retouches = new Map<Retouch, { sentAt: number; revision: bigint } | undefined>();
  private stale: Box2[] = [];

  constructor(private readonly onChange: () => void) {}

  get all(): Retouch[] {
    return [...this.retouches.keys()];
  }

  /** Adds it if it is new, and has `area` drawn again. */
  touch(retouch: Retouch, area: Box2): void {
    this.retouches.set(retouch, this.retouches.get(retouch));
    this.stale.push(area);
    this.onChange();
  }

  land(retouch: Retouch, sentAt: number, revision: bigint): void {
    if (!this.retouches.has(retouch)) return;
    this.retouches.set(retouch, { sentAt, revision });
    this.touch(retouch, retouch.area);
  }

  dry(retouch: Retouch): void {
    this.touch(retouch, retouch.area);
    this.retouches.delete(retouch);
  }

  /** Those that a height tile was made without. A preview's revisions count from where it was forked, hence the time. */
  missingFrom({ arrivedAt, revision }: Tile): Retouch[] {
    return [...this.retouches]
      .filter(([, landing]) => !landing || arrivedAt < landing.sentAt || revision < landing.revision)
      .map(([retouch]) => retouch);
  }

  /** The areas that have changed since the last call. */
  takeStale(): Box2[] {
    return this.stale.splice(0);
  }
}
