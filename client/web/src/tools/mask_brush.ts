import { randomTag } from "../draft/author";
import type { Draft } from "../draft/draft";
import type { Landing } from "../draft/session";
import { sourcesOf, TomlDocument } from "../draft/toml_document";
import type { Recipe } from "../draft/work";
import { imageKeys, maskImage, painted } from "../files/mask_image";
import { greyPng, readPixels } from "../files/pixels";
import { MASK_TINT, OVERLAY_OPACITY } from "../scene/ground";
import { forEachSample } from "../scene/lattice";
import { notify } from "../ui/status";
import { type Brush, type Settings, SOFTNESS } from "./brush";
import type { Dabs } from "./dabs";
import type { Bench } from "./tool";

/** A new mask's pixels are this many cells wide. */
const PIXEL_CELLS = 2;

const maskIn = (document: TomlDocument | undefined, name: string) =>
  document?.list("mask").find(({ values }) => values.name === name && imageKeys(values));

async function withStroke(draft: Draft, recipe: Recipe, { choice, inverted }: Settings, dabs: Dabs): Promise<Recipe> {
  const document = new TomlDocument(recipe.text);
  const { path, values } = maskIn(document, choice)!;
  const keys = imageKeys(values)!;
  const pixels = await readPixels(await draft.fileAt(String(keys.file)));
  if (!pixels) throw new Error(`The browser cannot read "${keys.file}".`);
  const image = painted(
    maskImage(keys, pixels),
    dabs.area,
    (value, x, z) => value + dabs.read(dabs.weights, x, z) * ((inverted ? 0 : 1) - value),
  );
  // The picture may be a stamp's too, or a file of the artist's, so what is painted has a name of its own.
  const file = String(keys.file).startsWith("painted/") ? String(keys.file) : `painted/mask-${randomTag()}.png`;
  const [center, size] = [image.center, image.size].map((pair) => pair.toArray().map((metres) => +metres.toFixed(4)));
  return {
    text: document.change(path, sourcesOf({ "image.file": file, "image.center": center, "image.size": size })),
    images: new Map([...recipe.images, [file, await draft.addFile(greyPng(image.pixels))]]),
  };
}

/** A mask is part of the recipe, so a live stroke publishes a recipe that differs only by it. */
async function commit(
  { editor }: Bench,
  settings: Settings,
  dabs: Dabs,
  live: boolean,
  gesture: unknown,
): Promise<Landing> {
  const session = editor.session!;
  const { draft } = session;
  const describe = ({ text, images }: Recipe): string => {
    const mask = maskIn(new TomlDocument(text), settings.choice)?.values;
    return JSON.stringify([mask, mask && images.get(String(imageKeys(mask)!.file))]);
  };
  const landing = await session.inTurn(async () => {
    if (live) await session.catchUp();
    if (live && describe(draft.work.recipe) === describe(draft.published))
      return session.putLive((recipe) => withStroke(draft, recipe, settings, dabs), gesture);
    // If the recipe is changed while the picture is on its way, the stroke is laid on the new one.
    let before: Recipe, recipe: Recipe;
    do recipe = await withStroke(draft, (before = draft.work.recipe), settings, dabs);
    while (before !== draft.work.recipe);
    session.change({ recipe }, gesture);
    if (live) notify("The stroke is in the draft, since the draft has already changed this mask.");
  });
  return landing ?? session.inPreview();
}

export const maskBrush: Brush = {
  hint: "Drag to paint a mask, or with Shift to erase. Pick it as the “where” of any layer, biome, surface or species.",
  settings: { choice: "", radius: 0, strength: 1 },
  erases: true,
  flows: false,
  choices: ({ editor }) =>
    (editor.session?.draft.document?.list("mask") ?? [])
      .filter(({ values }) => imageKeys(values))
      .map(({ values }) => ({ name: String(values.name) })),
  chosen: ({ view }, name) => view.set({ overlay: name ? `mask:${name}` : "" }),
  add: async ({ editor, view }) => {
    const session = editor.session!;
    const [tag, side] = [randomTag(), PIXEL_CELLS * view.world!.grid!.cellSize];
    const [name, file] = [`mask ${tag}`, `painted/mask-${tag}.png`];
    const sha256 = await session.draft.addFile(greyPng({ width: 2, height: 2, values: new Uint8Array(4) }));
    const keys = sourcesOf({ name, image: { file, center: [side / 2, side / 2], size: [side, side] } });
    session.changeRecipe(session.document.insert("mask", Infinity, keys), undefined, [[file, sha256]]);
    return name;
  },
  begin: (bench, settings, dabs) => ({
    area: dabs.area,
    dab: (at) => dabs.cover(at, SOFTNESS, settings.strength),
    repaint: (layers, lattice) => {
      const overlay = (layers.overlay = layers.overlay?.slice() ?? new Uint8Array(4 * layers.heights.length));
      const full = settings.inverted ? 0 : 255 * OVERLAY_OPACITY;
      forEachSample(lattice, dabs.area, (index, x, z) => {
        const opacity = overlay[4 * index + 3];
        overlay.set(
          [MASK_TINT.red, MASK_TINT.green, MASK_TINT.blue, opacity + dabs.read(dabs.weights, x, z) * (full - opacity)],
          4 * index,
        );
      });
    },
    commit: (live, gesture) => commit(bench, settings, dabs, live, gesture),
  }),
};
