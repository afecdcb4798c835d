import { type Edit, EditService } from "terrane/v1/edit_service_pb";
import { WorldAdminService } from "terrane/v1/world_admin_service_pb";
import { callForAll, change, Code, hasCode, NEWEST } from "../api/calls";
import { notify } from "../ui/status";
import { author, randomTag } from "./author";
import type { Draft } from "./draft";
import { TomlDocument } from "./toml_document";
import { adding, imageList, type Operation, type Recipe, sameRecipe, type Stroke, type Work } from "./work";

/** Marks the live layers that the viewer made, which are those that it lists. */
export const LAYER_TAG = "viewer";
export const BRUSH_TAG = "brush";

/** A change to the draft, or a live one that the server undoes. Those of one gesture are a single step. */
type Step = { gesture?: unknown } & ({ before: Work; after: Work } | { liveAuthor: string; revisions: number });

/** The first revision of some world that has a change. */
export interface Landing {
  world: string;
  revision: bigint;
}

/**
 * All that one page changes in one world, under one undo history. That starts empty, and publishing empties it.
 * Fires "edits" when the live edits change, and "steps" when the history does.
 */
export class Session extends EventTarget {
  liveEdits: Edit[] = [];
  /** The server keeps an undo history for each author, and no other page's may get into this one's. */
  private readonly tag = randomTag() + randomTag();
  private done: Step[] = [];
  private undone: Step[] = [];
  private queue: Promise<unknown> = Promise.resolve();

  constructor(readonly draft: Draft) {
    super();
  }

  get canUndo(): boolean {
    return this.done.length > 0;
  }

  get canRedo(): boolean {
    return this.undone.length > 0;
  }

  /** Throws while the text is not TOML. */
  get document(): TomlDocument {
    if (!this.draft.document) throw new Error("Mend the recipe's text first.");
    return this.draft.document;
  }

  change(changes: Partial<Work>, gesture?: unknown): void {
    const [before, last] = [this.draft.work, this.done.at(-1)];
    const after = { ...before, ...changes };
    if (gesture !== undefined && last?.gesture === gesture && "after" in last) last.after = after;
    else this.record({ before, after, gesture });
    this.draft.set(after);
  }

  /** `images` are the hashes of new or replaced files, by their paths. */
  changeRecipe(text: string, gesture?: unknown, images: [string, string][] = []): void {
    const { recipe } = this.draft.work;
    if (text === recipe.text && images.length === 0) return;
    this.change({ recipe: { text, images: new Map([...recipe.images, ...images]) } }, gesture);
  }

  /** A stroke that cannot go live is kept in the draft. */
  async addStroke(stroke: Stroke, live: boolean, gesture: unknown): Promise<Landing> {
    try {
      if (live) return await this.inTurn(() => this.sendLive(adding(stroke), BRUSH_TAG, gesture));
    } catch (error) {
      notify(`The stroke is in the draft, since it could not go live. ${(error as Error).message}`);
    }
    this.change({ strokes: [...this.draft.work.strokes, stroke] }, gesture);
    return this.inPreview();
  }

  /** Waits until the preview has the draft as it is now. */
  async inPreview(): Promise<Landing> {
    await this.draft.sync();
    const { preview, world, revision } = this.draft;
    return { world: preview?.name ?? world, revision: preview?.revision ?? revision.number };
  }

  /** Returns the id of the edit that it added, if any. */
  async applyLive(operation: Operation["operation"]): Promise<bigint | undefined> {
    return (await this.inTurn(() => this.sendLive({ operation }, LAYER_TAG))).id;
  }

  /** Publishes one change to the published recipe, and none of the draft's. Call it in turn. */
  async putLive(alter: (recipe: Recipe) => Promise<Recipe>, gesture: unknown): Promise<Landing> {
    const { draft } = this;
    await this.catchUp();
    const [expectedRevision, recipe, liveAuthor] = [draft.revision, await alter(draft.published), this.liveAuthor];
    const { revision, unchanged } = await change(WorldAdminService.method.putWorld, {
      world: draft.world,
      recipe: draft.withLineEndings(recipe.text),
      images: imageList(recipe),
      options: { author: liveAuthor, tag: BRUSH_TAG, expectedRevision },
    });
    if (!unchanged) await this.recordLive(liveAuthor, gesture);
    return { world: draft.world, revision: revision!.number };
  }

