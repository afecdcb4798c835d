// Keeps drafts in the browser, so that they outlast their tabs. Each open tab has its own.
import { createStore, del, get, keys, set } from "idb-keyval";
import { newRequestId } from "../api/calls";
import type { Work } from "./work";

const ROLL_CALL_MILLISECONDS = 400;

export interface SavedDraft {
  work: Work;
  /** By SHA-256. The server deletes an image that no world uses. */
  files: Map<string, Blob>;
}

type Key = [world: string, openedAt: number, id: string];

const store = createStore("terrane", "drafts");
const tabs = new BroadcastChannel("terrane drafts");
const held = new Set<string>();
tabs.addEventListener("message", ({ data }) => data === "roll call" && tabs.postMessage([...held]));

async function heldByOtherTabs(): Promise<Set<string>> {
  const ids = new Set<string>();
  const signal = AbortSignal.timeout(ROLL_CALL_MILLISECONDS);
  tabs.addEventListener("message", ({ data }) => Array.isArray(data) && data.forEach((id) => ids.add(id)), { signal });
  tabs.postMessage("roll call");
  await new Promise((resolve) => (signal.onabort = resolve));
  return ids;
}

/** Where one tab keeps its draft of one world. */
export class DraftSlot {
  private readonly key: Key;
  private wanted?: SavedDraft;
  private stored?: SavedDraft;
  private writing: Promise<void> = Promise.resolve();

  constructor(world: string) {
    this.key = [world, Date.now(), newRequestId()];
    held.add(this.key[2]);
  }

  /** Takes over the draft that this tab had before a reload, or else the newest that a closed tab has left. */
  async adopt(): Promise<SavedDraft | undefined> {
    const [world, , id] = this.key;
    const own = sessionStorage.getItem(`draft of ${world}`);
    sessionStorage.setItem(`draft of ${world}`, id);
    const all = (await keys<Key>(store)).filter(([name]) => name === world);
    const taken = all.length > 0 ? await heldByOtherTabs() : undefined;
    const left = all.filter((key) => !taken!.has(key[2]) && !held.has(key[2]));
    const key = left.find((one) => one[2] === own) ?? left.at(-1);
    if (!key) return undefined;
    const saved = await get<SavedDraft>(key, store);
    await this.save(saved);
    await del(key, store);
    return saved;
  }

  /** Undefined deletes it. Of several calls during one write, only the last makes another. */
  save(draft: SavedDraft | undefined): Promise<void> {
    this.wanted = draft;
    const write = async (): Promise<void> => {
      const { wanted } = this;
      if (wanted !== this.stored) await (wanted ? set(this.key, wanted, store) : del(this.key, store));
      this.stored = wanted;
    };
    return (this.writing = this.writing.then(write, write));
  }

  /** Leaves the draft for any tab to take. */
  async release(): Promise<void> {
    await this.writing.finally(() => held.delete(this.key[2]));
  }
}
