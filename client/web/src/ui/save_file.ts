import { Zip, ZipDeflate } from "fflate";
import { element } from "./dom";

const KEEP_MILLISECONDS = 60000;

export function saveFile(name: string, file: Blob): void {
  const href = URL.createObjectURL(file);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MILLISECONDS);
}

/** Pieces of one name that follow each other are one file. The page stays responsive between them. */
export async function zipOf(pieces: { name: string; data: Uint8Array }[]): Promise<Blob> {
  const parts: Uint8Array<ArrayBuffer>[] = [];
  const zip = new Zip((error, data) => {
    if (error) throw error;
    parts.push(data as Uint8Array<ArrayBuffer>);
  });
  let file: ZipDeflate | undefined;
  for (const [index, { name, data }] of pieces.entries()) {
    if (file?.filename !== name) zip.add((file = new ZipDeflate(name, { level: name.endsWith(".png") ? 0 : 1 })));
    file.push(data, pieces[index + 1]?.name !== name);
    await new Promise((resolve) => setTimeout(resolve));
  }
  zip.end();
  return new Blob(parts, { type: "application/zip" });
}
