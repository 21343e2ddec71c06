// What is shown, and what the keys and buttons do.

import { address, readAddress } from "./address.js";
import { api } from "./api.js";
import { brief } from "./brief.js";
import { byId, clipped, counted, empty, h } from "./dom.js";
import { dropDraft, startDraft } from "./editor.js";
import { detail, row } from "./memory.js";
import { charts } from "./report.js";
import { CHOICE_KEYS, GUARD_KEY, TITLES, reviewItem } from "./review.js";
import { ifCurrent, isCurrent, run, toast } from "./work.js";

const PAGE = 100;
const CONTROLS = ["q", "project", "trigger", "status"];
const AFTER_DECISION_MS = 700;
const POLL_MS = 10_000;
// `entries` are the list's memories or review items, `current` is the one on screen, and `nothing` says why none is.
const state = { ...readAddress(), entries: [], total: 0, current: null, nothing: "", limit: PAGE, lastAct: null, projects: [], decisions: 0 };

const keyOf = (entry) => entry?.item ?? String(entry?.id ?? "");
const position = () => state.entries.findIndex((entry) => keyOf(entry) === keyOf(state.current));
const entryAt = (index) => state.entries[Math.max(0, Math.min(index, state.entries.length - 1))];
const inProject = () => new URLSearchParams({ project: state.filters.project });
const hasList = () => ["memories", "review"].includes(state.view);
const fetchReview = () => api("GET", `review?${inProject()}&limit=${state.view === "review" ? state.limit : 0}`);

async function route(wanted) {
  Object.assign(state, wanted, { current: null });
  for (const name of CONTROLS) byId(name).value = state.filters[name];
  document.body.dataset.view = state.view;
  byId("browser").hidden = !hasList();
  byId("charts").hidden = hasList();
  await load(state.selected);
}

/** Fetch the view again, and show the entry with this key or else the one at this position. */
async function load(key, fallback = 0) {
  const review = await fetchReview();
  byId("waiting").textContent = review.total || "";
  await loadLastAct();
  if (state.view === "review") {
    listReview(review.items, review.total);
    // An undo names a memory, and its item may be of any kind.
    const wanted = state.entries.find((item) => item.item === key) ?? state.entries.find((item) => [item.id, item.older?.id].includes(key));
    await show(keyOf(wanted ?? entryAt(fallback)));
  } else if (state.view === "memories") {
    const { total, memories } = await api("GET", `memories?${new URLSearchParams({ ...state.filters, limit: state.limit })}`);
    const isEmpty = !total && !(await api("GET", "memories?status=all&limit=0")).total;
    state.nothing = isEmpty ? "There are no memories yet. `miner backfill` mines your transcripts." : "No memory matches. Try other words or filters.";
    list(memories, total, counted(total, "memory", "memories"));
    await show(String(key || keyOf(entryAt(fallback))));
  } else {
    const found = await api("GET", `${state.view}?${inProject()}`);
    byId("charts").replaceChildren(...(state.view === "brief" ? brief(found, state.projects, on) : charts(found, on)));
    await show("");
  }
}

async function loadLastAct() {
  const [act] = (await api("GET", "acts?limit=1")).acts;
  state.lastAct = act;
  byId("last").hidden = !act;
  byId("last-act").textContent = act ? `m:${act.memory_id} ${act.description}: “${clipped(act.summary, 70)}”` : "";
}

/** Bring the queue up to date without holding the user up. Another item or another program may have settled some. */
function refreshReview() {
  const { decisions } = state;
  const isOvertaken = () => state.view !== "review" || decisions !== state.decisions || !isCurrent();
  run(async () => {
    const review = !isOvertaken() && (await fetchReview());
    if (!review || isOvertaken()) return;
    const [key, index] = [keyOf(state.current), position()];
    listReview(review.items, review.total);
    if (position() >= 0) return mark(key);
    if (key) toast("That item was settled elsewhere.");
    await show(keyOf(entryAt(index)));
  }, { quiet: true });
}

function listReview(items, total) {
  state.nothing = total ? "Loading the next ones…" : "Nothing left to review. Brief shows what a new session hears.";
  list(items, total, `${total.toLocaleString()} to review`);
  byId("waiting").textContent = total || "";
}

