import { CarveMode } from "terrane/v1/edit_service_pb";
import type { Vector3 } from "three";
import { strokeOf } from "../draft/work";
import { element, labelled } from "../ui/dom";
import { ClickedPoints } from "./clicked_points";
import type { Bench } from "./tool";

/** In cells. */
const RADII = { least: 1.5, usual: 2.5, most: 24 };
/** A tunnel's floor is this share of its radius under its middle. */
const FLOOR_SHARE = 0.6;

/** Adds a carve to the draft, or makes it live. A tunnel's floor runs through `points`, as does the middle of a fill. */
export function addCarve({ editor }: Bench, points: Vector3[], radius: number, fills = false): Promise<unknown> {
  const floor = fills ? undefined : FLOOR_SHARE * radius;
  const value = {
    points: points.map(({ x, y, z }) => ({ x, y: y + (floor ?? 0), z })),
    mode: fills ? CarveMode.FILL : CarveMode.DIG,
    radius,
    floor,
  };
  return editor.session!.addStroke(strokeOf(fills ? "rock" : "tunnel", { case: "carve", value }), editor.isLive, {});
}

/** Digs in straight lines between the places that are clicked, on the ground or inside it. */
export class TunnelTool extends ClickedPoints {
  readonly hint = "Click where it goes in and where it comes out, then double-click or press Enter.";
  readonly panel = element("div", { id: "brush" });
  private readonly size = element("input", { id: "tunnel-size", type: "range", step: "any" });
  private readonly fill = element("input", { id: "tunnel-fill", type: "checkbox" });

  constructor(bench: Bench) {
    super(bench, "tunnel", 1);
    const cellSize = bench.view.world?.grid?.cellSize ?? 1;
    const metres = element("output");
    [this.size.min, this.size.max] = [RADII.least, RADII.most].map((cells) => String(cells * cellSize));
    this.size.valueAsNumber = RADII.usual * cellSize;
    const showSize = (): string => (metres.value = `${this.size.valueAsNumber.toFixed(1)} m`);
    this.size.oninput = showSize;
    showSize();
    this.panel.append(labelled("Radius", this.size, metres), labelled("Add rock", this.fill));
  }

  protected override send(): Promise<unknown> {
    return addCarve(this.bench, this.points, this.size.valueAsNumber, this.fill.checked);
  }
}
