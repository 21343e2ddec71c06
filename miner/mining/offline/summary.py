"""Writes a group's summary: the person's clearest sentence, or the failure with its usual fix."""

import re

from miner.language.wording import directs, imperative, is_foreign, is_question, stands_alone
from miner.language.words import terms
from miner.memory.sittings import sittings
from miner.mining.offline.features import value
from miner.mining.offline.groups import Group, usual_advice
from miner.mining.offline.space import LIGHT_TERMS
from miner.model import Candidate
from miner.text.normalize import clipped, one_line

LONGEST = 240
EASY_LENGTH = 130
OFTEN = 3
FOR_THIS = re.compile(r"\b(for|of|on|to) (?:this|that|it|these|them)(?=[.?]$|,)")
THAT_AS_OBJECT = re.compile(r"^(\w+) (?:this|that|it)(?= (?:in|into|with|as|to|on|first|locally)\b)")
BARE_CHOICE = re.compile(r"(?:Use|Run) [^\s,]+(?: [^\s,]+)?(?: instead)?\.")
TIMED = re.compile(
    r"\b(?:before|after|when|whenever|once|first|always|never|if|until|don't|not|avoid|should|instead)\b", re.I
)
CHECKING = re.compile(r"(?:did|do|does|are|is|have|has|should|shouldn't|don't) (?:we|you|there)\b", re.I)
COMPLAINT = re.compile(r"\b(?:fail\w*|errors?|broken)\b", re.I)
FAILING = re.compile(r"(?!fix|check|make)(?:\S+ ){1,3}(?<!the )(?:is |are )?fail", re.I)
# Having asked for these a few times is no standing permission to do them.
OUTWARD = re.compile(r"\b(?:commit|push|merge|rebase|squash|deploy|publish|release|delete|remove|drop|send)\b", re.I)
# A statement made of these alone is how every session goes, and tells the agent nothing.
EMPTY_WORDS = """
all branch changes close commit continue current first fixes follow investigate issue merge open pr
project push step 1 2 3 4 5 커밋해줘 提交
"""
EMPTY_TERMS = LIGHT_TERMS | frozenset(terms(EMPTY_WORDS))


def write(group: Group) -> tuple[str, Candidate] | None:
    """The summary and the member that it rests on, or None if no member can be worded."""
    if group.judge == "fix":
        if not (fixed := usual_advice(group.members)):
            return None
        return f"{clipped(fixed.text, LONGEST - len(fixed.advice) - 3)}: {fixed.advice}.", fixed
    options = [
        (_clarity(member, statement) + 1.5 * typical, statement, member)
        for member, typical in zip(group.members, group.typical, strict=True)
        if stands_alone(statement := _statement(member, group)) and _frame(statement, member, group)
    ]
    if not options:
        return None
    _, statement, member = max(options, key=lambda option: option[0])
    frame = _frame(statement, member, group)
    if frame.startswith("After"):
        statement = statement[0].lower() + statement[1:]
    return frame.format(
        clipped(statement if frame == "{}" else statement.rstrip("."), LONGEST - len(frame) + 2)
    ), member


def _statement(member: Candidate, group: Group) -> str:
    """A bare "use bun" gains the command that it rejected. In a request that recurs, "this" is the work at hand."""
    statement = one_line(imperative(member.text))
    if member.advice and BARE_CHOICE.fullmatch(statement) and member.advice.split()[0] not in statement:
        return f"{statement[:-1].removesuffix(' instead')} instead of `{member.advice}`."
    if group.values["once"] or value(member, "outright"):
        return statement
    return THAT_AS_OBJECT.sub(r"\1 the work", FOR_THIS.sub(r"\1 the change", statement))


def _clarity(member: Candidate, statement: str) -> float:
    return (
        value(member, "outright")
        + 0.6 * directs(statement)
        + 0.5 * value(member, "rule")
        + 0.3 * value(member, "habit")
        + 0.05 * value(member, "lesson")
        + 0.3 * min(value(member, "terms"), 1.5)
        + 0.1 * value(member, "names a moment")
        - 0.3 * value(member, "task")
        - 0.4 * value(member, "particular")
        - 0.2 * value(member, "points at something")
        - max(0, len(statement) - EASY_LENGTH) / 150
    )


def _frame(statement: str, member: Candidate, group: Group) -> str:
    """What goes around the statement, or nothing if it is no advice. A rule speaks for itself."""
    recurs = not group.values["once"]
    if value(member, "outright"):
        return "{}"
    if set(terms(statement)) <= EMPTY_TERMS or value(member, "routine") > 0.6 or value(member, "task") > 0.75:
        return ""
    if (value(member, "particular") and value(member, "rule") < 0.5) or not (recurs or len(terms(statement)) > 1):
        return ""
    if recurs:
        return _recurring_frame(statement, member, group)
    return "{}" if directs(statement) else ""


def _recurring_frame(statement: str, member: Candidate, group: Group) -> str:
    """Says when a request applies, if its occasions agree, and otherwise only that it recurs."""
    values, often = group.values, sittings(group.members) >= OFTEN
    if is_question(statement):
        return 'Before finishing, check what the user often asks: "{}"' if often and CHECKING.match(statement) else ""
    if FAILING.match(statement) or (COMPLAINT.search(statement) and not directs(statement)):
        return f'Before finishing, check what the user {"often reports" if often else "reported twice"}: "{{}}".'
    if not directs(statement):
        return ""
    if is_foreign(statement) or value(member, "rule") > 0.5 or TIMED.search(statement):
        return "{}"
    if not OUTWARD.search(statement):
        if values["after edits"] > 0.6 and values["habit"] > (0.35 if often else 0.5) and statement[1:2].islower():
            return "After making changes, {}."
        if values["corrects"] >= 0.5 and values["task"] < 0.45:
            return "{}"
    return "{} (often asked for)." if often else "{} (asked for twice)."
