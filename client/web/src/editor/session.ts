import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Edit, type EditOperationSchema, EditService } from "terrane/v1/edit_service_pb";
import { callForAll, change } from "../api/calls";
import type { Draft } from "./draft";

/** Marks the live edits that the viewer made, which are those that it lists. */
const TAG = "viewer";

/** A change to the draft, or one that the server undoes. Those of one gesture are a single step. */
type Step = { base: string; before: string; after: string; gesture?: unknown } | "published";

function tabAuthor(): string {
  const author = sessionStorage.getItem("author") ?? `viewer-${Math.random().toString(36).slice(2, 10)}`;
  sessionStorage.setItem("author", author);
  return author;
}

/** All that one tab changes in one world, under one undo history. Fires "edits" when the live edits change. */
export class Session extends EventTarget {
  liveEdits: Edit[] = [];
  private readonly author = tabAuthor();
  private done: Step[] = [];
  private undone: Step[] = [];
  /** A new change ends what could be redone, though the server knows nothing of those to the draft. */
  private hasChanged = false;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(readonly draft: Draft) {
    super();
  }

  changeRecipe(after: string, gesture?: unknown): void {
    if (after === this.draft.text) return;
    const last = this.done.at(-1);
    if (gesture !== undefined && typeof last === "object" && last.gesture === gesture) last.after = after;
    else this.record({ base: this.draft.base, before: this.draft.text, after, gesture });
    this.draft.setText(after);
  }

  /** Returns the id of the edit that it added, if any. */
  applyLive(operation: MessageInitShape<typeof EditOperationSchema>["operation"]): Promise<bigint | undefined> {
    return this.inTurn(async () => {
      const { added } = await change(EditService.method.applyEdits, {
        world: this.draft.world,
        options: { author: this.author, tag: TAG },
        operations: [{ operation }],
      });
      this.record("published");
      await this.catchUp();
      return added[0]?.id;
    });
  }

  publish(mayReplace: () => boolean): Promise<boolean> {
    return this.inTurn(async () => {
      await this.catchUp();
      if (this.draft.isBehind && !mayReplace()) return false;
      const isNew = await this.draft.publish(this.author);
      this.done = this.done.filter((step) => step === "published");
      if (isNew) this.record("published");
      return true;
    });
  }

  /** Past the steps of this page, it goes on with what the tab did before it was reloaded. */
  undo(): Promise<void> {
    return this.inTurn(() => this.retrace(this.done, this.undone, "undo"));
  }

  redo(): Promise<void> {
    return this.inTurn(async () => {
      if (this.undone.length > 0 || !this.hasChanged) await this.retrace(this.undone, this.done, "redo");
    });
  }

  refresh(): Promise<void> {
    return this.inTurn(() => this.catchUp());
  }

  async listLiveEdits(): Promise<void> {
    const replies = await callForAll(EditService.method.listEdits, { world: this.draft.world, tag: TAG });
    this.liveEdits = replies.flatMap(({ edits }) => edits).filter(({ kind }) => kind.startsWith("height."));
    this.dispatchEvent(new Event("edits"));
  }

  private async catchUp(): Promise<void> {
    if (await this.draft.refresh()) await this.listLiveEdits();
  }

  private record(step: Step): void {
    this.done.push(step);
    this.undone = [];
    this.hasChanged = true;
  }

  private async retrace(from: Step[], to: Step[], way: "undo" | "redo"): Promise<void> {
    const step = from.at(-1) ?? "published";
    if (step === "published") {
      const request = { world: this.draft.world, options: { author: this.author } };
      await (way === "undo" ? change(EditService.method.undo, request) : change(EditService.method.redo, request));
    } else {
      step.gesture = undefined;
      this.draft.setText(way === "undo" ? step.before : step.after, step.base);
    }
    from.pop();
    to.push(step);
    if (step === "published") await this.catchUp();
  }

  /** Calls that read or change the published world run one after another. */
  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => {});
    return result;
  }
}
