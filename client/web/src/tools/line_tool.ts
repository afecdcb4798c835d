import { EditService } from "terrane/v1/edit_service_pb";
import { Box2, Vector2, type Vector3 } from "three";
import { callForAll } from "../api/calls";
import { sourcesOf } from "../draft/toml_document";
import { freshName } from "../editor/editor";
import { rounded, splineThrough } from "../editor/handles";
import { pins, type Place } from "../ui/markers";
import { notify } from "../ui/status";
import type { Bench, Tool } from "./tool";

const HINTS = {
  road: "Click along the road, then double-click or press Enter.",
  river: "Click from the source down, then double-click or press Enter.",
};

/** Draws a road or a river. Its points are kept until the draft or the server has taken them. */
export class LineTool implements Tool {
  readonly hint: string;
  private readonly points: Place[] = [];
  private takenBack: Place[] = [];
  private isSending = false;

  constructor(
    private readonly bench: Bench,
    private readonly kind: keyof typeof HINTS,
  ) {
    this.hint = HINTS[kind];
  }

  click(ground: Vector3): void {
    const [last, distance] = [this.points.at(-1), ground.distanceTo(this.bench.view.stage.pose.position)];
    // The second click of a double click adds nothing.
    if (last && Math.hypot(last.x - ground.x, last.z - ground.z) < distance / 200) return;
    this.points.push(ground);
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
    if (this.points.length < 2 || this.isSending) return;
    const { kind, bench } = this;
    const points = this.points.map(({ x, z }) => [rounded(x), rounded(z)]);
    const keys = sourcesOf({ type: kind === "road" ? "path" : "river", name: freshName(kind), points, width: 8 });
    this.isSending = true;
    try {
      // In the recipe it would be laid on the ground as that was before it was sculpted.
      if (!bench.editor.isLive && (await this.crossesSculpting())) bench.editor.addOverStrokes(kind, keys);
      else await bench.editor.addLayer(keys, bench.editor.isLive);
      bench.done();
    } catch (error) {
      notify(`${(error as Error).message} The ${kind} is kept: double-click its end again when you are ready.`);
    } finally {
      this.isSending = false;
    }
  }

  leave(): void {
    this.bench.editor.bar.setUnfinished(undefined);
  }

  private async crossesSculpting(): Promise<boolean> {
    const line = splineThrough(this.points).map(({ x, z }) => new Vector2(x, z));
    const { min, max } = new Box2().setFromPoints(line);
    const area = { min: { x: min.x, z: min.y }, max: { x: max.x, z: max.y } };
    const { world } = await this.bench.editor.session!.inPreview();
    const edits = (await callForAll(EditService.method.listEdits, { world, area })).flatMap((page) => page.edits);
    const stretches = line.slice(1).map((end, index) => new Box2().setFromPoints([line[index], end]));
    return edits.some(({ kind, bounds }) => {
      if (kind !== "patch" || !bounds) return false;
      const patch = new Box2().setFromPoints([bounds.min!, bounds.max!].map(({ x, z }) => new Vector2(x, z)));
      return stretches.some((stretch) => stretch.intersectsBox(patch));
    });
  }

  private show(): void {
    const { points, bench } = this;
    bench.markers.show([{ points: splineThrough(points), kind: "outline" }], pins(points));
    bench.editor.bar.setUnfinished(points.length + this.takenBack.length > 0 ? this : undefined);
  }
}
