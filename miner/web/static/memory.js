// A memory as a row of the list, and in full.

import { api } from "./api.js";
import { day, empty, h, keyButton, meter, percent, prose } from "./dom.js";
import { editor, hasDraft } from "./editor.js";
import { toast } from "./work.js";

const AUTHORS = { offline: "the offline scribe", retained: "the offline scribe", model: "the language model", import: "an import", agent: "an agent", user: "you" };
const ORIGINS = { user: "added by you", agent: "from an agent" };

function tags(memory) {
  return [
    h(`span.tag.${memory.trigger ?? ""}`, {}, memory.trigger ?? ORIGINS[memory.origin]),
    memory.kind === "routine" && h("span.tag.repeat", {}, "routine"),
    memory.pinned && h("span.tag.pinned", {}, "pinned"),
    memory.guarded && h("span.tag.pinned", {}, "guarded"),
    memory.confirmed && !memory.told && memory.status === "active" && h("span.tag.held", {}, "not told"),
    !memory.confirmed && h("span.tag.held", {}, "suggestion"),
    memory.status !== "active" && h("span.tag", {}, memory.status),
    h("span", {}, memory.project ?? "global"),
  ];
}

/** `title` names the kind of a review item. */
export function row(memory, key, select, title) {
  const sure = h("span.right", { title: "Confidence" }, meter(memory.confidence), percent(memory.confidence));
  const times = memory.sources.length > 1 && h("span", {}, `${memory.sources.length} times`);
  const labels = title ? [h("span.tag.pinned", {}, title), h("span", {}, memory.project ?? "global")] : tags(memory);
  const summary = h("p", {}, prose(memory.summary));
  const loose = memory.matched === "meaning" && h("span.tag", {}, "similar meaning");
  return h(`li.${loose ? "loose" : ""}`, { "data-key": key, onclick: select }, summary, h("div.meta", {}, loose, labels, times, sure));
}

/** `on` holds what the buttons do. */
export function detail(memory, on) {
  const fact = (name, value) => h("div", {}, h("dt", {}, name), h("dd", {}, value));
  const chip = ({ kind, name }) => h("button.chip", { onclick: () => on.entity(name) }, h("small", {}, kind), name);
  const cited = memory.sources.map((each, index) => source(each, `memories/${memory.id}/sources/${index}`)).reverse();
  const held = memory.held_because && ` It was held back because ${memory.held_because}.`;
  return [
    h("div.meta", {}, h("span", {}, `m:${memory.id}`), tags(memory)),
    ...(hasDraft(memory.id) ? editor(memory, on) : [h("h1", { id: "summary" }, prose(memory.summary)), buttons(memory, on)]),
    !memory.told && h("p.reason", {}, prose(`Agents are not told this. ${memory.withheld_because}${held}`)),
    steps(memory),
    h("dl", {},
      fact("Confidence", percent(memory.confidence)), fact("Votes", memory.votes), fact("Sessions", memory.sessions),
      fact("First seen", day(memory.first_seen)), fact("Last seen", day(memory.last_seen))),
    section("Entities", memory.entities.length > 0 && h("div.chips", {}, memory.entities.map(chip))),
    section("Wordings", memory.wordings.length > 1 && memory.wordings.map((each) => wording(each, memory, on))),
    section("History", memory.history.length > 1 && memory.history.map((each) => version(each, memory, on))),
    section("Changes", memory.acts.length > 0 && memory.acts.map((each) => act(each, on))),
    section("Where it came from", cited.length ? cited : empty("It was written down, not mined.")),
    section("Recalls", memory.recalls.length ? memory.recalls.map((each) => recall(each, on)) : empty("Not recalled yet.")),
  ].filter(Boolean);
}

function buttons(memory, on) {
  const button = (label, key, tone) => keyButton(label, key, on, tone);
  if (memory.status === "forgotten") return h("div.actions", {}, button("Bring back", "r", "primary"));
  return h("div.actions", {},
    !memory.told && button("Confirm", "c", "primary"),
    button("Vote up", "u"), button("Vote down", "d"), button("Edit", "e"),
    button(memory.pinned ? "Unpin" : "Pin", "p"), button("Forget", "f", "danger"),
    memory.guarded && h("button", { onclick: () => on.guard(memory.id, false) }, "Switch the guard off"));
}

export const steps = (memory) => section("Steps", memory.steps.length > 0 && h("ol", {}, memory.steps.map((step) => h("li", {}, prose(step)))));

function wording(found, memory, on) {
  const back = found.current ? h("span.tag.recovery", {}, "current") : h("button.small", { onclick: () => on.revert(memory.id, found.number) }, "Revert to this");
  const what = h("div", {}, h("p", {}, prose(found.text)), h("p.note", {}, `${found.change}, by ${AUTHORS[found.author]}`));
  return h("div.line.wording", {}, h("time", {}, day(found.at)), what, h("span.right", {}, back));
}

function act(found, on) {
  const what = found.kind === "edit" ? `${found.description}: ${found.summary}` : found.description;
  const undo = found.undone_at ? h("span.tag", {}, "undone") : h("button.small", { onclick: () => on.undo(found) }, "Undo this");
  return h("div.line", {}, h("time", {}, day(found.at)), h(found.undone_at ? "s" : "span", {}, what), h("span.right", {}, undo));
}

const section = (title, content) => content && h("section", {}, h("h2", {}, title), content);

function version(memory, shown, on) {
  const text = h(memory.status === "superseded" ? "s" : "span", {}, prose(memory.summary));
  const link = memory.id === shown.id ? text : h("button.link", { onclick: () => on.open(memory.id) }, text);
  return h("div.line", {}, h("time", {}, day(memory.last_seen)), link);
}

/** An older source comes without its exchange, which is fetched from `path` when it is opened. */
function source(found, path) {
  const head = h("summary", {}, h("time", {}, day(found.timestamp)), h("span.chunk", {}, found.chunk));
  const place = h("p.place", {}, `${found.path}:${found.line}`);
  const turns = h("div", {}, found.exchange?.map(turn));
  const fill = () => found.exchange ?? api("GET", path).then(({ exchange }) => turns.replaceChildren(...exchange.map(turn)), (error) => toast(error.message));
  return h("details", { ontoggle: fill, ...(found.quoted && { open: "" }) }, head, turns, place);
}

function turn(event) {
  const speaker = { prompt: "You", reply: "Agent", interrupt: "You" }[event.kind] ?? event.tool;
  const call = event.kind === "call" && h("code", {}, event.command || event.paths.join(" ") || event.tool);
  const text = event.kind === "interrupt" ? "(interrupted)" : event.text;
  const said = text && (event.kind === "call" ? h("pre", {}, text) : h("p", {}, prose(text)));
  const refused = event.outcome === "rejected" && event.kind === "call";
  const what = refused ? [h("s", {}, call), " ", h("span.tag.held", {}, "refused, did not run")] : call;
  return h(`div.turn.${event.cited ? "cited" : ""}`, {}, h("b", {}, speaker), h("div", {}, what, said));
}

function recall(found, on) {
  const vote = (label, direction, value) =>
    h("button.small", { "aria-pressed": found.vote === value, onclick: () => on.voteRecall(found.id, direction) }, label);
  const match = found.match === null ? "" : `, match ${percent(found.match)}`;
  const votes = found.kind !== "guard" && h("span.right", {}, vote("Helpful", "up", 1), vote("True, but not here", "down", -1));
  return h("div.line", {}, h("time", {}, day(found.at)), h("span", {}, found.why + match), votes);
}
