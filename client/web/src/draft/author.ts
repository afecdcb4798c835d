// The name under which this browser's changes appear in a world's history.

export const randomTag = (): string => String(1000 + Math.floor(9000 * Math.random()));

export function setAuthor(name: string): void {
  localStorage.setItem("author", name.replace(/\p{Cc}/gu, " ").trim());
}

export function author(): string {
  if (!localStorage.getItem("author")) setAuthor(`viewer-${randomTag()}`);
  return localStorage.getItem("author")!;
}
