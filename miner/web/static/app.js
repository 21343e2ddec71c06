// What is shown, and what the keys do.

import { api } from "./api.js";
import { byId, counted, empty, h } from "./dom.js";
import { detail, row } from "./memory.js";
import { charts } from "./report.js";

const PAGE = 100;
const state = { view: "memories", memories: [], current: null, entity: "", limit: PAGE, forgotten: [] };

// One thing at a time, so that quick keys act on the memory that they were meant for.
let queue = Promise.resolve();
const run = (work) => (queue = queue.then(work).catch((error) => toast(error.message)));

let toastTimer;
function toast(text) {
  Object.assign(byId("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), 4000);
}

async function route() {
  const [view, id] = location.hash.slice(1).split("/");
  state.view = ["review", "report"].includes(view) ? view : "memories";
  document.body.dataset.view = state.view;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${state.view}` ? "page" : null;
  byId("browser").hidden = state.view === "report";
  byId("charts").hidden = state.view !== "report";
  if (state.view !== "report") return load(Number(id));
  const report = await api("GET", `report?${new URLSearchParams({ project: byId("project").value })}`);
  byId("charts").replaceChildren(...charts(report, on.open));
}

/** Fetch the list, and show the memory with this id or else the one at this position. */
async function load(id, position = 0) {
  const filters = Object.fromEntries(["q", "project", "trigger", "status"].map((name) => [name, byId(name).value]));
  const query = new URLSearchParams({ ...filters, entity: state.entity, review: state.view === "review", limit: state.limit });
  const { total, memories } = await api("GET", `memories?${query}`);
  state.memories = memories;
  const showMore = () => run(() => ((state.limit += PAGE), load(state.current?.id)));
  const more = total > memories.length ? [h("button.more", { onclick: showMore }, "Show more")] : [];
  byId("list").replaceChildren(...memories.map((memory) => row(memory, () => run(() => show(memory.id)))), ...more);
  byId("total").textContent = counted(total, "memory", "memories");
  Object.assign(byId("entity"), { textContent: `${state.entity} ×`, hidden: !state.entity });
  await show(id || memories[Math.min(position, memories.length - 1)]?.id);
  byId("waiting").textContent = (await api("GET", "memories?review=true&limit=0")).total || "";
}

async function show(id) {
  state.current = id ? await api("GET", `memories/${id}`) : null;
  const nothing = state.view === "review" ? "Nothing left to review." : "No memory matches. `miner backfill` mines your transcripts.";
  byId("detail").replaceChildren(...(id ? detail(state.current, on) : [empty(nothing)]));
  for (const item of byId("list").children) item.ariaCurrent = Number(item.dataset.id) === id ? "true" : null;
  byId("list").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  history.replaceState(null, "", `#${state.view}${id ? `/${id}` : ""}`);
}

const position = () => state.memories.findIndex((memory) => memory.id === state.current?.id);
const move = (step) => state.memories[position() + step] && show(state.memories[position() + step].id);

/** Change the current memory. In the review queue, the next one takes its place. */
async function act(method, path, body, done) {
  const changed = await api(method, `memories/${state.current.id}${path}`, body);
  if (method === "DELETE") state.forgotten.push(changed.id);
  toast(`m:${changed.id} ${done}`);
  await load(state.view === "review" || method === "DELETE" ? null : changed.id, Math.max(position(), 0));
}

function edit() {
  if (!byId("summary")) return;
  const keys = (event) => {
    if (event.key === "Escape") run(() => show(state.current.id));
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    run(() => act("PATCH", "", { summary: box.value }, "saved."));
  };
  const box = h("textarea", { "aria-label": "Summary", rows: 3, onkeydown: keys }, state.current.summary);
  byId("summary").replaceWith(box, h("p.note", {}, "Enter saves. Escape cancels."));
  box.focus();
  box.selectionStart = box.value.length;
}

async function undo() {
  if (state.forgotten.length) await load((await api("PATCH", `memories/${state.forgotten.pop()}`, { status: "active" })).id);
}

const ON_ANY = { j: () => move(1), ArrowDown: () => move(1), k: () => move(-1), ArrowUp: () => move(-1), z: undo, "/": () => byId("q").focus() };
const ON_CURRENT = {
  u: () => act("POST", "/vote", { direction: "up" }, "voted up."),
  d: () => act("POST", "/vote", { direction: "down" }, "voted down."),
  p: () => act("PATCH", "", { pinned: !state.current.pinned }, state.current.pinned ? "unpinned." : "pinned."),
  c: () => act("PATCH", "", { confirmed: true }, "confirmed."),
  f: () => act("DELETE", "", undefined, "forgotten. Press z to undo."),
  e: edit,
};

const on = {
  key: (key) => run(() => (ON_ANY[key] ?? (state.current && ON_CURRENT[key]))?.()),
  open: (id) => (location.hash = `#memories/${id}`),
  entity: (name) => run(() => ((state.entity = name), load())),
  voteRecall: (id, direction) => run(() => api("POST", `recalls/${id}/vote`, { direction }).then(() => show(state.current.id))),
};

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select, textarea")) {
    if (event.target.id === "q" && ["Escape", "Enter"].includes(event.key)) event.target.blur();
  } else if (state.view !== "report" && !(event.ctrlKey || event.metaKey || event.altKey) && (ON_ANY[event.key] || ON_CURRENT[event.key])) {
    event.preventDefault();
    // A held key may scroll, but must not forget a whole list.
    if (!event.repeat || ON_ANY[event.key]) on.key(event.key);
  }
});

let searchTimer;
byId("q").oninput = () => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(() => run(() => load()), 150);
};
for (const name of ["project", "trigger", "status"]) {
  byId(name).onchange = () => run(() => (state.view === "report" ? route() : load()));
}
byId("entity").onclick = () => on.entity("");
byId("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
};
addEventListener("hashchange", () => run(route));

run(async () => byId("project").append(...(await api("GET", "projects")).projects.map(({ name }) => h("option", {}, name))));
run(route);
