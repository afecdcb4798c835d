// Gives the stream on standard input to the viewer's reader, and prints what tests/streams/README.md describes.
import { Buffer } from "node:buffer";
import { log } from "node:console";
import process from "node:process";
import { buffer } from "node:stream/consumers";
import { ViewReader } from "../src/api/view_reader";

const INSTANCE = ["species", "x", "y", "z", "yaw", "scale", "tiltX", "tiltZ", "variant", "tint"];
const nameOf = ({ feed, address: { x, z, lod } }) => `${feed} ${x},${z},${lod}`;
const numbers = (items, fields) => Float32Array.from(items.flatMap((item) => fields.map((field) => item[field])));

function show(tile) {
  const print = (name, values) => {
    if (!values?.length) return;
    log(name, nameOf(tile), Buffer.from(values.buffer, values.byteOffset, values.byteLength).toString("base64"));
  };
  const {
    message = "",
    heights,
    levels,
    pixels,
    values,
    weights,
    detourTiles = [],
    instances = [],
    rivers = [],
  } = tile.data;
  log("show", nameOf(tile));
  if (!message.startsWith("the viewer cannot draw")) print("error", Buffer.from(message));
  print("heights", heights ?? levels);
  print("samples", pixels ?? values ?? weights);
  for (const bytes of detourTiles) print("detour", bytes);
  print("ids", BigUint64Array.from(instances.map(({ id }) => id)));
  print("instances", numbers(instances, INSTANCE));
  for (const { points } of rivers) print("river", numbers(points, ["x", "level", "z", "width"]));
}

const reader = new ViewReader();
const input = await buffer(process.stdin);
for (let index = 0, at = 0; at < input.length; ++index) {
  const start = at + 4;
  at = start + input.readUInt32LE(at);
  let event;
  try {
    event = reader.read(new Uint8Array(input.subarray(start, at)));
  } catch {
    log(`refuse ${index}`);
    break;
  }
  for (const tile of event?.dropped ?? []) log("drop", nameOf(tile));
  event?.shown?.forEach(show);
}
for (const { id, feed, key, bytes } of reader.resume().sort((a, b) => a.id - b.id))
  log(`hold ${id} ${feed} ${key} ${bytes}`);
