// Stand-ins for buildings, in metres, with their fronts to the south. A species' name picks what it is built as.
import type { Species } from "terrane/v1/world_service_pb";
import { BufferGeometry, Float32BufferAttribute, Matrix4, Vector3 } from "three";
import { BOARDS, MASONRY, PANE, ROOF, SOLID, WALL, WOOD } from "./plant_models";

type Triple = [x: number, y: number, z: number];

/** Walls go this far into the ground, for slopes. */
const FOOTING = 1.5;
const STOREY = 2.7;
const UP = new Vector3(0, 1, 0);

/** Gathers flat faces, whose UVs are in metres. */
class Frame {
  private readonly numbers: Record<string, number[]> = { position: [], normal: [], uv: [], aFinish: [] };
  private place = new Matrix4();

  /** From afar it leaves out what `isNear` guards. */
  constructor(readonly isNear: boolean) {}

  /** Its corners go anticlockwise from outside. */
  face(material: number, corners: Vector3[]): void {
    const points = corners.map((corner) => corner.clone().applyMatrix4(this.place));
    const [along, rising] = [1, 2].map((i) => points[i].clone().sub(points[0]).normalize());
    const normal = along.clone().cross(rising).normalize();
    const level = Math.abs(normal.y) > 0.99 ? along : UP.clone().cross(normal).normalize();
    const uphill = normal.clone().cross(level);
    for (const i of [0, 1, 2, 0, 2, 3].slice(0, 3 * (points.length - 2))) {
      this.numbers.position.push(...points[i].toArray());
      this.numbers.normal.push(...normal.toArray());
      this.numbers.uv.push(points[i].dot(level), points[i].dot(uphill));
      this.numbers.aFinish.push(normal.y < -0.3 ? 0.5 : 0.95, material);
    }
  }

  /** A face, and all that it sweeps on its way `back`. */
  prism(material: number, corners: Triple[], back: Triple): void {
    const near = corners.map((corner) => new Vector3(...corner));
    const far = near.map((corner) => corner.clone().add(new Vector3(...back)));
    this.face(material, near);
    this.face(material, far.toReversed());
    near.forEach((corner, i) => this.face(material, [corner, near.at(i - 1)!, far.at(i - 1)!, far[i]]));
  }

  /** From the middle of its underside. */
  box(material: number, [x, y, z]: Triple, [width, height, depth]: Triple): void {
    const corner = (right: number, up: number): Triple => [x + (right * width) / 2, y + up * height, z + depth / 2];
    this.prism(material, [corner(-1, 0), corner(1, 0), corner(1, 1), corner(-1, 1)], [0, 0, -depth]);
  }

  beam(from: Triple, to: Triple, thickness: number): void {
    const [start, end] = [new Vector3(...from), new Vector3(...to)];
    const turn = new Matrix4().lookAt(start, end, from[0] === to[0] && from[2] === to[2] ? new Vector3(1, 0, 0) : UP);
    const length = start.distanceTo(end);
    this.within(turn.setPosition(start), () =>
      this.box(WOOD, [0, -thickness / 2, -length / 2], [thickness, thickness, length]),
    );
  }

  /** Draws with the south turned by a share of a whole turn, about a place. */
  turned(share: number, draw: () => void, about: Triple = [0, 0, 0]): void {
    this.within(new Matrix4().makeRotationY(2 * Math.PI * share).setPosition(...about), draw);
  }

  /** Draws each wall as if it were the front, which is side 0. */
  around(width: number, depth: number, draw: (length: number, out: number, side: number) => void): void {
    for (const side of [0, 1, 2, 3])
      this.turned(side / 4, () => (side % 2 ? draw(depth, width / 2, side) : draw(width, depth / 2, side)));
  }

  geometry(): BufferGeometry {
    const made = new BufferGeometry();
    const count = this.numbers.position.length / 3;
    for (const [name, values] of Object.entries({ ...this.numbers, aOffset: Array(3 * count).fill(0) }))
      made.setAttribute(name, new Float32BufferAttribute(values, values.length / count));
    made.userData.shadowIndices = count;
    return made.setIndex([...Array(count).keys()]);
  }

  private within(place: Matrix4, draw: () => void): void {
    const outer = this.place;
    this.place = outer.clone().multiply(place);
    draw();
    this.place = outer;
  }
}

/** Two slopes and their gables. The ridge runs the long way. */
function roof(frame: Frame, wall: number, [width, ridge, depth]: Triple, eaves: number, material = ROOF): void {
  const [length, span] = [Math.max(width, depth) / 2, Math.min(width, depth) / 2];
  const over = Math.min(0.45, 0.2 * span);
  const [end, low] = [length + over, eaves - (over * (ridge - eaves)) / span];
  for (const half of [0, 0.5]) {
    frame.turned(half + (width < depth ? 0.25 : 0), () => {
      const slope: Triple[] = [
        [-end, low, span + over],
        [end, low, span + over],
        [end, ridge, 0],
        [-end, ridge, 0],
      ];
      frame.prism(material, slope, [0, -over / 2, 0]);
      const gable = [span, -span, 0].map((z) => new Vector3(length, (z ? eaves : ridge) - over / 4, z));
      frame.face(wall, gable);
    });
  }
}

