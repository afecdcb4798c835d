import type { Problem } from "terrane/v1/common_pb";
import { byId, element } from "../ui/dom";

const LINE_PIXELS = 18;
/** Typing after a longer pause starts a new step of undo. */
const PAUSE_MILLISECONDS = 1200;

/** The recipe as TOML, with each problem marked at its line. */
export class RecipeText {
  private readonly area = byId<HTMLTextAreaElement>("toml");
  private readonly gutter = byId("gutter");
  private readonly marks = new Map<number, [string, string]>();

  constructor(onInput: (text: string, gesture: unknown) => void) {
    let burst = { at: 0 };
    this.area.oninput = ({ timeStamp }) => {
      if (timeStamp - burst.at > PAUSE_MILLISECONDS) burst = { at: 0 };
      burst.at = timeStamp;
      onInput(this.area.value, burst);
    };
    this.area.onscroll = () => (this.gutter.style.translate = `0 ${-this.area.scrollTop}px`);
  }

  showText(text: string): void {
    const { area } = this;
    if (area.value !== text) {
      const { scrollTop, selectionStart } = area;
      area.value = text;
      area.setSelectionRange(selectionStart, selectionStart);
      area.scrollTop = scrollTop;
    }
    if (this.gutter.childElementCount !== text.split("\n").length) this.numberLines();
  }

  showProblems(errors: Problem[], warnings: Problem[]): void {
    const problems = [
      ...errors.map((one) => ({ ...one, kind: "error" })),
      ...warnings.map((one) => ({ ...one, kind: "warning" })),
    ];
    this.marks.clear();
    byId("problems").replaceChildren(
      ...problems.map(({ line, key, message, kind }) => {
        const text = [line > 0 && `Line ${line}`, key, message].filter(Boolean).join(": ");
        if (!this.marks.has(line)) this.marks.set(line, [kind, text]);
        return element("li", { className: kind, onclick: () => this.scrollTo(line) }, text);
      }),
    );
    this.numberLines();
  }

  scrollTo(line: number): void {
    this.area.scrollTop = LINE_PIXELS * (line - 4);
  }

  private numberLines(): void {
    this.gutter.replaceChildren(
      ...this.area.value.split("\n").map((_, index) => {
        const [className, title] = this.marks.get(index + 1) ?? ["", ""];
        return element("div", { className, title }, String(index + 1));
      }),
    );
  }
}
