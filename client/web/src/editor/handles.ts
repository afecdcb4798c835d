// Moving, turning and scaling a layer, or bending its line, with the mouse.
import { CatmullRomCurve3, MathUtils, Vector3 } from "three";
import { type Handle, type Line, type Markers, type Place, ringAround } from "../ui/markers";
import type { Item } from "./items";
import { isTable, type Table, toToml, type Value } from "../draft/toml_document";

const DEFAULT_SIZES: Record<string, number> = { stamp: 1000, lake: 200, falloff: 4000 };
/** The usual breadth and height of the built-in shapes, as shares of their length. */
export const PROPORTIONS: Record<string, number[]> = {
  mountain: [1, 0.25],
  ridge: [0.4, 0.11],
  hill: [1, 0.1],
  valley: [0.4, 0.05],
  plateau: [1, 0.12],
  canyon: [0.4, 0.07],
  crater: [1, 0.09],
  riverbed: [0.25, 0.008],
  cone: [1, 0.25],
};
const MOST_DOTS = 300;

type Numbers = Record<string, number | number[] | number[][]>;
type Change = (changes: Numbers, settled: boolean) => void;

export const rounded = (metres: number): number => Number(metres.toFixed(1));

export function splineThrough(points: Place[]): Place[] {
  if (points.length < 3) return points;
  return new CatmullRomCurve3(points.map(({ x, z }) => new Vector3(x, 0, z))).getPoints(8 * points.length);
}

const placeOf = (row: number[]): Place => ({ x: row[0], z: row.at(-1)! });
const isNumbers = (value: Value | undefined, ...counts: number[]): boolean =>
  Array.isArray(value) && counts.includes(value.length) && value.every(Number.isFinite);
const isLength = (value: Value | undefined): boolean => Number.isFinite(value) && (value as number) > 0;

// The text may hold anything while it is being typed. What has no shape gets no handles, and the server says why.
const isLine = ({ points }: Table): boolean =>
  Array.isArray(points) && points.length > 0 && points.every((row) => isNumbers(row, 2, 3));
const hasCenter = ({ center = [0, 0] }: Table): boolean => isNumbers(center, 2);
const isFrame = (values: Table, { size, rotation = 0 } = values): boolean =>
  hasCenter(values) &&
  Number.isFinite(rotation) &&
  (size === undefined
    ? Object.hasOwn(DEFAULT_SIZES, String(values.type))
    : isLength(size) || (isNumbers(size, 1, 2) && (size as Value[]).every(isLength)));

function lineHandles(values: Table, change: Change): [Line[], Handle[]] {
  const rows = values.points as number[][];
  const handles = rows.map((row, index): Handle => ({
    at: placeOf(row),
    kind: "move",
    title: "Drag to move this point",
    drag: ({ x, z }, settled) =>
      change({ points: rows.with(index, [rounded(x), ...row.slice(1, -1), rounded(z)]) }, settled),
  }));
  return [[{ points: splineThrough(rows.map(placeOf)), kind: "outline" }], handles];
}

function frameHandles(values: Table, change: Change): [Line[], Handle[]] {
  const center = placeOf((values.center as number[]) ?? [0, 0]);
  const size = (values.size as number | number[]) ?? DEFAULT_SIZES[String(values.type)];
  const breadth = PROPORTIONS[String(values.shape)]?.[0] ?? 1;
  const half = placeOf((Array.isArray(size) ? size : [size, size * breadth]).map((side) => side / 2));
  const angle = MathUtils.degToRad(Number(values.rotation ?? 0));
  const at = (east: number, south: number): Place => ({
    x: center.x + east * half.x * Math.cos(angle) - south * half.z * Math.sin(angle),
    z: center.z + east * half.x * Math.sin(angle) + south * half.z * Math.cos(angle),
  });
  const scale = ({ x, z }: Place, settled: boolean): void => {
    const factor = Math.max(Math.hypot(x - center.x, z - center.z) / Math.hypot(half.x, half.z), 0.02);
    const scaled = (metres: number): number => Number((metres * factor).toPrecision(3));
    const height = typeof values.height === "number" ? { height: scaled(values.height) } : undefined;
    change({ size: Array.isArray(size) ? size.map(scaled) : scaled(size), ...height }, settled);
  };
  const handles: Handle[] = [
    {
      at: center,
      kind: "move",
      title: "Drag to move",
      drag: ({ x, z }, settled) => change({ center: [rounded(x), rounded(z)] }, settled),
    },
    ...[
      [1, 1],
      [1, -1],
      [-1, 1],
      [-1, -1],
    ].map(([east, south]) => ({ at: at(east, south), kind: "scale", title: "Drag to scale", drag: scale })),
  ];
  for (const side of values.type === "falloff" ? [] : [-1, 1]) {
    handles.push({
      at: at(0, side),
      kind: "turn",
      title: "Drag to turn",
      drag: ({ x, z }, settled) =>
        change(
          { rotation: Math.round(MathUtils.radToDeg(Math.atan2(side * (center.x - x), side * (z - center.z)))) },
          settled,
        ),
    });
  }
  return [[{ points: [at(1, 1), at(1, -1), at(-1, -1), at(-1, 1), at(1, 1)], kind: "outline" }], handles];
}

