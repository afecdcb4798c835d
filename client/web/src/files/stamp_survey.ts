// Has the server try stamps on bare ground. It reads every format and makes the built-in shapes, so the page need not.
import { EditService } from "terrane/v1/edit_service_pb";
import { WorldAdminService } from "terrane/v1/world_admin_service_pb";
import { create } from "@bufbuild/protobuf";
import { RevisionSchema } from "terrane/v1/common_pb";
import { call, callForAll, fetchBytes } from "../api/calls";
import { dropPreview, forkPreview } from "../api/previews";
import { type Changes, sourcesOf, tableText } from "../draft/toml_document";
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
  warnings: string[];
  thumbnail: ImageData;
}

function hillshade(heights: Float32Array, lowest: number, highest: number): ImageData {
  const image = new ImageData(CELLS, CELLS);
  const shareAt = (at: number): number => (Math.max(heights[at], lowest) - lowest) / (highest - lowest || 1);
  for (let i = 0; i < CELLS * CELLS; ++i) {
    const at = i + Math.floor(i / CELLS);
    const [share, east, south] = [
      shareAt(at),
      16 * (shareAt(at + 1) - shareAt(at)),
      16 * (shareAt(at + CELLS + 1) - shareAt(at)),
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
  await press(
    sourcesOf({
      center: [(tile + 0.5) * CELLS, CELLS / 2],
      size: size.map((side) => (CELLS * side) / Math.max(...size)),
      falloff: 0,
    }),
  );
  const heights = new Float32Array(
    (await fetchBytes(`v1/worlds/${encodeURIComponent(world)}/tiles/height/0/${tile}/0.r32`)).buffer,
  );
  const isElevation = heights.some((height) => height > FLOOR + 4500);
  const stamped = isElevation ? heights.filter((height) => height > FLOOR + 4500).sort() : heights.slice().sort();
  // Where an elevation file has no data, its edge is mixed with the floor.
  const [lowest, highest] = [stamped[isElevation ? Math.floor(stamped.length / 25) : 0], stamped.at(-1)!];
  return {
    isElevation,
    size,
    lowest,
    highest,
    warnings: warnings.map(({ message }) => message),
    thumbnail: hillshade(heights, lowest, highest),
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
