import type { TableSchema } from "terrane/v1/schema_service_pb";
import { WorldAdminService } from "terrane/v1/world_admin_service_pb";
import { WorldService } from "terrane/v1/world_service_pb";
import { Vector3 } from "three";
import { call, change, Code, hasCode } from "../api/calls";
import { author } from "../draft/author";
import { imageList, type Recipe } from "../draft/work";
import type { Pose } from "../scene/stage";
import type { View } from "../view";
import { byId, option } from "./dom";
import { islandRecipe } from "./starter_recipes";

const LIST_MILLISECONDS = 20000;

async function worldNames(): Promise<string[]> {
  const names: string[] = [];
  let pageToken = "";
  do {
    const page = await call(WorldService.method.listWorlds, { pageSize: 250, pageToken });
    names.push(...page.worlds.map(({ name }) => name));
    pageToken = page.nextPageToken;
  } while (pageToken);
  return names;
}

/** From the south, and high enough to see all of something that is `size` metres across. */
export const overview = (middle: Vector3, size: number): Pose => ({
  position: new Vector3(0, 0.55 * size, 0.8 * size).add(middle),
  heading: 0,
  pitch: -34,
});

/** Choosing a world, and making a new one. */
export class WorldMenu {
  readonly newestGenerator: number;
  private readonly menu = byId<HTMLSelectElement>("world");
  private names: string[] = [];

  constructor(
    private readonly view: View,
    tables: TableSchema[],
    private readonly onCreated: () => void,
  ) {
    this.newestGenerator = tables[0].parameters.find(({ key }) => key === "generator")!.max;
    this.menu.onchange = () => {
      this.menu.blur();
      return this.open(this.menu.value);
    };
    // A failure here is the stream's too, which says so.
    const list = (): unknown => document.hidden || this.list().catch(() => {});
    this.menu.onpointerenter = this.menu.onfocus = list;
    setInterval(list, LIST_MILLISECONDS);
    view.addEventListener("deleted", list);
    view.addEventListener("opened", () => {
      document.title = `${view.options.world} · Terrane`;
      this.show();
      return this.list();
    });
    this.connectDialog();
  }

  async create(name: string, recipe: Recipe): Promise<void> {
    const options = { author: author(), expectedRevision: { number: 0n } };
    const request = { world: name, recipe: recipe.text, images: imageList(recipe), options };
    await change(WorldAdminService.method.putWorld, request).catch((error) => {
      throw hasCode(error, Code.aborted) ? new Error(`There is already a world called "${name}".`) : error;
    });
    this.onCreated();
  }

  async open(world: string, pose?: Pose): Promise<void> {
    try {
      await this.view.open({ ...this.view.options, world, time: undefined, overlay: "" }, pose, true);
    } finally {
      this.menu.value = this.view.options.world;
    }
  }

  private async list(): Promise<void> {
    const names = await worldNames();
    if (names.join("/") === this.names.join("/")) return;
    this.names = names;
    this.show();
  }

  private show(): void {
    const shown = this.view.options?.world;
    this.menu.replaceChildren(...[...new Set([...this.names, shown])].map((name) => option(name)));
    this.menu.value = shown;
  }

  private connectDialog(): void {
    const dialog = byId<HTMLDialogElement>("new-world");
    byId("new").onclick = () => dialog.showModal();
    byId("new-cancel").onclick = () => dialog.close();
    dialog.onsubmit = async (event) => {
      event.preventDefault();
      const name = byId<HTMLInputElement>("new-name").value.trim();
      const size = 1000 * byId<HTMLInputElement>("new-size").valueAsNumber;
      try {
        await this.create(name, { text: islandRecipe(name, this.newestGenerator, size), images: new Map() });
      } catch (error) {
        byId("new-error").textContent = (error as Error).message;
        return;
      }
      byId("new-error").textContent = "";
      dialog.close();
      await this.open(name, overview(new Vector3(), size));
    };
  }
}
