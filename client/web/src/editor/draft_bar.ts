import { download } from "../draft/download";
import { mergePublished } from "../draft/merging";
import { publish } from "../draft/publishing";
import type { Session } from "../draft/session";
import { ask, counted } from "../ui/ask";
import { byId, isDialogOpen, isTyping } from "../ui/dom";
import { notify } from "../ui/status";
import type { View } from "../view";

/** What a tool has begun and not yet handed to the session, such as the points of a road. Undo takes that back first. */
export interface Unfinished {
  undo(): void;
  redo(): void;
}

/** The draft's state, and the buttons and keys that undo, merge, discard, publish and download it. */
export class DraftBar {
  private unfinished?: Unfinished;
  private isPublishing = false;

  constructor(
    private readonly view: View,
    private readonly session: () => Session | undefined,
  ) {
    const onClick = (id: string, act: (session: Session) => unknown): void => {
      byId(id).onclick = () => session() && act(session()!);
    };
    for (const way of ["undo", "redo"] as const) byId(way).onclick = () => this.retrace(way, false);
    onClick("merge", (one) => one.inTurn(() => mergePublished(one)));
    onClick("discard", (one) => this.discard(one));
    onClick("publish", (one) => this.publish(one));
    onClick("download", ({ draft }) => download(draft));
    addEventListener(
      "beforeunload",
      (event) => (session()?.draft.isChanged || this.unfinished) && event.preventDefault(),
    );
    addEventListener("keydown", (event) => {
      const key = event.key.toLowerCase();
      if (!(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y") || isDialogOpen()) return;
      const isInRecipe = event.target === byId("toml");
      if (!document.body.classList.contains("editing") || (isTyping(event) && !isInRecipe)) return;
      event.preventDefault();
      const way = key === "y" || event.shiftKey ? "redo" : "undo";
      void (isInRecipe ? session()?.[way](event.repeat) : this.retrace(way, event.repeat));
    });
  }

  setUnfinished(unfinished: Unfinished | undefined): void {
    this.unfinished = unfinished;
    this.show();
  }

  show(): void {
    const session = this.session();
    const { isChanged = false, isChecked = true, isBehind = false, errors = [] } = session?.draft ?? {};
    const enable = (id: string, enabled: unknown): boolean => (byId<HTMLButtonElement>(id).disabled = !enabled);
    enable("publish", isChanged && errors.length === 0 && !this.isPublishing);
    enable("discard", isChanged && !this.isPublishing);
    enable("undo", this.unfinished || session?.canUndo);
    enable("redo", this.unfinished || session?.canRedo);
    byId("merge").hidden = !isBehind;
    byId<HTMLTextAreaElement>("toml").readOnly = !session;
    const state = byId("draft-state");
    state.ariaBusy = String(!isChecked || this.isPublishing || (!session && !byId("edit").hidden));
    if (this.isPublishing) state.textContent = "Publishing";
    else if (errors.length > 0) state.textContent = "The draft has errors";
    else if (isBehind) state.textContent = "Behind a newer recipe";
    else state.textContent = isChanged ? "Only you see this" : "Published";
  }

  private retrace(way: "undo" | "redo", isHeldDown: boolean): unknown {
    return this.unfinished ? this.unfinished[way]() : this.session()?.[way](isHeldDown);
  }

  private async discard(session: Session): Promise<void> {
    const { changesRecipe, work } = session.draft;
    const parts = [
      changesRecipe && "your changes to the recipe",
      work.strokes.length > 0 && counted(work.strokes.length, "brush stroke"),
    ];
    const what = `This takes away ${parts.filter(Boolean).join(" and ")}. Undo can bring that back until you leave this world.`;
    if (await ask("Discard the draft?", [what], ["Discard"])) session.change(session.draft.unchanged);
  }

  private async publish(session: Session): Promise<void> {
    this.isPublishing = true;
    this.show();
    try {
      const world = await session.inTurn(() => publish(session));
      if (world === session.draft.world) notify("Published. Players see it now.");
      else if (world) await this.view.open({ ...this.view.options, world }, this.view.stage.pose, true);
    } catch (error) {
      notify(`What is not published is still in the draft. ${(error as Error).message}`);
    } finally {
      this.isPublishing = false;
      this.show();
    }
  }
}
