// The changes to a recipe that add, move and forbid settlements. Each gives the new text.
import { type Changes, TomlDocument, toToml } from "../draft/toml_document";
import type { Settlement } from "../scene/settlements";
import type { Place } from "../ui/markers";

/** These say where a table's settlements are, and mean nothing beside `at`. */
const SITING_KEYS = ["spacing", "max_slope", "prefers", "where", "forbid"];

const placeText = ({ x, z }: Place): string => toToml([Math.round(x), Math.round(z)]);

function tableOf(document: TomlDocument, { name, table }: Settlement): ReturnType<TomlDocument["list"]>[number] {
  const found = document.list("settlement").find(({ values }) => values.name === table);
  if (!found) throw new Error(`The draft no longer has the table "${table}", which ${name} comes from.`);
  return found;
}

/** The first of a recipe brings roads with it. */
export function withSettlementTable(document: TomlDocument, keys: Changes, at?: Place): string {
  const text = document.insert("settlement", Infinity, at ? { ...keys, at: placeText(at) } : keys);
  return "settlement" in document.values || "roads" in document.values ? text : `${text}\n[roads]\n`;
}

export function withoutSettlement(document: TomlDocument, settlement: Settlement): string {
  const { path, values } = tableOf(document, settlement);
  if (values.at) return document.remove(path);
  const forbidden = (Array.isArray(values.forbid) ? values.forbid : []).map(toToml);
  return document.change(path, { forbid: `[${[...forbidden, placeText(settlement.center)].join(", ")}]` });
}

/** One that the land chose is forbidden, and founded again by a table with this `name`. It keeps its own name. */
export function withSettlementMoved(
  document: TomlDocument,
  settlement: Settlement,
  to: Place,
  name: string,
  templates: string[],
): string {
  const { path, values } = tableOf(document, settlement);
  if (values.at) return document.change(path, { at: placeText(to) });
  const kept = Object.keys(values).filter((key) => !SITING_KEYS.includes(key));
  const keys = {
    ...Object.fromEntries(kept.map((key) => [key, document.source([...path, key])])),
    name: toToml(name),
    template: toToml(values.template ?? templates.find((one) => one === settlement.table) ?? templates[0]),
    called: toToml(settlement.name),
  };
  return withSettlementTable(new TomlDocument(withoutSettlement(document, settlement)), keys, to);
}
