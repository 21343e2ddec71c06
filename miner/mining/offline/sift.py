"""The first two tiers: reads one session, detects its triggers and keeps the candidates worth grouping."""

import math
import re
from dataclasses import dataclass, field

from miner.language.clauses import clauses
from miner.language.commands import acts
from miner.language.cues import person_cues
from miner.language.wording import PARTICULAR, directs, imperative, is_foreign, is_question, stands_alone
from miner.language.words import terms
from miner.mining.learned.models import Detectors, logit
from miner.mining.learned.ngrams import Bag, character_grams, named, scale, word_grams
from miner.mining.offline import fixes
from miner.mining.offline.features import FAILURE, PURPOSES, STATEMENT, packed
from miner.mining.triggers import correction, instruction, reaction, recovery
from miner.mining.triggers.attempts import Attempt, attempts
from miner.mining.triggers.turns import Turn, edited, turns
from miner.model import Candidate, Session, Trigger, Verdict

# Keeps about a third of the sentences. Letting more through makes the groups less pure, and the memories worse.
PROMISING = -1.25
INSTRUCTION_FILE = re.compile(r"(?:CLAUDE|AGENTS)\.md$|/memory/")


@dataclass
class Findings:
    """`skipped` explains each prompt and failure that gave no candidate."""

    triggers: list[Trigger] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    skipped: list[Verdict] = field(default_factory=list)


def sift(session: Session, models: Detectors) -> Findings:
    findings = Findings()
    for turn in turns(session.events):
        if session.scripted:
            findings.skipped.append(Verdict(turn.prompt.id, False, "patterns", "a script sent the prompt"))
        else:
            _sift_turn(turn, models, findings)
    for attempt in attempts(session.events):
        _sift_attempt(attempt, models, findings)
    return findings


def sentence_features(sentence: str) -> list[Bag]:
    """What the purpose model reads: the sentence alone."""
    return [word_grams("w", sentence), character_grams("c", sentence[:200]), named("cue", person_cues(sentence))]


def setting(turn: Turn, place: int, count: int) -> Bag:
    """What the statement model reads besides: where the sentence stands, and how the agent took it."""
    shape = [
        f"of {scale(count)}",
        f"at {min(place, 2)}",
        f"last {place == count - 1}",
        f"first {turn.previous is None}",
    ]
    return named("setting", [*shape, *turn.reply_cues, turn.prompt.via, f"length {scale(len(turn.prompt.text))}"])


def _sift_turn(turn: Turn, models: Detectors, findings: Findings) -> None:
    event_id, sentences = turn.prompt.id, clauses(turn.own)
    [corrective] = models.correction.probabilities([correction.features(turn)])
    corrects, reacts = correction.detect(turn, corrective), reaction.detect(turn)
    findings.triggers += filter(None, [corrects, reacts])
    if not any(map(terms, sentences)):
        reason = "it says too little" if turn.own else "it holds only pasted text"
        findings.skipped.append(Verdict(event_id, False, "patterns", reason))
        return
    shared = {"correction": corrective, "corrects": bool(corrects), "reacts": bool(reacts)} | _surroundings(turn)
    alone = [sentence_features(sentence) for sentence in sentences]
    placed = [[*bags, setting(turn, place, len(alone))] for place, bags in enumerate(alone)]
    lessons, purposes = models.statement.logits(placed)[:, 0], models.purpose.shares(alone)
    kept, stated, refused = [], [], fixes.refused_command(turn.prompt)
    for sentence, lesson, shares in zip(sentences, lessons, purposes, strict=True):
        purpose = dict(zip(PURPOSES, shares, strict=True))
        if outright := instruction.reason(sentence, purpose["rule"], len(turn.own)):
            stated.append(Trigger(event_id, "instruction", purpose["rule"], outright))
        if outright or (lesson + logit(purpose["rule"] + purpose["habit"]) / 4 >= PROMISING and terms(sentence)):
            values = {"lesson": lesson, "outright": bool(outright), "sentences": math.log(len(sentences))}
            values |= shared | purpose | {f"log {name}": math.log(share + 1e-4) for name, share in purpose.items()}
            kept.append(Candidate(event_id, sentence, packed(STATEMENT, values | _form(sentence)), advice=refused))
    findings.triggers += stated[:1]
    findings.candidates += kept
    if not kept:
        findings.skipped.append(Verdict(event_id, False, "sentence model", "it is about the task at hand"))


def _surroundings(turn: Turn) -> dict[str, float]:
    changed = edited(turn.after)
    return dict.fromkeys(turn.reply_cues, 1.0) | {
        "opens session": turn.previous is None,
        "after edits": bool(edited(turn.before)),
        "edits": bool(changed),
        "noted": any(map(INSTRUCTION_FILE.search, changed)),
        "rejection": turn.prompt.via == "rejection" or turn.interrupted,
    }


def _form(sentence: str) -> dict[str, float]:
    rule = imperative(sentence)
    return dict.fromkeys(person_cues(sentence), 1.0) | {
        "terms": math.log(len(terms(sentence))),
        "question": is_question(rule),
        "directs": directs(rule) and stands_alone(rule),
        "foreign": is_foreign(sentence),
        "particular": bool(PARTICULAR.search(rule)),
        "stands alone": stands_alone(rule),
    }


def _sift_attempt(attempt: Attempt, models: Detectors, findings: Findings) -> None:
    failure, features = attempt.failure, [recovery.features(attempt)]
    [probability] = models.recovery.probabilities(features)
    recovers = recovery.detect(attempt, probability)
    findings.triggers += filter(None, [recovers])
    if reason := fixes.refusal(attempt):
        findings.skipped.append(Verdict(failure.id, False, "patterns", reason))
        return
    advice = fixes.advice(attempt)
    values = {
        "advised": bool(advice and recovers),
        "lesson": models.failure.logits(features)[0, 0],
        "recovery": probability,
        "recovers": bool(recovers),
        "shell": failure.tool == "Bash",
        "acts": acts(attempt.culprit),
        "script": "Traceback" in failure.text or "\n" in failure.command,
        "blames a word": bool(attempt.blamed.intersection(attempt.culprit)),
        attempt.kind: 1,
        attempt.remedy.way: 1,
    }
    candidate = Candidate(
        failure.id,
        fixes.failure_text(attempt),
        packed(FAILURE, values),
        topic=fixes.topic(attempt),
        signature=attempt.signature,
        advice=advice,
    )
    findings.candidates.append(candidate)
