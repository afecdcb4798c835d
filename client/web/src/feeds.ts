// What the viewer asks the stream for.
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Season } from "terrane/v1/common_pb";
import type { FeedSchema, ViewSettingsSchema } from "terrane/v1/stream_service_pb";
import { Encoding, TileKind } from "terrane/v1/tiles_pb";
import type { World } from "terrane/v1/world_service_pb";
import { MathUtils, type Vector3 } from "three";
import { tileSize } from "./api/tiles";
import { GRASS_DISTANCE } from "./scene/grass";
import { MATERIAL_DISTANCE } from "./scene/materials";
import { DETAILS } from "./scene/stage";
import type { ViewOptions } from "./ui/link";

const MOST_FEEDS = 32;
const DECK_DISTANCE = 2000;
const SOLID_DISTANCE = 48;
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
  isWalking: boolean,
): MessageInitShape<typeof ViewSettingsSchema> {
  const detail = DETAILS[options.detail];
  const size = tileSize(world, 0);
  const feeds: MessageInitShape<typeof FeedSchema>[] = [
    { query: { kind: TileKind.HEIGHT } },
    { query: { kind: TileKind.WATER } },
    { query: { kind: TileKind.COLOR, season } },
    { query: { kind: TileKind.VOLUME } },
    // Further from the air, for the names of settlements.
    {
      query: { kind: TileKind.FEATURES },
      reach: DECK_DISTANCE * 2 ** MathUtils.clamp(Math.floor(Math.log2(altitude / 250)), 0, 3),
    },
  ];
  if (detail.plants > 0) {
    feeds.push({ query: { kind: TileKind.VEGETATION }, reach: detail.plants * 1.25 * world.profiles[0].treeDistance });
  }
  if (detail.plants > 0 && altitude < MATERIAL_DISTANCE)
    feeds.push({ query: { kind: TileKind.SPLAT }, reach: MATERIAL_DISTANCE });
  if (isWalking) feeds.push({ query: { kind: TileKind.RAYS }, reach: SOLID_DISTANCE });
  const mask = world.masks.find((name) => options.overlay === `mask:${name}`);
  if (mask) feeds.push({ query: { kind: TileKind.MASK, mask } });
  if (options.navmesh && altitude < NAVMESH_ALTITUDE) {
    const [x, z] = [eye.x, eye.z].map((metres) => NAV_ORIGIN_TILES * Math.round(metres / size / NAV_ORIGIN_TILES));
    const reach = 300 + 200 * Math.round(altitude / 150);
    feeds.push({ name: `nav ${x} ${z}`, query: { kind: TileKind.NAV, origin: { x: BigInt(x), z: BigInt(z) } }, reach });
  }
  for (const [index, { name }] of options.overlay === "biomes" ? world.biomes.entries() : [])
    feeds.push({ name: `biome ${index}`, query: { kind: TileKind.MASK, mask: `biome/${name}` } });
  const grassReach = GRASS_DISTANCE * detail.plants;
  for (const [index, { name }] of altitude < grassReach ? world.covers.entries() : [])
    feeds.push({ name: `cover ${index}`, query: { kind: TileKind.COVER, cover: name }, reach: grassReach });
  return {
    world: world.name,
    feeds: feeds.slice(0, MOST_FEEDS),
    viewDistance: viewDistance(world, altitude),
    // Small tiles get the detail of a 256-cell grid's, as far as their number allows.
    detailDistance: detail.finestTiles * size * Math.sqrt(256 / world.grid!.cells),
    encoding: Encoding.COMPACT,
  };
}
