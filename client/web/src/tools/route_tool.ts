import { NavigationService, PathOutcome } from "terrane/v1/navigation_service_pb";
import { call } from "../api/calls";
import { pins, type Place } from "../ui/markers";
import { notify } from "../ui/status";
import type { Bench, Tool } from "./tool";

const OUTCOMES: Partial<Record<PathOutcome, string>> = {
  [PathOutcome.UNREACHABLE]: "There is no way there. This is as near as it gets.",
  [PathOutcome.LIMIT_REACHED]: "No way was found within the search's limit.",
  [PathOutcome.START_BLOCKED]: "Nobody can stand at the start.",
  [PathOutcome.GOAL_BLOCKED]: "Nobody can stand at the goal.",
};

async function findRoute({ view, markers, signal }: Bench, [from, to]: Place[]): Promise<void> {
  notify("Finding a path");
  const { points, outcome, complete } = await call(NavigationService.method.findPath, {
    world: view.shownWorld,
    from,
    to,
  });
  const length = points
    .slice(1)
    .reduce((sum, { x, y, z }, i) => sum + Math.hypot(x - points[i].x, y - points[i].y, z - points[i].z), 0);
  notify(OUTCOMES[outcome] ?? `The path is ${Math.round(length)} m long.`);
  if (!signal.aborted) markers.show([{ points, kind: complete ? "route" : "route partial" }], pins([from, to]));
}

export function routeTool(bench: Bench): Tool {
  const ends: Place[] = [];
  return {
    hint: "Click two points to find a path between them.",
    click: ({ x, z }) => {
      ends.push({ x, z });
      bench.markers.show([], pins(ends));
      return ends.length === 2 && findRoute(bench, ends.splice(0));
    },
  };
}
