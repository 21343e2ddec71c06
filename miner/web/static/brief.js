// What a new session hears, and why anything is left out.

import { counted, empty, h, prose } from "./dom.js";
import { card } from "./report.js";

export function brief(found, projects, on) {
  const where = found.project ? `in ${found.project}` : "outside any project";
  const choice = ({ name }) => h("button.chip", { onclick: () => on.project(name) }, name);
  const leftOut = (memory) => h("div.entry", {},
    h("button.link", { onclick: () => on.open(memory.id) }, prose(memory.summary)), h("p.note", {}, prose(memory.reason)));
  const text = found.text ? h("pre", { id: "brief" }, found.text) : empty("Nothing yet. What you keep in Review is told here.");
  const waiting = found.suggestions ? ` Not told: ${counted(found.suggestions, "suggestion")}.` : "";
  return [
    !found.project && projects.length > 0 &&
      card("Choose a project", "Each has a brief of its own.", h("div.chips", {}, projects.map(choice)), "wide"),
    card(`What a new session ${where} hears`, `In Claude Code, word for word: ${counted(found.text.length, "character")}.${waiting}`, text, "wide"),
    found.left_out.length > 0 && card("Left out", "Confirmed memories that are not in it.", found.left_out.map(leftOut), "wide"),
  ].filter(Boolean);
}
