// Cuts a TOML text into the parts that people add, change and remove: tables, their keys, and inline lists of tables.
import { type AST, getStaticTOMLValue, parseTOML } from "toml-eslint-parser";

export interface Part {
  /** Its key, and for an unnamed table of a list its type. */
  kind: string;
  /** What tells it from others of its kind. Undefined for an unnamed table of a list. */
  name?: string;
  /** With the comments above it. */
  text: string;
  /** A table with a header, which has to come after all plain keys. */
  hasHeader?: boolean;
  /** `text` is `open`, these and `close`. Inline parts each end with a comma, which the last may lack in `text`. */
  inner?: { open: string; parts: Part[]; close: string; lacksLastComma?: boolean };
}

/** The comma after an inline part, with any comment on its line. */
const COMMA = /(?:\s|#.*\n)*,(?:[ \t]*#.*\n)?/y;

const keyOf = (pair: AST.TOMLKeyValue): string => getStaticTOMLValue(pair.key).join(".");

function identify(list: string, body: AST.TOMLKeyValue[]): Pick<Part, "kind" | "name"> {
  const [name, type, template] = ["name", "type", "template"].map((key) => {
    const value = body.find((pair) => keyOf(pair) === key)?.value;
    return value?.type === "TOMLValue" ? String(value.value) : undefined;
  });
  return name === undefined ? { kind: `${list} ${type ?? template ?? ""}`.trim() } : { kind: list, name };
}

class Cutter {
  private at = 0;

  constructor(private readonly text: string) {}

  document(): Part {
    const { body } = parseTOML(this.text).body[0];
    const pairs = this.lines(body.filter((node) => node.type === "TOMLKeyValue"));
    const tables = this.tables(
      body.filter((node) => node.type === "TOMLTable"),
      [],
    );
    const inner = { open: "", parts: [...pairs, ...tables], close: this.upTo(this.text.length) };
    return { kind: "", name: "", text: this.text, inner };
  }

  /** Takes from the front of `waiting` the tables that lie within `parent`. */
  private tables(waiting: AST.TOMLTable[], parent: (string | number)[]): Part[] {
    const parts: Part[] = [];
    while (waiting.length > 0 && parent.every((step, i) => waiting[0].resolvedKey[i] === step)) {
      const { resolvedKey, kind, key, body } = waiting.shift()!;
      const list = resolvedKey
        .slice(parent.length)
        .filter((step) => typeof step === "string")
        .join(".");
      const start = this.at;
      const open = this.upTo(this.endOfLine(key.range[1]));
      const inner = {
        open,
        parts: [...this.lines(body), ...this.tables(waiting, resolvedKey)],
        close: "",
      };
      const identity = kind === "array" ? identify(list, body) : { kind: list, name: "" };
      parts.push({ ...identity, text: this.text.slice(start, this.at), hasHeader: true, inner });
    }
    return parts;
  }

  private lines(pairs: AST.TOMLKeyValue[]): Part[] {
    return pairs.map((pair) => this.value({ kind: keyOf(pair), name: "" }, pair.value, this.endOfLine(pair.range[1])));
  }

  private value(identity: Pick<Part, "kind" | "name">, node: AST.TOMLContentNode, end: number): Part {
    const text = this.text.slice(this.at, end);
    const tables =
      node.type === "TOMLArray" && node.elements.every((item) => item.type === "TOMLInlineTable") && node.elements;
    const items = node.type === "TOMLInlineTable" ? node.body : (tables as AST.TOMLInlineTable[] | false);
    if (!items) {
      this.at = end;
      return { ...identity, text };
    }
    const open = this.upTo(node.range[0] + 1);
    let lacksLastComma = true;
    const parts = items.map((item) => {
      COMMA.lastIndex = item.range[1];
      const comma = COMMA.exec(this.text)?.[0] ?? "";
      const part =
        item.type === "TOMLKeyValue"
          ? this.value({ kind: keyOf(item), name: "" }, item.value, item.range[1] + comma.length)
          : this.value(identify("", item.body), item, item.range[1] + comma.length);
      lacksLastComma = !comma;
      return comma
        ? part
        : { ...part, text: `${part.text},`, inner: part.inner && { ...part.inner, close: `${part.inner.close},` } };
    });
    return { ...identity, text, inner: { open, parts, close: this.upTo(end), lacksLastComma } };
  }

  private endOfLine(from: number): number {
    return this.text.indexOf("\n", from) + 1;
  }

  private upTo(end: number): string {
    return this.text.slice(this.at, (this.at = end));
  }
}

/** Throws if the text is not TOML. */
export function cutIntoParts(text: string): Part {
  return new Cutter(text.endsWith("\n") ? text : `${text}\n`).document();
}
