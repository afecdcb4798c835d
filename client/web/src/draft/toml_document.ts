// Changes a TOML text in place, so that its comments, order and spacing stay.
import { type AST, getStaticTOMLValue, parseTOML } from "toml-eslint-parser";

export type Path = (string | number)[];
export type Value = string | number | boolean | Value[] | Table;
export interface Table {
  [key: string]: Value | undefined;
}
/** TOML source for each key to set, and undefined for each to remove. Keys may be dotted. */
export type Changes = Record<string, string | undefined>;

type Holder = AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable;

export function toToml(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(toToml).join(", ")}]`;
  if (value === Infinity || value === -Infinity) return value < 0 ? "-inf" : "inf";
  if (typeof value !== "object") return JSON.stringify(value);
  const pairs = Object.entries(value).map(
    ([key, item]) => `${/^[\w-]+$/.test(key) ? key : toToml(key)} = ${toToml(item!)}`,
  );
  return `{ ${pairs.join(", ")} }`;
}

export const isTable = (value: unknown): value is Table =>
  typeof value === "object" && !Array.isArray(value) && !(value instanceof Date);

export const sourcesOf = (values: Table): Changes =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [key, toToml(value!)]));

export function valueAt(table: Table, path: Path): Value | undefined {
  return path.reduce<Value | undefined>((holder, part) => (holder as Table | undefined)?.[part], table);
}

export function tableText(list: string, keys: Changes): string {
  return `[[${list}]]\n${Object.entries(keys)
    .map(([key, source]) => `${key} = ${source}\n`)
    .join("")}`;
}

/** Immutable. Each change gives a new text. */
export class TomlDocument {
  readonly values: Table;
  private readonly nodes = new Map<string, Holder | AST.TOMLContentNode>();
  private readonly headers: AST.TOMLTable[] = [];

  /** Throws if the text is not TOML. */
  constructor(readonly text: string) {
    const program = parseTOML(text);
    this.values = getStaticTOMLValue(program) as Table;
    this.index(program.body[0], []);
  }

  /** The tables of a list, also where one is written as a plain table. */
  list(name: string): { path: Path; values: Table }[] {
    const found = this.values[name];
    if (isTable(found)) return [{ path: [name], values: found }];
    if (!Array.isArray(found) || !found.every(isTable)) return [];
    return found.map((values, index) => ({ path: [name, index], values }));
  }

  /** As it is written, except that a table with a header or of dotted keys is given inline. */
  source(path: Path): string | undefined {
    const node = this.node(path);
    if (node && node.type !== "TOMLTable") return this.text.slice(...node.range);
    const value = valueAt(this.values, path);
    return value === undefined ? undefined : toToml(value);
  }

  lineOf(path: Path): number | undefined {
    return this.node(path)?.loc.start.line;
  }

  change(table: Path, changes: Changes): string {
    return Object.entries(changes).reduce((text, [key, source]) => {
      const document = text === this.text ? this : new TomlDocument(text);
      const path = [...table, ...key.split(".")];
      return source === undefined ? document.remove(path) : document.set(path, source);
    }, this.text);
  }

  /** Adds a table to a list, before the one at `index` or else last. */
  insert(list: string, index: number, keys: Changes): string {
    const node = this.node([list]);
    if (node?.type === "TOMLValue")
      throw new Error(`Mend the recipe's "${list}" first, which is not a list of tables.`);
    if (node?.type === "TOMLArray") {
      const inline = `{ ${Object.entries(keys)
        .map(([key, source]) => `${key} = ${source}`)
        .join(", ")} }`;
      const [next, last] = [node.elements[index], node.elements.at(-1)];
      if (next) return this.splice(next.range[0], next.range[0], `${inline}, `);
      const at = last?.range[1] ?? node.range[0] + 1;
      return this.splice(at, at, last ? `, ${inline}` : inline);
    }
    if (node?.type === "TOMLTable" || node?.type === "TOMLInlineTable") {
      const [start, end] = node.type === "TOMLTable" ? node.key.range : node.range;
      const listed = node.type === "TOMLTable" ? `[${list}]` : `[${this.text.slice(start, end)}]`;
      return new TomlDocument(this.splice(start, end, listed)).insert(list, index, keys);
    }
    const tables = this.list(list);
    if (index < tables.length) {
      const [start] = this.extent(tables[index].path);
      return this.splice(start, start, `${tableText(list, keys)}\n`);
    }
    const end = tables.length > 0 ? this.extent(tables.at(-1)!.path)[1] : this.text.length;
    return this.splice(end, end, `${this.text[end - 1] === "\n" ? "" : "\n"}\n${tableText(list, keys)}`);
  }

  remove(path: Path): string {
    const node = this.node(path);
    const part = !node && this.firstWithin(path);
    if (part) return new TomlDocument(this.remove(part)).remove(path);
    if (!node || node.type === "TOMLTopLevelTable") return this.text;
    if (node.type === "TOMLTable") {
      const [start, end] = this.extent(path);
      return this.splice(this.text.slice(0, start).endsWith("\n\n") ? start - 1 : start, end, "");
    }
    const item = node.parent.type === "TOMLKeyValue" ? node.parent : node;
    const owner = item.parent;
    if (owner.type !== "TOMLInlineTable" && owner.type !== "TOMLArray") {
      const isLast = !this.text.slice(item.range[1], this.endOfLine(item.range[1])).includes("#");
      return this.splice(item.range[0], isLast ? this.endOfLine(item.range[1]) : item.range[1], "");
    }
    const after = /^\s*,[ \t]*/.exec(this.text.slice(item.range[1]))?.[0];
    const before = after ? "" : /,\s*$/.exec(this.text.slice(0, item.range[0]))?.[0];
    return this.splice(item.range[0] - (before?.length ?? 0), item.range[1] + (after?.length ?? 0), "");
  }

  /** Exchanges a list's table with the one after it, comments and all. */
  swapWithNext(list: string, index: number): string {
    const [[start, end], [nextStart, nextEnd]] = [index, index + 1].map((at) => this.extent([list, at]));
    const text = this.text + "\n";
    const next = text.slice(nextStart, text[end - 1] === "\n" && text[nextEnd - 1] !== "\n" ? nextEnd + 1 : nextEnd);
    return this.splice(start, nextEnd, next + text.slice(end, nextStart) + text.slice(start, end));
  }

  private set(path: Path, source: string): string {
    const existing = this.node(path);
    if (existing ? existing.type === "TOMLTable" : this.firstWithin(path))
      return new TomlDocument(this.remove(path)).set(path, source);
    if (existing) return this.splice(...existing.range, source);
    let depth = path.length - 1;
    while (!this.node(path.slice(0, depth))) --depth;
    const holder = this.node(path.slice(0, depth))!;
    // A value of the wrong kind gives way to the table that it should be.
    if (!("body" in holder)) return new TomlDocument(this.splice(...holder.range, "{}")).set(path, source);
    const pair = `${path.slice(depth).join(".")} = ${source}`;
    const last = holder.body.findLast(({ type }) => type === "TOMLKeyValue");
    if (holder.type === "TOMLInlineTable") {
      return last
        ? this.splice(last.range[1], last.range[1], `, ${pair}`)
        : this.splice(...holder.range, `{ ${pair} }`);
    }
    const at = last || holder.type === "TOMLTable" ? this.endOfLine((last ?? holder).range[1]) : 0;
    return this.splice(at, at, `${at > 0 && this.text[at - 1] !== "\n" ? "\n" : ""}${pair}\n`);
  }

  /** A table's text: with a header, that is the comment lines above it and the tables under it too. */
  private extent(path: Path): [number, number] {
    const node = this.node(path)!;
    if (node.type !== "TOMLTable") return node.range;
    const after = this.headers.slice(this.headers.indexOf(node));
    const outside = after.findIndex(({ resolvedKey }) => path.some((part, i) => resolvedKey[i] !== part));
    const lines = this.text.slice(0, node.range[0]).split("\n");
    let start = node.range[0] - lines.pop()!.length;
    while (lines.at(-1)?.trimStart().startsWith("#")) start -= lines.pop()!.length + 1;
    return [start, this.endOfLine(after.at(outside < 0 ? -1 : outside - 1)!.range[1])];
  }

  private index(node: Holder | AST.TOMLContentNode, path: Path): void {
    this.nodes.set(JSON.stringify(path), node);
    if (node.type === "TOMLArray") node.elements.forEach((item, index) => this.index(item, [...path, index]));
    if (node.type === "TOMLTable") this.headers.push(node);
    for (const item of "body" in node ? node.body : []) {
      if (item.type === "TOMLTable") this.index(item, item.resolvedKey);
      else this.index(item.value, [...path, ...getStaticTOMLValue(item.key)]);
    }
  }

  private node(path: Path): Holder | AST.TOMLContentNode | undefined {
    return this.nodes.get(JSON.stringify(path));
  }

  /** A table that is written as dotted keys has no node but theirs. */
  private firstWithin(path: Path): Path | undefined {
    const start = `${JSON.stringify(path).slice(0, -1)},`;
    const found = [...this.nodes.keys()].find((key) => key.startsWith(start));
    return found === undefined ? undefined : JSON.parse(found);
  }

  private endOfLine(at: number): number {
    return this.text.indexOf("\n", at) + 1 || this.text.length;
  }

  private splice(start: number, end: number, text: string): string {
    return this.text.slice(0, start) + text + this.text.slice(end);
  }
}
