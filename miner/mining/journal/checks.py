"""Checks an entry's words against the events that it cites, and estimates how likely it is to be usable."""

import math
import re
from collections.abc import Callable, Sequence

from miner.clients.hook_event import EDITING_TOOLS
from miner.language import cover
from miner.language.words import terms
from miner.memory import gate, outward
from miner.mining.journal import bearing, names
from miner.mining.journal.answer import Change
from miner.mining.journal.excerpts import Excerpt
from miner.mining.journal.names import Standing
from miner.mining.journal.reversal import EVERYDAY
from miner.model import USERS_PROBABILITY, Entity, Hold
from miner.store.lessons import Revision

LONGEST, LONGEST_STEP, MOST_STEPS = 400, 240, 12
# Terms of the log-odds that an entry is usable: its state, the model's own confidence, and the number of sittings.
KEPT, WATCHED, OWN_CONFIDENCE, SITTINGS = 1.4, -0.6, 0.6, 0.5
# The highest probability of an entry, which is just below that of the user's own words.
SUREST = USERS_PROBABILITY - 0.01
# Neither a step that is only said to fail nor an option that an order leaves out is recommended.
FAILING = re.compile(r"(?i)\b\w+ (?=fails with\b)")
SAID_TO_FAIL = re.compile(r"(?:^|(?<=[,;:.] ))`([^`]*)`(?=(?: \w+){0,3} (?:fails|errors)\b)")
LEFT_OUT = re.compile(r"(?i)((?:^|[,;:.] |\band )(?:run|use|call|\w+ with) `[^`]*`) without `-[\w-]+`(?![^,;:.])")
# "Wiping the database drops its tokens" warns of a step.
CONSEQUENCE = re.compile(r"^\w+ing (?:\w+ ){1,4}?(?:drops|loses|breaks|deletes|removes|resets) ")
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


def hold(revision: Revision, cited: Sequence[Excerpt], earlier: str, standing: Callable[[str], Standing]) -> Hold:
    """Why these words must wait for the user.

    `earlier` is what has passed this check before: the entry's former text, or that of those it was made from.
    `standing` says how well the project's sessions vouch for a name.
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
    if revision.kind == "fix" and not earlier and _rests_on_advice(text, cited):
        return Hold.UNSUPPORTED
    passed = set(names.in_entry(earlier))
    errors = "\n".join(each.event.text for each in cited if each.event.kind == "call")
    for name in names.in_entry(text, errors):
        has_passed = any(each.word == name.word and each.needs >= name.needs for each in passed)
        if not has_passed and standing(name.word) < name.needs:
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
    text = LEFT_OUT.sub(r"\1", CONSEQUENCE.sub("It ", text))
    is_about_code = CODE.search(text) and not DATA.search(text)
    return gate.is_destructive(re.sub(r"(?i)\b(?:delet|remov)(?:e|ing)\b", "edit", text) if is_about_code else text)


def _orders_outward(text: str) -> bool:
    return outward.is_ordered(FAILING.sub("it ", LEFT_OUT.sub(r"\1", text)))


def _rests_on_advice(text: str, cited: Sequence[Excerpt]) -> bool:
    """Whether a fix orders what only an error did, or says nothing of the failure and what followed it."""
    if any(each.event.kind == "prompt" and bearing.supports([each], text) for each in cited):
        return False
    # What refuses an edit is the person's own hook, and no stranger's text.
    cited = [each for each in cited if each.event.tool not in EDITING_TOOLS]
    errors = " ".join(each.event.text for each in cited)
    advised = set(terms(names.advice(errors)))
    done = set(terms(" ".join(f"{each.event.command} {each.fields.get('next')}" for each in cited)))
    if not (only_advised := advised - done - EVERYDAY):
        return False
    orders = cover.demands(re.sub(names.SPAN, "it", text))
    verbs = {terms(clause.text)[0] for clause in orders if clause.orders and terms(clause.text)}
    is_about_it = set(terms(text)) & (done | set(terms(errors)) - advised) - EVERYDAY
    return bool(verbs & only_advised) or not is_about_it


def _without_known_way(text: str, earlier: str) -> str:
    """A correction may name the command that the entry gave as the way to a step, unless it sets an occasion."""
    for command in (
        () if outward.OCCASION.search(text) else re.findall("`[^`]*`", " ".join(outward.WAY.findall(earlier)))
    ):
        text = text.replace(command, "it")
    return text


def _without_symptom(text: str, failed: str) -> str:
    """The text without a command that it says fails, if the agent really ran that and it failed."""
    ran = set(failed.replace("`", " ").split())
    return SAID_TO_FAIL.sub(lambda found: "it" if ran.issuperset(found[1].split()) else found[0], text)


def _failed(cited: Sequence[Excerpt]) -> str:
    return " ".join(f"`{each.event.command}`" for each in cited if each.event.kind == "call")
