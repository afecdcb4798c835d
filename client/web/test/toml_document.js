// Random changes to recipes as people write them, checked against the same changes to plain objects.
import assert from "node:assert/strict";
import { TomlDocument, toToml } from "../src/draft/toml_document";

const RECIPES = [
  `# keep: top
name = "a" # keep: name

[[height]]
type = "noise"   # keep: type
amplitude = 1_000
[height.where]
slope = [0, 30]

# about the second
[[height]]
'type' = "stamp"
scatter.density = 2
where.height = [5, inf]
where.noise.wavelength = 40
center = [
  1, 2,
]

[[surface]] # keep: surface
name = "[[height]] # text"

[[height]]
type = "erosion"`,
  `name = "a"
height = [ # keep: list
  { type = "noise", amplitude = 3, where = { slope = [0, 9] } },
  {},
  { where.slope = [0, 9], where.height = [1, 2] },
  { type = "stamp", scatter = { density = 1 } }
]
`,
  `name = "a" # keep: name\n[height]\ntype = "noise"\n`,
  `name = "a"\nheight = { type = "noise" }`,
  `name = "a" # keep: name`,
  "",
];

let state = 1;
const below = (count) => (state = (state * 48271) % 2147483647) % count;
const withoutEmptyScatter = (layers) =>
  JSON.parse(
    JSON.stringify(layers, (key, value) => (key === "scatter" && value.density === undefined ? undefined : value)),
  );

function changeAtRandom(document, layers) {
  const index = below(layers.length || 1);
  const path = document.list("height")[index]?.path;
  const action = path ? below(6) : 0;
  if (action === 0) {
    const at = below(layers.length + 1);
    layers.splice(at, 0, { type: 'say "é"\n' });
    return document.insert("height", at, { type: toToml(layers[at].type) });
  }
  if (action === 1) {
    layers.splice(index, 1);
    return document.remove(path);
  }
  if (action === 2 && index + 1 < layers.length) {
    layers.splice(index, 2, layers[index + 1], layers[index]);
    return document.swapWithNext("height", index);
  }
  const key = ["amplitude", "center", "where", "scatter.density"][below(4)];
  const value = [undefined, -1.5e-7, [3, 4]][below(3)];
  if (key.includes(".")) layers[index].scatter = { density: value };
  else layers[index][key] = value;
  return document.change(path, { [key]: value && toToml(value) });
}

for (let round = 0; round < 600; ++round) {
  let document = new TomlDocument(RECIPES[round % RECIPES.length]);
  const { height, ...others } = document.values;
  const layers = structuredClone([height ?? []].flat());
  const kept = document.text.match(/# keep: (?!type)\w+/g);
  for (let step = 0; step < 6; ++step) {
    const before = document.text;
    const after = changeAtRandom(document, layers);
    const both = `${before}\n--- became ---\n${after}`;
    assert.doesNotThrow(() => (document = new TomlDocument(after)), both);
    const found = document.list("height").map(({ values }) => values);
    assert.deepEqual(withoutEmptyScatter(found), withoutEmptyScatter(layers), both);
    assert.deepEqual({ ...document.values, height }, { ...others, height }, both);
    assert.deepEqual(after.match(/# keep: (?!type)\w+/g), kept, both);
  }
}

const first = new TomlDocument(RECIPES[0]);
assert.equal(first.change(["height", 0], { type: '"x"' }), RECIPES[0].replace('"noise"', '"x"'));
assert.match(first.swapWithNext("height", 0), /# about the second\n\[\[height\]\]\n'type'[^]*# keep: type/);
assert.equal(new TomlDocument(first.change([], { seed: "7" })).values.seed, 7);
assert.equal(first.source(["height", 0, "where"]), "{ slope = [0, 30] }");
assert.equal(first.source(["height", 1, "where"]), "{ height = [5, inf], noise = { wavelength = 40 } }");
