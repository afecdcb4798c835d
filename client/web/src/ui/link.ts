// The page's address holds the whole view.
import { MathUtils, Vector3 } from "three";
import { DETAILS, HIGHEST_EYE, PITCHES, type Pose } from "../scene/stage";

/** The server takes a little more, which leaves room to look for weather. */
const LATEST_DAY = 9.9e8;

export interface ViewOptions {
  /** Empty for the server's default. */
  world: string;
  /** In days. Undefined until a fine one is picked. */
  time?: number;
  /** Empty, "biomes", or "mask:" and a name. */
  overlay: string;
  borders: boolean;
  navmesh: boolean;
  detail: keyof typeof DETAILS;
}

export function readLink(hash: string): { options: ViewOptions; pose?: Pose } {
  const fields = new URLSearchParams(hash.slice(1));
  const numbers = (name: string, count: number): number[] | undefined => {
    const values = fields.get(name)?.split(",").map(parseFloat);
    return values?.length === count && values.every(Number.isFinite) ? values : undefined;
  };
  const [at, [heading, pitch]] = [numbers("at", 3), numbers("look", 2) ?? [0, -20]];
  const time = numbers("time", 1)?.[0];
  const detail = fields.get("detail") ?? "";
  return {
    options: {
      world: fields.get("world") ?? "",
      time: time !== undefined && Math.abs(time) <= LATEST_DAY ? time : undefined,
      overlay: fields.get("overlay") ?? "",
      borders: fields.has("borders"),
      navmesh: fields.has("navmesh"),
      detail: Object.hasOwn(DETAILS, detail) ? (detail as keyof typeof DETAILS) : "medium",
    },
    pose: at && {
      position: new Vector3(at[0], MathUtils.clamp(at[1], -HIGHEST_EYE, HIGHEST_EYE), at[2]),
      heading: heading % 360,
      pitch: MathUtils.clamp(pitch, ...PITCHES),
    },
  };
}

export function writeLink(options: ViewOptions, { position, heading, pitch }: Pose): string {
  const short = (values: number[], digits: number): string => values.map((value) => +value.toFixed(digits)).join(",");
  return (
    "#" +
    [
      `world=${encodeURIComponent(options.world)}`,
      `at=${short(position.toArray(), 1)}`,
      `look=${short([heading, pitch], 2)}`,
      options.time !== undefined && `time=${short([options.time], 4)}`,
      options.overlay && `overlay=${encodeURIComponent(options.overlay)}`,
      options.borders && "borders",
      options.navmesh && "navmesh",
      options.detail !== "medium" && `detail=${options.detail}`,
    ]
      .filter(Boolean)
      .join("&")
  );
}
