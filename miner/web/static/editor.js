// Edits a memory's summary. The draft outlives moving to another memory and a reload, until Save or Cancel.

import { h } from "./dom.js";

const name = (id) => `draft-${id}`;

export const hasDraft = (id) => sessionStorage.getItem(name(id)) !== null;
export const startDraft = (memory) => hasDraft(memory.id) || sessionStorage.setItem(name(memory.id), memory.summary);
export const dropDraft = (id) => sessionStorage.removeItem(name(id));

export function editor(memory, on) {
  const keys = (event) => {
    if (event.key === "Escape" && !event.isComposing) on.cancel();
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    on.save(box.value);
  };
  const keep = () => sessionStorage.setItem(name(memory.id), box.value);
  const box = h("textarea", { "aria-label": "Summary", rows: 3, onkeydown: keys, oninput: keep }, sessionStorage.getItem(name(memory.id)));
  return [
    box,
    h("div.actions", {},
      h("button.primary", { onclick: () => on.save(box.value) }, "Save", h("kbd", {}, "Enter")),
      h("button", { onclick: on.cancel }, "Cancel", h("kbd", {}, "Esc"))),
  ];
}
