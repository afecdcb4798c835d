import { EditService } from "terrane/v1/edit_service_pb";
import { Box2, Vector2 } from "three";
import { callForAll } from "../api/calls";
import { sourcesOf } from "../draft/toml_document";
import { freshName } from "../editor/editor";
import { rounded, splineThrough } from "../editor/handles";
import type { Place } from "../ui/markers";
import { ClickedPoints } from "./clicked_points";
import type { Bench } from "./tool";

const HINTS = {
  road: "Click along the road, then double-click or press Enter.",
  river: "Click from the source down, then double-click or press Enter.",
};

/** Draws a road or a river. */
export class LineTool extends ClickedPoints {
  readonly hint: string;

  constructor(
    bench: Bench,
    private readonly kind: keyof typeof HINTS,
  ) {
    super(bench, kind, 2);
    this.hint = HINTS[kind];
  }

  protected override async send(): Promise<void> {
    const { kind, bench } = this;
    const points = this.points.map(({ x, z }) => [rounded(x), rounded(z)]);
    const keys = sourcesOf({ type: kind === "road" ? "path" : "river", name: freshName(kind), points, width: 8 });
    // In the recipe it would be laid on the ground as that was before it was sculpted.
    if (!bench.editor.isLive && (await this.crossesSculpting())) bench.editor.addOverStrokes(kind, keys);
    else await bench.editor.addLayer(keys, bench.editor.isLive);
    bench.done();
  }

  protected override outline(): Place[] {
    return splineThrough(this.points);
  }

  private async crossesSculpting(): Promise<boolean> {
    const line = this.outline().map(({ x, z }) => new Vector2(x, z));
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
}
