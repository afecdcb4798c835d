// Two people change one recipe at random. The merge must equal the same changes made one after the other.
import assert from "node:assert/strict";
import { MathUtils } from "three";
import { TomlDocument } from "../src/draft/toml_document";
import { mergeToml, summarizeChanges } from "../src/draft/toml_merge";

const RECIPES = [
  `# keep: top
name = "a" # keep: name

[[height]]
type = "noise"   # keep: type
amplitude = 1_000
wavelength = 5
[height.where]
slope = [0, 30]

[[height]]
type = "noise"
octaves = 2
warp = 7

# keep: stamp
[[height]]
type = "stamp"
name = "peak"
where.height = [5, inf]

[[surface]]
name = "grass"

[[height]]
type = "erosion"`,
  `name = "a"
height = [
  { type = "noise", octaves = 2, warp = 7 }, # keep: inline
  { type = "noise", amplitude = 3, where = { slope = [0, 30] } },
  { type = "stamp", name = "peak" },
  { type = "erosion" },
]
surface = [{ name = "grass" }]
`,
];

const pick = (items) => items[Math.floor(MathUtils.seededRandom() * items.length)];
const noConflict = (conflict) => assert.fail(`a conflict at ${conflict.place}`);
const values = (text) => JSON.parse(JSON.stringify(new TomlDocument(text).values));

/** A change that touches only keys and names with `who` in them, and finds the first four layers wherever they are. */
function randomChange(who, count) {
  const [layer, key] = [pick([0, 1, 2, 3]), pick(["", "where."]) + who + pick([1, 2])];
  const original = (document) => document.list("height").filter(({ values }) => !values.added)[layer].path;
  const keys = {
    type: '"stamp"',
    added: `"${who}"`,
    ...pick([{ name: `"${who} ${count}"` }, { size: `"${who} ${count}"` }]),
  };
  return pick([
    (document) => document.change(original(document), { [key]: String(count) }),
    (document) => document.change([], { [who]: String(count) }),
    (document) => document.change(["surface", 0], { [who]: String(count) }),
    (document) => document.insert("height", original(document)[1], keys),
    (document) => document.insert("species", Infinity, { name: `"${who} ${count}"` }),
  ]);
}

MathUtils.seededRandom(1);
for (let round = 0; round < 400; ++round) {
  const base = pick(RECIPES);
  const [mine, theirs] = ["mine", "theirs"].map((who) =>
    Array.from({ length: pick([1, 2, 4]) }, (_, i) => randomChange(who, i)),
  );
  const made = (changes) => changes.reduce((text, change) => change(new TomlDocument(text)), base);
  const merged = mergeToml(base, made(mine), made(theirs), noConflict);
  assert.deepEqual(values(merged), values(made([...theirs, ...mine])), merged);
  assert.deepEqual(merged.match(/# keep: \w+/g), base.match(/# keep: \w+/g));
}

for (const base of RECIPES) {
  const document = new TomlDocument(base);
  const set = (index, changes) => document.change(["height", index], changes);
  const conflictsOf = (mine, theirs) => {
    const places = [];
    for (const [side, text] of Object.entries({ mine, theirs }))
      assert.deepEqual(values(mergeToml(base, mine, theirs, ({ place }) => places.push(place) && side)), values(text));
    return places.slice(places.length / 2).join();
  };
  assert.match(conflictsOf(set(2, { size: "1" }), set(2, { size: "2" })), /"peak" › size$/);
  assert.match(conflictsOf(set(2, { size: "1" }), document.remove(["height", 2])), /"peak"$/);
  assert.match(conflictsOf(document.swapWithNext("height", 0), document.swapWithNext("height", 1)), /the order$/);
  assert.equal(conflictsOf(set(2, { size: "1" }), set(2, { size: "1" })), "");
  assert.equal(conflictsOf(`a = 1\n${base}`, `a.b = 1\n${base}`), "the whole recipe");

  // An unnamed layer is still known when the one like it has gone, or when it has moved.
  for (const theirs of [document.remove(["height", 0]), document.swapWithNext("height", 0)]) {
    const merged = mergeToml(base, set(1, { seed: "9" }), theirs, noConflict);
    assert.deepEqual(values(merged), values(new TomlDocument(theirs).change(["height", 0], { seed: "9" })));
  }
}

const first = new TomlDocument(RECIPES[0]);
const changed = new TomlDocument(first.remove(["height", 2])).insert("biome", 0, { template: '"forest"' });
assert.equal(summarizeChanges(first.text, `seed = 2\n${changed}`), '− height "peak", + seed, + biome forest');
