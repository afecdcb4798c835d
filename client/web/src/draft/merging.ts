import { ask } from "../ui/ask";
import { element } from "../ui/dom";
import type { Session } from "./session";
import type { Conflict, Side } from "./toml_merge";
import { mergeRecipes } from "./work";

/** Undefined if the dialog is cancelled. */
async function askAbout(conflicts: Conflict[]): Promise<Side[] | undefined> {
  const form = element("form", { className: "conflicts" });
  conflicts.forEach((conflict, index) => {
    const sides = (["theirs", "mine"] as const).map((side) =>
      element(
        "label",
        {},
        element("input", { type: "radio", name: `conflict ${index}`, value: side, checked: side === "theirs" }),
        side === "mine" ? "Yours" : "Theirs",
        element("pre", {}, conflict[side] || "(removed)"),
      ),
    );
    form.append(element("fieldset", {}, element("legend", {}, conflict.place), ...sides));
  });
  const intro = "Somebody has published changes to the same things. Pick which to keep. All other changes are merged.";
  if (!(await ask("Your draft conflicts", [intro, form], ["Merge"]))) return undefined;
  return conflicts.map((_, index) => new FormData(form).get(`conflict ${index}`) as Side);
}

/** Brings what others have published into the draft, as a step of undo. Returns false if that is cancelled. */
export async function mergePublished(session: Session): Promise<boolean> {
  const { draft } = session;
  if (!draft.isBehind) return true;
  if (!draft.document) throw new Error("Mend the recipe's text first.");
  const [{ base, recipe }, { published }] = [draft.work, draft];
  const answers = new Map<string, Side>();
  for (;;) {
    const open: Conflict[] = [];
    const merged = mergeRecipes(base, recipe, published, (conflict) => {
      if (!answers.has(JSON.stringify(conflict))) open.push(conflict);
      return answers.get(JSON.stringify(conflict)) ?? "theirs";
    });
    if (open.length === 0) {
      session.change({ base: published, recipe: merged });
      return true;
    }
    const sides = await askAbout(open);
    if (!sides) return false;
    open.forEach((conflict, index) => answers.set(JSON.stringify(conflict), sides[index]));
  }
}
