import { MathUtils, Ray, Vector3 } from "three";
import type { Settlement } from "../scene/settlements";
import type { Stage } from "../scene/stage";
import { byId, element } from "./dom";

/** Metres over a settlement's centre. */
const NAME_HEIGHT = 28;

/** Writes each settlement's name over it, unless a hill is in the way. */
export function connectPlaceNames(stage: Stage): void {
  let labels: [Settlement, HTMLElement][] = [];
  stage.settlements.addEventListener("changed", () => {
    labels = stage.settlements.all.map((one) => [one, element("span", {}, one.name)]);
    for (const [{ radius }, label] of labels) label.style.fontSize = `${MathUtils.clamp(9 + radius / 25, 11, 18)}px`;
    byId("names").replaceChildren(...labels.map(([, label]) => Object.assign(label, { hidden: true })));
  });
  stage.addEventListener("drawn", () => {
    const eye = stage.pose.position;
    for (const [{ center }, label] of labels) {
      const top = new Vector3(0, NAME_HEIGHT, 0).add(center);
      const at = stage.project(top);
      label.hidden = !at || !!stage.ground.pick(new Ray(eye, top.clone().sub(eye).normalize()), top.distanceTo(eye));
      if (at) label.style.transform = `translate(${at.x}px, ${at.y}px) translate(-50%, -100%)`;
    }
  });
}
