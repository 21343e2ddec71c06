"""Reads one session: detects its triggers, and turns its statements and failures into candidates for grouping."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from miner.language import grammar, lexicon
from miner.language.commands import acts
from miner.language.cues import person_cues
from miner.language.words import terms
from miner.mining.analysis import Analysis, Statement, analyse
from miner.mining.attempts import Attempt
from miner.mining.learned.models import Detectors, logit
from miner.mining.offline import fixes, quotes
from miner.mining.offline.features import FAILURE, STATEMENT, packed
from miner.mining.triggers import DETECTORS, instruction, recovery
from miner.mining.turns import Turn, edited
from miner.model import Candidate, Session, Trigger, Verdict

# About a third of the statements score this high. The others are grouped only if their very words come up again,
# since letting them all through makes the groups less pure.
PROMISING = -1.25
# A message of one sentence is a plain rule without "always" or "from now on" if the purpose model is this sure.
PLAIN_SHARE = 0.87
INSTRUCTION_FILE = re.compile(r"(?:CLAUDE|AGENTS)\.md$|/memory/")


@dataclass
class Findings:
    """`skipped` explains each prompt and failure that gave no candidate."""

    triggers: list[Trigger] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    skipped: list[Verdict] = field(default_factory=list)


def find(session: Session, models: Detectors) -> Findings:
    analysis, findings = analyse(session, models), Findings()
    scored = [trigger for detector in DETECTORS.values() for trigger in detector.detect(analysis)]
    findings.triggers = [trigger for trigger in scored if trigger.score >= DETECTORS[trigger.kind].THRESHOLD]
    scores = {(trigger.event_id, trigger.kind): trigger.score for trigger in scored}
    fired = {(trigger.event_id, trigger.kind) for trigger in findings.triggers}
    if session.scripted:
        prompts = (event for event in session.events if event.kind == "prompt")
        findings.skipped += [Verdict(event.id, False, "patterns", "a script sent the prompt") for event in prompts]
    for turn in analysis.turns:
        event_id = turn.prompt.id
        values = _surroundings(turn) | {"correction": scores.get((event_id, "correction"), 0)}
        values |= {"corrects": (event_id, "correction") in fired, "reacts": (event_id, "reaction") in fired}
        if found := list(_of_prompt(turn, analysis.statements[event_id], values)):
            findings.candidates += found
        else:
            reason = "it says too little" if turn.own else "it holds only pasted text"
            findings.skipped.append(Verdict(event_id, False, "patterns", reason))
    for attempt in analysis.attempts:
        event_id = attempt.failure.id
        if refusal := fixes.refusal(attempt):
            findings.skipped.append(Verdict(event_id, False, "patterns", refusal))
        else:
            values = {"recovery": scores.get((event_id, "recovery"), 0), "recovers": (event_id, "recovery") in fired}
            findings.candidates.append(_of_failure(attempt, analysis, values))
    return findings


def _of_prompt(turn: Turn, statements: list[Statement], shared: dict[str, float]) -> Iterator[Candidate]:
    """A short message that states a rule is one candidate. In any other message, each statement is one."""
    forms = {s.text: form for s in statements if (form := instruction.form(s, len(turn.own)))}
    shared = shared | {"sentences": math.log(len(statements) or 1)}
    if (rules := [s for s in statements if s.text in forms]) and len(turn.own) <= instruction.SHORT_MESSAGE:
        quote = quotes.quote_rule(turn, rules, statements)
        best = max(rules, key=lambda rule: (forms[rule.text].lasts, rule.purpose["rule"]))
        lasts = forms[best.text].lasts
        is_plain = lasts or (len(statements) == 1 and best.purpose["rule"] >= PLAIN_SHARE)
        values = {"outright": True, "lasts": lasts, "plain": is_plain}
        values["everywhere"] = lexicon.has("in every project", best.text) and len(statements) == 1
        yield Candidate(turn.prompt.id, quote.text, packed(STATEMENT, shared | _values(best) | values), *quote)
        return
    for statement in (statement for statement in statements if terms(statement.text)):
        form = forms.get(statement.text)
        features = packed(STATEMENT, shared | _values(statement) | {"outright": bool(form), "lasts": bool(form)})
        yield Candidate(turn.prompt.id, statement.text, features, *quotes.quote_statement(turn, statement))


def _surroundings(turn: Turn) -> dict[str, float]:
    changed = edited(turn.after)
    return dict.fromkeys(turn.reply_cues, 1.0) | {
        "opens session": turn.previous is None,
        "after edits": bool(edited(turn.before)),
        "edits": bool(changed),
        "noted": any(map(INSTRUCTION_FILE.search, changed)),
        "rejection": turn.prompt.via == "rejection" or turn.interrupted,
        "answers": turn.prompt.via == "answer" or turn.last_reply.rstrip().endswith(("?", "？")),
    }


def _values(statement: Statement) -> dict[str, float]:
    text, purpose = statement.text, statement.purpose
    return {
        **dict.fromkeys(person_cues(text), 1.0),
        **purpose,
        **{f"log {name}": math.log(share + 1e-4) for name, share in purpose.items()},
        "lesson": statement.lesson,
        "promising": statement.lesson + logit(purpose["rule"] + purpose["habit"]) / 4 >= PROMISING,
        "terms": math.log(len(terms(text)) or 1),
        "question": grammar.is_question(text),
        "commands": grammar.commands(text),
        "foreign": grammar.is_foreign(text),
        "particular": grammar.is_particular(text),
        "stands alone": grammar.stands_alone(text),
    }


def _of_failure(attempt: Attempt, analysis: Analysis, values: dict[str, float]) -> Candidate:
    failure = attempt.failure
    summary, remedy, held_because = fixes.describe(attempt)
    values = values | {
        "advised": bool(remedy and values["recovers"]),
        "proven": not held_because,
        "lesson": analysis.models.failure.logits([recovery.features(attempt)])[0, 0],
        "shell": failure.tool == "Bash",
        "acts": acts(attempt.culprit),
        "script": "Traceback" in failure.text or "\n" in failure.command,
        "blames a word": bool(attempt.blamed.intersection(attempt.culprit)),
        attempt.kind: 1,
        attempt.remedy.way: 1,
    }
    text, features = fixes.failure_text(attempt), packed(FAILURE, values)
    return Candidate(failure.id, text, features, summary, held_because, fixes.topic(attempt), attempt.signature, remedy)
