// The viewer's decoder must give the same values for compact tiles of LOD 0 as for plain ones. Takes the server's URL.
import assert from "node:assert/strict";
import process from "node:process";
import { TileService } from "terrane/v1/tile_service_pb";
import { Encoding, TileKind } from "terrane/v1/tiles_pb";
import { callForAll } from "../src/api/calls";
import { decodeTile } from "../src/api/tiles";

globalThis.location = { href: process.argv.at(-1) };
for (const kind of [
  TileKind.HEIGHT,
  TileKind.WATER,
  TileKind.COLOR,
  TileKind.MASK,
  TileKind.NAV,
  TileKind.SPLAT,
  TileKind.VEGETATION,
]) {
  const tiles = [{ kind, mask: kind === TileKind.MASK ? "high" : "", address: { x: -1n } }];
  const fetchAs = async (encoding) => decodeTile(await callForAll(TileService.method.getTiles, { tiles, encoding }));
  const plain = await fetchAs(Encoding.PLAIN);
  assert.notEqual(plain.kind, "error", plain.message);
  assert.deepEqual(await fetchAs(Encoding.COMPACT), plain);
}
