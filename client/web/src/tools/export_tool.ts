import { ExportService } from "terrane/v1/export_service_pb";
import { Box2, Vector2, type Vector3 } from "three";
import { callForAll } from "../api/calls";
import { button, element, labelled, option } from "../ui/dom";
import type { Drag } from "../ui/flight";
import { saveFile, zipOf } from "../ui/save_file";
import type { Bench, Tool } from "./tool";

const FORMATS = {
  unity: "Unity",
  unreal: "Unreal",
  godot: "Godot Terrain3D",
  gltf: "glTF",
  geotiff: "GeoTIFF",
  detour: "Detour navmesh",
};
const MOST_SAMPLES = 4097;
/** The spacing that is offered first keeps an export to about this many samples each way. */
const USUAL_SAMPLES = 2049;
const MAX_LOD = 10;
/** For glTF, as a share of the spacing. */
const MESH_ERROR = 0.1;

interface Manifest {
  settings: Record<string, string>;
  warnings: string[];
}

/** Has the server write a region for an engine, and saves the files as a zip. */
export class ExportTool implements Tool {
  readonly hint = "Drag over the region to export. Middle-drag moves.";
  readonly panel = element("div", { id: "export" });
  private readonly format = element("select", { id: "export-format" });
  private readonly lod = element("select", { id: "export-lod" });
  private readonly extent = element("p");
  private readonly outcome = element("div", { id: "export-outcome" });
  private readonly start = button("Export", "", () => this.export());
  private area = new Box2();

  constructor(private readonly bench: Bench) {
    this.format.append(...Object.entries(FORMATS).map(([name, title]) => option(name, title)));
    this.format.onchange = () => this.setArea(this.area);
    Object.assign(this.start, { id: "export-start", className: "primary" });
    this.panel.append(
      labelled("For", this.format),
      labelled("Spacing", this.lod),
      this.extent,
      this.start,
      this.outcome,
    );
    const { center, width } = bench.view.stage.middle;
    const { min, max } = bench.view.world?.bounds ?? {};
    const corners = min && max ? [min, max] : [-0.2, 0.2].map((share) => center.clone().addScalar(share * width));
    this.setArea(new Box2().setFromPoints(corners.map(({ x, z }) => new Vector2(x, z).round())));
  }

  press(from: Vector3): Drag {
    const move = (event: PointerEvent): void => {
      const to = this.bench.view.stage.pick(event);
      const area = to && new Box2().setFromPoints([from, to].map(({ x, z }) => new Vector2(x, z).round()));
      if (area && area.min.x < area.max.x && area.min.y < area.max.y) this.setArea(area);
    };
    return { move, end: () => {} };
  }

  private spacing(lod: number): number {
    return (this.bench.view.world?.grid!.cellSize ?? 1) * 2 ** lod;
  }

  private setArea(area: Box2): void {
    const { min, max } = (this.area = area);
    const corners = [min, { x: max.x, y: min.y }, max, { x: min.x, y: max.y }, min];
    this.bench.markers.show([{ points: corners.map(({ x, y }) => ({ x, z: y })), kind: "route" }]);
    const size = area.getSize(new Vector2());
    const samples = (lod: number, [from, to]: number[]): number =>
      Math.ceil(to / this.spacing(lod)) - Math.floor(from / this.spacing(lod)) + 1;
    const counts = (lod: number): number[] => [samples(lod, [min.x, max.x]), samples(lod, [min.y, max.y])];
    const all = Array.from({ length: this.format.value === "detour" ? 1 : MAX_LOD + 1 }, (_, lod) => lod);
    const lods = all.filter((lod) => Math.max(...counts(lod)) <= MOST_SAMPLES);
    this.lod.replaceChildren(
      ...lods.map((lod) => option(String(lod), `${this.spacing(lod)} m: ${counts(lod).join(" × ")}`)),
    );
    this.lod.value = String(lods.find((lod) => Math.max(...counts(lod)) <= USUAL_SAMPLES) ?? lods.at(-1));
    this.start.disabled = lods.length === 0;
    const advice = lods.length === 0 ? " That is too large: drag over less, or use the command line." : "";
    this.extent.textContent = `${size.x} × ${size.y} m from ${min.x}, ${min.y}, as you see it now.${advice}`;
  }

  private async export(): Promise<void> {
    const { view, signal } = this.bench;
    const [format, lod, name] = [this.format.value, Number(this.lod.value), view.options.world];
    const [min, max] = [this.area.min, this.area.max].map(({ x, y }) => ({ x, z: y }));
    const request = {
      world: view.shownWorld,
      format,
      lod,
      area: { min, max },
      maxError: MESH_ERROR * this.spacing(lod),
    };
    this.start.disabled = true;
    this.outcome.replaceChildren(element("progress"), "Closing this panel stops it.");
    try {
      const pieces = await callForAll(ExportService.method.exportRegion, request, signal);
      const parts = pieces
        .filter((piece) => piece.name === "manifest.json")
        .map(({ data }) => data as Uint8Array<ArrayBuffer>);
      const { settings, warnings }: Manifest = JSON.parse(await new Blob(parts).text());
      saveFile(`${name}-${format}.zip`, await zipOf(pieces));
      this.outcome.replaceChildren(
        ...warnings.map((warning) => element("p", { className: "warning" }, warning)),
        element("h2", {}, "Import it with these settings"),
        element(
          "dl",
          {},
          ...Object.entries(settings).flatMap(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]),
        ),
      );
    } catch (error) {
      this.outcome.replaceChildren(element("p", { className: "error" }, (error as Error).message));
    } finally {
      this.start.disabled = false;
    }
  }
}
