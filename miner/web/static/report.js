// The report as charts. Whatever rests on too few counts is drawn pale, and says so.

import { counted, empty, h, meter, prose } from "./dom.js";

const ROWS = 8;
const WEEKS = 20;
const TOO_FEW = "too few to tell";

export function charts(report, open) {
  const lesson = (each) => h("button.link", { onclick: () => open(each.id) }, prose(each.summary));
  const repeated = report.lessons.filter((each) => each.sessions > 1);
  const recalled = report.lessons.filter((each) => each.since);
  const times = (each) => `${counted(each.occurrences, "time")} in ${counted(each.sessions, "session")}`;
  const duration = (seconds) => (seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`);
  const rate = (name, side, tone) => [side.per_session ?? 0, `${name}: ${times(side)}`, tone];
  return [
    card("Corrections per 100 prompts", `By week, from ${counted(report.sessions, "session")}. Pale: ${TOO_FEW}.`,
      report.weeks.length ? columns(report.weeks.slice(-WEEKS)) : empty("No prompts are stored. Run `miner backfill`."), "wide"),
    card("What you keep repeating", "Lessons by the number of sessions in which they came up.",
      bars(repeated, lesson, (each) => [[each.sessions, times(each)]], () => false) ?? empty("No lesson has come up in two sessions.")),
    card("Failures that cost the most time", "From the failed call to the agent's next attempt.",
      bars(report.failures, (each) => h("code", {}, each.error), (each) => [[each.seconds, `${duration(each.seconds)}, ${times(each)}`, "bad"]])
        ?? empty("No failures are stored.")),
    card("Before and since the first recall", "How often each lesson came up, per session.",
      bars(recalled, lesson, (each) => [rate("before", each.before), rate("since", each.since, "good")])
        ?? empty("Nothing has been recalled yet. `miner hooks status` shows whether the hooks are installed.")),
    card("Still broken although recalled", "A guard can enforce some of these: see `miner guard suggest`.",
      bars(report.still_broken, lesson, (each) => [[each.since.occurrences, times(each.since), "bad"]]) ?? empty("None.")),
  ];
}

const card = (title, note, chart, width = "") => h(`section.card.${width}`, {}, h("h2", {}, title), h("p.note", {}, prose(note)), chart);

/** `values` gives an item's bars, each as [length, caption, tone]. */
function bars(all, label, values, few = (item) => item.too_few) {
  const items = all.slice(0, ROWS);
  const longest = Math.max(...items.flatMap(values).map(([length]) => length)) || 1;
  const bar = ([length, caption, tone]) => h("div.bar", {}, meter(length / longest, tone), h("span", {}, caption));
  const entry = (item) => h(`div.entry.${few(item) ? "few" : ""}`, {},
    h("div.label", {}, label(item), few(item) && h("span.tag", {}, TOO_FEW)), values(item).map(bar));
  return items.length ? items.map(entry) : null;
}

function columns(weeks) {
  const [width, height, top, base] = [1100, 210, 22, 184];
  const step = width / Math.max(weeks.length, 8);
  const left = (width - step * weeks.length) / 2;
  const tallest = Math.max(...weeks.map((week) => week.per_100_prompts), 1);
  const column = (week, index) => {
    const [x, y] = [left + step * (index + 0.5), base - ((base - top) * week.per_100_prompts) / tallest];
    const monday = new Date(`${week.week}T12:00`).toLocaleDateString(undefined, { month: "short", day: "numeric" });
    return h(`g.${week.too_few ? "few" : ""}`, {},
      h("title", {}, `${counted(week.corrections, "correction")} in ${counted(week.prompts, "prompt")}`),
      h("rect", { x: x - step * 0.3, y, width: step * 0.6, height: base - y, rx: 3 }),
      h("text.value", { x, y: y - 6 }, Math.round(week.per_100_prompts)),
      h("text", { x, y: base + 18 }, monday));
  };
  const attributes = { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Corrections per 100 prompts by week" };
  return h("svg", attributes, h("line", { x1: 0, x2: width, y1: base, y2: base }), weeks.map(column));
}
