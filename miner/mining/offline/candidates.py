"""Reads one session: detects its triggers, and turns its statements and failures into candidates for grouping."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from miner.language import grammar, lexicon
from miner.language.words import terms
from miner.mining.analysis import Statement, analyse
from miner.mining.attempts import Attempt
from miner.mining.learned.models import Detectors, logit
from miner.mining.offline import fixes, quotes
from miner.mining.triggers import DETECTORS
from miner.mining.triggers.instruction import SHORT_MESSAGE, form
from miner.mining.turns import Turn, edited
from miner.model import Hold, Session, Trigger, Verdict
from miner.store.candidates import Candidate

# About a third of the statements score this high. The others are grouped only if their very words come up again,
# since letting them all through makes the groups less pure.
PROMISING = -1.25
# A message of one sentence is a plain rule without "always" or "from now on" if the purpose model is this sure.
PLAIN_SHARE = 0.87
ADMISSIONS = {"the agent concedes", "the agent apologises"}
INSTRUCTION_FILE = re.compile(r"(?:CLAUDE|AGENTS)\.md$|/memory/")


class Findings(NamedTuple):
    triggers: list[Trigger]
    candidates: list[Candidate]
    skipped: list[Verdict]  # explains each prompt and failure that gave no candidate


def find(session: Session, models: Detectors) -> Findings:
    analysis = analyse(session, models)
    triggers = [t for each in DETECTORS.values() for t in each.detect(analysis) if t.score >= each.THRESHOLD]
    findings, fired = Findings(triggers, [], []), {(trigger.event_id, trigger.kind) for trigger in triggers}
    for event in (event for event in session.events if session.scripted and event.kind == "prompt"):
        findings.skipped.append(Verdict(event.id, False, "patterns", "a script sent the prompt"))
    for turn in analysis.turns:
        event_id, corrects = turn.prompt.id, (turn.prompt.id, "correction") in fired
        shared = {"corrects": corrects, "reacts": (event_id, "reaction") in fired}
        if not (found := list(_of_prompt(turn, analysis.statements[event_id], shared))):
            reason = "it says too little" if turn.own else "it holds only pasted text"
            findings.skipped.append(Verdict(event_id, False, "patterns", reason))
        elif len(turn.own) <= SHORT_MESSAGE and (lexicon.has("blames", turn.own) or (corrects and found[0].hold)):
            reply = turn.next_reply[:200] if ADMISSIONS.intersection(turn.reply_cues) else ""
            found.append(Candidate(event_id, "relapse", " ".join(turn.sentences), reply=reply))
        findings.candidates.extend(found)
    for attempt in analysis.attempts:
        if refusal := fixes.refusal(attempt):
            findings.skipped.append(Verdict(attempt.failure.id, False, "patterns", refusal))
        else:
            findings.candidates.append(_of_failure(attempt, recovers=(attempt.failure.id, "recovery") in fired))
    return findings


def _of_prompt(turn: Turn, statements: list[Statement], shared: dict[str, bool]) -> Iterator[Candidate]:
    """A short message that states a rule is one candidate. In any other message, each quotation is one."""
    forms = {s.text: found for s in statements if (found := form(s, len(turn.own)))}
    shared = shared | {"brief": len(statements) < 3, "outright": bool(forms) and len(turn.own) <= SHORT_MESSAGE}
    if shared["outright"]:
        text, hold = quotes.quote_rule(turn, rules := [s for s in statements if s.text in forms], statements)
        best, is_alone = max(rules, key=lambda s: (forms[s.text].lasts, s.purpose["rule"])), len(statements) == 1
        is_general = best.purpose["rule"] >= PLAIN_SHARE and not grammar.is_particular(text) and '"' not in text
        everywhere = is_alone and lexicon.has("in every project", text)
        features = _features(turn, best, shared | {"clear": not hold, "everywhere": everywhere})
        if forms[best.text].lasts or (is_alone and is_general):
            yield Candidate(turn.prompt.id, "rule", text, text, hold, features)
        else:
            yield Candidate(turn.prompt.id, "remark", best.text, text, hold or Hold.UNSTATED, features)
        return
    quoted = set[str]()
    for statement in sorted(statements, key=lambda each: (each.text not in forms, -each.lesson)):
        text, hold = quotes.quote_statement(turn, statement, statements)
        if terms(statement.text) and text not in quoted:
            quoted.add(text or statement.text)
            is_rule = list(forms) == [statement.text]  # a message with several is a brief or a document
            features = _features(turn, statement, shared | {"clear": not hold})
            hold = hold or (Hold.IN_A_BRIEF if statement.text in forms else Hold.UNSTATED)
            yield Candidate(turn.prompt.id, "rule" if is_rule else "remark", statement.text, text, hold, features)


def _features(turn: Turn, statement: Statement, known: dict[str, bool]) -> dict[str, float]:
    """What the judge reads. A name that is left out counts as 0."""
    text, purpose = statement.text, statement.purpose
    values = purpose | {
        "lesson": statement.lesson,
        "promising": statement.lesson + logit(purpose["rule"] + purpose["habit"]) / 4 >= PROMISING,
        "question": grammar.is_question(text) or lexicon.has("reports a fault", text),
        "commands": grammar.commands(text),
        "foreign": grammar.is_foreign(text),
        "particular": grammar.is_particular(text),
        "opens session": turn.previous is None,
        "noted": any(map(INSTRUCTION_FILE.search, edited(turn.after))),
        "rejection": turn.prompt.via == "rejection" or turn.interrupted,
        "answers": turn.prompt.via == "answer" or turn.last_reply.rstrip().endswith(("?", "？")),
    }
    return {name: round(float(value), 2) for name, value in (values | known).items() if value}


def _of_failure(attempt: Attempt, recovers: bool) -> Candidate:
    summary, remedy, hold = fixes.describe(attempt)
    is_proven, dropped = hold is not Hold.UNPROVEN, set(attempt.culprit) - set(attempt.remedy.step)
    bears = attempt.remedy.way == "instead" and bool(attempt.blamed & dropped)  # the error names what was replaced
    features = {"advised": float(is_proven or (recovers and bool(remedy))), "apt": float(is_proven or bears)}
    text, topic = fixes.failure_text(attempt), fixes.topic(attempt)
    return Candidate(attempt.failure.id, "failure", text, summary, hold, features, topic, attempt.signature, remedy)