function circleHandles(circle: Table, change: Change): [Line[], Handle[]] {
  const center = placeOf((circle.center as number[]) ?? [0, 0]);
  const radius = Number(circle.radius);
  const rim = ringAround(center, radius);
  const move: Handle["drag"] = ({ x, z }, settled) => change({ center: [rounded(x), rounded(z)] }, settled);
  const scale: Handle["drag"] = ({ x, z }, settled) =>
    change({ radius: Math.ceil(Math.hypot(x - center.x, z - center.z)) }, settled);
  return [
    [{ points: rim, kind: "outline" }],
    [
      { at: center, kind: "move", title: "Drag to move", drag: move },
      ...[0, 12, 24, 36].map((i) => ({ at: rim[i], kind: "scale", title: "Drag to scale", drag: scale })),
    ],
  ];
}

function pointHandles({ at }: Table, change: Change): [Line[], Handle[]] {
  const drag: Handle["drag"] = ({ x, z }, settled) => change({ at: [x, z].map(Math.round) }, settled);
  return [[], [{ at: placeOf(at as number[]), kind: "move", title: "Drag to move", drag }]];
}

interface Geometry {
  values: Table;
  /** What the item's own keys for these values start with. */
  prefix: string;
  handles: typeof lineHandles;
}

function geometryOf({ table, values }: Item): Geometry | undefined {
  const type = table === "height" ? String(values.type) : "";
  if (table === "settlement" && isNumbers(values.at, 2)) return { values, prefix: "", handles: pointHandles };
  if (type === "path" || type === "river")
    return isLine(values) ? { values, prefix: "", handles: lineHandles } : undefined;
  if (Object.hasOwn(DEFAULT_SIZES, type) && !values.scatter)
    return isFrame(values) ? { values, prefix: "", handles: frameHandles } : undefined;
  if (isTable(values.image) && isFrame(values.image))
    return { values: values.image, prefix: "image.", handles: frameHandles };
  const [circle, prefix] = isTable(values.where) ? [values.where.circle, "where.circle."] : [values.circle, "circle."];
  return isTable(circle) && hasCenter(circle) && isLength(circle.radius)
    ? { values: circle, prefix, handles: circleHandles }
    : undefined;
}

/** Gives the selected item its handles, and the others a dot that selects them. */
export function showHandles(
  markers: Markers,
  items: Item[],
  selected: Item | undefined,
  select: (id: string) => void,
): void {
  const dots = items
    .filter((item) => item !== selected && item.values.type !== "falloff")
    .flatMap((item): Handle[] => {
      const { values, handles } = geometryOf(item) ?? {};
      if (!values) return [];
      const at = placeOf(
        handles === lineHandles
          ? (values.points as number[][])[0]
          : (((values.center ?? values.at) as number[]) ?? [0, 0]),
      );
      return [{ at, kind: "dot", title: item.label, click: () => select(item.id) }];
    })
    .slice(-MOST_DOTS);
  const geometry = selected && geometryOf(selected);
  if (!geometry) return markers.show([], dots);

  let gesture = {};
  const draw = (values: Table): void => {
    const [lines, handles] = geometry.handles(values, (changes, settled) => {
      draw({ ...values, ...changes });
      const sources = Object.entries(changes).map(([key, value]) => [geometry.prefix + key, toToml(value)]);
      selected.change(Object.fromEntries(sources), gesture, settled);
      if (settled) gesture = {};
    });
    markers.show(lines, [...dots, ...handles]);
  };
  draw(geometry.values);
}
