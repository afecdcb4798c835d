import type { Parameter, TableSchema } from "terrane/v1/schema_service_pb";
import { button, byId, element, menuOf } from "../ui/dom";
import { control } from "./controls";
import { type Item, LIVE, STROKES } from "./items";

const HEADINGS: Record<string, string> = {
  "": "World",
  height: "Height layers",
  [LIVE]: "Live edits",
  [STROKES]: "Latest strokes",
  mask: "Masks",
  biome: "Biomes",
  settlement: "Settlements",
  surface: "Surfaces",
  species: "Species",
};
const WORLD_KEYS = ["seed", "sea_level"];
/** How a file is to be read. */
export const DECODING_KEYS = [
  "pixels",
  "byte_order",
  "sample_type",
  "encoding",
  "channel",
  "cell_units",
  "no_data",
  "scale",
];
/** A stamp of a built-in shape has no use for these. */
const FILE_KEYS = ["image", ...DECODING_KEYS, "eroded"];
/** A mask's many conditions are listed only where it has them. */
const MASK_KEYS = ["name", "height", "slope", "grow", "blur", "strength"];

export interface ListActions {
  select(id: string | undefined): void;
  /** `choice` is a layer's type or a biome's template. */
  add(table: string, choice: string): void;
  move(item: Item, by: 1 | -1): void;
}

/** The list of a recipe's tables, with the controls of the selected one unfolded. */
export class RecipeList {
  private readonly root = byId("items");
  private changing = false;
  private listed = "";
  private masks: string[] = [];
  private unfolded?: { id: string; written: string; form: HTMLElement };

  constructor(
    private readonly schema: TableSchema[],
    private readonly actions: ListActions,
  ) {}

  show(items: Item[], selected?: Item): void {
    // Rebuilding would take a slider from under the pointer.
    if (this.changing && this.unfolded) this.unfolded.written = "";
    if (this.changing) return;
    const listed = JSON.stringify([items.map(({ id, label }) => [id, label]), selected?.id, selected?.values]);
    if (listed === this.listed && this.unfolded?.written !== "") return;
    const focused = document.activeElement;
    if (this.unfolded?.form.matches(":active") && this.unfolded.id === selected?.id) return;
    this.listed = listed;
    this.masks = items.flatMap(({ table, values }) => (table === "mask" ? [String(values.name)] : []));
    this.root.replaceChildren(
      ...Object.entries(HEADINGS).flatMap(([group, heading]) => {
        const members = items.filter((item) => item.group === group);
        if (members.length === 0 && [LIVE, STROKES, "", "mask"].includes(group)) return [];
        const rows = members.map((item, index) => this.row(item, item.id === selected?.id, members[index - 1]));
        return [element("h2", {}, heading, ...this.adder(group)), ...rows];
      }),
    );
    if (focused instanceof HTMLElement && this.root.contains(focused)) focused.focus({ preventScroll: true });
  }

  /** Forgets what it shows, which belongs to another world or was refused. */
  clear(): void {
    [this.listed, this.unfolded] = ["", undefined];
  }

  reveal(): void {
    this.root.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  }

  private parameters(table: string, type = ""): Parameter[] {
    return this.schema.find((one) => one.name === table && one.type === type)?.parameters ?? [];
  }

  private adder(table: string): HTMLElement[] {
    if (["", LIVE, STROKES, "mask"].includes(table)) return [];
    const choices = this.parameters(table).find(({ key }) => key === "type" || key === "template")?.choices;
    const id = `add-${table}`;
    const add = (choice: string): void => this.actions.add(table, choice);
    if (!choices)
      return [element("button", { id, type: "button", title: `Add a ${table}`, onclick: () => add("") }, "Add")];
    const menu = Object.assign(menuOf("Add", choices), { id });
    menu.onchange = () => {
      const choice = menu.value;
      menu.value = "";
      add(choice);
    };
    return [menu];
  }

  private row(item: Item, selected: boolean, above?: Item): HTMLElement {
    const { actions } = this;
    const head = element(
      "div",
      { className: "head" },
      button(item.label, "", () => actions.select(selected ? undefined : item.id)),
    );
    const row = element("div", { className: selected ? "item selected" : "item" }, head);
    if (!selected) return row;
    if (above?.moveDown) head.append(button("↑", "Move up", () => actions.move(item, -1)));
    if (item.moveDown) head.append(button("↓", "Move down", () => actions.move(item, 1)));
    if (item.remove) {
      head.append(
        button("✕", "Remove", () => {
          actions.select(undefined);
          item.remove!();
        }),
      );
    }
    row.append(this.formFor(item));
    return row;
  }

  private formFor(item: Item): HTMLElement {
    // A form writes to the place that its table had when it was made.
    const written = JSON.stringify([item.path, item.values, this.masks]);
    if (this.unfolded?.id === item.id && this.unfolded.written === written) return this.unfolded.form;
    const all = [
      ...(item.table === "height" ? this.parameters("height", String(item.values.type)) : []),
      ...this.parameters(item.table),
    ];
    const isOfUse = ({ key, allowed }: Parameter): boolean => {
      if (item.table === "") return WORLD_KEYS.includes(key);
      if (item.table === "mask") return MASK_KEYS.includes(key) || key in item.values;
      if (item.values.type === "stamp" && item.values.shape && FILE_KEYS.includes(key)) return key in item.values;
      return key !== "type" && !allowed.endsWith("tables") && !all.some((other) => other.key.startsWith(`${key}.`));
    };
    const shown = all.filter(isOfUse);
    const isSet = ({ key }: Parameter): number => Number(key.split(".")[0] in item.values && key !== "name");
    const form = element(
      "div",
      { className: "form" },
      ...shown
        .sort((a, b) => isSet(b) - isSet(a))
        .map((parameter) =>
          control(parameter, item, this.masks, (change) => {
            this.changing = true;
            try {
              change();
            } finally {
              this.changing = false;
            }
          }),
        ),
    );
    this.unfolded = { id: item.id, written, form };
    return form;
  }
}
