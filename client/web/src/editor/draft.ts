import type { Revision } from "terrane/v1/common_pb";
import type { Problem } from "terrane/v1/common_pb";
import { type GetRecipeResponse, WorldAdminService } from "terrane/v1/world_admin_service_pb";
import { call, change, Code, hasCode } from "../api/calls";
import { TomlDocument } from "./toml_document";

const { deleteWorld, forkWorld, getRecipe, putWorld } = WorldAdminService.method;

/** "At least 0" has a replica ask its store first, so it knows of what was published through another. */
const newestRecipe = (world: string): Promise<GetRecipeResponse> =>
  call(getRecipe, { world, revision: { choice: { case: "atLeast", value: {} } } });

/** Browsers edit text with bare line feeds. */
const asEdited = (recipe: string): string => recipe.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");

/**
 * One world's recipe as it is being changed. While it differs from the published one, the server keeps a preview of
 * it that players do not see. Fires "text" when the text changes, and "checked" when the server has seen it.
 */
export class Draft extends EventTarget {
  text: string;
  /** Undefined while the text is not TOML. */
  document?: TomlDocument;
  errors: Problem[] = [];
  warnings: Problem[] = [];
  preview?: string;
  /** The published text that this one started from. */
  base: string;
  private forkedAt?: Revision;
  private sent?: string;
  private syncing?: Promise<void>;

  private constructor(
    readonly world: string,
    private published: GetRecipeResponse,
  ) {
    super();
    const saved = JSON.parse(sessionStorage.getItem(`draft ${world}`) ?? "null");
    [this.base, this.text] = saved ?? [asEdited(published.recipe), asEdited(published.recipe)];
    this.setText(this.text);
  }

  /** With the changes that this tab had not published when it was last open. */
  static async open(world: string): Promise<Draft> {
    return new Draft(world, await newestRecipe(world));
  }

  get isChanged(): boolean {
    return this.text !== this.base;
  }

  /** Whether publishing would replace a recipe that somebody else has published since this one was begun. */
  get isBehind(): boolean {
    return this.base !== asEdited(this.published.recipe);
  }

  get isChecked(): boolean {
    return !this.syncing;
  }

  /** The text with the line endings that the recipe came with. */
  get file(): string {
    return this.published.recipe.includes("\r\n") ? this.text.replaceAll("\n", "\r\n") : this.text;
  }

  /** Text from the undo history comes with the `base` that it had, which may have been replaced since. */
  setText(text: string, base = this.base): void {
    [this.text, this.base] = [text, base];
    if (!this.isChanged) this.text = this.base = asEdited(this.published.recipe);
    try {
      this.document = new TomlDocument(this.text);
    } catch {
      this.document = undefined; // The server's message will say why.
    }
    if (this.isChanged) sessionStorage.setItem(`draft ${this.world}`, JSON.stringify([this.base, this.text]));
    else sessionStorage.removeItem(`draft ${this.world}`);
    void this.sync();
    this.dispatchEvent(new Event("text"));
  }

  /** Catches up with what has been published. Returns whether there was anything new. */
  async refresh(): Promise<boolean> {
    const latest = await newestRecipe(this.world);
    const isNew = latest.revision!.hash !== this.published.revision!.hash;
    this.published = latest;
    if (this.text === asEdited(latest.recipe)) this.base = this.text;
    if (isNew) this.setText(this.text);
    else if (this.sent !== this.text) await this.sync();
    return isNew;
  }

  /** Returns whether that made a revision. */
  async publish(author: string): Promise<boolean> {
    const options = { author, expectedRevision: this.published.revision };
    const text = this.text;
    const { unchanged } = await change(putWorld, { world: this.world, recipe: this.file, options });
    this.published = await newestRecipe(this.world);
    this.base = text;
    this.setText(this.text);
    return !unchanged;
  }

  /** For when the server no longer has the preview. */
  forkAgain(): Promise<void> {
    this.forkedAt = this.sent = undefined;
    return this.sync();
  }

  /** One call at a time, and then only the latest text, however fast a slider moves. */
  private sync(): Promise<void> {
    const run = async (): Promise<void> => {
      do await this.sendText();
      while (this.sent !== this.text);
    };
    return (this.syncing ??= run().finally(() => {
      this.syncing = undefined;
      this.dispatchEvent(new Event("checked"));
    }));
  }

  private async sendText(): Promise<void> {
    const [text, previous, { revision, warnings }] = [this.text, this.preview, this.published];
    if (this.isChanged) {
      const isStale = !previous || this.forkedAt?.hash !== revision!.hash;
      const world = isStale ? (await call(forkWorld, { world: this.world, preview: true })).world : previous;
      try {
        ({ errors: this.errors, warnings: this.warnings } = await call(putWorld, {
          world,
          recipe: text,
          errorsInReply: true,
        }));
      } catch (error) {
        if (isStale || !hasCode(error, Code.notFound)) throw error;
        this.forkedAt = this.sent = undefined;
        return;
      }
      [this.preview, this.forkedAt] = [world, revision];
    } else {
      [this.preview, this.errors, this.warnings] = [undefined, [], warnings];
    }
    this.sent = text;
    this.dispatchEvent(new Event("checked"));
    // The stream leaves it first. If this fails, the preview expires by itself.
    if (previous && previous !== this.preview)
      setTimeout(() => call(deleteWorld, { world: previous }).catch(() => {}), 5000);
  }
}
