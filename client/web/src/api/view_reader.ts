// The client's side of stream_service.proto: turns messages into decoded tiles, trusting nothing in them.
import { fromBinary, type MessageInitShape } from "@bufbuild/protobuf";
import {
  type HeldTileSchema,
  StreamViewResponseSchema,
  type ViewTile,
  type ViewUpdate,
} from "terrane/v1/stream_service_pb";
import type { World } from "terrane/v1/world_service_pb";
import { decodeTile, type Tile } from "./tiles";

type Held = MessageInitShape<typeof HeldTileSchema>;

export type ViewEvent =
  { kind: "world"; world: World } | { kind: "update"; dropped: Tile[]; shown: Tile[]; update: ViewUpdate };

export class ViewReader {
  private readonly shown = new Map<number, { tile: Tile; held: Held }>();
  private readonly waiting = new Map<number, { tile: Tile; held: Held }>();
  private world?: World;
  private parts: ViewTile[] = [];

  /** Throws if the message is out of place or damaged, and the call must then end. */
  read(bytes: Uint8Array): ViewEvent | undefined {
    const { event } = fromBinary(StreamViewResponseSchema, bytes);
    if (this.parts.length > 0 && (event.case !== "tile" || event.value.id !== this.parts[0].id))
      throw new Error("a tile lacks its last part");
    if (event.case === "world") return { kind: "world", world: (this.world = event.value) };
    if (!this.world) throw new Error("the world is not described first");
    if (event.case === "update") return this.apply(event.value);
    if (event.case === "tile") this.addPart(event.value, this.world);
  }

  /** Forgets what the last call left unfinished, and gives what to tell the next. */
  resume(): Held[] {
    this.parts = [];
    this.waiting.clear();
    return [...this.shown.values()].map(({ held }) => held);
  }

  private addPart(part: ViewTile, world: World): void {
    const { id, feed, bytes } = part;
    const { address, key, partIndex, partCount, unchanged, revision } = part.content!.header!;
    const first = (this.parts[0] ?? part).content!.header!;
    if (this.shown.has(id) || this.waiting.has(id)) throw new Error("a tile comes twice");
    if (unchanged) throw new Error("a tile comes without its values");
    if (partIndex !== this.parts.length || partCount !== first.partCount || key !== first.key)
      throw new Error("a tile's parts are out of order");
    if (this.parts.push(part) < partCount) return;
    const tile = {
      feed,
      address: { x: Number(address?.x ?? 0), z: Number(address?.z ?? 0), lod: address?.lod ?? 0 },
      world,
      revision: revision?.number ?? 0n,
      arrivedAt: performance.now(),
      data: decodeTile(this.parts.splice(0).map(({ content }) => content!)),
    };
    this.waiting.set(id, { tile, held: { id, feed, address, key, bytes } });
  }

  private apply(update: ViewUpdate): ViewEvent {
    const { drop, show } = update;
    for (const id of drop) this.waiting.delete(id);
    if (new Set(show.filter((id) => this.waiting.has(id))).size < show.length)
      throw new Error("an update shows a tile that is not waiting");
    const dropped = drop.flatMap((id) => this.shown.get(id)?.tile ?? []);
    for (const id of drop) this.shown.delete(id);
    for (const id of show) {
      this.shown.set(id, this.waiting.get(id)!);
      this.waiting.delete(id);
    }
    return { kind: "update", dropped, shown: show.map((id) => this.shown.get(id)!.tile), update };
  }
}
