// Picks a first view of any world: over a settlement near the middle of its bounds, or else from low ground or water,
// across the bounds, to its highest place.
import { type Found, QueryService } from "terrane/v1/query_service_pb";
import { FeatureKind } from "terrane/v1/tiles_pb";
import type { World } from "terrane/v1/world_service_pb";
import { MathUtils, Vector2, Vector3 } from "three";
import { call, fetchBytes } from "./api/calls";
import { tileSize } from "./api/tiles";
import type { Pose } from "./scene/stage";

const MAX_LOD = 10;
/** The afternoon sun lights a view with this heading from the side, which shows the ground's forms. */
const BEST_LIT_HEADING = 340;

/** In metres: how far from the middle a settlement is sought, and how far from that its bridge. */
const SETTLEMENT_REACH = 1500;
const BRIDGE_REACH = 300;
/** A search reaches no further. */
const MOST_TILES_SEARCHED = 32;

type HeightAt = (point: Vector2) => number;

/** Coarse heights within `radius` of a point, with the sea as level ground. */
async function surveyAround(world: World, center: Vector2, radius: number): Promise<HeightAt> {
  const lod = MathUtils.clamp(Math.ceil(Math.log2((2 * radius) / tileSize(world, 0))), 0, MAX_LOD);
  const [size, cells] = [tileSize(world, lod), world.grid!.cells];
  const tiles = new Map<string, Float32Array>();
  const spans = center
    .toArray()
    .map((middle) => new Set([-radius, radius].map((by) => Math.floor((middle + by) / size))));
  await Promise.all(
    [...spans[0]].flatMap((x) =>
      [...spans[1]].map(async (z) => {
        const bytes = await fetchBytes(`v1/worlds/${encodeURIComponent(world.name)}/tiles/height/${lod}/${x}/${z}.r32`);
        tiles.set(`${x},${z}`, new Float32Array(bytes.buffer));
      }),
    ),
  );
  return (point) => {
    const [x, z] = point.toArray().map((metres) => Math.floor(metres / size));
    const [column, row] = [point.x / size - x, point.y / size - z].map((share) => Math.round(share * cells));
    return Math.max(tiles.get(`${x},${z}`)?.[row * (cells + 1) + column] ?? 0, world.seaLevel ?? -Infinity);
  };
}

const forwardOf = (heading: number): Vector2 =>
  new Vector2(0, -1).rotateAround(new Vector2(), MathUtils.degToRad(heading));
const lightOf = (heading: number): number => 3 + Math.cos(MathUtils.degToRad(heading - BEST_LIT_HEADING));

async function nearest(world: World, kind: FeatureKind, near: Vector2, reach: number): Promise<Found | undefined> {
  const within = Math.min(reach, MOST_TILES_SEARCHED * tileSize(world, 0));
  const query = { features: [kind], near: { x: near.x, z: near.y }, within, count: 1 };
  return (await call(QueryService.method.find, { world: world.name, queries: [query] })).results[0].found[0];
}

/** From a little above its roofs, with its bridge in front if it has one, and the highest land that can be behind. */
async function viewOfSettlement(world: World, { x, y, z }: Found, heightAt: HeightAt): Promise<Pose> {
  const center = new Vector2(x, z);
  const found = await nearest(world, FeatureKind.BRIDGE, center, BRIDGE_REACH);
  const bridge = new Vector2((found ?? { x }).x, (found ?? { z }).z);
  const views = Array.from({ length: 36 }, (_, i) => {
    const forward = forwardOf(10 * i);
    const apart = center.clone().sub(bridge);
    const middle = center.clone().lerp(bridge, 0.5);
    const distance = 190 + Math.abs(apart.dot(forward)) / 2 + 0.7 * Math.abs(apart.cross(forward));
    const along = (metres: number): Vector2 => middle.clone().addScaledVector(forward, metres);
    const eye = along(-distance);
    const climb = Math.max(...[0.5, 0.75, 1].map((share) => heightAt(along(-share * distance)) - y), 0);
    const position = new Vector3(eye.x, y + climb + 0.22 * distance, eye.y);
    const skyline = Math.max(...[1, 2, 3, 5].map((km) => (heightAt(along(1000 * km)) - position.y) / (1000 * km)), 0);
    const facing = found ? 2 + forward.dot(apart.normalize()) : 1;
    const score = ((0.1 + Math.min(skyline, 0.25)) * lightOf(10 * i) * facing) / (1 + climb / 40);
    const toSettlement = MathUtils.radToDeg(Math.atan2(y - position.y, distance));
    return { pose: { position, heading: 10 * i, pitch: toSettlement + 9 }, score };
  });
  return views.reduce((best, view) => (view.score > best.score ? view : best)).pose;
}

export async function openingView(world: World): Promise<Pose> {
  const { min, max } = world.bounds ?? { min: { x: -1500, z: -1500 }, max: { x: 1500, z: 1500 } };
  const center = new Vector2(min!.x + max!.x, min!.z + max!.z).divideScalar(2);
  const radius = Math.min(Math.max(max!.x - min!.x, max!.z - min!.z) / 2, tileSize(world, MAX_LOD) / 4);
  const [heightAt, settlement] = await Promise.all([
    surveyAround(world, center, 2.7 * radius),
    nearest(world, FeatureKind.SETTLEMENT, center, Math.min(radius, SETTLEMENT_REACH)),
  ]);
  if (settlement) return viewOfSettlement(world, settlement, heightAt);

  let peak = center;
  for (let i = 0; i < 1600; ++i) {
    const point = new Vector2((i % 40) - 20, Math.floor(i / 40) - 20).multiplyScalar(radius / 22).add(center);
    if (heightAt(point) > heightAt(peak)) peak = point;
  }
  const views = Array.from({ length: 72 }, (_, i) => {
    const heading = 10 * (i % 36);
    const distance = radius * (i < 36 ? 1.3 : 1.75);
    const eye = peak.clone().addScaledVector(forwardOf(heading), -distance);
    const ahead = [0, 0.05, 0.1, 0.2, 0.3, 0.4].map((share) => heightAt(eye.clone().lerp(peak, share)));
    const rise = heightAt(peak) - Math.max(...ahead);
    const position = new Vector3(
      eye.x,
      Math.max(...ahead) + Math.max(0.02 * distance + 0.04 * rise, 0.15 * distance - rise),
      eye.y,
    );
    const toPeak = MathUtils.radToDeg(Math.atan2(heightAt(peak) - position.y, distance));
    const overSea = ahead[1] === world.seaLevel ? 1.15 : 1;
    return {
      pose: { position, heading, pitch: Math.min(toPeak - 15, 0) },
      score: (rise + 1) * lightOf(heading) * overSea,
    };
  });
  return views.reduce((best, view) => (view.score > best.score ? view : best)).pose;
}
