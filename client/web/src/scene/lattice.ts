import { Box2, Vector2 } from "three";

/** A square grid of samples on the map, with the north-west one at `x`, `z`. */
export interface Lattice {
  x: number;
  z: number;
  spacing: number;
  width: number;
}

/** Calls `visit` for each sample of a lattice that lies in an area, whose y is the world's z. */
export function forEachSample(
  { x, z, spacing, width }: Lattice,
  { min, max }: Box2,
  visit: (index: number, x: number, z: number) => void,
): void {
  const first = (metres: number): number => Math.max(Math.ceil(metres / spacing - 1e-6), 0);
  const last = (metres: number): number => Math.min(Math.floor(metres / spacing + 1e-6), width - 1);
  for (let row = first(min.y - z), south = last(max.y - z); row <= south; ++row) {
    for (let column = first(min.x - x), east = last(max.x - x); column <= east; ++column)
      visit(row * width + column, x + column * spacing, z + row * spacing);
  }
}

export const squareAround = ({ x, z }: { x: number; z: number }, reach: number): Box2 =>
  new Box2(new Vector2(x - reach, z - reach), new Vector2(x + reach, z + reach));
