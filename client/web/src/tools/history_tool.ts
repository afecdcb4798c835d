import { ChangeKind, EditService, type RevisionInfo } from "terrane/v1/edit_service_pb";
import { WorldAdminService } from "terrane/v1/world_admin_service_pb";
import { call, callForAll, exactly } from "../api/calls";
import { dropPreview, forkPreview } from "../api/previews";
import { author, setAuthor } from "../draft/author";
import { differences, readState, restoreEdits, restoreRecipe } from "../draft/restoring";
import type { Session } from "../draft/session";
import { summarizeChanges } from "../draft/toml_merge";
import { recipeOf } from "../draft/work";
import { ask, counted } from "../ui/ask";
import { button, element, labelled } from "../ui/dom";
import { notify } from "../ui/status";
import type { Bench, Tool } from "./tool";

const PAGE = 30;

function describe({ revision, kind, tag, reverted, changedRecipe, added, changed, removed }: RevisionInfo): string {
  const parts = [
    kind === ChangeKind.UNDO && `undid ${reverted}`,
    kind === ChangeKind.REDO && `redid what ${reverted} undid`,
    changedRecipe && (revision!.number === 1n ? "made the world" : "changed the recipe"),
    added > 0 && `added ${counted(added, "edit")}`,
    changed > 0 && `changed ${counted(changed, "edit")}`,
    removed > 0 && `removed ${counted(removed, "edit")}`,
  ];
  return parts.filter(Boolean).join(", ") + (tag ? ` (${tag})` : "");
}

/** Lists a world's revisions, shows any of them, and restores it. */
export class HistoryTool implements Tool {
  readonly hint = "Pick a revision to see the world as it was. Players see no change until you restore one.";
  readonly panel = element("div", { id: "history" });
  private readonly list = element("ol");
  private readonly world: string;
  /** What each revision did to the recipe, by its hash. */
  private readonly summaries = new Map<string, Promise<string>>();
  private revisions: RevisionInfo[] = [];
  private limit = PAGE;
  private picked?: RevisionInfo;
  private fork?: string;

  constructor(private readonly bench: Bench) {
    const { view, editor, signal } = bench;
    this.world = view.options.world;
    const name = element("input", { id: "author", value: author(), maxLength: 60 });
    name.onchange = () => setAuthor(name.value);
    this.panel.append(labelled("Your name", name), this.list);
    editor.session?.addEventListener("edits", () => this.load(), { signal });
    // A change to the draft is made to be seen.
    editor.session?.addEventListener("steps", () => this.pick(undefined), { signal });
    void this.load();
  }

  leave(): void {
    void this.pick(undefined);
  }

  private async load(): Promise<void> {
    const pages = await callForAll(EditService.method.listRevisions, { world: this.world, limit: this.limit });
    this.revisions = pages.flatMap(({ revisions }) => revisions).reverse();
    this.show();
  }

  private show(): void {
    const older = button("Older revisions", "", () => {
      this.limit *= 4;
      return this.load();
    });
    const rows = this.revisions.map((info, index) => this.row(info, index));
    this.list.replaceChildren(...rows, ...(rows.length === this.limit ? [older] : []));
  }

  private row(info: RevisionInfo, index: number): HTMLElement {
    const isPicked = info.revision!.hash === this.picked?.revision!.hash;
    const when = new Date(Number(info.createTime)).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const what = element("span", {}, describe(info));
    const head = button("", "See the world as it was then", () => this.pick(isPicked ? undefined : info));
    head.append(
      element("b", {}, `${info.revision!.number} · ${info.author || "somebody"}`),
      element("small", {}, when),
      what,
    );
    if (info.changedRecipe && (index < PAGE || isPicked))
      void this.summaryOf(info).then((summary) => summary && what.append(`: ${summary}`));
    const row = element("li", { className: isPicked ? "selected" : "" }, head);
    if (isPicked && index > 0) {
      const restore = button("Restore", "Make the world like this again", () => {
        const session = this.bench.editor.session!;
        return session.inTurn(() => this.restore(session, info));
      });
      row.append(Object.assign(restore, { id: "restore", className: "primary" }));
    }
    return row;
  }

  /** Empty for the oldest revision that there is. */
  private summaryOf({ revision }: RevisionInfo): Promise<string> {
    const textAt = async (number: bigint): Promise<string> => {
      const request = { world: this.world, revision: exactly({ ...revision!, number, hash: "" }) };
      return recipeOf(await call(WorldAdminService.method.getRecipe, request)).text;
    };
    const summarize = async (): Promise<string> =>
      revision!.number === 1n
        ? ""
        : summarizeChanges(await textAt(revision!.number - 1n), await textAt(revision!.number));
    if (!this.summaries.has(revision!.hash))
      this.summaries.set(
        revision!.hash,
        summarize().catch(() => ""),
      );
    return this.summaries.get(revision!.hash)!;
  }

  private async pick(info: RevisionInfo | undefined): Promise<void> {
    this.picked = info;
    const fork = info && (await forkPreview(this.world, info.revision));
    if (info !== this.picked) return dropPreview(fork);
    dropPreview(this.fork);
    this.bench.view.showPast((this.fork = fork));
    this.show();
  }

  private async restore(session: Session, { revision }: RevisionInfo): Promise<void> {
    const { world } = this;
    await session.catchUp();
    const [now, then] = await Promise.all([session.draft.revision, revision!].map((at) => readState(world, at)));
    const { later, changed, gone } = differences(now, then);
    const effects = [
      later.length > 0 && `removes ${counted(later.length, "later edit")}, whoever made them`,
      changed.length > 0 && `changes ${counted(changed.length, "edit")} back`,
      gone.length > 0 && `brings back ${counted(gone.length, "edit")}`,
    ].filter(Boolean);
    const body = ["Players see it at once. It makes new revisions, so the present one can be restored in turn."];
    if (effects.length > 0) body.push(`Restoring the edits too ${effects.join("; ")}.`);
    const choices = effects.length > 0 ? ["Only the recipe", "Recipe and edits"] : ["Restore"];
    const choice = await ask(`Restore revision ${revision!.number}?`, body, choices);
    if (!choice) return;
    const tag = `restores ${revision!.number}`;
    session.forgetLiveSteps();
    await restoreRecipe(world, now, then, tag);
    if (choice !== "Only the recipe") await restoreEdits(world, now, then, tag);
    await session.catchUp();
    await this.pick(undefined);
    notify(`Restored revision ${revision!.number}. Players see it now.`);
  }
}
