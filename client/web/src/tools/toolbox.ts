import type { TableSchema } from "terrane/v1/schema_service_pb";
import type { Editor } from "../editor/editor";
import { byId, isDialogOpen, isTyping } from "../ui/dom";
import type { Flight } from "../ui/flight";
import { Markers } from "../ui/markers";
import type { View } from "../view";
import { BrushTool } from "./brush_tool";
import { explainTool } from "./explain_tool";
import { ExportTool } from "./export_tool";
import { HistoryTool } from "./history_tool";
import { LineTool } from "./line_tool";
import { maskBrush } from "./mask_brush";
import { plantBrush } from "./plant_brush";
import { routeTool } from "./route_tool";
import { sculptBrush } from "./sculpt_brush";
import { StampTool } from "./stamp_tool";
import { surfaceBrush } from "./surface_brush";
import type { Bench, Tool } from "./tool";
import { TunnelTool } from "./tunnel_tool";
import { VillageTool } from "./village_tool";
import { walkTool } from "./walk_tool";

const flyTool = ({ editor }: Bench): Tool => ({
  hint: "Drag to move. Right-drag to turn. Scroll to zoom. W A S D Q E to fly.",
  click: () => editor.select(undefined),
});

/** Hands the mouse to the chosen tool. Each has a button whose id is "tool-" and its name. */
export class Toolbox {
  private readonly makers: Record<string, (bench: Bench) => Tool>;
  private readonly markers: Markers;
  private tool!: Tool;
  private chosen = new AbortController();

  constructor(
    private readonly view: View,
    flight: Flight,
    private readonly editor: Editor,
    schema: TableSchema[],
  ) {
    const shapes = schema.find(({ type }) => type === "stamp")!.parameters.find(({ key }) => key === "shape")!.choices;
    const { parameters } = schema.find(({ name }) => name === "settlement")!;
    const templates = parameters.find(({ key }) => key === "template")!.choices;
    this.makers = {
      fly: flyTool,
      walk: (bench) => walkTool(bench, flight),
      route: routeTool,
      explain: explainTool,
      stamp: (bench) => new StampTool(bench, shapes),
      road: (bench) => new LineTool(bench, "road"),
      river: (bench) => new LineTool(bench, "river"),
      village: (bench) => new VillageTool(bench, templates),
      tunnel: (bench) => new TunnelTool(bench),
      sculpt: (bench) => new BrushTool(bench, sculptBrush),
      paint: (bench) => new BrushTool(bench, surfaceBrush),
      plant: (bench) => new BrushTool(bench, plantBrush),
      mask: (bench) => new BrushTool(bench, maskBrush),
      history: (bench) => new HistoryTool(bench),
      export: (bench) => new ExportTool(bench),
    };
    this.markers = new Markers(view.stage);
    for (const name of Object.keys(this.makers)) {
      const button = byId(`tool-${name}`);
      button.onclick = () => {
        button.blur();
        this.choose(button.ariaPressed === "true" && ["history", "export"].includes(name) ? "fly" : name);
      };
    }
    editor.addEventListener("toggled", () => this.choose("fly"));
    view.addEventListener("opened", () => this.choose("fly"));
    flight.onClick = (ground) => this.tool.click?.(ground);
    flight.onPress = (ground, event) => this.tool.press?.(ground, event);
    const { canvas } = view.stage;
    canvas.addEventListener("pointermove", (event) => this.tool.hover?.(view.stage.pick(event)));
    canvas.addEventListener("pointerleave", () => this.tool.hover?.(undefined));
    canvas.ondblclick = () => this.tool.finish?.();
    addEventListener("keydown", (event) => {
      if (isTyping(event) || isDialogOpen()) return;
      if (event.key === "Escape") this.choose("fly");
      else if (event.key === "Enter" && event.target === document.body) this.tool.finish?.();
      else this.tool.key?.(event.key);
    });
    this.choose("fly");
  }

  choose(name: string): void {
    const { view, editor, markers } = this;
    this.chosen.abort();
    this.tool?.leave?.();
    markers.show([]);
    const { signal } = (this.chosen = new AbortController());
    this.tool = this.makers[name]({ view, editor, markers, signal, done: () => signal.aborted || this.choose("fly") });
    byId("hint").textContent = this.tool.hint;
    byId("options").replaceChildren(this.tool.panel ?? "");
    byId("options").hidden = !this.tool.panel;
    document.body.dataset.tool = name;
    for (const other of Object.keys(this.makers)) byId(`tool-${other}`).ariaPressed = String(other === name);
  }
}
