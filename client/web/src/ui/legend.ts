import { MASK_TINT } from "../scene/ground";
import { areaColor } from "../scene/navmesh";
import type { View } from "../view";
import { byId, cssColor, element, swatch } from "./dom";

/** Says what the overlays' colours stand for. */
export function connectLegend(view: View): void {
  view.addEventListener("changed", () => {
    const { world, options } = view;
    if (!world) return;
    const rows: [string, string][] = [];
    if (options.overlay === "biomes") for (const { name, color } of world.biomes) rows.push([cssColor(color!), name]);
    const mask = world.masks.find((name) => options.overlay === `mask:${name}`);
    if (mask) rows.push([`linear-gradient(to right, transparent, ${cssColor(MASK_TINT)})`, `${mask}, from 0 to 1`]);
    for (const [index, { name, cost }] of options.navmesh ? world.agents[0].areas.entries() : []) {
      if (cost < Infinity) rows.push([areaColor(index).getStyle(), `${name}, which costs ${+cost.toPrecision(3)}`]);
    }
    byId("legend").replaceChildren(...rows.map(([color, text]) => element("li", {}, swatch(color), text)));
  });
}
