// A mask that is one picture laid on the map, and painting on it.
import { Box2, MathUtils, Vector2 } from "three";
import { isTable, type Table } from "../draft/toml_document";
import type { Pixels } from "./pixels";

/** A picture that would outgrow this has its pixels doubled in size, unless it came larger. */
const MOST_SIDE = 2048;

/** `pixels` has one byte each. `size` is between the corner pixels' centres, and y is the world's z. */
export interface MaskImage {
  pixels: Pixels;
  center: Vector2;
  size: Vector2;
  /** Radians. */
  rotation: number;
}

/** The keys of a mask's `image`, if that is its only condition and says where it lies. */
export function imageKeys(mask: Table): Table | undefined {
  const { image } = mask;
  const isPlain = Object.keys(mask).every((key) =>
    ["name", "image", "grow", "blur", "curve", "strength"].includes(key),
  );
  return isPlain &&
    isTable(image) &&
    /\.(png|jpe?g)$/i.test(String(image.file)) &&
    image.size &&
    !image.range &&
    !image.curve
    ? image
    : undefined;
}

/** `pixels` is in colour, and is read by its brightness unless only red is used. */
export function maskImage(
  { center = [0, 0], size, rotation = 0 }: Table,
  { width, height, values }: Pixels,
): MaskImage {
  const isRed = values.every((value, at) => value === 0 || at % 4 === 0 || at % 4 === 3);
  const grey = new Uint8Array(width * height).map((_, i) =>
    isRed
      ? values[4 * i]
      : Math.round(0.2126 * values[4 * i] + 0.7152 * values[4 * i + 1] + 0.0722 * values[4 * i + 2]),
  );
  const [x, z = (x * (height - 1)) / (width - 1)] = [size].flat() as number[];
  return {
    pixels: { width, height, values: grey },
    center: new Vector2().fromArray(center as number[]),
    size: new Vector2(x, z),
    rotation: MathUtils.degToRad(rotation as number),
  };
}

/**
 * Gives each pixel in `area` the value that `paint` makes of its old one, from 0 to 1. The picture grows by whole
 * pixels to hold the area, so the rest is not blurred.
 */
export function painted(
  image: MaskImage,
  area: Box2,
  paint: (value: number, x: number, z: number) => number,
): MaskImage {
  const { pixels, center, size, rotation } = image;
  const [zero, last] = [new Vector2(), new Vector2(pixels.width - 1, pixels.height - 1)];
  const pitch = size.clone().divide(last);
  const toPixel = (x: number, z: number): Vector2 =>
    new Vector2(x, z).sub(center).rotateAround(zero, -rotation).divide(pitch).addScaledVector(last, 0.5);
  const toWorld = (pixel: Vector2): Vector2 =>
    pixel.addScaledVector(last, -0.5).multiply(pitch).rotateAround(zero, rotation).add(center);
  const touched = new Box2().setFromPoints(
    [area.min.x, area.max.x].flatMap((x) => [area.min.y, area.max.y].map((z) => toPixel(x, z))),
  );
  const isBlank = pixels.values.every((value) => value === 0);
  const extent = isBlank ? touched.clone() : touched.clone().union(new Box2(zero.clone(), last.clone()));

  let step = 1;
  const most = Math.max(MOST_SIDE, pixels.width, pixels.height);
  while (Math.max(...extent.getSize(new Vector2()).toArray()) / step > most + 2) step *= 2;
  const first = extent.min.divideScalar(step).floor();
  const [width, height] = extent.max.divideScalar(step).ceil().sub(first).addScalar(1).toArray();
  const values = new Uint8Array(width * height);
  const point = new Vector2();
  for (let row = 0, at = 0; row < height; ++row) {
    for (let column = 0; column < width; ++column, ++at) {
      const [x, y] = [step * (first.x + column), step * (first.y + row)];
      if (x >= 0 && y >= 0 && x <= last.x && y <= last.y) values[at] = pixels.values[y * pixels.width + x];
      if (touched.containsPoint(point.set(x, y)) && area.containsPoint(toWorld(point)))
        values[at] = Math.round(255 * paint(values[at] / 255, point.x, point.y));
    }
  }
  const span = new Vector2(width - 1, height - 1).multiplyScalar(step);
  const middle = toWorld(first.multiplyScalar(step).addScaledVector(span, 0.5));
  return { pixels: { width, height, values }, center: middle, size: span.multiply(pitch), rotation };
}
