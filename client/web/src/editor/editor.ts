import type { TableSchema } from "terrane/v1/schema_service_pb";
import { Rights } from "terrane/v1/token_service_pb";
import { randomTag } from "../draft/author";
import { Draft } from "../draft/draft";
import { Session } from "../draft/session";
import { type Changes, sourcesOf, tableText, toToml } from "../draft/toml_document";
import { imageList, layerStroke } from "../draft/work";
import { byId, isDialogOpen, isTyping } from "../ui/dom";
import { Markers } from "../ui/markers";
import { rightsTo } from "../ui/sign_in";
import { notify } from "../ui/status";
import type { View } from "../view";
import { DraftBar } from "./draft_bar";
import { showHandles } from "./handles";
import { type Item, listItems, LIVE, STROKES } from "./items";
import { RecipeList } from "./recipe_list";
import { RecipeText } from "./recipe_text";
import { withSettlementTable } from "./settling";

/** The stream of a preview tells nothing of the published world, so that is looked at this often. */
const REFRESH_MILLISECONDS = 3000;

/** A layer's random shape comes from its name, and two people's drafts must not come to the same one. */
export const freshName = (stem: string): string => `${stem} ${randomTag()}`;

/** Enough for a new layer of each of these types to load, and to show at this place. */
function startingKeys(x: number, z: number): Record<string, Changes> {
  const center = toToml([x, z]);
  const points = toToml([
    [x - 200, z],
    [x + 200, z],
  ]);
  return {
    stamp: { shape: '"hill"', center, size: "600", height: "60" },
    lake: { center, size: "200" },
    flatten: { center, radius: "50" },
    curve: { points: "[[0, 0], [100, 60], [500, 500]]" },
    clamp: { max: "300" },
    path: { points },
    river: { points },
  };
}

/** Ties the list, the text, the handles and the buttons to one world's session. Fires "toggled". */
export class Editor extends EventTarget {
  session?: Session;
  readonly bar: DraftBar;
  private items: Item[] = [];
  private selected?: string;
  private readonly markers: Markers;
  private readonly text = new RecipeText((text, gesture) => this.session?.changeRecipe(text, gesture));
  private readonly list: RecipeList;

  constructor(
    private readonly view: View,
    schema: TableSchema[],
  ) {
    super();
    this.bar = new DraftBar(view, () => this.session);
    this.markers = new Markers(view.stage, "handles");
    this.list = new RecipeList(schema, {
      select: (id) => this.select(id),
      add: (table, choice) => this.addTable(table, choice),
      move: (item, by) => this.move(item, by),
    });
    let served = "";
    view.addEventListener("changed", () => {
      const names = JSON.stringify(
        [view.world?.surfaces, view.world?.species].map((all) => all?.map(({ name }) => name)),
      );
      if (names !== served && !byId("items").matches(":focus-within")) this.showItems();
      served = names;
    });
    view.addEventListener("opened", () => this.open());
    view.addEventListener("revised", () => this.session?.refresh());
    view.addEventListener("previewLost", () => this.session?.draft.forkAgain());
    view.addEventListener("deleted", () => {
      if (this.session?.draft.isChanged) notify("This world has been deleted. Download still saves your draft.");
    });
    setInterval(() => {
      if (this.session && (view.shownWorld !== view.options.world || this.session.draft.isChanged))
        this.session.refresh().catch(() => {});
    }, REFRESH_MILLISECONDS);
    byId("edit").onclick = () => (this.isOpen = !this.isOpen);
    addEventListener("keydown", (event) => {
      if (event.key !== "Delete" || isTyping(event) || isDialogOpen()) return;
      const item = this.items.find(({ id }) => id === this.selected);
      this.select(undefined);
      item?.remove?.();
    });
  }

  /** Whether what is made goes straight to players, and not into the draft. */
  get isLive(): boolean {
    return byId<HTMLInputElement>("live").checked;
  }

  set isOpen(open: boolean) {
    document.body.classList.toggle("editing", open);
    byId("edit").ariaPressed = String(open);
    this.showItems();
    this.dispatchEvent(new Event("toggled"));
  }

  get isOpen(): boolean {
    return document.body.classList.contains("editing");
  }

  /** Adds a height layer as a live edit, or to the recipe before its erosion. `images` are new files that it names. */
  async addLayer(keys: Changes, live: boolean, images: [string, string][] = []): Promise<void> {
    const session = this.session!;
    if (live) {
      const offered = imageList({ text: "", images: new Map([...session.draft.work.recipe.images, ...images]) });
      const form = { case: "toml", value: tableText("height", keys) } as const;
      return this.select(`${LIVE} ${await session.applyLive({ case: "add", value: { form, images: offered } })}`);
    }
    const layers = session.document.list("height");
    const erosion = layers.findIndex(({ values }) => values.type === "erosion");
    const index = erosion < 0 ? layers.length : erosion;
    session.changeRecipe(session.document.insert("height", index, keys), undefined, images);
    this.select(`height ${index}`);
  }

