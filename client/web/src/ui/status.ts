import { byId } from "./dom";

const NOTICE_MILLISECONDS = 4000;
const MILLISECONDS_FOR_LETTER = 80;
let noticeTimer = 0;

/** The standing state of the view. */
export function showState(state: "loading" | "ready" | "disconnected", text: string): void {
  const status = byId("status");
  if (status.textContent !== text) status.textContent = text;
  status.dataset.state = state;
}

/** A message that goes away by itself. */
export function notify(text: string): void {
  const notice = Object.assign(byId("notice"), { textContent: text, hidden: false });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.hidden = true), NOTICE_MILLISECONDS + MILLISECONDS_FOR_LETTER * text.length);
}
