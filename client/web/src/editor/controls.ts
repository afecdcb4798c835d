// A control for each key, made from the server's declaration of it.
import { type Parameter, ParameterKind } from "terrane/v1/schema_service_pb";
import { button, element, menuOf } from "../ui/dom";
import { type Item } from "./items";
import { TomlDocument, toToml, type Value, valueAt } from "../draft/toml_document";

/** Sets the key to some TOML, or removes it. */
type Setter = (source: string | undefined, settled?: boolean) => void;

const SLIDER_STEPS = 1000;

function slider(parameter: Parameter, value: number | undefined, set: Setter): HTMLElement[] {
  const start = value ?? (Number(parameter.fallback) || 0);
  // Declared limits can be astronomical, so a wide slider covers what is near the present value, finest near 0.
  const wide = parameter.max - parameter.min > 720;
  const reach = wide ? 6 * Math.max(Math.abs(start), value === undefined && !start ? 150 : 5) : Infinity;
  const power = parameter.max - parameter.min > 30 && parameter.min !== -360 ? 2 : 1;
  const bend = (number: number, by: number): number => Math.sign(number) * Math.abs(number) ** by;
  const [low, high] = [Math.max(parameter.min, -reach), Math.min(parameter.max, reach)].map((end) =>
    bend(end, 1 / power),
  );
  const placeOf = (number: number): string => String((SLIDER_STEPS * (bend(number, 1 / power) - low)) / (high - low));

  const range = element("input", {
    type: "range",
    max: String(SLIDER_STEPS),
    value: placeOf(start),
    ariaLabel: parameter.key,
  });
  const field = element("input", {
    type: "number",
    step: "any",
    value: String(value ?? ""),
    placeholder: parameter.fallback,
  });
  range.oninput = range.onchange = ({ type }) => {
    const number = bend(low + ((high - low) * range.valueAsNumber) / SLIDER_STEPS, power);
    const rounded = parameter.kind === ParameterKind.INTEGER ? Math.round(number) : Number(number.toPrecision(3));
    field.valueAsNumber = Math.min(Math.max(rounded, parameter.min), parameter.max);
    set(field.value, type === "change");
  };
  field.onchange = () => {
    range.value = placeOf(field.value === "" ? Number(parameter.fallback) || 0 : field.valueAsNumber);
    set(field.value === "" ? undefined : toToml(field.valueAsNumber));
  };
  return [field, range];
}

/** How many TOML values it has between commas, or 0 if it is anything else. */
function countValues(source: string): number {
  try {
    const { value, ...others } = new TomlDocument(`value = [${source}, 0]`).values;
    return Object.keys(others).length > 0 ? 0 : (value as Value[]).length - 1;
  } catch {
    return 0;
  }
}

/** For masks, lists and the like, which are typed as TOML. A bare word is taken as text. */
function sourceField(parameter: Parameter, source: string | undefined, set: Setter): HTMLElement[] {
  const field = element("input", {
    value: source ?? "",
    placeholder: parameter.fallback || parameter.allowed,
    spellcheck: false,
  });
  field.onchange = () => {
    const typed = field.value.trim();
    const count = countValues(typed);
    field.setCustomValidity(!typed || count > 0 || /^[^[{]/.test(typed) ? "" : `It takes ${parameter.allowed}.`);
    if (!field.reportValidity()) return;
    if (count === 0) set(typed ? toToml(typed) : undefined);
    else set(count > 1 ? `[${typed}]` : typed);
  };
  return [field];
}

function inputsFor(
  parameter: Parameter,
  value: Value | undefined,
  source: string | undefined,
  set: Setter,
): HTMLElement[] {
  const { kind, fallback } = parameter;
  const isOneLength = kind === ParameterKind.NUMBERS && parameter.minCount === 1 && typeof value === "number";
  if (kind === ParameterKind.NUMBER || kind === ParameterKind.INTEGER || isOneLength) {
    return slider(parameter, typeof value === "number" ? value : undefined, set);
  }
  if (kind === ParameterKind.CHOICE || kind === ParameterKind.FLAG) {
    const choices = kind === ParameterKind.FLAG ? ["true", "false"] : parameter.choices;
    const menu = menuOf(fallback && `(${fallback})`, choices);
    menu.value = String(value ?? "");
    menu.onchange = () =>
      set(menu.value === "" ? undefined : kind === ParameterKind.FLAG ? menu.value : toToml(menu.value));
    return [menu];
  }
  if (kind === ParameterKind.COLOR) {
    const well = element("input", {
      type: "color",
      value: String(value ?? (fallback.startsWith("#") ? fallback : "#808080")),
    });
    well.oninput = well.onchange = ({ type }) => set(toToml(well.value), type === "change");
    return [well];
  }
  if (kind === ParameterKind.TEXT) {
    const field = element("input", { value: String(value ?? ""), placeholder: fallback });
    field.onchange = () => set(field.value ? toToml(field.value) : undefined);
    return [field];
  }
  return sourceField(parameter, source, set);
}

/** `masks` are offered for a `where`. `onChange` wraps each change, so that the caller can tell its own from others'. */
export function control(
  parameter: Parameter,
  item: Pick<Item, "values" | "source" | "change">,
  masks: string[],
  onChange: (change: () => void) => void,
): HTMLElement {
  const { key } = parameter;
  const value = valueAt(item.values, key.split("."));
  const row = element("label", { className: "control", title: `${parameter.doc}\nAllowed: ${parameter.allowed}` });
  let gesture = {};
  const set: Setter = (source, settled = true) => {
    onChange(() => item.change({ [key]: source }, gesture, settled));
    row.classList.toggle("unset", source === undefined);
    if (settled) gesture = {};
  };
  row.dataset.key = key;
  row.classList.toggle("unset", value === undefined);
  const inputs = inputsFor(parameter, value, item.source(key), set);
  row.append(element("span", {}, key.replace(/[_.]/g, " ")), ...inputs);
  if (key === "where" && masks.length > 0) {
    const menu = Object.assign(menuOf("Mask", masks), { title: "Use one of the recipe's masks" });
    menu.onchange = () => {
      if (menu.value) set(((inputs[0] as HTMLInputElement).value = toToml(menu.value)));
      menu.value = "";
    };
    row.append(menu);
  }
  if (key === "seed") {
    row.querySelector("[type=range]")?.remove();
    row.append(
      button("Shuffle", "Try another seed", () =>
        set(((inputs[0] as HTMLInputElement).value = String(Math.floor(1e5 * Math.random())))),
      ),
    );
  }
  return row;
}