  /** Adds a height layer to the draft as an edit, which lies over the strokes before it. */
  addOverStrokes(label: string, keys: Changes): void {
    const { strokes } = this.session!.draft.work;
    this.session!.change({ strokes: [...strokes, layerStroke(label, tableText("height", keys))] });
    this.select(`${STROKES} ${strokes.length}`);
  }

  select(id: string | undefined): void {
    this.selected = id;
    this.showItems();
    this.list.reveal();
    const line = this.items.find((item) => item.id === id)?.line;
    if (line) this.text.scrollTo(line);
  }

  private async open(): Promise<void> {
    const closing = this.session?.draft.close();
    this.session = this.selected = undefined;
    this.list.clear();
    this.text.showText("");
    this.showItems();
    this.bar.show();
    const { world } = this.view.options;
    const rights = await rightsTo(world);
    if (world !== this.view.options.world) return;
    byId("tool-export").hidden = rights < Rights.EDIT;
    // The editor works on the recipe, which holds the seed.
    byId("edit").hidden = byId("tool-history").hidden = rights < Rights.ADMIN;
    this.bar.show();
    if (rights < Rights.ADMIN) return void (this.isOpen = false);
    await closing?.catch(() => {});
    const session = new Session(await Draft.open(world));
    if (world !== this.view.options.world || this.session) return session.draft.close();
    const follow = (source: EventTarget, type: string, show: () => void): void =>
      source.addEventListener(type, () => session === this.session && show());
    this.session = session;
    follow(session, "edits", () => this.showItems());
    follow(session, "steps", () => this.bar.show());
    follow(session.draft, "changed", () => this.showDraft(session.draft));
    follow(session.draft, "checked", () => this.showVerdict(session.draft));
    this.showDraft(session.draft);
    if (session.draft.isChanged) {
      this.isOpen = true;
      notify("Your unpublished draft of this world is back.");
    }
    await session.listLiveEdits();
  }

  private showDraft(draft: Draft): void {
    this.text.showText(draft.work.recipe.text);
    this.showItems();
    this.bar.show();
  }

  private showVerdict({ preview, errors, warnings }: Draft): void {
    this.view.showPreview(preview?.name);
    this.text.showProblems(errors, warnings);
    if (errors.length > 0 && !byId("items").matches(":focus-within") && !this.selected) this.showItems();
    this.bar.show();
  }

  private showItems(): void {
    const showAfresh = (): void => {
      this.list.clear();
      this.showItems();
    };
    this.items = this.session && this.isOpen ? listItems(this.session, this.view.world, showAfresh) : [];
    const selected = this.items.find(({ id }) => id === this.selected);
    this.list.show(this.items, selected);
    showHandles(this.markers, this.items, selected, (id) => this.select(id));
  }

  private addTable(table: string, choice: string): void {
    const name = freshName(choice || table);
    if (table === "height") {
      const { x, z } = this.view.stage.middle.center.round();
      void this.addLayer({ type: toToml(choice), name: toToml(name), ...startingKeys(x, z)[choice] }, false);
      return;
    }
    const { document } = this.session!;
    if (table === "settlement") {
      const others = document.list(table);
      const isTaken = others.some(({ values }) => values.name === choice);
      const keys = sourcesOf(isTaken ? { name, template: choice } : { name: choice });
      this.session!.changeRecipe(withSettlementTable(document, keys));
      return this.select(`${table} ${others.length}`);
    }
    const keys: Changes = choice ? { template: toToml(choice) } : { name: toToml(name) };
    const biomes = document.list("biome");
    if (choice && biomes.length > 0) keys.where = this.patchInView();
    if (biomes.some(({ values }) => choice && (values.name ?? values.template) === choice)) keys.name = toToml(name);
    this.session!.changeRecipe(document.insert(table, Infinity, keys));
    this.select(choice ? `${table} ${document.list(table).length}` : `${table} named ${name}`);
  }

  /** A mask for a ragged patch in the middle of the view. Left to the climate, a new biome might be nowhere near. */
  private patchInView(): string {
    const { center, width } = this.view.stage.middle;
    const radius = Number((width / 4).toPrecision(2));
    const circle = `circle = { center = ${toToml([center.x, center.z].map(Math.round))}, radius = ${radius} }`;
    return `{ ${circle}, noise = { wavelength = ${radius}, range = [-0.3, -0.2, 1, 1] } }`;
  }

  private move(item: Item, by: 1 | -1): void {
    const neighbour = this.items[this.items.findIndex(({ id }) => id === item.id) + by];
    (by === 1 ? item : neighbour).moveDown!();
    this.select(item.id.includes(" named ") ? item.id : neighbour.id);
  }
}
