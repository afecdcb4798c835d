// A draft as the files that `terrane world put` and `terrane edit add` take.
import { PatchBlend } from "terrane/v1/edit_service_pb";
import { saveFile, zipOf } from "../ui/save_file";
import type { Draft } from "./draft";
import { type Changes, tableText, toToml } from "./toml_document";
import { contentOf, type Stroke } from "./work";

/** The command line takes a little more, and 10,000 edits. */
const MOST_FILE = { letters: 3.9e6, edits: 10000 };

function strokeText(stroke: Stroke): string {
  const { form } = contentOf(stroke);
  if (form.case !== "patch") return form.value as string;
  const { corner, spacing, columns, heights, weights, blend } = form.value;
  const rows = (values: number[]): string => {
    const short = values.map((value) => +value.toFixed(4));
    const lines = Array.from({ length: short.length / columns }, (_, row) =>
      short.slice(row * columns, (row + 1) * columns),
    );
    return `[\n${lines.map((line) => `[${line}],\n`).join("")}]`;
  };
  const keys: Changes = { corner: toToml([corner!.x, corner!.z]), spacing: toToml(spacing), heights: rows(heights) };
  return tableText(
    "patch",
    blend === PatchBlend.ADD ? { ...keys, blend: '"add"' } : { ...keys, weights: rows(weights) },
  );
}

function strokeFiles(strokes: readonly Stroke[]): string[] {
  const files: { text: string; edits: number }[] = [];
  for (const stroke of strokes) {
    const [text, last] = [`${strokeText(stroke)}\n`, files.at(-1)];
    if (last && last.text.length + text.length < MOST_FILE.letters && last.edits + stroke.editCount <= MOST_FILE.edits)
      Object.assign(last, { text: last.text + text, edits: last.edits + stroke.editCount });
    else files.push({ text, edits: stroke.editCount });
  }
  return files.map(({ text }) => text);
}

/** Those that the text still names. A path that is written with backslashes is not found in it as it is. */
function namedImages({ work: { recipe } }: Draft): string[] {
  const text = recipe.text.replace(/\\+/g, "/");
  return [...recipe.images.keys()].filter((path) => text.includes(path) || text.includes(path.replaceAll('"', '/"')));
}

/** A recipe alone is one file, and with images or strokes a zip. */
export async function download(draft: Draft): Promise<void> {
  const { world, work } = draft;
  const [text, images] = [draft.withLineEndings(work.recipe.text), namedImages(draft)];
  if (images.length + work.strokes.length === 0)
    return saveFile(`${world}.toml`, new Blob([text], { type: "application/toml" }));
  // The recipe lies deep enough that no path with ".." leads out of the archive.
  const folder = Array<string>(Math.max(0, ...images.map((path) => path.split("../").length - 1))).fill("recipe");
  const nameOf = (path: string): string =>
    path
      .split("/")
      .reduce(
        (steps, step) => (step === ".." ? steps.slice(0, -1) : /^\.?$/.test(step) ? steps : [...steps, step]),
        folder,
      )
      .join("/");
  const strokes = strokeFiles(work.strokes).map((part, index) => [`strokes-${index + 1}.toml`, part]);
  const files = [[`${world}.toml`, text], ...strokes].map(([path, part]) => ({
    name: nameOf(path),
    data: new TextEncoder().encode(part),
  }));
  for (const path of images)
    files.push({ name: nameOf(path), data: new Uint8Array(await (await draft.fileAt(path)).arrayBuffer()) });
  saveFile(`${world}.zip`, await zipOf(files));
}