function opening(frame: Frame, material: number, [x, y, out]: Triple, width: number, height: number): void {
  frame.box(WOOD, [x, y - 0.1, out], [width + 0.2, height + 0.2, 0.1]);
  frame.box(material, [x, y, out], [width, height, 0.14]);
  if (material === PANE) frame.box(WOOD, [x, y, out], [0.07, height, 0.18]);
}

/** The middles of an odd number of bays along a wall, so that a door has the one at 0. */
function bays(length: number, width: number): number[] {
  const each = Math.min(Math.max(Math.round((length / width - 1) / 2), 0), 12);
  return Array.from({ length: 2 * each + 1 }, (_, i) => ((i - each) * length) / (2 * each + 1));
}

function shell(frame: Frame, wall: number, size: Triple, pitch: number): number {
  const [width, height, depth] = size;
  const eaves = height - Math.min(pitch * Math.min(width, depth), 0.48 * height);
  frame.box(wall, [0, -FOOTING, 0], [width, eaves + FOOTING - 0.1, depth]);
  frame.box(MASONRY, [0, -FOOTING, 0], [width + 0.16, FOOTING + Math.min(0.5, 0.1 * height), depth + 0.16]);
  roof(frame, wall, size, eaves);
  return eaves;
}

function house(frame: Frame, size: Triple): void {
  const [width, height, depth] = size;
  const eaves = shell(frame, WALL, size, 0.5);
  const storeys = Math.min(Math.round(eaves / STOREY), 12);
  if (storeys === 0) return;
  const chimney: Triple = width < depth ? [0.5, eaves, -0.3 * depth] : [0.3 * width, eaves, -0.5];
  frame.box(MASONRY, chimney, [0.8, height - eaves + 0.5, 0.8]);
  if (!frame.isNear) return;
  frame.around(width, depth, (length, out, side) => {
    const middles = bays(length, 2.6);
    for (const x of [...middles.map((middle) => middle - length / middles.length / 2), length / 2])
      frame.box(WOOD, [x, 0, out], [0.2, eaves - 0.1, 0.1]);
    for (let storey = 0; storey < storeys; ++storey) {
      const floor = (storey * eaves) / storeys;
      frame.box(WOOD, [0, floor + eaves / storeys - 0.3, out], [length, 0.2, 0.12]);
      for (const x of middles) {
        if (side + storey === 0 && x === 0) opening(frame, BOARDS, [0, 0.1, out + 0.06], 1.1, 1.95);
        else if (side % 2 === 0 || x !== 0 || middles.length === 1) opening(frame, PANE, [x, floor + 1, out], 0.9, 1);
      }
    }
    const isGable = side % 2 === (width < depth ? 0 : 1);
    if (isGable && height - eaves > 2.2) opening(frame, PANE, [0, eaves + 0.4, out], 0.7, 0.8);
  });
}

function barn(frame: Frame, size: Triple): void {
  const [width, , depth] = size;
  const door = Math.min(0.8 * shell(frame, BOARDS, size, 0.45), 3.4);
  if (!frame.isNear) return;
  const half = Math.min(door, 0.4 * width) / 2;
  opening(frame, BOARDS, [0, 0.1, depth / 2 + 0.06], 2 * half, door);
  for (const x of [-half, half]) frame.beam([x, 0.1, depth / 2 + 0.12], [-x, door, depth / 2 + 0.12], 0.14);
}

/** A nave, behind a tower with a spire. */
function hall(frame: Frame, [width, height, depth]: Triple): void {
  const side = 0.42 * Math.min(width, depth);
  const [belfry, length] = [0.7 * height, depth - side / 2];
  const nave = (): void => {
    const eaves = shell(frame, MASONRY, [width, 0.55 * height, length], 0.5);
    if (!frame.isNear) return;
    frame.around(width, length, (wall, out, facing) => {
      for (const x of facing ? bays(wall, 4) : []) opening(frame, PANE, [x, 0.35 * eaves, out], 1, 0.45 * eaves);
    });
  };
  const tower = (): void => {
    frame.box(MASONRY, [0, -FOOTING, 0], [side, belfry + FOOTING, side]);
    frame.around(side + 0.5, side + 0.5, (wall, out) => {
      frame.face(ROOF, [...[-1, 1].map((end) => new Vector3((end * wall) / 2, belfry, out)), new Vector3(0, height)]);
      opening(frame, PANE, [0, 0.8 * belfry, side / 2], 0.25 * side, 0.13 * belfry);
    });
    opening(frame, BOARDS, [0, 0.1, side / 2], 0.4 * side, 0.6 * side);
  };
  frame.turned(0, nave, [0, 0, -side / 4]);
  frame.turned(0, tower, [0, 0, (depth - side) / 2]);
}

