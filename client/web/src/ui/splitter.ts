import { MathUtils } from "three";
import { byId } from "./dom";

const FOLDED_PIXELS = 80;

/** Lets the recipe's pane be dragged to any width, or shut. */
export function connectSplitter(): void {
  const [splitter, pane] = [byId("splitter"), byId("source")];
  const resize = (pixels: number): void => {
    const width = pixels < FOLDED_PIXELS ? 0 : MathUtils.clamp(pixels, 2 * FOLDED_PIXELS, 0.6 * innerWidth);
    pane.style.width = `${width}px`;
    localStorage.setItem("recipe width", String(width));
  };
  splitter.onpointerdown = (press) => {
    press.preventDefault();
    const start = pane.offsetWidth + press.clientX;
    splitter.setPointerCapture(press.pointerId);
    splitter.onpointermove = ({ clientX }) => resize(start - clientX);
    splitter.onlostpointercapture = () => (splitter.onpointermove = null);
  };
  const saved = localStorage.getItem("recipe width");
  if (saved) resize(Number(saved));
}
