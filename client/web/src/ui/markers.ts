import { Vector2, Vector3 } from "three";
import type { Stage } from "../scene/stage";
import { byId } from "./dom";

const DRAPE_STEPS = 400;
/** A path takes only numbers that a float can hold. */
const FARTHEST_PIXELS = 1e9;
/** Handles that would be closer than this move apart, the earlier one keeping its place. */
const HANDLE_PIXELS = 20;

export interface Place {
  x: number;
  z: number;
}

export interface Handle {
  at: Place;
  /** A class for the style sheet. */
  kind: string;
  title: string;
  /** Called for each move with the ground under the pointer, and once more, settled, on release. */
  drag?(to: Place, settled: boolean): void;
  click?(): void;
}

export interface Line {
  points: Place[];
  kind: string;
}

function shape(tag: string, attributes: Record<string, string | number>): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/** Lines and handles that lie on the ground, drawn over the picture so that no hill hides them. */
export class Markers {
  private readonly group = shape("g", {});
  private placers: ((taken: Vector2[]) => void)[] = [];

  constructor(
    private readonly stage: Stage,
    className = "",
  ) {
    this.group.setAttribute("class", className);
    byId("markers").append(this.group);
    stage.addEventListener("drawn", () => this.place());
  }

  show(lines: Line[], handles: Handle[] = []): void {
    this.group.replaceChildren();
    this.placers = [...lines.map((line) => this.addLine(line)), ...handles.map((handle) => this.addHandle(handle))];
    this.place();
  }

  private place(): void {
    const taken: Vector2[] = [];
    for (const place of this.placers) place(taken);
  }

  private onScreen({ x, z }: Place): Vector2 | undefined {
    const at = this.stage.project(new Vector3(x, this.stage.ground.heightAt(x, z) ?? 0, z));
    return at && at.length() < FARTHEST_PIXELS ? at : undefined;
  }

  private addLine({ points, kind }: Line): () => void {
    const path = this.group.appendChild(shape("path", { class: kind }));
    const steps = Math.min(Math.ceil(DRAPE_STEPS / points.length), 24);
    const draped = points.flatMap((to, index) => {
      const from = points[index - 1];
      if (!from) return [to];
      return Array.from({ length: steps }, (_, step) => ({
        x: from.x + ((to.x - from.x) * (step + 1)) / steps,
        z: from.z + ((to.z - from.z) * (step + 1)) / steps,
      }));
    });
    return () => {
      const pixels = draped.map((point) => this.onScreen(point));
      path.setAttribute("d", pixels.map((at, i) => (at ? `${pixels[i - 1] ? "L" : "M"}${at.x} ${at.y}` : "")).join(""));
    };
  }

  private addHandle(handle: Handle): (taken: Vector2[]) => void {
    const dot = this.group.appendChild(shape("circle", { class: handle.kind, r: handle.drag ? 8 : 6 }));
    dot.append(Object.assign(shape("title", {}), { textContent: handle.title }));
    dot.onpointerdown = (press) => (handle.drag ? this.drag(handle, press) : handle.click?.());
    return (taken) => {
      const seen = this.onScreen(handle.at);
      const at = seen ?? new Vector2(-99, -99);
      if (seen && handle.drag) {
        const covered = (): Vector2 | undefined => taken.find((other) => other.distanceTo(at) < HANDLE_PIXELS - 0.5);
        const away = at
          .clone()
          .sub(covered() ?? at)
          .add(new Vector2(0, -0.01))
          .normalize();
        while (covered()) at.add(away);
        taken.push(at);
      }
      dot.setAttribute("transform", `translate(${at.x} ${at.y})`);
    };
  }

  /** Handles slide on a level plane, since the ground itself changes under them. */
  private drag(handle: Handle, press: PointerEvent): void {
    press.preventDefault();
    const level = this.stage.ground.heightAt(handle.at.x, handle.at.z) ?? 0;
    const { left, top } = this.stage.canvas.getBoundingClientRect();
    // The pointer is not on the handle's true place, least of all if the handle has made room for another.
    const offset = this.onScreen(handle.at)!.add({ x: left - press.clientX, y: top - press.clientY });
    const ended = new AbortController();
    let to: Place | undefined;
    addEventListener(
      "pointermove",
      (event) => {
        const ray = this.stage.rayThrough({ clientX: event.clientX + offset.x, clientY: event.clientY + offset.y });
        const distance = (level - ray.origin.y) / ray.direction.y;
        if (distance > 0 && distance < this.stage.viewDistance)
          handle.drag!((to = ray.at(distance, new Vector3())), false);
      },
      ended,
    );
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(
        type,
        () => {
          ended.abort();
          if (to) handle.drag!(to, true);
        },
        ended,
      );
    }
  }
}

export const ringAround = ({ x, z }: Place, radius: number): Place[] =>
  Array.from({ length: 49 }, (_, i) => ({
    x: x + radius * Math.cos((i * Math.PI) / 24),
    z: z + radius * Math.sin((i * Math.PI) / 24),
  }));

export const pins = (points: Place[]): Handle[] => points.map((at) => ({ at, kind: "pin", title: "" }));
