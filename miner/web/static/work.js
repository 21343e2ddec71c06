// Runs the page's requests one after another, and says what went wrong.

import { byId } from "./dom.js";

let queue = Promise.resolve();
const pending = { all: 0, drawing: 0 };

/** Do the work after all that was asked for earlier. Unless it is `quiet`, the screen is out of date until it ends. */
export function run(work, { quiet = false } = {}) {
  const count = (step) => {
    pending.all += step;
    pending.drawing += quiet ? 0 : step;
    document.body.ariaBusy = String(pending.all > 0);
  };
  count(1);
  queue = queue.then(work).catch((error) => toast(error.message)).finally(() => count(-1));
}

export const isCurrent = () => pending.drawing === 0;

/** Act only if the screen is up to date. Otherwise that would apply to a memory that the user has not seen. */
export const ifCurrent = (act) => (isCurrent() ? act() : toast("Still loading, so that did nothing. Try it again."));

let toastTimer;
export function toast(text) {
  Object.assign(byId("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), 6000);
}
