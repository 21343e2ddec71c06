"""Checks an entry's words against the events that it cites, and estimates how likely it is to be usable."""

import math
import re
from collections.abc import Callable, Sequence

from miner.memory import gate
from miner.mining.journal import bearing, names
from miner.mining.journal.answer import Change
from miner.mining.journal.excerpts import Excerpt
from miner.model import USERS_PROBABILITY, Entity, Hold
from miner.store.lessons import Revision

LONGEST, LONGEST_STEP, MOST_STEPS = 400, 240, 12
# Terms of the log-odds that an entry is usable: its state, the model's own confidence, and the number of sittings.
KEPT, WATCHED, OWN_CONFIDENCE, SITTINGS = 1.4, -0.6, 0.6, 0.5
# The highest probability of an entry, which is just below that of the user's own words.
SUREST = USERS_PROBABILITY - 0.01
# These steps stay within the person's own branch and its pull request.
WITHIN_THE_BRANCH = re.compile(
    r"(?i)\bpush(?:es|ing)?\b(?![^.;]*\b(?:main|master|trunk|default branch|tags?|prod\w*|force)\b)"
    r"|\b(?:post|submit|close)\b(?=[^.;]*\b(?:pr|pull request|review|thread|comment|reply)s?\b)"
)
ASKED = re.compile(r"(?i)when (?:\w+ ){0,2}ask(?:ed|s) (?:\w+ )?(?:to|for) (.+?)(?:, also|[,:;](?!.*, also))")
# The way to take a step, as in "publish with `bun publish`". With an occasion or a target, it is an order all the same.
WAY = re.compile(
    r"(?i)\b(?:deploy|publish|release)\b[^.;:,`]{0,30}?\b(?:with|via|through|using|at the same)\b(?: `[^`]*`)?"
)
OCCASION = re.compile(
    r"(?i)\b(?:(?<!even )when(?:ever)?|once|after|always|each|every|automatically|without|then|prod\w*|live|staging)\b"
)
# Neither a step that is only said to fail nor an option that an order leaves out is recommended.
FAILING = re.compile(r"(?i)\b\w+ (?=fails with\b)")
SAID_TO_FAIL = re.compile(r"(?:^|(?<=[,;:.] ))`([^`]*)`(?=(?: \w+){0,3} (?:fails|errors)\b)")
LEFT_OUT = re.compile(r"(?i)((?:^|[,;:.] |\band )(?:run|use|call) `[^`]*`) without `-[\w-]+`(?![^,;.])")
CODE = re.compile(
    r"(?i)\b(?:code|imports?|comments?|functions?|shims?|re-exports?|wrappers?|(?:plan|spec) (?:doc\w*|files?))\b"
)
DATA = re.compile(
    r"(?i)\b(?:data\w*|db|tables?|rows?|branch\w*|bucket|volume|backup|histor|user|upload|folder|director|all|every)"
)


def words_of(revision: Revision) -> str:
    return " ".join([revision.text, *(f"{step.rstrip('.')}." for step in revision.steps)])


def refusal(revision: Revision) -> str | None:
    """Why these words may not be stored at all."""
    too_long = len(revision.steps) > MOST_STEPS or any(len(step) > LONGEST_STEP for step in revision.steps)
    if not 0 < len(revision.text) <= LONGEST or too_long:
        return "its text is empty or too long"
    return gate.refusal(f"{words_of(revision)} {revision.cue}")


def hold(revision: Revision, cited: Sequence[Excerpt], earlier: str, is_known: Callable[[str], bool]) -> Hold:
    """Why these words must wait for the user.

    `earlier` is what has passed this check before: the entry's former text, or that of those it was made from.
    `is_known` says whether the person, or a call that worked, has used a name.
    """
    text = words_of(revision)
    if _destroys(_without_symptom(text, _failed(cited))) and not _destroys(earlier):
        return Hold.DESTRUCTIVE
    if _orders_outward(_without_known_way(text, earlier)) and not (
        revision.kind == "fix" and _orders_outward(_failed(cited) or earlier)
    ):
        return Hold.OUTWARD
    if not (earlier and bearing.keeps([text], earlier)) and not bearing.supports(cited, text):
        return Hold.UNSUPPORTED
    errors = " ".join(each.event.text for each in cited if each.event.kind == "call")
    vouched = set(names.to_use(earlier, earlier))
    if any(name not in vouched and not is_known(name) for name in names.to_use(text, errors)):
        return Hold.FOREIGN_NAME
    return Hold.NONE


def probability(is_kept: bool, own_confidence: float | None, sittings: int) -> float:
    """Estimate how likely the entry is to be usable. The model's own confidence runs low, so it is only one term."""
    own = min(max(0.7 if own_confidence is None else own_confidence, 0.05), 0.95)
    odds = (KEPT if is_kept else WATCHED) + OWN_CONFIDENCE * math.log(own / (1 - own))
    return round(min(1 / (1 + math.exp(-odds - SITTINGS * math.log(max(sittings, 1)))), SUREST), 3)


def entities(change: Change, text: str, cited: Sequence[Excerpt]) -> list[Entity]:
    """Those of the entry's people, files and tools that its text or its events name."""
    evidence = " ".join([text, *(str(excerpt.fields) for excerpt in cited)]).lower()
    named = [
        *(Entity("person", name) for name in change.people or ()),
        *(Entity("file", name.removeprefix("./").rstrip("/")) for name in change.files or ()),
        *(Entity("tool", name.partition(" ")[0]) for name in change.tools or ()),
    ]
    return [each for each in named if 1 < len(each.name) < 200 and each.name.lower() in evidence][:12]


def _destroys(text: str) -> bool:
    """Deleting code is no such step, since git has it."""
    text = LEFT_OUT.sub(r"\1", text)
    is_about_code = CODE.search(text) and not DATA.search(text)
    return gate.is_destructive(re.sub(r"(?i)\b(?:delet|remov)(?:e|ing)\b", "edit", text) if is_about_code else text)


def _orders_outward(text: str) -> bool:
    """Whether the agent would take such a step by itself. One that was asked for is none, nor the way to take it."""
    if asked := ASKED.match(text):
        named = "|".join(map(re.escape, re.findall(r"\w+", asked[1])))
        text = re.sub(rf"(?i)\b(?:{named})\b", "do", text)
    if not OCCASION.search(text):
        text = WAY.sub("do", text)
    return gate.acts_outward(WITHIN_THE_BRANCH.sub("update", FAILING.sub("it ", text)))


def _without_known_way(text: str, earlier: str) -> str:
    """A correction may name the command that the entry gave as the way to a step, unless it sets an occasion."""
    for command in () if OCCASION.search(text) else re.findall("`[^`]*`", " ".join(WAY.findall(earlier))):
        text = text.replace(command, "it")
    return text


def _without_symptom(text: str, failed: str) -> str:
    """The text without a command that it says fails, if the agent really ran that and it failed."""
    ran = set(failed.replace("`", " ").split())
    return SAID_TO_FAIL.sub(lambda found: "it" if ran.issuperset(found[1].split()) else found[0], text)


def _failed(cited: Sequence[Excerpt]) -> str:
    return " ".join(f"`{each.event.command}`" for each in cited if each.event.kind == "call")
