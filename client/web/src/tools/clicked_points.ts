import type { Vector3 } from "three";
import { pins, type Place } from "../ui/markers";
import { notify } from "../ui/status";
import type { Bench, Tool } from "./tool";

/** A tool that collects clicks, which can be undone. They are kept until the draft or the server has taken them. */
export abstract class ClickedPoints implements Tool {
  abstract readonly hint: string;
  protected readonly points: Vector3[] = [];
  private takenBack: Vector3[] = [];
  private isSending = false;

  /** `thing` is what the points make, which takes at least `least` of them. */
  constructor(
    protected readonly bench: Bench,
    private readonly thing: string,
    private readonly least: number,
  ) {}

  click(place: Vector3): void {
    const [last, distance] = [this.points.at(-1), place.distanceTo(this.bench.view.stage.pose.position)];
    // The second click of a double click adds nothing.
    if (last && last.distanceTo(place) < distance / 200) return;
    this.points.push(place);
    this.takenBack = [];
    this.show();
  }

  undo(): void {
    this.takenBack.push(...this.points.splice(-1));
    this.show();
  }

  redo(): void {
    this.points.push(...this.takenBack.splice(-1));
    this.show();
  }

  async finish(): Promise<void> {
    if (this.points.length < this.least || this.isSending) return;
    this.isSending = true;
    try {
      await this.send();
      this.points.length = this.takenBack.length = 0;
      if (!this.bench.signal.aborted) this.show();
    } catch (error) {
      notify(`${(error as Error).message} The ${this.thing} is kept: double-click its end again when you are ready.`);
    } finally {
      this.isSending = false;
    }
  }

  leave(): void {
    this.bench.editor.bar.setUnfinished(undefined);
  }

  protected abstract send(): Promise<unknown>;

  /** The line that is drawn through the points. */
  protected outline(): Place[] {
    return this.points;
  }

  private show(): void {
    const { points, bench } = this;
    bench.markers.show([{ points: this.outline(), kind: "outline" }], pins(points));
    bench.editor.bar.setUnfinished(points.length + this.takenBack.length > 0 ? this : undefined);
  }
}
