// Merges two changes to one TOML text, table by table and key by key. A merge of lines would take two new layers at
// one place for a conflict, or shuffle their lines together.
import { cutIntoParts, type Part } from "./toml_parts";

const MOST_CHANGES_NAMED = 4;

export interface Conflict {
  /** Such as `height "hills" › amplitude`. */
  place: string;
  /** Each is empty if that side removed it. */
  mine: string;
  theirs: string;
}
export type Side = "mine" | "theirs";
export type Resolve = (conflict: Conflict) => Side;

/** In the order of the text. */
type Listed = Map<string, Part>;

const same = (a?: Part, b?: Part): boolean => a?.text.trim() === b?.text.trim();
const titleOf = ({ kind, name }: Part): string => [kind, name && JSON.stringify(name)].filter(Boolean).join(" ");
const within = (place: string, title: string): string => [place, title].filter(Boolean).join(" › ");

function likeness(a: Part, b: Part): number {
  return a.inner!.parts.filter((one) => b.inner!.parts.some((other) => same(one, other))).length;
}

/** Gives each part an id. An unnamed table that has been changed takes that of the one in `base` most like it. */
function listParts(parts: Part[], base: Listed = new Map()): Listed {
  const counts = new Map<string, number>();
  const ids = parts.map(({ kind, name, text }) => {
    const id = JSON.stringify([kind, name ?? [text.trim()]]);
    return id + counts.set(id, (counts.get(id) ?? 0) + 1).get(id);
  });
  const kept = new Set(ids);
  const gone = new Map([...base].filter(([id, { name }]) => name === undefined && !kept.has(id)));
  const pairs = parts.flatMap((part, index) =>
    part.name !== undefined || base.has(ids[index])
      ? []
      : [...gone]
          .filter(([, old]) => old.kind === part.kind)
          .map(([id, old]) => ({ index, id, score: likeness(old, part) })),
  );
  for (const { index, id } of pairs.sort((a, b) => b.score - a.score)) {
    if (!base.has(ids[index]) && gone.delete(id)) ids[index] = id;
  }
  return new Map(parts.map((part, index) => [ids[index], part]));
}

/** The order of `first`, with each id that only `second` has after the one that it follows there. */
function interleave(first: Listed, second: Listed): string[] {
  const following = new Map<string | undefined, string[]>();
  let anchor: string | undefined;
  for (const id of second.keys()) {
    if (first.has(id)) anchor = id;
    else if (!following.get(anchor)?.push(id)) following.set(anchor, [id]);
  }
  const order: string[] = [];
  let waiting = following.get(undefined) ?? [];
  for (const id of first.keys()) {
    if (second.has(id)) {
      order.push(...waiting);
      waiting = following.get(id) ?? [];
    }
    order.push(id);
  }
  return [...order, ...waiting];
}

function mergeOrder(base: Listed, mine: Listed, theirs: Listed, place: string, resolve: Resolve): string[] {
  const shared = (list: Listed): string[] =>
    [...list.keys()].filter((id) => base.has(id) && mine.has(id) && theirs.has(id));
  const [before, myOrder, theirOrder] = [base, mine, theirs].map((list) => shared(list).join());
  const titles = (list: Listed): string => [...list.values()].map(titleOf).join("\n");
  const keepsMine =
    myOrder !== before &&
    myOrder !== theirOrder &&
    (theirOrder === before ||
      resolve({ place: within(place, "the order"), mine: titles(mine), theirs: titles(theirs) }) === "mine");
  return keepsMine ? interleave(mine, theirs) : interleave(theirs, mine);
}

function mergePart([base, mine, theirs]: (Part | undefined)[], outer: string, resolve: Resolve): Part | undefined {
  if (same(mine, base)) return theirs;
  if (same(theirs, base) || same(theirs, mine)) return mine;
  const place = within(outer, titleOf((mine ?? theirs)!));
  // One may have a header where the other is inline, or be a list where the other is a table.
  const form = (part?: Part): string | undefined =>
    part?.inner && (part.hasHeader ? "" : (part.inner.open.at(-1) ?? ""));
  if (form(mine) === undefined || form(mine) !== form(theirs)) {
    const [myText, theirText] = [mine, theirs].map((part) => part?.text.trim() ?? "");
    return resolve({ place, mine: myText, theirs: theirText }) === "mine" ? mine : theirs;
  }
  const [open, close] = (["open", "close"] as const).map((end) => {
    const texts = [base, mine, theirs].map((part) => part?.inner && { kind: "comment", text: part.inner[end] });
    return mergePart(texts, place, resolve)!.text;
  });
  const before = listParts(base?.inner?.parts ?? []);
  const [myList, theirList] = [mine, theirs].map((part) => listParts(part!.inner!.parts, before));
  const parts = mergeOrder(before, myList, theirList, place, resolve)
    .flatMap((id) => mergePart([before.get(id), myList.get(id), theirList.get(id)], place, resolve) ?? [])
    .sort((a, b) => Number(!!a.hasHeader) - Number(!!b.hasHeader));
  const middle = parts.map(({ text }) => text).join("");
  return { ...mine!, text: open + (mine!.inner!.lacksLastComma ? middle.replace(/,$/, "") : middle) + close };
}

/** `resolve` is asked about each conflict. Throws unless `mine` is TOML. */
export function mergeToml(base: string, mine: string, theirs: string, resolve: Resolve): string {
  const myParts = cutIntoParts(mine);
  try {
    const { text } = mergePart([cutIntoParts(base), myParts, cutIntoParts(theirs)], "", resolve)!;
    return cutIntoParts(text).text;
  } catch {
    // Such as a key that one side has made a table.
    return resolve({ place: "the whole recipe", mine, theirs }) === "mine" ? mine : theirs;
  }
}

/** Such as `+ height "hill", − biome forest, seed`: the first few parts that are added, removed or changed. */
export function summarizeChanges(before: string, after: string): string {
  const old = listParts(cutIntoParts(before).inner!.parts);
  const now = listParts(cutIntoParts(after).inner!.parts, old);
  const changes = [...new Map([...old, ...now])]
    .filter(([id]) => !same(old.get(id), now.get(id)))
    .map(([id, part]) => `${old.has(id) ? (now.has(id) ? "" : "− ") : "+ "}${titleOf(part)}`);
  return changes.slice(0, MOST_CHANGES_NAMED).join(", ") + (changes.length > MOST_CHANGES_NAMED ? ", …" : "");
}
