import { ExportService } from "terrane/v1/export_service_pb";
import { FileService } from "terrane/v1/file_service_pb";
import { callForAll, fetchBytes, urlOf } from "./calls";

/** Returns the SHA-256 by which the server knows the file. */
export async function uploadImage(file: Blob): Promise<string> {
  const headers = { "Content-Type": "application/octet-stream" };
  const reply = await fetchBytes(urlOf(FileService.method.uploadFile), { method: "POST", headers, body: file });
  return JSON.parse(new TextDecoder().decode(reply)).sha256;
}

/** One of the images of a world's recipe. The file is empty if it still has the hash `unlessSha256`. */
export async function fetchImage(
  world: string,
  path: string,
  unlessSha256 = "",
): Promise<{ sha256: string; file: Blob }> {
  const pieces = await callForAll(ExportService.method.getImage, { world, path, unlessSha256 });
  return { sha256: pieces[0].sha256, file: new Blob(pieces.map(({ data }) => data as Uint8Array<ArrayBuffer>)) };
}
