// What a picture can become in a recipe, other than ground.
import type { Session } from "../draft/session";
import { isTable, sourcesOf, type Table, TomlDocument, toToml, type Value } from "../draft/toml_document";
import { freshName } from "../editor/editor";
import { ask } from "../ui/ask";
import { element, labelled, menuOf, option } from "../ui/dom";
import type { View } from "../view";
import { greyPng, type Pixels } from "./pixels";

const CHANNELS = ["red", "green", "blue", "alpha"];

/** A file that the server has. */
export interface Picture {
  path: string;
  sha256: string;
  /** How the server is to read it. */
  decoding: Table;
}

/** Short enough for a name, in any script. */
export const stemOf = (path: string): string =>
  [...path.replace(/^.*\//, "").replace(/\.[^.]*$/, "")].reduce(
    (stem, letter) => (new Blob([stem + letter]).size > 48 ? stem : stem + letter),
    "",
  ) || "image";

/** Maps usually belong to a heightmap, so they go over the last one; or else over the world's bounds, or what is in view. */
function frameFor(document: TomlDocument, view: View): Table {
  const stamp = document
    .list("height")
    .findLast(({ values }) => values.image && values.size && !values.scatter)?.values;
  if (stamp)
    return { center: stamp.center ?? [0, 0], size: stamp.size, ...(stamp.rotation && { rotation: stamp.rotation }) };
  const { min, max } = view.world?.bounds ?? {};
  if (min && max) return { center: [(min.x + max.x) / 2, (min.z + max.z) / 2], size: [max.x - min.x, max.z - min.z] };
  const { center, width } = view.stage.middle;
  return { center: [Math.round(center.x), Math.round(center.z)], size: Number((width / 2).toPrecision(2)) };
}

/** Gives a surface that the recipe or a template has a table in the recipe, and changes that. */
function changeSurface(text: string, name: string, change: (values: Table) => Record<string, Value>): string {
  const document = new TomlDocument(text);
  const own = document.list("surface").find(({ values }) => values.name === name);
  if (own) return document.change(own.path, sourcesOf(change(own.values)));
  return document.insert("surface", Infinity, sourcesOf({ name, ...change({}) }));
}

/** Returns the mask's name. */
export function useAsMask(session: Session, view: View, { path, sha256, decoding }: Picture): string {
  const { document } = session;
  const name = document.list("mask").some(({ values }) => values.name === stemOf(path))
    ? freshName(stemOf(path))
    : stemOf(path);
  const keys = sourcesOf({ name, image: { file: path, ...decoding, ...frameFor(document, view) } });
  session.changeRecipe(document.insert("mask", Infinity, keys), undefined, [[path, sha256]]);
  return name;
}

export async function useAsTexture(session: Session, view: View, { path, sha256 }: Picture): Promise<void> {
  const names = view.world!.surfaces.map(({ name }) => name);
  const surface = element("select", { id: "texture-surface" }, ...names.map((name) => option(name)));
  surface.value = names.findLast((name) => path.toLowerCase().includes(name.toLowerCase())) ?? names[0];
  const key = element(
    "select",
    { id: "texture-key" },
    option("texture", "Colour"),
    option("normal_texture", "Normals, green up"),
  );
  key.selectedIndex = Number(/normal|_n(rm|or)?[._]/i.test(path));
  if (!(await ask(path, [labelled("Surface", surface), labelled("It holds", key)], ["Use it"]))) return;
  session.changeRecipe(
    changeSurface(session.document.text, surface.value, () => ({ [key.value]: path })),
    undefined,
    [[path, sha256]],
  );
}

/** A surface paints over those before it, so it must cover its weight's share of what the later ones leave. */
function coatsOf({ values }: Pixels, channels: number[], channelCount: number): Uint8Array[] {
  const coats = channels.map(() => new Uint8Array(values.length / 4));
  for (let pixel = 0; pixel < values.length / 4; ++pixel) {
    let total = 0;
    for (let channel = 0; channel < channelCount; ++channel) total += values[4 * pixel + channel];
    for (let coat = channels.length - 1, left = Math.max(total, 255); coat >= 0 && left > 0; --coat) {
      const weight = values[4 * pixel + channels[coat]];
      coats[coat][pixel] = Math.round((255 * weight) / left);
      left -= weight;
    }
  }
  return coats;
}

/** Each channel becomes a mask of its own, which can then be painted on. */
export async function useAsSplat(session: Session, view: View, path: string, pixels: Pixels): Promise<void> {
  const names = view.world!.surfaces.map(({ name }) => name);
  const hasAlpha = pixels.values.some((value, at) => at % 4 === 3 && value < 255);
  const menus = CHANNELS.slice(0, hasAlpha ? 4 : 3).map((channel) =>
    Object.assign(menuOf("(leave as it is)", names), { id: `splat-${channel}` }),
  );
  const body = [
    "Pick the surface that each channel paints.",
    ...menus.map((menu, index) => labelled(CHANNELS[index], menu)),
  ];
  if (!(await ask(path, body, ["Paint them"]))) return;

  const { document } = session;
  const tables = document.list("surface").map(({ values }) => values);
  const orderOf = (channel: number): number =>
    tables.findIndex(({ name }) => name === menus[channel].value) + 1 || tables.length + 1 + channel;
  const channels = [...menus.keys()].filter((channel) => menus[channel].value).sort((a, b) => orderOf(a) - orderOf(b));
  // Without biomes the first surface lies under all, and needs no mask.
  const base = document.list("biome").length === 0 ? names[0] : undefined;
  const coats = coatsOf(pixels, channels, menus.length);
  const masks: { channel: number; file: string; sha256: string }[] = [];
  for (const [coat, channel] of channels.entries()) {
    if (menus[channel].value === base) continue;
    const sha256 = await session.draft.addFile(greyPng({ ...pixels, values: coats[coat] }));
    masks.push({ channel, file: `painted/${freshName(`${stemOf(path)} ${CHANNELS[channel]}`)}.png`, sha256 });
  }
  let { text } = session.document;
  for (const { channel, file } of masks) {
    const name = file.slice("painted/".length, -".png".length);
    text = new TomlDocument(text).insert("mask", Infinity, {
      name: toToml(name),
      image: toToml({ file, ...frameFor(document, view) }),
    });
    text = changeSurface(text, menus[channel].value, ({ where }) => ({
      where: isTable(where) || typeof where === "string" ? { any: [where, name] } : name,
    }));
  }
  session.changeRecipe(
    text,
    undefined,
    masks.map(({ file, sha256 }) => [file, sha256]),
  );
}
