// Strings given to these become text nodes, so names from recipes are never read as markup.

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function byId<Type = HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

export function button(text: string, title: string, onclick: () => unknown): HTMLButtonElement {
  return element("button", { type: "button", title, onclick }, text);
}

export const option = (value: string, text = value): HTMLOptionElement => element("option", { value }, text);

/** A menu whose first entry, with the text `none`, chooses nothing. */
export const menuOf = (none: string, choices: string[]): HTMLSelectElement =>
  element("select", {}, option("", none), ...choices.map((choice) => option(choice)));

/** Whether a key press belongs to a field that takes typing. */
export function isTyping({ target }: Event): boolean {
  return (
    target instanceof Element && target.matches("textarea, input:not([type=range], [type=checkbox], [type=radio])")
  );
}

export const cssColor = ({ red, green, blue }: { red: number; green: number; blue: number }): string =>
  `rgb(${red} ${green} ${blue})`;

export function swatch(background: string): HTMLElement {
  const made = element("i", { className: "swatch" });
  made.style.background = background;
  return made;
}

export const labelled = (text: string, ...inputs: HTMLElement[]): HTMLLabelElement =>
  element("label", { className: "control" }, element("span", {}, text), ...inputs);

/** Keys are then for the dialog, and not for the page behind it. */
export const isDialogOpen = (): boolean => document.querySelector("dialog[open]") !== null;