  /** With `draftOnly` it stops short of what players see, as it should for a key that is held down. */
  undo(draftOnly = false): Promise<void> {
    return this.inTurn(() => this.retrace(this.done, this.undone, "undo", draftOnly));
  }

  redo(draftOnly = false): Promise<void> {
    return this.inTurn(() => this.retrace(this.undone, this.done, "redo", draftOnly));
  }

  forgetSteps(): void {
    [this.done, this.undone] = [[], []];
    this.dispatchEvent(new Event("steps"));
  }

  /** For when the published world has been replaced under them. */
  forgetLiveSteps(): void {
    [this.done, this.undone] = [this.done, this.undone].map((steps) => steps.filter((step) => "after" in step));
    this.dispatchEvent(new Event("steps"));
  }

  /** Catches up, and tells of a recipe that somebody else has published. */
  refresh(): Promise<void> {
    return this.inTurn(async () => {
      const { world, published, revision } = this.draft;
      await this.catchUp();
      if (sameRecipe(published, this.draft.published)) return;
      const pages = await callForAll(EditService.method.listRevisions, { world, after: revision.number, limit: 1000 });
      const last = pages.flatMap(({ revisions }) => revisions).findLast(({ changedRecipe }) => changedRecipe);
      notify(`${last?.author || "Somebody"} has published another recipe. History has the ones before it.`);
    });
  }

  async catchUp(alter?: (work: Work) => Work): Promise<void> {
    if (await this.draft.refresh(alter)) await this.listLiveEdits();
  }

  async listLiveEdits(): Promise<void> {
    const request = { world: this.draft.world, revision: NEWEST, tag: LAYER_TAG };
    const replies = await callForAll(EditService.method.listEdits, request);
    this.liveEdits = replies.flatMap(({ edits }) => edits).filter(({ kind }) => kind.startsWith("height."));
    this.dispatchEvent(new Event("edits"));
  }

  /** Calls that read or change the published world run one after another. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => {});
    // A promise of its own, since the queue's handler would hide a failure that nobody awaits.
    return result.then((value) => value);
  }

  private get liveAuthor(): string {
    return `${author()} (${this.tag})`;
  }

  private async sendLive(operation: Operation, tag: string, gesture?: unknown): Promise<Landing & { id?: bigint }> {
    const [{ world }, { liveAuthor }] = [this.draft, this];
    const request = { world, options: { author: liveAuthor, tag }, operations: [operation] };
    const { added, revision } = await change(EditService.method.applyEdits, request);
    await this.recordLive(liveAuthor, gesture);
    return { world, revision: revision!.number, id: added[0]?.id };
  }

  private async recordLive(liveAuthor: string, gesture: unknown): Promise<void> {
    const last = this.done.at(-1);
    if (gesture !== undefined && last?.gesture === gesture && "revisions" in last) ++last.revisions;
    else this.record({ liveAuthor, revisions: 1, gesture });
    await this.catchUp().catch(() => {}); // The change is made, whatever becomes of this.
  }

  private record(step: Step): void {
    this.done.push(step);
    this.undone = [];
    this.dispatchEvent(new Event("steps"));
  }

  private async retrace(from: Step[], to: Step[], way: "undo" | "redo", draftOnly: boolean): Promise<void> {
    const step = from.at(-1);
    if (!step)
      return notify(
        way === "undo" ? "Nothing more to undo here. History can take back what is published." : "Nothing to redo.",
      );
    if ("after" in step) {
      this.draft.set(way === "undo" ? step.before : step.after);
    } else {
      if (draftOnly) return;
      await this.retraceLive(step, way);
    }
    step.gesture = undefined;
    // A change may have been made while the server was asked.
    if (from.includes(step)) from.splice(from.lastIndexOf(step), 1);
    to.push(step);
    this.dispatchEvent(new Event("steps"));
    if (!("after" in step)) await this.catchUp();
  }

  private async retraceLive(step: { liveAuthor: string; revisions: number }, way: "undo" | "redo"): Promise<void> {
    const request = { world: this.draft.world, options: { author: step.liveAuthor } };
    try {
      for (let count = 0; count < step.revisions; ++count)
        await (way === "undo" ? change(EditService.method.undo, request) : change(EditService.method.redo, request));
    } catch (error) {
      const advice = hasCode(error, Code.failedPrecondition) ? " History can restore any revision." : "";
      throw new Error(`Could not ${way} the live edit: ${(error as Error).message}${advice}`);
    }
    notify(`${way === "undo" ? "Took back" : "Redid"} a live edit. Players see that now.`);
  }
}
