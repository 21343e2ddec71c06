// The report as charts. Whatever rests on too few counts is drawn pale, and says so.

import { counted, empty, h, meter, prose } from "./dom.js";
import { guardOffer } from "./review.js";

const ROWS = 8;
const WEEKS = 20;
const WEEK_MS = 7 * 24 * 3600 * 1000;
const TOO_FEW = "too few to tell";

export function charts(report, open) {
  const lesson = (each) => h("button.link", { onclick: () => open(each.id) },
    !each.confirmed && [h("span.tag.held", {}, "suggestion"), " "], prose(each.summary));
  const failure = (each) => h("span", { title: `${each.command}\n${each.error}` }, h("code", {}, each.step), h("br"), each.error);
  const repeated = report.lessons.filter((each) => each.sessions > 1);
  const recalled = report.lessons.filter((each) => each.since);
  const times = (each) => `${counted(each.occurrences, "time")} in ${counted(each.sessions, "session")}`;
  const duration = (seconds) => (seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`);
  const rate = (name, side, tone) => [side.per_session ?? 0, `${name}: ${times(side)}`, tone];
  return [
    card("Corrections per 100 prompts", `By week, from ${counted(report.sessions, "session")}. Pale: ${TOO_FEW}.`,
      report.weeks.length ? columns(everyWeek(report.weeks)) : empty("No prompts are stored. Run `miner backfill`."), "wide"),
    card("What you keep repeating", "Lessons by the number of sessions in which they came up.",
      bars(repeated, lesson, (each) => [[each.sessions, times(each)]], () => false) ?? empty("No lesson has come up in two sessions.")),
    card("Failures that cost the most time", "From the failed call to the agent's next attempt. The usual loop of editing and testing is left out.",
      bars(report.failures, failure, (each) => [[each.seconds, `${duration(each.seconds)}, ${times(each)}`, "bad"]])
        ?? empty("None.")),
    card("Before and since the first recall", "How often each lesson came up, per session.",
      bars(recalled, lesson, (each) => [rate("before", each.before), rate("since", each.since, "good")])
        ?? empty("Nothing has been recalled yet. `miner hooks status` shows whether the hooks are installed.")),
    card("Still broken although recalled", "Lessons that came up again after an agent had been told them.",
      bars(report.still_broken, (each) => [lesson(each), each.guard && guardOffer(each.id, each.guard)], (each) => [[each.since.occurrences, times(each.since), "bad"]]) ?? empty("None.")),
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

/** The last weeks up to the latest with prompts, those without any included. */
function everyWeek(weeks) {
  const known = new Map(weeks.map((week) => [week.week, week]));
  const monday = (back) => new Date(Date.parse(weeks.at(-1).week) - back * WEEK_MS).toISOString().slice(0, 10);
  const mondays = Array.from({ length: WEEKS }, (_, back) => monday(back)).reverse();
  return mondays.filter((week) => week >= weeks[0].week).map((week) => known.get(week) ?? { week, prompts: 0, per_100_prompts: 0 });
}

/** The style sheet draws these as columns or, in a narrow window, as rows. */
function columns(weeks) {
  const tallest = Math.max(...weeks.map((week) => week.per_100_prompts), 1);
  const column = (week) => {
    const monday = new Date(`${week.week}T12:00`).toLocaleDateString(undefined, { month: "short", day: "numeric" });
    const title = week.prompts ? `${counted(week.corrections, "correction")} in ${counted(week.prompts, "prompt")}` : "No prompts";
    const node = h(`div.week.${week.too_few ? "few" : ""}`, { title },
      h("time", {}, monday), h("span.column"), h("b", {}, week.prompts ? Math.round(week.per_100_prompts) : "–"));
    node.style.setProperty("--share", week.per_100_prompts / tallest);
    return node;
  };
  return h("div.weeks", {}, weeks.map(column));
}