function showMore() {
  state.limit += PAGE;
  return load(keyOf(state.current));
}

function list(entries, total, caption) {
  Object.assign(state, { entries, total });
  const more = total > entries.length ? [h("button.more", { onclick: () => run(showMore) }, "Show more")] : [];
  const rows = entries.map((entry) => row(entry, keyOf(entry), () => run(() => show(keyOf(entry))), TITLES[entry.kind]));
  byId("list").replaceChildren(...rows, ...more);
  byId("total").textContent = caption;
  Object.assign(byId("entity"), { textContent: `${state.filters.entity} ×`, hidden: !state.filters.entity });
}

async function show(key) {
  const isNew = key !== keyOf(state.current);
  if (state.view === "review") state.current = state.entries.find((item) => item.item === key) ?? null;
  else state.current = key ? await api("GET", `memories/${encodeURIComponent(key)}?forgotten=true`).catch(unlessMissing) : null;
  if (state.current || !key) draw();
  else byId("detail").replaceChildren(empty(`There is no memory ${key}. It may have been purged, or belong to another store.`));
  mark(key);
  if (isNew) {
    byId("detail").scrollTop = 0;
    byId("list").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }
  // If the user has gone elsewhere meanwhile, that address is about to be loaded.
  if (readAddress().view === state.view) history.replaceState(null, "", address(state.view, key, state.filters));
  for (const link of document.querySelectorAll("nav a")) {
    link.href = address(link.dataset.view, "", state.filters);
    link.ariaCurrent = link.dataset.view === state.view ? "page" : null;
  }
}

function unlessMissing(error) {
  if (error.status !== 404) throw error;
  return null;
}

function mark(key) {
  for (const item of byId("list").children) item.ariaCurrent = item.dataset.key === key ? "true" : null;
}

function draw() {
  const full = state.view === "review" ? reviewItem : detail;
  byId("detail").replaceChildren(...(state.current ? full(state.current, on) : [empty(state.nothing)]));
}

/** With `wraps`, the first entry follows the last. */
function move(step, wraps = false) {
  const go = async () => {
    if (position() + step === state.entries.length && state.total > state.entries.length) await showMore();
    const next = state.entries[position() + step] ?? (wraps && state.entries[0]);
    if (next) await show(keyOf(next));
  };
  const isAtHand = state.view === "review" && isCurrent() && state.entries[position() + step];
  return isAtHand ? go() : run(go);
}

/** Change the memory on screen. If that takes it out of the list, the next one takes its place. */
async function change(method, path, body) {
  const { id, status } = state.current;
  const changed = await api(method, `memories/${id}${path}`, body);
  if (body?.summary) dropDraft(id);
  await load(changed.status === status ? id : "", Math.max(position(), 0));
}

let refreshTimer;

/** Show the next item at once, and send the decision meanwhile. A new wording may be refused, so that is sent first. */
function decide(choice, more = {}) {
  const { id, item } = state.current;
  const body = { item, choice, project: state.filters.project, ...more };
  const advance = () => {
    const index = position();
    listReview(state.entries.filter((entry) => entry.item !== item), state.total - 1);
    show(keyOf(entryAt(index)));
  };
  state.decisions += 1;
  if (choice !== "edit") advance();
  run(async () => {
    try {
      await api("POST", "review", body);
    } catch (error) {
      run(() => load(item, position()));
      throw error;
    }
    dropDraft(id);
    if (choice === "edit") advance();
    await loadLastAct();
    clearTimeout(refreshTimer);
    refreshTimer = setTimeout(refreshReview, state.entries.length ? AFTER_DECISION_MS : 0);
  }, { quiet: choice !== "edit" });
}

function edit() {
  startDraft(state.current);
  draw();
  const box = byId("detail").querySelector("textarea");
  box.focus();
  box.selectionStart = box.value.length;
}

async function undo(act) {
  if (!act) return toast("There is nothing to undo.");
  const { acts } = await api("POST", `acts/${act.id}/undo`);
  const { memory } = acts.find((each) => each.kind === "scope") ?? acts.find((each) => each.id === act.id);
  const outcome = memory.status !== "active" ? `is ${memory.status}` : memory.confirmed ? "is back as" : "is a suggestion again";
  toast(`Undone: ${act.description}. m:${memory.id} ${outcome}: “${clipped(memory.summary, 140)}”`);
  await load(memory.id);
}

