import { byId } from "../ui/dom";
import type { Flight } from "../ui/flight";
import { Walker } from "../ui/walker";
import type { Bench, Tool } from "./tool";

export function walkTool({ view }: Bench, flight: Flight): Tool {
  const { pose, ground, solids } = view.stage;
  return {
    hint: "Click where you want to stand.",
    click: (place) => {
      if (flight.walker) return flight.walker.walkTo(place);
      flight.walker = new Walker(place, view.world!.agents[0], ground, solids);
      pose.pitch = 0;
      byId("hint").textContent = "Click or W A S D to walk. Drag to look. Shift runs, Space jumps, Escape flies.";
    },
    leave: () => (flight.walker = undefined),
  };
}
