import type { Vector3 } from "three";
import type { Landing } from "../draft/session";
import { toToml, type Table } from "../draft/toml_document";
import type { Retouch } from "../scene/wet_paint";
import type { Place } from "../ui/markers";
import type { Dabs } from "./dabs";
import type { Bench } from "./tool";

/** The share of a paint brush's radius that fades. */
export const SOFTNESS = 0.6;

export interface Settings {
  /** One of the brush's choices. */
  choice: string;
  radius: number;
  strength: number;
  /** Lowers in place of raising, and erases in place of painting. */
  inverted: boolean;
}

/** A stroke as it is being made. The stage draws it until the server's tiles have it. */
export interface WetStroke extends Retouch {
  dab(at: Place): void;
  /** Hands it to the draft or to players. Undefined if it came to nothing. */
  commit(live: boolean, gesture: unknown): Promise<Landing | undefined>;
}

export interface Brush {
  hint: string;
  /** It is remembered from one use of the brush to the next. */
  settings: Omit<Settings, "inverted">;
  /** Whether it has a switch for erasing. */
  erases: boolean;
  /** Whether it goes on while the pointer rests. */
  flows: boolean;
  choices(bench: Bench): { name: string; color?: string }[];
  /** Told of each choice, and with none of being put down. */
  chosen?(bench: Bench, choice?: string): void;
  /** Gives a new choice. */
  add?(bench: Bench): Promise<string>;
  /** `start` is where the pointer was pressed, also for a stroke that carries on another. */
  begin(bench: Bench, settings: Settings, dabs: Dabs, start: Vector3): WetStroke;
}

/** The line that a paint brush has followed, as a mask. */
export class Trail {
  private readonly points: number[][] = [];

  constructor(
    private readonly dabs: Dabs,
    private readonly strength: number,
  ) {}

  add(at: Place): void {
    this.dabs.cover(at, SOFTNESS, this.strength);
    this.points.push([at.x, at.z].map((metres) => +metres.toFixed(2)));
  }

  get mask(): string {
    const { points, strength } = this;
    const [radius, soft] = [1, SOFTNESS].map((share) => +(share * this.dabs.radius).toFixed(2));
    const shape: Table =
      points.length > 1 ? { path: { points, within: radius, soft } } : { circle: { center: points[0], radius, soft } };
    return toToml(strength < 1 ? { ...shape, strength } : shape);
  }
}
