// The recipes that new worlds start from.
import { MathUtils } from "three";
import { type Changes, tableText, toToml } from "../draft/toml_document";

function heading(name: string, generator: number): string {
  return `name = ${toToml(name)}\ngenerator = ${generator}\nseed = ${1 + Math.floor(1000 * Math.random())}\n`;
}

export function islandRecipe(name: string, generator: number, size: number): string {
  const half = 0.6 * size;
  return `${heading(name, generator)}sea_level = 0
bounds = [[${-half}, ${-half}], [${half}, ${half}]]

[[height]]
type = "noise"
name = "hills"
wavelength = ${size / 2}
amplitude = ${Math.round(1.4 * Math.sqrt(size))}
base = ${Math.round(Math.sqrt(size))}
octaves = 3

[[height]]
type = "falloff"
name = "coast"
size = ${size}

# It erodes the layers above it.
[[height]]
type = "erosion"
size = ${size}

[[biome]]
template = "grassland"
`;
}

/** `stamp` has the keys of a heightmap that is `size` metres across, and that rises from `foot` to `top`. */
export function heightmapRecipe(
  name: string,
  generator: number,
  stamp: Changes,
  size: number[],
  [foot, top]: number[],
): string {
  // Mild at its foot, and with snow on a real mountain.
  const lapse = top - foot > 1000 ? Math.max(Math.round(15000 / (top - foot)), 6.5) : 6.5;
  const [x, z] = size.map((side) => Math.round(side / 2));
  return `${heading(name, generator)}bounds = [[${-x}, ${-z}], [${x}, ${z}]]

[[height]]
type = "noise"
name = "surroundings"
wavelength = ${Math.max(x, z)}
amplitude = ${Math.round(Math.sqrt(Math.max(x, z)))}
base = ${Math.round(foot)}
octaves = 3

${tableText("height", stamp)}
# It adds what is finer than the heightmap's pixels, and the streams.
[[height]]
type = "erosion"
size = ${Math.min(Math.max(2 * x, 2 * z, 100), 50000)}

[climate]
temperature = ${MathUtils.clamp(Math.round(11 + (lapse * foot) / 1000), -60, 60)}
lapse = ${lapse}
moisture = 0.5
region_size = ${Math.max(Math.round(x / 2), 50)}

[[biome]]
template = "grassland"

[[biome]]
template = "forest"

[[biome]]
template = "snow"
`;
}
