import type { Vector3 } from "three";
import { type Changes, sourcesOf, toToml } from "../draft/toml_document";
import { freshName } from "../editor/editor";
import { PROPORTIONS, rounded } from "../editor/handles";
import { DECODING_KEYS } from "../editor/recipe_list";
import { sizeInView, type Survey, surveyStamps, thumbnailOf } from "../files/stamp_survey";
import { stemOf } from "../files/uses";
import { button, element } from "../ui/dom";
import type { Bench, Tool } from "./tool";

/** A new stamp's width, as a share of its distance from the eye. */
const STAMP_SHARE = 0.4;

interface Choice {
  /** A shape, or the path of an image. */
  name: string;
  keys: Changes;
  /** Differs for any that would look different. */
  id: string;
}

const surveys = new Map<string, Promise<Survey | Error>>();
let lastChosen = "";

/** Places the built-in shapes, and the images that the draft's stamps use. */
export class StampTool implements Tool {
  readonly hint = "Pick a stamp, and click the ground to place it. Drop a heightmap on the page to add your own.";
  readonly panel = element("div", { id: "stamps", className: "choices" });
  private readonly choices: Choice[];
  private chosen: Choice;

  constructor(
    private readonly bench: Bench,
    shapes: string[],
  ) {
    this.choices = [...shapes.map((name) => ({ name, keys: { shape: toToml(name) }, id: name })), ...this.images()];
    this.chosen = this.choices.find(({ name }) => name === lastChosen) ?? this.choices[0];
    this.survey(this.choices.filter(({ id }) => !surveys.has(id)));
    this.show();
  }

  async click(ground: Vector3): Promise<void> {
    const { editor, view } = this.bench;
    const { name, keys, id } = this.chosen;
    const distance = ground.distanceTo(view.stage.pose.position);
    const size = Number((STAMP_SHARE * distance).toPrecision(2));
    const height = Number(Math.min(size * (PROPORTIONS[name]?.[1] ?? 0.1), 4000).toPrecision(2));
    const survey = keys.image ? await surveys.get(id) : undefined;
    if (survey instanceof Error) throw survey;
    const heading = sourcesOf({ type: "stamp", name: freshName(stemOf(name)) });
    const center = toToml([rounded(ground.x), rounded(ground.z)]);
    const extent = survey ? sizeInView(survey, distance) : sourcesOf({ size, height });
    await editor.addLayer({ ...heading, ...keys, center, ...extent }, editor.isLive);
    this.bench.done();
  }

  private images(): Choice[] {
    const { document, work } = this.bench.editor.session?.draft ?? {};
    const choices = (document?.list("height") ?? []).flatMap(({ path, values: { image } }) => {
      if (typeof image !== "string") return [];
      const sources = ["image", ...DECODING_KEYS].map((key) => [key, document!.source([...path, key])]);
      const keys: Changes = Object.fromEntries(sources.filter(([, source]) => source));
      return [{ name: image, keys, id: JSON.stringify([keys, work!.recipe.images.get(image)]) }];
    });
    return [...new Map(choices.map((choice) => [choice.name, choice])).values()];
  }

  private survey(choices: Choice[]): void {
    if (choices.length === 0) return;
    const { view, editor } = this.bench;
    const all = surveyStamps(
      view.options.world,
      choices.map(({ keys }) => keys),
      editor.session?.draft.work.recipe.images ?? new Map(),
    );
    choices.forEach(({ id }, index) => {
      const survey = all.then((results) => results[index]).catch((error: Error) => error);
      surveys.set(id, survey);
      void survey.then((result) => result instanceof Error && surveys.delete(id));
    });
  }

  private show(): void {
    const buttons: HTMLButtonElement[] = this.choices.map((choice) => {
      const made = button(stemOf(choice.name), choice.name, () => {
        [this.chosen, lastChosen] = [choice, choice.name];
        for (const other of buttons) other.ariaPressed = String(other === made);
      });
      void surveys.get(choice.id)?.then((survey) => survey instanceof Error || made.prepend(thumbnailOf(survey)));
      return Object.assign(made, { value: choice.name, ariaPressed: String(choice === this.chosen) });
    });
    this.panel.replaceChildren(...buttons);
  }
}