function ringOfStones(frame: Frame, radius: number, height: number): void {
  for (let i = 0; i < 8; ++i)
    frame.turned(i / 8, () =>
      frame.box(MASONRY, [0, -0.3, 0.85 * radius], [0.83 * radius, height + 0.3, 0.3 * radius]),
    );
  frame.box(PANE, [0, 0, 0], [1.4 * radius, 0.4 * height, 1.4 * radius]);
}

function well(frame: Frame, [width, height]: Triple): void {
  ringOfStones(frame, 0.45 * width, 0.33 * height);
  for (const x of [-0.4 * width, 0.4 * width]) frame.beam([x, 0, 0], [x, 0.85 * height, 0], 0.14);
  frame.beam([-0.45 * width, 0.55 * height, 0], [0.45 * width, 0.55 * height, 0], 0.12);
  roof(frame, BOARDS, [0.85 * width, height, 0.7 * width], 0.8 * height);
}

function campfire(frame: Frame, [width, height]: Triple): void {
  ringOfStones(frame, width / 2, 0.3 * height);
  for (let i = 0; i < 5; ++i) frame.turned(i / 5, () => frame.beam([0, 0, 0.3 * width], [0, height, 0], 0.07 * width));
}

function tent(frame: Frame, size: Triple): void {
  const [width, height, depth] = size;
  roof(frame, SOLID, size, 0, SOLID);
  const flap = [-0.15, 0.15, 0].map((x) => new Vector3(x * width, x ? 0 : 0.7 * height, depth / 2 + 0.02));
  if (width < depth) frame.face(PANE, flap);
}

/** Walls with broken tops, round its footprint. A narrow one is a single wall. */
function ruin(frame: Frame, [width, height, depth]: Triple): void {
  const thickness = Math.min(1.2, width, depth);
  const wall = (length: number, out: number, side: number): void => {
    const middles = bays(length, 1);
    for (const x of middles) {
      const along = side + x / length;
      const top = height * (0.66 + 0.26 * Math.sin(1.9 * along + 2) + 0.08 * Math.sin(37 * along));
      const foot = side === 0 && x === 0 && out > 2 ? Math.min(2.2, top / 2) : -FOOTING;
      frame.box(MASONRY, [x, foot, out - thickness / 2], [length / middles.length, top - foot, thickness]);
    }
  };
  if (depth < 3) frame.around(width, depth, (length, _, side) => side === 0 && wall(length, thickness / 2, side));
  else frame.around(width, depth, (length, out, side) => wall(length - (side % 2) * 2 * thickness, out, side));
}

/** A braced tower over a shaft, with a wheel at its top. */
function headframe(frame: Frame, [width, height, depth]: Triple): void {
  const top = 0.8 * height;
  frame.box(MASONRY, [0, -FOOTING, 0], [width, FOOTING + 0.4, depth]);
  frame.box(PANE, [0, 0, 0], [width / 2, 0.45, depth / 2]);
  frame.around(width - 0.6, depth - 0.6, (length, out) => {
    const at = (end: number, up: number): Triple => [
      (end * length * (1 - 0.6 * up)) / 2,
      up * top,
      out * (1 - 0.6 * up),
    ];
    frame.beam(at(1, 0), at(1, 1), 0.35);
    for (const stage of [1, 2, 3]) {
      frame.beam(at(-1, stage / 3), at(1, stage / 3), 0.22);
      frame.beam(at(-1, (stage - 1) / 3), at(1, stage / 3), 0.16);
    }
  });
  const radius = (height - top) / 2;
  const rim = (i: number): Triple => [0, top + radius * (1 + Math.cos(i / 1.91)), radius * Math.sin(i / 1.91)];
  for (let i = 0; i < 12; ++i) {
    frame.beam(rim(i), rim(i + 1), 0.14);
    if (i % 2 === 0) frame.beam(rim(i), [0, top + radius, 0], 0.08);
  }
}

const STYLES: [RegExp, (frame: Frame, size: Triple) => void][] = [
  [/ruin|wall/i, ruin],
  [/barn|shed|stable|granary/i, barn],
  [/hall|church|chapel|temple/i, hall],
  [/(^|[^a-z])well/i, well],
  [/fire/i, campfire],
  [/tent/i, tent],
  [/headframe/i, headframe],
];

const models = new Map<string, BufferGeometry>();

export function buildingModel(
  { name, footprintX, footprintZ, radius, crown, height }: Species,
  isNear: boolean,
): BufferGeometry {
  const across = 2 * Math.max(radius, crown, 0.5);
  const size: Triple = [footprintX || across, height, footprintZ || across];
  const key = JSON.stringify([name, size, isNear]);
  if (!models.has(key)) {
    const frame = new Frame(isNear);
    (STYLES.find(([words]) => words.test(name))?.[1] ?? house)(frame, size);
    models.set(key, frame.geometry());
  }
  return models.get(key)!;
}
