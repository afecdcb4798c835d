import { encode } from "fast-png";

export interface Pixels {
  width: number;
  height: number;
  /** Rows from the top. */
  values: Uint8Array;
}

/** Red, green, blue and alpha as the file has them, or undefined if the browser cannot read it. */
export async function readPixels(file: Blob): Promise<Pixels | undefined> {
  const bitmap = await createImageBitmap(file, { premultiplyAlpha: "none", colorSpaceConversion: "none" }).catch(
    () => {},
  );
  if (!bitmap) return undefined;
  // A 2D canvas would multiply by alpha, which in a splat map is just one more weight.
  const gl = document.createElement("canvas").getContext("webgl2")!;
  const { width, height } = bitmap;
  const [texture, values] = [gl.createTexture(), new Uint8Array(4 * width * height)];
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, values);
  const isRead = gl.getError() === gl.NO_ERROR;
  gl.getExtension("WEBGL_lose_context")!.loseContext();
  return isRead ? { width, height, values } : undefined;
}

/** `values` has one byte for each pixel. */
export function greyPng({ width, height, values }: Pixels): Blob {
  return new Blob([
    encode({ width, height, data: values, channels: 1 }, { zlib: { level: 1 } }) as Uint8Array<ArrayBuffer>,
  ]);
}
