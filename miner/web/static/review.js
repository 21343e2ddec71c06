// An item of the review queue: a suggestion, a conflict, a model's change, or a rule that is shared or outdated.

import { api } from "./api.js";
import { counted, day, h, keyButton, prose } from "./dom.js";
import { editor, hasDraft } from "./editor.js";
import { steps } from "./memory.js";

export const CHOICE_KEYS = { keep: "c", edit: "e", drop: "f", global: "g", newer: "n", older: "o", both: "b", accept: "a", reject: "c" };
export const GUARD_KEY = "p";
export const TITLES = { suggestion: "Suggestion", conflict: "Conflict", shared: "Said in several projects", outdated: "Possibly outdated", change: "Proposed change" };
// Someone who only passes over an item should not set off a trial of its guard.
const OFFER_AFTER_MS = 250;

export function reviewItem(item, on) {
  const editing = !item.older && hasDraft(item.id);
  const choice = ({ choice, label }, index) => (choice === "drop"
    ? keyButton("Forget", CHOICE_KEYS.drop, on, "danger")
    : keyButton(label[0].toUpperCase() + label.slice(1), CHOICE_KEYS[choice], on, index ? "" : "primary"));
  const why = item.reason && `${item.older ? "Why" : "Held back"}: ${item.reason}`;
  const elsewhere = item.also_in.length > 0 && `Also said in ${item.also_in.join(", ")}.`;
  const notes = [why, elsewhere].filter(Boolean).map((text) => h("p.reason", {}, text));
  const buttons = h("div.actions", {}, item.choices.map(choice), keyButton("Skip", "s", on));
  if (item.older) {
    const side = (title, memory) => h("section", {}, facts(title, memory), h("h1", {}, prose(memory.summary)), exchange(memory));
    return [...notes, buttons, side("Newer", item), side("Older", item.older)];
  }
  const proposal = item.proposal && h("div.offer", { id: "proposal" }, h("h2", {}, "The language model proposes"), h("p", {}, prose(item.proposal)));
  const top = editing ? [...editor(item, on), proposal] : [h("h1", { id: "summary" }, prose(item.summary)), proposal, buttons];
  const offer = !editing && item.choices.some(({ choice }) => choice === "keep") && laterGuardOffer(item, on);
  return [facts(TITLES[item.kind], item), ...top, ...notes, offer, steps(item), h("section", {}, exchange(item))].filter(Boolean);
}

export const guardText = (offer) => h("p.note", {}, prose(`The guard ${offer.check}. ${offer.history} It needs the hooks: \`miner doctor\` checks them.`));

/** It is filled in afterwards, since trying a guard on the history can take seconds. */
function laterGuardOffer(item, on) {
  const node = h("div");
  const fill = ({ guard }) =>
    guard && node.append(h("div.offer", { id: "keep-and-guard" }, guardText(guard), keyButton("Keep and switch the guard on", GUARD_KEY, on)));
  setTimeout(() => node.isConnected && api("GET", `memories/${item.id}/guard`).then(fill, () => {}), OFFER_AFTER_MS);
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
