// The things that can be selected and changed: a recipe's tables, and live edits.
import type { Edit } from "terrane/v1/edit_service_pb";
import type { World } from "terrane/v1/world_service_pb";
import { notify } from "../ui/status";
import { contentOf, layerStroke, type Stroke } from "../draft/work";
import type { Session } from "../draft/session";
import { type Changes, type Path, type Table, TomlDocument, toToml } from "../draft/toml_document";

export interface Item {
  /** Stays the same while the item is changed. */
  id: string;
  /** The list that it is shown in. */
  group: string;
  /** Its TableSchema.name. */
  table: string;
  label: string;
  values: Table;
  /** Where it is in the recipe, if it is there. */
  line?: number;
  path?: Path;
  source(key: string): string | undefined;
  /** Calls with the same gesture undo together. Until `settled`, a live edit is left as it is. */
  change(changes: Changes, gesture: unknown, settled: boolean): void;
  remove?(): void;
  moveDown?(): void;
}

export const LISTS = ["height", "mask", "biome", "settlement", "surface", "species"];
export const LIVE = "live";
export const STROKES = "strokes";
const MOST_STROKES_LISTED = 8;

function labelOf({ name, shape, image, type, template }: Table): string {
  const own = [name, image, template].find((word) => typeof word === "string") ?? "";
  return (
    [own, ...[shape, type].filter((word) => typeof word === "string" && !own.startsWith(word))]
      .filter(Boolean)
      .join(" · ") || "unnamed"
  );
}

function recipeItem(session: Session, table: string, path: Path, values: Table): Item {
  const document = (): TomlDocument => session.document;
  const index = path[1] as number | undefined;
  return {
    id: path.join(" ") || "world",
    group: table,
    table,
    label: labelOf(values),
    values,
    line: document().lineOf(path),
    path,
    source: (key) => document().source([...path, ...key.split(".")]),
    change: (changes, gesture) => session.changeRecipe(document().change(path, changes), gesture),
    remove: table ? () => session.changeRecipe(document().remove(path)) : undefined,
    moveDown:
      index !== undefined && index + 1 < document().list(table).length
        ? () => session.changeRecipe(document().swapWithNext(table, index))
        : undefined,
  };
}

/** A surface or species that a biome's template brings. Changing it adds a table of its name to the recipe. */
function inheritedItem(session: Session, table: string, name: string): Item {
  const own = (): Item | undefined => {
    const found = session.document.list(table).find(({ values }) => values.name === name);
    return found && recipeItem(session, table, found.path, found.values);
  };
  return {
    id: `${table} named ${name}`,
    group: table,
    table,
    label: name,
    values: { name },
    source: (key) => own()?.source(key),
    change: (changes, gesture, settled) => {
      if (!own()) session.changeRecipe(session.document.insert(table, Infinity, { name: toToml(name) }), gesture);
      own()!.change(changes, gesture, settled);
    },
  };
}

/** `onRefused` is for a change that the server would not make, which the controls may be showing. */
function liveItem(session: Session, { id, toml, images }: Edit, onRefused: () => void): Item {
  let document = new TomlDocument(toml);
  const { path, values } = document.list("height")[0];
  return {
    id: `${LIVE} ${id}`,
    group: LIVE,
    table: "height",
    label: labelOf(values),
    values,
    source: (key) => document.source([...path, ...key.split(".")]),
    change: (changes, _gesture, settled) => {
      if (!settled) return;
      document = new TomlDocument(document.change(path, changes));
      const content = { form: { case: "toml", value: document.text }, images } as const;
      session.applyLive({ case: "change", value: { id, content } }).catch((error: Error) => {
        document = new TomlDocument(toml);
        notify(`The live edit is as it was. ${error.message.replace(/^operations\[0\]:\d+: /gm, "")}`);
        onRefused();
      });
    },
    remove: () => void session.applyLive({ case: "remove", value: { choice: { case: "id", value: id } } }),
  };
}

function strokeItem(session: Session, first: Stroke, index: number): Item {
  let stroke = first;
  const strokes = (): readonly Stroke[] => session.draft.work.strokes;
  const documentOf = (): TomlDocument =>
    new TomlDocument(stroke.isLayer ? (contentOf(stroke).form.value as string) : "");
  const { path, values } = documentOf().list("height")[0] ?? { path: [], values: {} };
  return {
    id: `${STROKES} ${index}`,
    group: STROKES,
    table: stroke.isLayer ? "height" : STROKES,
    label: `${index + 1} · ${stroke.label}`,
    values,
    source: (key) => documentOf().source([...path, ...key.split(".")]),
    change: (changes, gesture) => {
      stroke = layerStroke(stroke.label, documentOf().change(path, changes));
      session.change({ strokes: strokes().with(index, stroke) }, gesture);
    },
    remove: () => session.change({ strokes: strokes().toSpliced(index, 1) }),
  };
}

function strokeItems(session: Session): Item[] {
  const { work, preview } = session.draft;
  return work.strokes.flatMap((stroke, index) => {
    const isListed = index >= work.strokes.length - MOST_STROKES_LISTED || stroke.isLayer || preview?.refuses(stroke);
    return isListed ? [strokeItem(session, stroke, index)] : [];
  });
}

export function listItems(session: Session, world: World | undefined, onRefused: () => void): Item[] {
  const { document } = session.draft;
  const items = [...session.liveEdits.map((edit) => liveItem(session, edit, onRefused)), ...strokeItems(session)];
  if (!document) return items;
  items.push({ ...recipeItem(session, "", [], document.values), label: "Seed and sea level" });
  for (const table of LISTS) {
    const own = document.list(table).map(({ path, values }) => recipeItem(session, table, path, values));
    const served = { surface: world?.surfaces, species: world?.species }[table];
    if (served) for (const item of own) item.id = `${table} named ${item.values.name}`;
    const inherited = (served ?? []).filter(({ name }) => !own.some(({ values }) => values.name === name));
    items.push(...inherited.map(({ name }) => inheritedItem(session, table, name)), ...own);
  }
  for (const { path, values } of document.list("roads"))
    items.push({ ...recipeItem(session, "roads", path, values), group: "settlement", label: "Roads between them" });
  return items;
}
