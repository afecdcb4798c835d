// Has the server try stamps on bare ground. It reads every format and makes the built-in shapes, so the page need not.
import { EditService } from "terrane/v1/edit_service_pb";
import { WorldAdminService } from "terrane/v1/world_admin_service_pb";
import { create } from "@bufbuild/protobuf";
import { RevisionSchema } from "terrane/v1/common_pb";
import { call, callForAll, fetchBytes } from "../api/calls";
import { dropPreview, forkPreview } from "../api/previews";
import { type Changes, sourcesOf, type Table, tableText } from "../draft/toml_document";
import { element } from "../ui/dom";

const CELLS = 64;
/** Far below any stamp. An elevation file replaces it, and a picture is added to it. */
const FLOOR = -16000;
const RECIPE = `name = "stamps"\ngrid.cells = ${CELLS}\nheight = [{ type = "constant", height = ${FLOOR} }]`;
/** Stamps are tried this many tiles apart, and far from any edit that the fork may have. */
const [FIRST_TILE, TILES_APART] = [1_000_000, 4];

export interface Survey {
  /** Whether the file holds metres, and not shades of grey. */
  isElevation: boolean;
  /** East and south, in metres: an elevation file's own, or one for each pixel. */
  size: number[];
  /** For an elevation file. */
  lowest: number;
  highest: number;
  /** A height that suits the ground around it: most of its edge is higher. */
  rim: number;
  warnings: string[];
  thumbnail: ImageData;
}

function hillshade(heights: Float32Array, lowest: number, highest: number): ImageData {
  const image = new ImageData(CELLS, CELLS);
  const shareAt = (at: number): number => (heights[at] - lowest) / (highest - lowest || 1);
  for (let i = 0; i < CELLS * CELLS; ++i) {
    const at = i + Math.floor(i / CELLS);
    const [share, east, south] = [
      shareAt(at),
      11 * (shareAt(at + 1) - shareAt(at)),
      11 * (shareAt(at + CELLS + 1) - shareAt(at)),
    ];
    const light = 0.35 + (0.75 * (0.5 * (east + south) + 0.7)) / Math.hypot(east, south, 1);
    image.data.set([(105 + 120 * share) * light, (135 + 80 * share) * light, (90 + 105 * share) * light, 255], 4 * i);
  }
  return image;
}

export function thumbnailOf({ thumbnail }: Survey): HTMLCanvasElement {
  const canvas = element("canvas", { width: CELLS, height: CELLS });
  canvas.getContext("2d", { willReadFrequently: true })!.putImageData(thumbnail, 0, 0);
  return canvas;
}

async function surveyIn(
  world: string,
  tile: number,
  keys: Changes,
  images: ReadonlyMap<string, string>,
): Promise<Survey> {
  const press = async (more: Changes) => {
    const form = { case: "toml", value: tableText("height", { type: '"stamp"', ...keys, ...more }) } as const;
    const value = { form, images: [...images].map(([path, sha256]) => ({ path, sha256 })), fileName: "stamp" };
    return call(EditService.method.applyEdits, { world, operations: [{ operation: { case: "add", value } }] });
  };
  const { added, warnings } = await press({});
  const [{ edits }] = await callForAll(EditService.method.listEdits, { world, ids: [added[0].id] });
  const { min, max } = edits[0].bounds!;
  const size = [max!.x - min!.x, max!.z - min!.z];
  const fitted = size.map((side) => (CELLS * side) / Math.max(...size));
  const heightsOf = async (x: number, more: Table): Promise<Float32Array> => {
    await press(sourcesOf({ center: [(x + 0.5) * CELLS, CELLS / 2], size: fitted, falloff: 0, ...more }));
    return new Float32Array(
      (await fetchBytes(`v1/worlds/${encodeURIComponent(world)}/tiles/height/0/${x}/0.r32`)).buffer,
    );
  };
  const heights = await heightsOf(tile, {});
  // Without its heights, an elevation file leaves 0 wherever it has data, and a picture leaves the floor.
  const flattened = keys.image ? await heightsOf(tile + TILES_APART / 2, { scale: 0 }) : undefined;
  const hasData = (at: number): boolean => flattened?.[at] !== undefined && Math.abs(flattened[at]) < 0.1;
  const isElevation = heights.some((_, at) => hasData(at));
  const known = heights.filter((_, at) => !isElevation || hasData(at)).sort();
  const isOnRim = (at: number): boolean =>
    at % (CELLS + 1) === 0 || [1, -1, CELLS + 1, -CELLS - 1].some((by) => !hasData(at + by));
  const rim = heights.filter((_, at) => hasData(at) && isOnRim(at)).sort();
  const [lowest, highest] = [known[0], known.at(-1)!];
  const thumbnail = hillshade(
    heights.map((height, at) => (!isElevation || hasData(at) ? height : lowest)),
    lowest,
    highest,
  );
  return {
    isElevation,
    size,
    lowest,
    highest,
    rim: rim[rim.length >> 2],
    warnings: warnings.map(({ message }) => message),
    thumbnail,
  };
}

/** Each of `stamps` has a `shape`, or an `image` that is among `images`. One that the server refuses gives its error. */
export async function surveyStamps(
  world: string,
  stamps: Changes[],
  images: ReadonlyMap<string, string>,
): Promise<(Survey | Error)[]> {
  // The first revision has no edits, unless compacting has discarded it.
  const fork = await forkPreview(world, create(RevisionSchema, { number: 1n })).catch(() => forkPreview(world));
  try {
    await call(WorldAdminService.method.putWorld, { world: fork, recipe: RECIPE });
    return await Promise.all(
      stamps.map((keys, index) =>
        surveyIn(fork, FIRST_TILE + TILES_APART * index, keys, images).catch(
          ({ message }: Error) => new Error(message.replace(/^stamp:\d+: height\.\w+: /gm, "")),
        ),
      ),
    );
  } finally {
    dropPreview(fork);
  }
}

/** The size and height for a stamp that is placed at this distance from the eye. An elevation file keeps its own. */
export function sizeInView({ isElevation, size }: Survey, distance: number): Changes {
  if (isElevation) return sourcesOf({ size: size.map((side) => +side.toPrecision(7)) });
  const width = Number((0.4 * distance).toPrecision(2));
  const sides = size.map((side) => +((width * side) / Math.max(...size)).toPrecision(4));
  return sourcesOf({ size: sides, height: Math.min(+(0.15 * width).toPrecision(2), 4000) });
}
