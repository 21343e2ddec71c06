// The report as charts. Whatever rests on too few counts is drawn pale, and says so.

import { counted, empty, h, meter, prose } from "./dom.js";
import { guardText } from "./review.js";

const ROWS = 8;
const LONGEST_GAP = 3;
const WEEK_MS = 7 * 24 * 3600 * 1000;
const TOO_FEW = "too few to tell";

export function charts(report, on) {
  const lesson = (each) => h("button.link", { onclick: () => on.open(each.id) },
    !each.confirmed && [h("span.tag.held", {}, "suggestion"), " "], prose(each.summary));
  const failure = (each) => h("span", { title: `${each.command}\n${each.error}` }, h("code", {}, each.step), h("br"), each.error);
  const repeated = report.lessons.filter((each) => each.sessions > 1);
  const recalled = report.lessons.filter((each) => each.since);
  const times = (each) => `${counted(each.occurrences, "time")} in ${counted(each.sessions, "session")}`;
  const duration = (seconds) => (seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`);
  const rate = (name, side, tone) => [side.per_session ?? 0, `${name}: ${times(side)}`, tone];
  const advice = (side, which) => (each) => h("div.advice", {},
    h("div", {}, lesson(each), h("p.note", {}, `${each.kind === "fix" ? "Failed" : "Said"} ${times(each[side])} ${which}. ${each.next_step.advice}`), each.guard && guardText(each.guard)),
    h("div.actions", {}, nextSteps(each, on)));
  const quiet = report.told_sessions
    ? `Nothing was found in ${counted(report.told_sessions, "session")}${report.too_few ? `: ${TOO_FEW}` : ""}.`
    : `No stored session has been told anything yet: ${TOO_FEW}. \`miner hooks status\` checks the hooks.`;
  return [
    card("Said again although the agent had been told", "Counted from what each session really heard.",
      report.still_broken.length ? report.still_broken.map(advice("since", "that had been told")) : empty(quiet), "wide"),
    report.not_told.length > 0 &&
      card("Said again in a session that was not told", "These did not reach the agent.", report.not_told.map(advice("untold", "without it")), "wide"),
    report.instruction_lines.length > 0 &&
      card("Lines of your instruction files", "Counted from when each line was written.", report.instruction_lines.map((each) => line(each, on)), "wide"),
    card("Corrections per 100 prompts", `By week, from ${counted(report.weeks.reduce((sum, week) => sum + week.prompts, 0), "prompt")}. Pale: ${TOO_FEW}.`,
      report.weeks.length ? columns(everyWeek(report.weeks)) : empty("No prompts are stored. Run `miner backfill`."), "wide"),
    card("What you keep repeating", "Lessons by the number of sessions in which they came up.",
      bars(repeated, lesson, (each) => [[each.sessions, times(each)]], () => false) ?? empty("No lesson has come up in two sessions.")),
    card("Failures that cost the most time", "From the failed call to the agent's next attempt. The usual loop of editing and testing is left out.",
      bars(report.failures, failure, (each) => [[each.seconds, `${duration(each.seconds)}, ${times(each)}`, "bad"]])
        ?? empty("None.")),
    recalled.length > 0 && card("Before the first recall, and when told", "How often each lesson came up, per session.",
      bars(recalled, (each) => [lesson(each), !each.too_few && h("span.tag.pinned", {}, each.verdict)],
        (each) => [rate("before", each.before), rate("told", each.since, "good")]), "wide"),
  ].filter(Boolean);
}

/** A button for each step that could help, with the advised one marked. */
function nextSteps(lesson, on) {
  const { action } = lesson.next_step;
  const button = (name, label, onclick) => h(`button.${name === action ? "primary" : ""}`, { onclick }, label);
  return [
    lesson.guard && button("guard", "Switch the guard on", () => on.guard(lesson.id, true)),
    action === "pin" && button("pin", "Pin", () => on.pin(lesson.id)),
    button("reword", "Reword", () => on.reword(lesson)),
  ];
}

function line(found, on) {
  const [finding, step] = found.kind === "broken"
    ? ["broken anyway", "Reword the line, or guard the rule."]
    : ["contradicted", "Update or delete the line."];
  const said = found.memory_id ? h("button.link", { onclick: () => on.open(found.memory_id) }, `“${found.said}”`) : `“${found.said}”`;
  return h("div.advice", {}, h("div", {},
    h("p", {}, h("span.tag.held", {}, finding), " ", prose(found.line)),
    h("p.note", {}, `${found.project}, ${found.file}. ${counted(found.occurrences, "time")}: `, said, ` ${step}`)));
}

export const card = (title, note, chart, width = "") => h(`section.card.${width}`, {}, h("h2", {}, title), h("p.note", {}, prose(note)), chart);

/** `values` gives an item's bars, each as [length, caption, tone]. */
function bars(all, label, values, few = (item) => item.too_few) {
  const items = all.slice(0, ROWS);
  const longest = Math.max(...items.flatMap(values).map(([length]) => length)) || 1;
  const bar = ([length, caption, tone]) => h("div.bar", {}, meter(length / longest, tone), h("span", {}, caption));
  const entry = (item) => h(`div.entry.${few(item) ? "few" : ""}`, {},
    h("div.label", {}, label(item), few(item) && h("span.tag", {}, TOO_FEW)), values(item).map(bar));
  return items.length ? items.map(entry) : null;
}

/** Every week with prompts, and the empty ones between them. One column stands for a longer pause. */
function everyWeek(weeks) {
  return weeks.flatMap((week, index) => {
    const start = Date.parse(week.week);
    const gap = index && (start - Date.parse(weeks[index - 1].week)) / WEEK_MS - 1;
    const idle = (back) => ({ week: new Date(start - back * WEEK_MS).toISOString().slice(0, 10), prompts: 0, per_100_prompts: 0 });
    return [...(gap > LONGEST_GAP ? [{ ...idle(1), pause: gap }] : Array.from({ length: gap }, (_, step) => idle(gap - step))), week];
  });
}

/** The style sheet draws these as columns or, in a narrow window, as rows. */
function columns(weeks) {
  const tallest = Math.max(...weeks.map((week) => week.per_100_prompts), 1);
  const column = (week) => {
    const monday = new Date(`${week.week}T12:00`).toLocaleDateString(undefined, { month: "short", day: "numeric" });
    const title = week.prompts ? `${counted(week.corrections, "correction")} in ${counted(week.prompts, "prompt")}` : "No prompts";
    const node = h(`div.week.${week.too_few ? "few" : ""}`, { title },
      h("time", {}, week.pause ? `${week.pause} weeks` : monday), h("span.column"), h("b", {}, week.prompts ? Math.round(week.per_100_prompts) : "–"));
    node.style.setProperty("--share", week.per_100_prompts / tallest);
    return node;
  };
  return h("div.weeks", {}, weeks.map(column));
}
