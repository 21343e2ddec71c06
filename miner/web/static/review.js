// An item of the review queue: a suggestion, a conflict, or a rule that was said in several projects.

import { api } from "./api.js";
import { counted, day, h, keyButton, prose } from "./dom.js";
import { editor, hasDraft } from "./editor.js";

export const CHOICE_KEYS = { keep: "c", edit: "e", drop: "f", global: "g", newer: "n", older: "o", both: "b" };
export const TITLES = { suggestion: "Suggestion", conflict: "Conflict", shared: "Said in several projects", outdated: "Possibly outdated" };

export function reviewItem(item, on) {
  const editing = !item.older && hasDraft(item.id);
  const choice = ({ choice, label }, index) =>
    keyButton(label[0].toUpperCase() + label.slice(1), CHOICE_KEYS[choice], on, choice === "drop" ? "danger" : index ? "" : "primary");
  const why = item.reason && `${item.older ? "Why" : "Held back"}: ${item.reason}`;
  const elsewhere = item.also_in.length > 0 && `Also said in ${item.also_in.join(", ")}.`;
  const notes = [why, elsewhere].filter(Boolean).map((text) => h("p.reason", {}, text));
  const buttons = h("div.actions", {}, item.choices.map(choice), keyButton("Skip", "s", on));
  if (item.older) {
    const side = (title, memory) => h("section", {}, facts(title, memory), h("h1", {}, prose(memory.summary)), exchange(memory));
    return [...notes, buttons, side("Newer", item), side("Older", item.older)];
  }
  const top = editing ? editor(item, on) : [h("h1", { id: "summary" }, prose(item.summary)), buttons];
  return [facts(TITLES[item.kind], item), ...top, ...notes, laterGuardOffer(item), h("section", {}, exchange(item))];
}

export const guardOffer = (id, offer) => h("p.note", {}, prose(`\`miner guard on ${id}\` ${offer.check}. ${offer.history}`));

/** It is filled in afterwards, since trying a guard on the history can take seconds. */
function laterGuardOffer(item) {
  const node = h("div");
  api("GET", `memories/${item.id}/guard`).then(({ guard }) => guard && node.append(guardOffer(item.id, guard)), () => {});
  return node;
}

function facts(title, memory) {
  const link = h("a", { href: `#memories/${memory.id}` }, `m:${memory.id}`);
  const rest = [memory.project ?? "global", memory.sessions > 1 && counted(memory.sessions, "session"), day(memory.last_seen),
    memory.pinned && "pinned", memory.guarded && "guarded", memory.outdated];
  return h("div.meta", {}, h("span.tag.pinned", {}, title), link, rest.filter(Boolean).map((text) => h("span", {}, text)));
}

function exchange(memory) {
  const turn = (speaker, text, tone) => text && h(`div.turn.${tone}`, {}, h("b", {}, speaker), h("p", {}, prose(text)));
  const speaker = memory.trigger === "recovery" ? "Failure" : "You";
  return memory.said && h("div.exchange", {}, turn(speaker, memory.said, "cited"), turn("Agent", memory.reply, ""));
}
