import type { Vector3 } from "three";
import type { Editor } from "../editor/editor";
import type { Drag } from "../ui/flight";
import type { Markers } from "../ui/markers";
import type { View } from "../view";

/** What the mouse does to the ground. One is made each time that it is chosen. */
export interface Tool {
  hint: string;
  /** Its options or its answers, shown over the picture. */
  panel?: HTMLElement;
  click?(ground: Vector3): unknown;
  /** If it has this, dragging with the first button is the tool's and does not move the view. */
  press?(ground: Vector3, event: PointerEvent): Drag | undefined;
  hover?(ground: Vector3 | undefined): void;
  /** For Enter and a double click. */
  finish?(): unknown;
  key?(key: string): void;
  leave?(): void;
}

/** What tools work with. */
export interface Bench {
  view: View;
  editor: Editor;
  /** Cleared when the tool is put down. */
  markers: Markers;
  /** Aborted when it is. */
  signal: AbortSignal;
  /** Puts it down. */
  done(): void;
}
