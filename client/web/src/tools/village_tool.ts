import type { Vector3 } from "three";
import { sourcesOf } from "../draft/toml_document";
import { freshName } from "../editor/editor";
import { withoutSettlement, withSettlementMoved, withSettlementTable } from "../editor/settling";
import type { Settlement } from "../scene/settlements";
import { button, element } from "../ui/dom";
import { type Handle, type Place, ringAround } from "../ui/markers";
import type { Bench, Tool } from "./tool";

const FORBID = "forbid";

/** Adds, moves and forbids settlements. They are part of the recipe, so none of this is ever a live edit. */
export class VillageTool implements Tool {
  readonly hint = "Click the ground to found one, or drag a settlement's dot to move it. With forbid, click its dot.";
  readonly panel = element("div", { id: "villages", className: "choices" });
  private chosen = "";
  private moving?: { settlement: Settlement; to: Place };

  constructor(
    private readonly bench: Bench,
    private readonly templates: string[],
  ) {
    bench.view.stage.settlements.addEventListener("changed", () => this.show(), { signal: bench.signal });
    this.choose(templates[0]);
  }

  click(ground: Vector3): void {
    const { editor, view } = this.bench;
    if (this.chosen !== FORBID) {
      const name = freshName(this.chosen);
      const keys = sourcesOf({ name, template: this.chosen });
      return this.apply(withSettlementTable(editor.session!.document, keys, ground), name);
    }
    const hit = view.stage.settlements.all.find(({ center, radius }) => center.distanceTo(ground) < radius);
    if (hit) this.forbid(hit);
  }

  private choose(choice: string): void {
    this.chosen = choice;
    const buttons = [...this.templates, FORBID].map((value) =>
      Object.assign(
        button(value, "", () => this.choose(value)),
        { value, ariaPressed: String(value === choice) },
      ),
    );
    this.panel.replaceChildren(...buttons);
    this.show();
  }

  private show(): void {
    const { markers, view } = this.bench;
    const { all } = view.stage.settlements;
    const placeOf = (one: Settlement): Place => (one === this.moving?.settlement ? this.moving.to : one.center);
    const handles = all.map((one): Handle => {
      const at = placeOf(one);
      return this.chosen === FORBID
        ? { at, kind: FORBID, title: `Forbid ${one.name}`, click: () => this.forbid(one) }
        : { at, kind: "move", title: `Drag to move ${one.name}`, drag: (to, settled) => this.move(one, to, settled) };
    });
    markers.show(
      all.map((one) => ({ points: ringAround(placeOf(one), one.radius), kind: "outline" })),
      handles,
    );
  }

  private move(settlement: Settlement, to: Place, settled: boolean): void {
    this.moving = settled ? undefined : { settlement, to };
    this.show();
    if (!settled) return;
    const name = freshName(settlement.name);
    this.apply(withSettlementMoved(this.bench.editor.session!.document, settlement, to, name, this.templates), name);
  }

  private forbid(settlement: Settlement): void {
    this.apply(withoutSettlement(this.bench.editor.session!.document, settlement));
  }

  /** It selects the table with this name, if there is one. */
  private apply(text: string, name?: string): void {
    const { editor, done } = this.bench;
    editor.session!.changeRecipe(text);
    done();
    const added = editor.session!.document.list("settlement").find(({ values }) => values.name === name);
    editor.select(added?.path.join(" "));
  }
}
