import { tableText, toToml } from "../draft/toml_document";
import { strokeOf } from "../draft/work";
import type { GroundLayers } from "../scene/ground_tile";
import { forEachSample, type Lattice } from "../scene/lattice";
import { cssColor } from "../ui/dom";
import { type Brush, Trail } from "./brush";

export const surfaceBrush: Brush = {
  hint: "Drag to paint a surface. What grows by surface follows.",
  settings: { choice: "", radius: 0, strength: 1 },
  erases: false,
  flows: false,
  choices: ({ view }) => view.world?.surfaces.map(({ name, color }) => ({ name, color: cssColor(color!) })) ?? [],
  begin: ({ view, editor }, { choice, strength }, dabs) => {
    const trail = new Trail(dabs, strength);
    const surface = view.world!.surfaces.findIndex(({ name }) => name === choice);
    const { red, green, blue } = view.world!.surfaces[surface].color!;
    /** Mixes each sample's channels with the paint's. */
    const coated = (values: Uint8Array, lattice: Lattice, paint: (channel: number) => number): Uint8Array => {
      const [mixed, channels] = [values.slice(), values.length / lattice.width ** 2];
      forEachSample(lattice, dabs.area, (index, x, z) => {
        const weight = dabs.read(dabs.weights, x, z);
        for (let channel = 0, at = channels * index; weight > 0 && channel < channels; ++channel, ++at)
          mixed[at] += Math.round(weight * (paint(channel) - mixed[at]));
      });
      return mixed;
    };
    const color = [red, green, blue, 0];
    return {
      area: dabs.area,
      dab: (at) => trail.add(at),
      repaint: (layers: GroundLayers, lattice: Lattice) => {
        layers.colors &&= coated(layers.colors, lattice, (channel) => color[channel]);
        layers.weights &&= coated(layers.weights, lattice, (channel) => (channel === surface ? 255 : 0));
      },
      commit: (live, gesture) => {
        const value = tableText("surface", { name: toToml(choice), where: trail.mask });
        return editor.session!.addStroke(strokeOf(`paint ${choice}`, { case: "toml", value }), live, gesture);
      },
    };
  },
};