function filter(name, value) {
  state.filters[name] = value;
  byId("project").value = state.filters.project;
  return load("");
}

const MOVES = { j: () => move(1), ArrowDown: () => move(1), k: () => move(-1), ArrowUp: () => move(-1), "/": () => byId("q").focus() };

/** The keys that change something, for what is on screen now. */
function changes() {
  const { current, view } = state;
  const undoing = { z: () => run(() => undo(state.lastAct)) };
  const sending = (...request) => () => run(() => change(...request));
  if (!current) return undoing;
  if (view === "review" && current.choices) {
    const choices = current.choices.map(({ choice }) => [CHOICE_KEYS[choice], choice === "edit" ? edit : () => decide(choice)]);
    const guarding = byId("keep-and-guard") ? { [GUARD_KEY]: () => decide("keep", { guard: true }) } : {};
    return { ...undoing, ...guarding, ...Object.fromEntries(choices), s: () => move(1, true) };
  }
  if (current.status === "forgotten") return { ...undoing, r: sending("PATCH", "", { status: "active" }) };
  return {
    ...undoing,
    u: sending("POST", "/vote", { direction: "up" }),
    d: sending("POST", "/vote", { direction: "down" }),
    p: sending("PATCH", "", { pinned: !current.pinned }),
    c: sending("PATCH", "", { confirmed: true }),
    f: sending("DELETE", ""),
    e: edit,
  };
}

/** Send a request that a button stands for, and show the same place again. */
const send = (...request) => ifCurrent(() => run(() => api(...request).then(() => load(state.current?.id))));

const on = {
  key: (key) => ifCurrent(changes()[key]),
  save: (text) => ifCurrent(() => (state.view === "review" ? decide("edit", { text }) : run(() => change("PATCH", "", { summary: text })))),
  cancel: () => ifCurrent(() => (dropDraft(state.current.id), draw())),
  undo: (act) => ifCurrent(() => run(() => undo(act))),
  open: (id) => (location.hash = address("memories", id, state.filters)),
  reword: (memory) => (startDraft(memory), on.open(memory.id)),
  entity: (name) => run(() => filter("entity", name)),
  project: (name) => run(() => filter("project", name)),
  pin: (id) => send("PATCH", `memories/${id}`, { pinned: true }),
  guard: (id, isOn) => send(isOn ? "PUT" : "DELETE", `memories/${id}/guard`),
  revert: (id, wording) => send("POST", `memories/${id}/revert`, { wording }),
  voteRecall: (id, direction) => send("POST", `recalls/${id}/vote`, { direction }),
};

document.addEventListener("keydown", (event) => {
  const box = hasList() && byId("detail").querySelector("textarea");
  if (event.target.matches("input, select, textarea")) {
    if (event.target.id !== "q") return;
    if (event.key === "Escape") (event.target.value = ""), run(() => filter("q", ""));
    if (["Escape", "Enter"].includes(event.key)) event.target.blur();
  } else if (event.ctrlKey || event.metaKey || event.altKey) {
    return;
  } else if (box) {
    // While the editor is open, a letter is text and never a shortcut.
    if (event.key === "Escape") on.cancel();
    else if (/^\S$/u.test(event.key)) box.focus(), (box.selectionStart = box.value.length);
  } else if ((hasList() && MOVES[event.key]) || changes()[event.key]) {
    event.preventDefault();
    // A held key may scroll, but must not forget a whole list.
    if (MOVES[event.key]) MOVES[event.key]();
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
for (const name of ["project", "trigger", "status"]) {
  byId(name).onchange = ({ target }) => {
    const { value } = target;
    target.blur(); // or the next keys would go to the dropdown
    run(() => filter(name, value));
  };
}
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
addEventListener("focus", refreshReview);
setInterval(() => document.hidden || refreshReview(), POLL_MS);

run(async () => {
  state.projects = (await api("GET", "projects")).projects;
  byId("project").append(...state.projects.map(({ name }) => h("option", {}, name)));
});
follow();
