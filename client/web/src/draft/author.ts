// The name under which this browser's changes appear in a world's history.

export const randomTag = (): string => (36 ** 2 + Math.floor(35 * 36 ** 2 * Math.random())).toString(36);

export function setAuthor(name: string): void {
  localStorage.setItem("author", name.replace(/\p{Cc}/gu, " ").trim());
}

export function author(): string {
  if (!localStorage.getItem("author")) setAuthor(`viewer-${randomTag()}`);
  return localStorage.getItem("author")!;
}
