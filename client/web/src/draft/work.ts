// What a draft holds. All of it is plain data, for undo to keep and the browser to store.
import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { type EditContent, EditContentSchema, type EditOperationSchema } from "terrane/v1/edit_service_pb";
import type { GetRecipeResponse } from "terrane/v1/world_admin_service_pb";
import { mergeToml, type Resolve } from "./toml_merge";

/** What one request may add, with room to spare. */
const MOST_BATCH = { bytes: 3e6, edits: 9000 };

export interface Recipe {
  /** With bare line feeds, as browsers edit it. */
  readonly text: string;
  /** Each path's SHA-256. It may have more than the text names. */
  readonly images: ReadonlyMap<string, string>;
}

/** What a brush did between a press and a release, or a line that was drawn over that. It becomes edits. */
export interface Stroke {
  readonly label: string;
  /** An EditContent. */
  readonly content: Uint8Array;
  readonly editCount: number;
  /** Whether it is a height layer, which keeps its controls and handles. */
  readonly isLayer?: boolean;
  /** Set before it is first sent to be published, so that sending it again cannot apply it twice. */
  sentAs?: { requestId: string; author: string };
}

export interface Work {
  /** The published recipe that `recipe` started from. */
  readonly base: Recipe;
  readonly recipe: Recipe;
  readonly strokes: readonly Stroke[];
}

export type Operation = MessageInitShape<typeof EditOperationSchema>;

export function recipeOf({ recipe, images }: GetRecipeResponse): Recipe {
  const text = recipe.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  return { text, images: new Map(images.map(({ path, sha256 }) => [path, sha256])) };
}

export const imageList = ({ images }: Recipe): { path: string; sha256: string }[] =>
  [...images].map(([path, sha256]) => ({ path, sha256 }));

export function sameRecipe(a: Recipe, b: Recipe): boolean {
  const agrees = (path: string): boolean =>
    a.images.has(path) && b.images.has(path) ? a.images.get(path) === b.images.get(path) : !a.text.includes(path);
  return a.text === b.text && [...a.images.keys(), ...b.images.keys()].every(agrees);
}

export function mergeRecipes(base: Recipe, mine: Recipe, theirs: Recipe, resolve: Resolve): Recipe {
  const images = new Map([...mine.images, ...theirs.images]);
  for (const [path, sha256] of mine.images) {
    if (sha256 === base.images.get(path) || sha256 === images.get(path)) continue;
    const isOnlyMine = images.get(path) === base.images.get(path);
    if (isOnlyMine || resolve({ place: path, mine: "Your image", theirs: "Their image" }) === "mine")
      images.set(path, sha256);
  }
  return { text: mergeToml(base.text, mine.text, theirs.text, resolve), images };
}

export function strokeOf(
  label: string,
  form: MessageInitShape<typeof EditContentSchema>["form"],
  editCount = 1,
): Stroke {
  return { label, content: toBinary(EditContentSchema, create(EditContentSchema, { form })), editCount };
}

export const layerStroke = (label: string, value: string): Stroke => ({
  ...strokeOf(label, { case: "toml", value }),
  isLayer: true,
});

export const contentOf = ({ content }: Stroke): EditContent => fromBinary(EditContentSchema, content);

export const adding = (stroke: Stroke): Operation => ({ operation: { case: "add", value: contentOf(stroke) } });

/** As many of the first strokes as fit in one request. */
export function firstBatch(strokes: readonly Stroke[]): Stroke[] {
  let [bytes, edits] = [0, 0];
  return strokes.filter(({ content, editCount }, index) => {
    [bytes, edits] = [bytes + content.length, edits + editCount];
    return index === 0 || (bytes <= MOST_BATCH.bytes && edits <= MOST_BATCH.edits);
  });
}
