// The compact forms of tiles, as docs/packing.md describes them.
import { create } from "@bufbuild/protobuf";
import { gunzipSync } from "fflate";
import { type Instance, InstanceSchema } from "terrane/v1/tiles_pb";

const STEPS_PER_METRE = 1024;
const MOST_PART_BYTES = 1 << 20;
const [NO_BEND, LARGE_BEND, NO_HEIGHT] = [127, 254, 255];
const [AS_NORTH, AS_WEST, FIRST_ENTRY, LATE_ENTRY] = [0, 1, 2, 255];
const INSTANCE_BYTES = 52;

function check(fits: boolean): void {
  if (!fits) throw new Error("a compact tile is damaged");
}

/** Reading past its end throws. */
const numbersIn = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export function inflate(member: Uint8Array, mostBytes = MOST_PART_BYTES): Uint8Array {
  const size = numbersIn(member).getUint32(member.length - 4, true);
  check(size <= mostBytes);
  const bytes = gunzipSync(member);
  check(bytes.length === size);
  return bytes;
}

/** The first byte of each plane, then the second of each, and so on. */
function interleave(planes: Uint8Array, count: number, out: Uint8Array): void {
  for (let plane = 0, from = 0; plane < count; ++plane)
    for (let at = plane; at < out.length; at += count) out[at] = planes[from++];
}

/** Fills `out`, whose rows are `width` long. */
export function unpackHeights(packed: Uint8Array, width: number, out: Float32Array): void {
  const bytes = inflate(packed, 8 + 5 * out.length);
  const numbers = numbersIn(bytes);
  const step = numbers.getInt32(4, true);
  const rises = new Int32Array(width);
  let nextLarge = 8 + out.length;
  for (let at = 0, north = numbers.getInt32(0, true); at < out.length; north += rises[0]) {
    for (let column = 0, west = north; column < width; ++column, ++at) {
      const symbol = bytes[8 + at];
      if (symbol === NO_HEIGHT) {
        rises[column] = 0;
        out[at] = NaN;
        continue;
      }
      rises[column] += step * (symbol === LARGE_BEND ? numbers.getInt32(nextLarge, true) : symbol - NO_BEND);
      if (symbol === LARGE_BEND) nextLarge += 4;
      west += rises[column];
      out[at] = west / STEPS_PER_METRE;
    }
  }
  check(nextLarge === bytes.length);
}

function lookUp(bytes: Uint8Array, entries: number, width: number, out: Uint8Array, channels: number): void {
  const numbers = numbersIn(bytes);
  const start = 2 + entries * channels;
  const north = new Uint16Array(width).fill(entries);
  let nextLate = start + out.length / channels;
  for (let at = 0, to = 0, entry = entries; to < out.length; ++at) {
    const symbol = bytes[start + at];
    if (symbol === AS_NORTH) entry = north[at % width];
    else if (symbol === LATE_ENTRY) entry = numbers.getUint16(nextLate, true);
    else if (symbol !== AS_WEST) entry = symbol - FIRST_ENTRY;
    if (symbol === LATE_ENTRY) nextLate += 2;
    check(entry < entries);
    north[at % width] = entry;
    for (let channel = 0; channel < channels; ++channel) out[to++] = bytes[2 + entry * channels + channel];
  }
  check(nextLate === bytes.length);
}

/** Fills `out` with interleaved channels. */
export function unpackSamples(packed: Uint8Array, width: number, out: Uint8Array, channels: number): void {
  const bytes = inflate(packed, 2 + 4 * out.length);
  const entries = numbersIn(bytes).getUint16(0, true);
  if (entries > 0) return lookUp(bytes, entries, width, out, channels);
  check(bytes.length === 2 + out.length);
  interleave(bytes.subarray(2), channels, out);
  for (let at = width * channels; at < out.length; ++at) out[at] += out[at - width * channels];
}

export function unpackInstances(packed: Uint8Array): Instance[] {
  const planes = inflate(packed);
  check(planes.length % INSTANCE_BYTES === 0);
  const records = new Uint8Array(planes.length);
  interleave(planes, INSTANCE_BYTES, records);
  const [ids, floats] = [numbersIn(records), new Float32Array(records.buffer)];
  return Array.from({ length: records.length / INSTANCE_BYTES }, (_, index) => {
    const at = index * INSTANCE_BYTES;
    const [species, x, y, z, yaw, scale, tiltX, tiltZ, variant, tint, raised] = floats.subarray(at / 4 + 2);
    const id = ids.getBigUint64(at, true);
    return create(InstanceSchema, {
      id,
      species,
      x,
      y,
      z,
      yaw,
      scale,
      tiltX,
      tiltZ,
      variant,
      tint,
      raised: raised > 0,
    });
  });
}
