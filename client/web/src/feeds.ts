// What the viewer asks the stream for.
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Season } from "terrane/v1/common_pb";
import type { FeedSchema, ViewSettingsSchema } from "terrane/v1/stream_service_pb";
import { Encoding, TileKind } from "terrane/v1/tiles_pb";
import type { World } from "terrane/v1/world_service_pb";
import type { Vector3 } from "three";
import { tileSize } from "./api/tiles";
import { DETAILS } from "./scene/stage";
import type { ViewOptions } from "./ui/link";

const MOST_BIOME_FEEDS = 24;
const DECK_DISTANCE = 2000;
const NAV_ORIGIN_TILES = 8;
/** From higher than this, the navmesh is too small to see. */
export const NAVMESH_ALTITUDE = 600;

/** Less for a small world. It grows with altitude, in steps, since each change makes the server plan afresh. */
export function viewDistance({ bounds, profiles }: World, altitude: number): number {
  const across = bounds ? Math.max(bounds.max!.x - bounds.min!.x, bounds.max!.z - bounds.min!.z) : Infinity;
  const usual = Math.min(1.5 * profiles[0].viewDistance, Math.max(3 * across, 4000));
  return usual * 2 ** Math.max(Math.round(Math.log2((5 * altitude) / usual)), 0);
}

export function viewSettings(
  world: World,
  options: ViewOptions,
  season: Season,
  eye: Vector3,
  altitude: number,
): MessageInitShape<typeof ViewSettingsSchema> {
  const detail = DETAILS[options.detail];
  const size = tileSize(world, 0);
  const feeds: MessageInitShape<typeof FeedSchema>[] = [
    { query: { kind: TileKind.HEIGHT } },
    { query: { kind: TileKind.WATER } },
    { query: { kind: TileKind.COLOR, season } },
    { query: { kind: TileKind.FEATURES }, reach: DECK_DISTANCE },
  ];
  if (detail.plants > 0) {
    feeds.push({ query: { kind: TileKind.VEGETATION }, reach: detail.plants * 1.25 * world.profiles[0].treeDistance });
  }
  if (options.overlay === "biomes") {
    feeds.push(
      ...world.biomes
        .slice(0, MOST_BIOME_FEEDS)
        .map(({ name }, index) => ({ name: `biome ${index}`, query: { kind: TileKind.MASK, mask: `biome/${name}` } })),
    );
  }
  const mask = world.masks.find((name) => options.overlay === `mask:${name}`);
  if (mask) feeds.push({ query: { kind: TileKind.MASK, mask } });
  if (options.navmesh && altitude < NAVMESH_ALTITUDE) {
    const [x, z] = [eye.x, eye.z].map((metres) => NAV_ORIGIN_TILES * Math.round(metres / size / NAV_ORIGIN_TILES));
    const reach = 300 + 200 * Math.round(altitude / 150);
    feeds.push({ name: `nav ${x} ${z}`, query: { kind: TileKind.NAV, origin: { x: BigInt(x), z: BigInt(z) } }, reach });
  }
  return {
    feeds,
    viewDistance: viewDistance(world, altitude),
    // Small tiles get the detail of a 256-cell grid's, as far as their number allows.
    detailDistance: detail.finestTiles * size * Math.sqrt(256 / world.grid!.cells),
    encoding: Encoding.PACKED,
  };
}
