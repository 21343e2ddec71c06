// What is shown, and what the keys and buttons do.

import { address, readAddress } from "./address.js";
import { api } from "./api.js";
import { byId, counted, empty, h } from "./dom.js";
import { dropDraft, startDraft } from "./editor.js";
import { detail, row } from "./memory.js";
import { charts } from "./report.js";
import { CHOICE_KEYS, TITLES, reviewItem } from "./review.js";

const PAGE = 100;
const CONTROLS = ["q", "project", "trigger", "status"];
// `entries` are the list's memories or review items, and `current` is the one on screen.
const state = { ...readAddress(), entries: [], current: null, limit: PAGE, lastAct: null };

let queue = Promise.resolve();
let pending = 0;

/** Do the work after all that was asked for earlier. */
function run(work) {
  pending += 1;
  document.body.ariaBusy = "true";
  queue = queue.then(work).catch((error) => toast(error.message)).finally(() => (document.body.ariaBusy = String(--pending > 0)));
}

/** Do the work only if the screen is up to date. Otherwise it would apply to a memory that the user has not seen. */
const runIfIdle = (work) => pending === 0 && run(work);

let toastTimer;
function toast(text) {
  Object.assign(byId("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), 4000);
}

const keyOf = (entry) => entry?.item ?? String(entry?.id ?? "");
const position = () => state.entries.findIndex((entry) => keyOf(entry) === keyOf(state.current));
const inProject = () => new URLSearchParams({ project: state.filters.project });

async function route(wanted) {
  Object.assign(state, wanted);
  for (const name of CONTROLS) byId(name).value = state.filters[name];
  document.body.dataset.view = state.view;
  byId("browser").hidden = state.view === "report";
  byId("charts").hidden = state.view !== "report";
  await load(state.selected);
}

/** Fetch the view again, and show the entry with this key or else the one at this position. */
async function load(key, fallback = 0) {
  const review = await api("GET", `review?${inProject()}&limit=${state.view === "review" ? state.limit : 0}`);
  [state.lastAct] = (await api("GET", "acts?limit=1")).acts;
  if (state.view === "report") {
    byId("charts").replaceChildren(...charts(await api("GET", `report?${inProject()}`), on.open));
    await show("");
  } else if (state.view === "review") {
    list(review.items, review.total, `${review.total.toLocaleString()} to review`);
    // An undo names a memory, and its item may be of any kind.
    const wanted = state.entries.find((item) => item.item === key) ?? state.entries.find((item) => [item.id, item.older?.id].includes(key));
    await show(keyOf(wanted ?? state.entries[Math.min(fallback, state.entries.length - 1)]));
  } else {
    const { total, memories } = await api("GET", `memories?${new URLSearchParams({ ...state.filters, limit: state.limit })}`);
    list(memories, total, counted(total, "memory", "memories"));
    await show(String(key || keyOf(memories[Math.min(fallback, memories.length - 1)])));
  }
  byId("waiting").textContent = review.total || "";
  byId("last").hidden = !state.lastAct;
  byId("last-act").textContent = state.lastAct ? `m:${state.lastAct.memory_id} ${state.lastAct.description}` : "";
}

function list(entries, total, caption) {
  state.entries = entries;
  const showMore = () => run(() => ((state.limit += PAGE), load(keyOf(state.current))));
  const more = total > entries.length ? [h("button.more", { onclick: showMore }, "Show more")] : [];
  const rows = entries.map((entry) => row(entry, keyOf(entry), () => run(() => show(keyOf(entry))), TITLES[entry.kind]));
  byId("list").replaceChildren(...rows, ...more);
  byId("total").textContent = caption;
  Object.assign(byId("entity"), { textContent: `${state.filters.entity} ×`, hidden: !state.filters.entity });
}

async function show(key) {
  const isNew = key !== keyOf(state.current);
  if (state.view === "review") state.current = state.entries.find((item) => item.item === key) ?? null;
  else state.current = key ? await api("GET", `memories/${key}?forgotten=true`).catch((error) => toast(error.message) ?? null) : null;
  draw();
  if (isNew) byId("detail").scrollTop = 0;
  for (const item of byId("list").children) item.ariaCurrent = item.dataset.key === key ? "true" : null;
  byId("list").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  // If the user has gone elsewhere meanwhile, that address is about to be loaded.
  if (readAddress().view === state.view) history.replaceState(null, "", address(state.view, key, state.filters));
  for (const link of document.querySelectorAll("nav a")) {
    link.href = address(link.dataset.view, "", state.filters);
    link.ariaCurrent = link.dataset.view === state.view ? "page" : null;
  }
}

function draw() {
  const nothing = state.view === "review" ? "Nothing left to review." : "No memory matches. `miner backfill` mines your transcripts.";
  const full = state.view === "review" ? reviewItem : detail;
  byId("detail").replaceChildren(...(state.current ? full(state.current, on) : [empty(nothing)]));
}

function move(step) {
  const next = state.entries[position() + step];
  return next && show(keyOf(next));
}

/** Change the memory on screen. If that takes it out of the list, the next one takes its place. */
async function change(method, path, body) {
  const { id, status } = state.current;
  const changed = await api(method, `memories/${id}${path}`, body);
  if (body?.summary) dropDraft(id);
  await load(changed.status === status ? id : "", Math.max(position(), 0));
}

async function decide(choice, text = "") {
  const { id, item } = state.current;
  await api("POST", "review", { item, choice, text, project: state.filters.project });
  dropDraft(id);
  await load("", Math.max(position(), 0));
}

function edit() {
  startDraft(state.current);
  draw();
  const box = byId("detail").querySelector("textarea");
  box.focus();
  box.selectionStart = box.value.length;
}

async function undo(act) {
  const { acts } = await api("POST", `acts/${act.id}/undo`);
  toast(`Undone: m:${act.memory_id} ${act.description}`);
  await load((acts.find((each) => each.kind === "scope") ?? act).memory_id);
}

function filter(name, value) {
  state.filters[name] = value;
  return load("");
}

const MOVES = { j: () => move(1), ArrowDown: () => move(1), k: () => move(-1), ArrowUp: () => move(-1), "/": () => byId("q").focus() };

/** The keys that change something, for what is on screen now. */
function changes() {
  const { current, lastAct, view } = state;
  const undoing = lastAct ? { z: () => undo(lastAct) } : {};
  if (!current) return undoing;
  if (view === "review" && current.choices) {
    const choices = current.choices.map(({ choice }) => [CHOICE_KEYS[choice], choice === "edit" ? edit : () => decide(choice)]);
    return { ...undoing, ...Object.fromEntries(choices), s: () => move(1) ?? show(keyOf(state.entries[0])) };
  }
  if (current.status === "forgotten") return { ...undoing, r: () => change("PATCH", "", { status: "active" }) };
  return {
    ...undoing,
    u: () => change("POST", "/vote", { direction: "up" }),
    d: () => change("POST", "/vote", { direction: "down" }),
    p: () => change("PATCH", "", { pinned: !current.pinned }),
    c: () => change("PATCH", "", { confirmed: true }),
    f: () => change("DELETE", ""),
    e: edit,
  };
}

const on = {
  key: (key) => runIfIdle(changes()[key]),
  save: (text) => runIfIdle(() => (state.view === "review" ? decide("edit", text) : change("PATCH", "", { summary: text }))),
  cancel: () => runIfIdle(() => (dropDraft(state.current.id), draw())),
  undo: (act) => runIfIdle(() => undo(act)),
  open: (id) => (location.hash = address("memories", id, state.filters)),
  entity: (name) => run(() => filter("entity", name)),
  voteRecall: (id, direction) => runIfIdle(() => api("POST", `recalls/${id}/vote`, { direction }).then(() => load(state.current.id))),
};

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select, textarea")) {
    if (event.target.id !== "q") return;
    if (event.key === "Escape") (event.target.value = ""), run(() => filter("q", ""));
    if (["Escape", "Enter"].includes(event.key)) event.target.blur();
  } else if (state.view !== "report" && !(event.ctrlKey || event.metaKey || event.altKey) && (MOVES[event.key] || changes()[event.key])) {
    event.preventDefault();
    // A held key may scroll, but must not forget a whole list.
    if (MOVES[event.key]) run(MOVES[event.key]);
    else if (!event.repeat) on.key(event.key);
  }
});
// By the second click of a double click, the button under the pointer may belong to the next memory.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.stopPropagation(), true);

let searchTimer;
byId("q").oninput = () => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(() => run(() => filter("q", byId("q").value)), 150);
};
for (const name of ["project", "trigger", "status"]) byId(name).onchange = () => run(() => filter(name, byId(name).value));
byId("entity").onclick = () => on.entity("");
byId("undo").onclick = () => on.key("z");
byId("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
};

function follow() {
  const wanted = readAddress();
  run(() => route(wanted));
}
addEventListener("hashchange", follow);

run(async () => byId("project").append(...(await api("GET", "projects")).projects.map(({ name }) => h("option", {}, name))));
follow();
