import type { Problem, Revision } from "terrane/v1/common_pb";
import { FileService } from "terrane/v1/file_service_pb";
import { type GetRecipeResponse, WorldAdminService } from "terrane/v1/world_admin_service_pb";
import { call, Code, hasCode, NEWEST } from "../api/calls";
import { fetchImage, uploadImage } from "../api/images";
import { dropPreview } from "../api/previews";
import { DraftPreview } from "./draft_preview";
import { DraftSlot, type SavedDraft } from "./draft_store";
import { TomlDocument } from "./toml_document";
import { type Recipe, recipeOf, sameRecipe, type Work } from "./work";

const newestRecipe = (world: string): Promise<GetRecipeResponse> =>
  call(WorldAdminService.method.getRecipe, { world, revision: NEWEST });

/**
 * The changes to one world that are not published. While there are any, the browser stores them and the server keeps a
 * preview of them. Fires "changed" when they change, and "checked" when the server has seen them.
 */
export class Draft extends EventTarget {
  work: Work;
  /** Undefined while the text is not TOML. */
  document?: TomlDocument;
  preview?: DraftPreview;
  private readonly files: Map<string, Blob>;
  private shown?: Work;
  private needsFork = false;
  private syncing?: Promise<void>;

  private constructor(
    readonly world: string,
    private newest: GetRecipeResponse,
    private readonly slot: DraftSlot,
    saved?: SavedDraft,
  ) {
    super();
    this.files = saved?.files ?? new Map();
    this.set((this.work = saved?.work ?? this.unchanged));
  }

  /** With the changes that had not been published when it was last open. */
  static async open(world: string): Promise<Draft> {
    const [newest, slot] = [await newestRecipe(world), new DraftSlot(world)];
    return new Draft(world, newest, slot, await slot.adopt());
  }

  get published(): Recipe {
    return recipeOf(this.newest);
  }

  get revision(): Revision {
    return this.newest.revision!;
  }

  get unchanged(): Work {
    return { base: this.published, recipe: this.published, strokes: [] };
  }

  get changesRecipe(): boolean {
    return !sameRecipe(this.work.recipe, this.work.base);
  }

  get isChanged(): boolean {
    return this.changesRecipe || this.work.strokes.length > 0;
  }

  /** Whether somebody has published another recipe since this one was begun. */
  get isBehind(): boolean {
    return !sameRecipe(this.work.base, this.published);
  }

  get isChecked(): boolean {
    return !this.syncing;
  }

  get errors(): Problem[] {
    return this.preview?.errors ?? [];
  }

  get warnings(): Problem[] {
    return this.preview?.warnings ?? this.newest.warnings;
  }

  /** The text with the line endings that the recipe came with. */
  withLineEndings(text: string): string {
    return this.newest.recipe.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
  }

  /** A recipe without changes of its own follows the published one. */
  set(work: Work): void {
    const { published } = this;
    if (sameRecipe(work.recipe, work.base) || sameRecipe(work.recipe, published)) {
      const base = { text: published.text, images: new Map([...work.recipe.images, ...published.images]) };
      work = { ...work, base: published, recipe: sameRecipe(base, published) ? base : published };
    }
    this.work = work;
    try {
      if (this.document?.text !== work.recipe.text) this.document = new TomlDocument(work.recipe.text);
    } catch {
      this.document = undefined; // The server's message will say why.
    }
    void this.save();
    void this.sync();
    this.dispatchEvent(new Event("changed"));
  }

  save(): Promise<void> {
    const used = new Set(this.work.recipe.images.values());
    const files = new Map([...this.files].filter(([sha256]) => used.has(sha256)));
    return this.slot.save(this.isChanged ? { work: this.work, files } : undefined).catch((error: Error) => {
      throw new Error(`The browser cannot store the draft, so publish or download it. ${error.message}`);
    });
  }

  /** Catches up with what has been published, and in the same step applies `change`. Returns whether there was news. */
  async refresh(change?: (work: Work) => Work): Promise<boolean> {
    const newest = await newestRecipe(this.world);
    const isNew = newest.revision!.hash !== this.revision.hash;
    this.newest = newest;
    if (isNew || change) this.set({ ...(change?.(this.work) ?? this.work) });
    else if (this.shown !== this.work) void this.sync();
    return isNew;
  }

  /** Uploads a file for the recipe to name, and returns its SHA-256. */
  async addFile(file: Blob): Promise<string> {
    const sha256 = await uploadImage(file);
    this.files.set(sha256, file);
    return sha256;
  }

  async fileAt(path: string): Promise<Blob> {
    const sha256 = this.work.recipe.images.get(path)!;
    if (this.files.has(sha256)) return this.files.get(sha256)!;
    for (const world of [this.world, this.preview?.name ?? this.world]) {
      const image = await fetchImage(world, path).catch((error) => {
        if (!hasCode(error, Code.notFound)) throw error;
      });
      if (image?.sha256 === sha256) return image.file;
    }
    throw new Error(`The server has no image "${path}".`);
  }

  /** Makes the preview afresh, which also tries every stroke again. */
  forkAgain(): Promise<void> {
    [this.needsFork, this.shown] = [true, undefined];
    return this.sync();
  }

  /** Brings the preview up to date: one call at a time, and then only the latest work, however fast a slider moves. */
  sync(): Promise<void> {
    const run = async (): Promise<void> => {
      do await this.show(this.work);
      while (this.shown !== this.work);
    };
    return (this.syncing ??= run().finally(() => {
      this.syncing = undefined;
      this.dispatchEvent(new Event("checked"));
    }));
  }

  close(): Promise<void> {
    dropPreview(this.preview?.name);
    return this.slot.release();
  }

  private async show(work: Work): Promise<void> {
    const previous = this.preview;
    let preview = this.isChanged ? previous : undefined;
    const isStale = this.isChanged && (this.needsFork || previous?.forkedAt.hash !== this.revision.hash);
    this.needsFork = false;
    try {
      if (isStale) [preview] = await Promise.all([DraftPreview.fork(this.world, this.revision), this.sendLostFiles()]);
      await preview?.show(work);
    } catch (error) {
      this.needsFork = true;
      if (preview !== previous) dropPreview(preview?.name);
      if (isStale || !hasCode(error, Code.notFound)) throw error;
      return;
    }
    if (preview !== previous) dropPreview(previous?.name);
    [this.preview, this.shown] = [preview, this.needsFork ? undefined : work];
    this.dispatchEvent(new Event("checked"));
  }

  private async sendLostFiles(): Promise<void> {
    const sha256 = [...this.work.recipe.images.values()].filter((one) => this.files.has(one));
    if (sha256.length === 0) return;
    for (const lost of (await call(FileService.method.findMissingFiles, { sha256 })).sha256)
      await uploadImage(this.files.get(lost)!);
  }
}
