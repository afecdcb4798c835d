// The things that can be selected and changed: a recipe's tables, and live edits.
import type { Edit } from "terrane/v1/edit_service_pb";
import type { World } from "terrane/v1/world_service_pb";
import type { Session } from "./session";
import { type Changes, type Path, type Table, TomlDocument, toToml } from "./toml_document";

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

export const LISTS = ["height", "biome", "surface", "species"];
export const LIVE = "live";

function labelOf({ name, shape, image, type, template }: Table): string {
  const own = String(name ?? image ?? template ?? "");
  return (
    [own, ...[shape, type].filter((word) => !own.startsWith(String(word)))].filter(Boolean).join(" · ") || "unnamed"
  );
}

function recipeItem(session: Session, table: string, path: Path, values: Table): Item {
  const document = (): TomlDocument => session.draft.document!;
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
    const found = session.draft.document!.list(table).find(({ values }) => values.name === name);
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
      if (!own())
        session.changeRecipe(session.draft.document!.insert(table, Infinity, { name: toToml(name) }), gesture);
      own()!.change(changes, gesture, settled);
    },
  };
}

function liveItem(session: Session, { id, toml, images }: Edit): Item {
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
      void session.applyLive({
        case: "change",
        value: { id, content: { form: { case: "toml", value: document.text }, images } },
      });
    },
    remove: () => void session.applyLive({ case: "remove", value: { choice: { case: "id", value: id } } }),
  };
}

export function listItems(session: Session, world?: World): Item[] {
  const { document } = session.draft;
  const items = session.liveEdits.map((edit) => liveItem(session, edit));
  if (!document) return items;
  items.push({ ...recipeItem(session, "", [], document.values), label: "Seed and sea level" });
  for (const table of LISTS) {
    const own = document.list(table).map(({ path, values }) => recipeItem(session, table, path, values));
    const served = { surface: world?.surfaces, species: world?.species }[table];
    if (served) for (const item of own) item.id = `${table} named ${item.values.name}`;
    const inherited = (served ?? []).filter(({ name }) => !own.some(({ values }) => values.name === name));
    items.push(...inherited.map(({ name }) => inheritedItem(session, table, name)), ...own);
  }
  return items;
}
