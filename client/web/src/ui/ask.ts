import { button, element } from "./dom";

/** Shows a dialog, and gives the text of the button that closed it, or undefined if it was cancelled. */
export function ask<Choice extends string>(
  title: string,
  body: (Node | string)[],
  choices: Choice[],
): Promise<Choice | undefined> {
  const dialog = element("dialog", { className: "ask" }, element("h3", {}, title));
  const buttons = choices.map((choice) => button(choice, "", () => dialog.close(choice)));
  buttons.at(-1)?.classList.add("primary");
  dialog.append(
    ...body.map((part) => (typeof part === "string" ? element("p", {}, part) : part)),
    element(
      "div",
      { className: "buttons" },
      button("Cancel", "", () => dialog.close()),
      ...buttons,
    ),
  );
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(choices.find((choice) => choice === dialog.returnValue));
    };
  });
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
