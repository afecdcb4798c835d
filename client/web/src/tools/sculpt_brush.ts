import { PatchBlend } from "terrane/v1/edit_service_pb";
import type { Box2 } from "three";
import type { Landing } from "../draft/session";
import { strokeOf } from "../draft/work";
import type { GroundLayers } from "../scene/ground_tile";
import { forEachSample, type Lattice, squareAround } from "../scene/lattice";
import type { Place } from "../ui/markers";
import type { Brush, Settings, WetStroke } from "./brush";
import { type Dabs, falloff } from "./dabs";
import type { Bench } from "./tool";

/** What one dab at full strength adds in its middle, as a share of its radius. */
const RISE = 0.04;
/** Smoothing averages over this share of the radius at each dab. */
const BLUR = 0.12;

/** Raising and lowering add to the ground. Smoothing and flattening mix it with heights of their own. */
class SculptStroke implements WetStroke {
  private readonly heights: Float32Array;
  private readonly isRead: Uint8Array;
  private readonly adds: boolean;

  constructor(
    private readonly bench: Bench,
    private readonly settings: Settings,
    private readonly dabs: Dabs,
    level: number,
  ) {
    this.adds = settings.choice === "raise" || settings.choice === "lower";
    this.heights = new Float32Array(dabs.weights.length).fill(this.adds ? 0 : level);
    this.isRead = new Uint8Array(dabs.weights.length);
  }

  get area(): Box2 {
    return this.dabs.area;
  }

  dab(at: Place): void {
    const { dabs, heights } = this;
    const { choice, strength, radius, inverted } = this.settings;
    if (this.adds) {
      const rise = ((choice === "raise") === inverted ? -1 : 1) * RISE * strength * radius;
      return dabs.dab(at, (index, share) => (heights[index] += rise * falloff(share, 1)));
    }
    if (choice === "smooth") this.relax(at);
    dabs.dab(at, (index, share) => (dabs.weights[index] += (1 - dabs.weights[index]) * strength * falloff(share, 0.6)));
  }

  repaint(layers: GroundLayers, lattice: Lattice): void {
    const { dabs } = this;
    const ground = (layers.heights = layers.heights.slice());
    forEachSample(lattice, dabs.area, (index, x, z) => {
      const height = dabs.read(this.heights, x, z);
      ground[index] += this.adds ? height : dabs.read(dabs.weights, x, z) * (height - ground[index]);
    });
  }

  commit(live: boolean, gesture: unknown): Promise<Landing> {
    const { dabs, adds } = this;
    const { min, max } = dabs.area;
    const value = {
      corner: { x: min.x, z: min.y },
      spacing: dabs.spacing,
      columns: Math.round((max.x - min.x) / dabs.spacing) + 1,
      heights: dabs.crop(this.heights),
      weights: adds ? [] : dabs.crop(dabs.weights),
      blend: adds ? PatchBlend.ADD : PatchBlend.REPLACE,
    };
    const { choice, inverted } = this.settings;
    const label = adds ? ((choice === "raise") === inverted ? "lower" : "raise") : choice;
    return this.bench.editor.session!.addStroke(strokeOf(label, { case: "patch", value }), live, gesture);
  }

  /** Reads the ground before the brush gets to it, and moves what is under the brush towards its surroundings. */
  private relax(at: Place): void {
    const { dabs, heights, isRead } = this;
    const reach = Math.max(Math.round((BLUR * dabs.radius) / dabs.spacing), 1);
    forEachSample(dabs, squareAround(at, dabs.radius + (reach + 3) * dabs.spacing), (index, x, z) => {
      if (!isRead[index]) heights[index] = this.bench.view.stage.ground.sampleAt(x, z) ?? heights[index];
      isRead[index] = 1;
    });
    for (const stride of [1, dabs.width]) {
      const changes: [number, number][] = [];
      dabs.dab(at, (index, share) => {
        let sum = 0;
        for (let offset = -reach; offset <= reach; ++offset) sum += heights[index + offset * stride];
        changes.push([index, (sum / (2 * reach + 1) - heights[index]) * falloff(share, 0.6)]);
      });
      for (const [index, change] of changes) heights[index] += change;
    }
  }
}

export const sculptBrush: Brush = {
  hint: "Drag or hold to sculpt. Flatten keeps the first height.",
  settings: { choice: "raise", radius: 0, strength: 0.5 },
  erases: false,
  flows: true,
  choices: () => ["raise", "lower", "smooth", "flatten"].map((name) => ({ name })),
  begin: (bench, settings, dabs, start) => new SculptStroke(bench, settings, dabs, start.y),
};
