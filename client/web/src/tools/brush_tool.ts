import { MathUtils, type Vector3 } from "three";
import { squareAround } from "../scene/lattice";
import { button, element, labelled, swatch } from "../ui/dom";
import type { Drag } from "../ui/flight";
import { ringAround } from "../ui/markers";
import type { Brush, Settings, WetStroke } from "./brush";
import { Dabs } from "./dabs";
import type { Bench, Tool } from "./tool";

/** Dabs are this share of the radius apart, and this often while the pointer rests. */
const DAB_SHARE = 0.25;
const DAB_MILLISECONDS = 60;
/** A longer stroke goes on as another, which bounds what each costs the server. */
const MOST_DABS = 200;
/** In cells. */
const RADII = [1.5, 4096];
/** On being picked up, a brush whose radius is not within these shares of the view's width is given a new one. */
const HANDY_SHARES = [1 / 100, 1 / 4];

/** What all brushes share: their panel, their ring, and the way from the pointer's moves to strokes. */
export class BrushTool implements Tool {
  readonly hint: string;
  readonly panel = element("div", { id: "brush" });
  private readonly choices = element("div", { className: "choices" });
  private readonly size = element("input", { id: "brush-size", type: "range", step: "0.05" });
  private readonly metres = element("output");
  private readonly erase = element("input", { id: "brush-erase", type: "checkbox" });
  private pointer?: Vector3;
  private listed = "";

  constructor(
    private readonly bench: Bench,
    private readonly brush: Brush,
  ) {
    const { settings } = brush;
    const { view, editor, signal } = bench;
    this.hint = `${brush.hint} Middle-drag moves.`;
    [this.size.min, this.size.max] = RADII.map((cells) => String(Math.log2(cells * this.cellSize)));
    this.size.oninput = () => this.resize(2 ** this.size.valueAsNumber);
    const strength = element("input", { id: "brush-strength", type: "range", min: "0.05", max: "1", step: "0.05" });
    strength.valueAsNumber = settings.strength;
    strength.oninput = () => (settings.strength = strength.valueAsNumber);
    this.panel.append(this.choices, labelled("Radius", this.size, this.metres), labelled("Strength", strength));
    if (brush.erases) this.panel.append(labelled("Erase", this.erase));
    const { center } = view.stage.middle;
    const width = center.distanceTo(view.stage.pose.position) || 400;
    const isHandy = settings.radius > HANDY_SHARES[0] * width && settings.radius < HANDY_SHARES[1] * width;
    this.resize(isHandy ? settings.radius : width / 16);
    view.addEventListener("changed", () => this.showChoices(), { signal });
    editor.session?.draft.addEventListener("changed", () => this.showChoices(), { signal });
    this.showChoices();
  }

  hover(ground: Vector3 | undefined): void {
    this.pointer = ground;
    this.bench.markers.show(
      ground ? [{ points: ringAround(ground, this.brush.settings.radius), kind: "outline" }] : [],
    );
  }

  key(key: string): void {
    if (key === "[" || key === "]") this.resize(this.brush.settings.radius * (key === "]" ? 1.25 : 0.8));
  }

  leave(): void {
    this.brush.chosen?.(this.bench);
  }

  press(start: Vector3, { shiftKey }: PointerEvent): Drag {
    const { bench, brush } = this;
    const { stage } = bench.view;
    if (!brush.settings.choice)
      throw new Error(brush.add ? "Add one to paint first." : "This world has none to paint.");
    const settings: Settings = { ...brush.settings, inverted: shiftKey !== this.erase.checked };
    const [gesture, live, last] = [{}, bench.editor.isLive, start.clone()];
    let current: { dabs: Dabs; stroke: WetStroke; count: number } | undefined;
    const dab = (): void => {
      if (current && (!current.dabs.hasRoomAt(last) || current.count >= MOST_DABS)) commit();
      if (!current) {
        const dabs = new Dabs(last, settings.radius, this.cellSize);
        current = { dabs, stroke: brush.begin(bench, settings, dabs, start), count: 0 };
      }
      current.stroke.dab(last);
      stage.wetPaint.touch(current.stroke, squareAround(last, settings.radius + 2 * current.dabs.spacing));
    };
    const commit = (): void => {
      if (current) void this.commit(current.stroke, live, gesture);
      current = undefined;
    };
    dab();
    let hasMoved = false;
    const timer = brush.flows
      ? setInterval(() => (hasMoved ? (hasMoved = false) : dab()), DAB_MILLISECONDS)
      : undefined;
    const move = (event: PointerEvent): void => {
      const [to, step] = [stage.pick(event)?.setY(last.y), DAB_SHARE * settings.radius];
      // Over a ridge the pointer jumps to far ground, and the valley between is not meant.
      if (to && to.distanceTo(last) > Math.max(8 * settings.radius, last.distanceTo(stage.pose.position))) {
        commit();
        last.copy(to);
      }
      while (to && to.distanceTo(last) >= step) {
        last.lerp(to, step / to.distanceTo(last));
        dab();
        ++current!.count;
        hasMoved = true;
      }
    };
    const end = (): void => {
      clearInterval(timer);
      commit();
    };
    return { move, end };
  }

  private get cellSize(): number {
    return this.bench.view.world?.grid!.cellSize ?? 1;
  }

  private async commit(stroke: WetStroke, live: boolean, gesture: unknown): Promise<void> {
    const { view } = this.bench;
    const { wetPaint } = view.stage;
    const sentAt = performance.now();
    const landing = await stroke.commit(live, gesture).catch((error) => {
      wetPaint.dry(stroke);
      throw error;
    });
    if (!landing) return wetPaint.dry(stroke);
    wetPaint.land(stroke, sentAt, landing.revision);
    const dryIfShown = (): void => {
      if (!view.hasReached(landing)) return;
      view.removeEventListener("settled", dryIfShown);
      wetPaint.dry(stroke);
    };
    view.addEventListener("settled", dryIfShown);
  }

  private resize(radius: number): void {
    const metres = MathUtils.clamp(radius, RADII[0] * this.cellSize, RADII[1] * this.cellSize);
    this.brush.settings.radius = Number(metres.toPrecision(2));
    this.size.valueAsNumber = Math.log2(metres);
    this.metres.value = `${this.brush.settings.radius} m`;
    this.hover(this.pointer);
  }

  private showChoices(): void {
    const { bench, brush } = this;
    const choices = brush.choices(bench);
    if (!choices.some(({ name }) => name === brush.settings.choice)) brush.settings.choice = choices[0]?.name ?? "";
    const listed = JSON.stringify([choices, brush.settings.choice]);
    if (listed === this.listed) return;
    this.listed = listed;
    const choose = (name: string): void => {
      brush.settings.choice = name;
      this.showChoices();
    };
    const buttons = choices.map(({ name, color }) => {
      const made = Object.assign(
        button(name, "", () => choose(name)),
        { value: name, ariaPressed: String(name === brush.settings.choice) },
      );
      if (color) made.prepend(swatch(color));
      return made;
    });
    const adder = element("button", { id: "brush-add", onclick: async () => choose(await brush.add!(bench)) }, "+ New");
    this.choices.replaceChildren(...buttons, ...(brush.add ? [adder] : []));
    brush.chosen?.(bench, brush.settings.choice);
  }
}
