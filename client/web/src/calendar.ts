// Finds days by their weather, which the server decides.
import { type GetEnvironmentResponse, PlaceService } from "terrane/v1/place_service_pb";
import type { Vector3 } from "three";
import { call } from "./api/calls";

const DAYS_AT_ONCE = 6;
const MOST_DAYS = 400;
const DAYS_TO_PICK_FROM = 30;

export const WEATHERS = {
  fair: ({ cloud, rain, snow }) => cloud < 0.42 && rain + snow === 0,
  overcast: ({ cloud, rain, snow }) => cloud > 0.75 && rain + snow < 0.02,
  rain: ({ rain }) => rain > 0.25,
  snow: ({ snow }) => snow > 0.15,
} satisfies Record<string, (environment: GetEnvironmentResponse) => boolean>;

export function environmentAt(world: string, { x, y, z }: Vector3, time: number): Promise<GetEnvironmentResponse> {
  return call(PlaceService.method.getEnvironment, { world, point: { x, z }, height: y, time });
}

/** The same hour of the first day after `time` that has this weather, if there is one soon. */
export async function nextDayWith(
  weather: keyof typeof WEATHERS,
  world: string,
  place: Vector3,
  time: number,
): Promise<number | undefined> {
  for (let day = 1; day <= MOST_DAYS; day += DAYS_AT_ONCE) {
    const days = Array.from({ length: DAYS_AT_ONCE }, (_, i) => environmentAt(world, place, time + day + i));
    const found = (await Promise.all(days)).find(WEATHERS[weather]);
    if (found) return found.time;
  }
  return undefined;
}

/** The same hour of the day that shows the ground best, of those that follow `time`: dry and clear, with a few clouds. */
export async function finestDay(world: string, place: Vector3, time: number): Promise<number> {
  const faults = ({ cloud, rain, snow, fogDensity }: GetEnvironmentResponse): number =>
    10 * (rain + snow) + Math.abs(cloud - 0.25) + 2000 * fogDensity;
  const days = await Promise.all(
    Array.from({ length: DAYS_TO_PICK_FROM }, (_, day) => environmentAt(world, place, time + day)),
  );
  return days.reduce((best, day) => (faults(day) < faults(best) ? day : best)).time;
}
