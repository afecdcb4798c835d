import { create } from "@bufbuild/protobuf";
import { type Instance, InstanceSchema } from "terrane/v1/tiles_pb";
import { MathUtils, Vector2 } from "three";
import { sourcesOf, tableText, toToml } from "../draft/toml_document";
import { strokeOf } from "../draft/work";
import { cssColor } from "../ui/dom";
import type { Place } from "../ui/markers";
import { notify } from "../ui/status";
import { type Brush, type Settings, Trail, type WetStroke } from "./brush";
import type { Dabs } from "./dabs";
import type { Bench } from "./tool";

const EVERYTHING = "erase everything";
/** Each plant is an edit, so a whole forest is better made by a mask. */
const MOST_PLANTS_IN_STROKE = 3000;
const MOST_TRIES_IN_DAB = 300;
const STEEPEST_RISE = 1;

function planting({ view, editor }: Bench, { choice, radius, strength }: Settings, dabs: Dabs): WetStroke {
  const world = view.world!;
  const { ground } = view.stage;
  const species = world.species.findIndex(({ name }) => name === choice);
  if (species < 0) throw new Error(`"${choice}" can only be erased. Grass and flowers grow by surface, so paint one.`);
  const { crown, radius: trunk, footprintX, footprintZ, variants } = world.species[species];
  const gap = Math.max(1.3 * crown, 2.5 * trunk, Math.hypot(footprintX, footprintZ), 0.3) / Math.sqrt(strength);
  const instances: Instance[] = [];
  const places: Place[] = [];
  const plant = ({ x, z }: Place): void => {
    const [y, surface, east, south] = [
      ground.heightAt(x, z, false),
      ground.heightAt(x, z),
      ground.heightAt(x + 1, z, false),
      ground.heightAt(x, z + 1, false),
    ];
    if (y === undefined || surface! > y || Math.hypot((east ?? y) - y, (south ?? y) - y) > STEEPEST_RISE) return;
    if (
      places.length >= MOST_PLANTS_IN_STROKE ||
      places.some((other) => (other.x - x) ** 2 + (other.z - z) ** 2 < gap * gap)
    )
      return;
    places.push({ x, z });
    const [yaw, variant] = [MathUtils.randInt(0, 359), MathUtils.randInt(0, variants - 1)];
    const [scale, tint] = [MathUtils.randInt(80, 120) / 100, MathUtils.randInt(0, 100) / 100];
    instances.push(create(InstanceSchema, { species, x: x - dabs.x, y, z: z - dabs.z, yaw, variant, scale, tint }));
  };
  return {
    area: dabs.area,
    planted: { world, origin: dabs, instances },
    dab: (at) => {
      dabs.dab(at, () => {});
      if (places.length === 0) plant(at);
      for (let tries = Math.min((radius / gap) ** 2, MOST_TRIES_IN_DAB) - Math.random(); tries > 0; --tries) {
        const { x, y } = new Vector2(radius * Math.sqrt(Math.random()), 0).rotateAround(
          new Vector2(),
          2 * Math.PI * Math.random(),
        );
        plant({ x: at.x + x, z: at.z + y });
      }
    },
    commit: async (live, gesture) => {
      if (places.length === 0) throw new Error("Nothing is planted in water or on cliffs.");
      const tables = instances.map(({ yaw, scale, variant, tint }, index) => {
        const at = [places[index].x, places[index].z].map((metres) => +metres.toFixed(2));
        return tableText("place", sourcesOf({ species: choice, at, yaw, scale, variant, tint }));
      });
      const stroke = strokeOf(
        `plant ${tables.length} ${choice}`,
        { case: "toml", value: tables.join("") },
        tables.length,
      );
      return editor.session!.addStroke(stroke, live, gesture);
    },
  };
}

function clearing({ view, editor }: Bench, { choice, strength }: Settings, dabs: Dabs): WetStroke {
  const trail = new Trail(dabs, strength);
  const chosen = view.world!.species.findIndex(({ name }) => name === choice);
  const point = new Vector2();
  return {
    area: dabs.area,
    dab: (at) => trail.add(at),
    hides: (x, z, species) =>
      (choice === EVERYTHING || species === chosen) &&
      dabs.area.containsPoint(point.set(x, z)) &&
      dabs.read(dabs.weights, x, z) > 0.5,
    commit: (live, gesture) => {
      const value = tableText("clear", { where: trail.mask, ...(choice !== EVERYTHING && { only: toToml([choice]) }) });
      return editor.session!.addStroke(
        strokeOf(choice === EVERYTHING ? choice : `erase ${choice}`, { case: "toml", value }),
        live,
        gesture,
      );
    },
  };
}

export const plantBrush: Brush = {
  hint: "Drag to plant, or with Shift to erase.",
  settings: { choice: "", radius: 0, strength: 1 },
  erases: true,
  flows: false,
  choices: ({ view: { world } }) => [
    ...[...(world?.species ?? []), ...(world?.covers ?? [])].map(({ name, color }) => ({
      name,
      color: cssColor(color!),
    })),
    { name: EVERYTHING },
  ],
  chosen: ({ view }, choice) =>
    choice && view.options.detail === "low" && notify("Low detail draws no plants. Pick Medium below to see them."),
  begin: (bench, settings, dabs) =>
    (settings.inverted || settings.choice === EVERYTHING ? clearing : planting)(bench, settings, dabs),
};
