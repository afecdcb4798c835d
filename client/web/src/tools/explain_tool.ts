import { PlaceService } from "terrane/v1/place_service_pb";
import { type Explanation, QueryService, type RuleOutcome } from "terrane/v1/query_service_pb";
import type { Biome, Species, Surface } from "terrane/v1/world_service_pb";
import { call } from "../api/calls";
import { cssColor, element, swatch } from "../ui/dom";
import { pins, type Place } from "../ui/markers";
import type { Bench, Tool } from "./tool";

const UNITS: Record<string, string> = {
  slope: "°",
  temperature: " °C",
  soil: " m",
  height: " m",
  above_sea: " m",
  water_distance: " m",
};

const percent = (share: number): string => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const passes = ({ before, after }: RuleOutcome): number => (before > 0 ? after / before : 1);

function ruleText({ rule, value }: RuleOutcome): string {
  return value === undefined ? rule : `${rule} is ${+value.toPrecision(3)}${UNITS[rule.split(".").at(-1)!] ?? ""}`;
}

/** How much there is, the rule that takes most of the rest, and when it is unfolded every rule. */
function row({ name, color }: Species | Surface, { got, rules }: Explanation): HTMLElement {
  const strictest = rules.filter((rule) => passes(rule) < 0.995).sort((a, b) => passes(a) - passes(b))[0];
  const reason = element("small", {}, strictest ? ruleText(strictest) : "");
  const summary = element("summary", {}, swatch(cssColor(color!)), name, reason, element("b", {}, percent(got)));
  const lines = rules.map((rule) =>
    element("li", {}, `${ruleText(rule)}: ${percent(rule.before)} → ${percent(rule.after)}`),
  );
  return element("details", { className: got > 0 ? "" : "absent" }, summary, element("ul", {}, ...lines));
}

function rows(kinds: (Species | Surface)[], explanations: Explanation[]): HTMLElement[] {
  const indices = [...kinds.keys()].sort((a, b) => explanations[b].got - explanations[a].got);
  return indices.map((index) => row(kinds[index], explanations[index]));
}

async function explain({ view }: Bench, at: Place): Promise<HTMLElement[]> {
  const { name: world, species, surfaces, biomes } = view.world!;
  const queries = [
    ...species.map(({ name }) => ({ species: name, at })),
    ...surfaces.map(({ name }) => ({ surface: name, at })),
  ];
  const [{ explanations }, { probes }] = await Promise.all([
    call(QueryService.method.explain, { world, queries }),
    call(PlaceService.method.probe, { world, points: [at] }),
  ]);
  const { height, slope, temperature, moisture, sun, soil, biome } = probes[0];
  // The server gives no value for the conditions of a `where`, and the probe has the usual ones.
  const known = new Map(Object.entries({ height, slope, temperature, moisture, sun, soil }));
  for (const rule of explanations.flatMap(({ rules }) => rules))
    rule.value ??= known.get(rule.rule.replace("where.", ""));
  const facts = [
    (biomes[biome ?? -1] as Biome | undefined)?.name,
    `${height.toFixed(0)} m high`,
    `slope ${slope.toFixed(0)}°`,
    `${temperature.toFixed(1)} °C`,
    `moisture ${moisture.toFixed(2)}`,
    `sun ${sun.toFixed(2)}`,
    `soil ${soil.toFixed(1)} m`,
  ];
  return [
    element("p", {}, facts.filter(Boolean).join(" · ")),
    element("h2", {}, "How well it suits each species"),
    ...rows(species, explanations),
    element("h2", {}, "Each surface's share"),
    ...rows(surfaces, explanations.slice(species.length)),
  ];
}

export function explainTool(bench: Bench): Tool {
  const panel = element("div", { id: "explanation" }, "Click the ground.");
  let place: Place | undefined;
  const show = async (): Promise<void> => {
    const asked = place;
    const parts = asked && (await explain(bench, asked));
    if (parts && asked === place) panel.replaceChildren(...parts);
  };
  // The answer follows the recipe as it is changed.
  const { view, editor, signal } = bench;
  editor.session?.draft.addEventListener(
    "checked",
    () => view.addEventListener("settled", show, { once: true, signal }),
    { signal },
  );
  return {
    hint: "Click the ground to see what grows there, and what keeps the rest away.",
    panel,
    click: ({ x, z }) => {
      bench.markers.show([], pins([(place = { x, z })]));
      return show();
    },
  };
}
