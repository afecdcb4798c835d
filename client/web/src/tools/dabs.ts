import { Box2, MathUtils } from "three";
import { forEachSample, type Lattice, squareAround } from "../scene/lattice";
import type { Place } from "../ui/markers";

const SIDE = 512;

/** From 1 in the middle to 0 at `share` 1 of the radius, fading over the outer `softness` of it as the server's masks do. */
export const falloff = (share: number, softness: number): number => MathUtils.smoothstep(1 - share, 0, softness);

/** The grid on which one stroke builds up. Its samples are the world's at some LOD. */
export class Dabs implements Lattice {
  readonly x: number;
  readonly z: number;
  readonly spacing: number;
  readonly width = SIDE;
  readonly weights = new Float32Array(SIDE * SIDE);
  /** All that has been touched, with a rim that has not. Its corners are samples. */
  readonly area = new Box2();

  constructor(
    start: Place,
    readonly radius: number,
    cellSize: number,
  ) {
    const spacing = (this.spacing = cellSize * 2 ** Math.max(Math.ceil(Math.log2(radius / 32 / cellSize)), 0));
    [this.x, this.z] = [start.x, start.z].map((metres) => spacing * (Math.round(metres / spacing) - SIDE / 2));
  }

  /** Whether a dab there would fit. If not, the stroke goes on as another. */
  hasRoomAt({ x, z }: Place): boolean {
    const margin = this.radius + 8 * this.spacing;
    return [x - this.x, z - this.z].every((metres) => metres > margin && metres < SIDE * this.spacing - margin);
  }

  /** Calls `visit` for each sample under the brush, with its distance as a share of the radius. */
  dab(at: Place, visit: (index: number, share: number) => void): void {
    const square = squareAround(at, this.radius + this.spacing);
    square.min.divideScalar(this.spacing).floor().multiplyScalar(this.spacing);
    square.max.divideScalar(this.spacing).ceil().multiplyScalar(this.spacing);
    this.area.union(square);
    forEachSample(this, square, (index, x, z) => {
      const share = Math.sqrt((x - at.x) ** 2 + (z - at.z) ** 2) / this.radius;
      if (share < 1) visit(index, share);
    });
  }

  /** For paint, which does not build up within a stroke. */
  cover(at: Place, softness: number, strength: number): void {
    this.dab(
      at,
      (index, share) => (this.weights[index] = Math.max(this.weights[index], strength * falloff(share, softness))),
    );
  }

  /** Interpolates as the server does. The place must lie in `area`. */
  read(values: Float32Array, x: number, z: number): number {
    const [across, down] = [(x - this.x) / this.spacing, (z - this.z) / this.spacing];
    const [column, row] = [Math.floor(across + 1e-6), Math.floor(down + 1e-6)];
    const [at, u, v] = [row * SIDE + column, across - column, down - row];
    return MathUtils.lerp(
      MathUtils.lerp(values[at], values[at + 1], u),
      MathUtils.lerp(values[at + SIDE], values[at + SIDE + 1], u),
      v,
    );
  }

  /** The values in `area`, row by row. */
  crop(values: Float32Array): number[] {
    const cropped: number[] = [];
    forEachSample(this, this.area, (index) => cropped.push(values[index]));
    return cropped;
  }
}
