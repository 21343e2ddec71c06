"""Writes a group's summary: the person's clearest sentence, or the failure with its usual fix."""

import re

from miner.core.text import clipped, one_line
from miner.language.wording import imperative, stands_alone
from miner.model import Candidate
from miner.scribe.features import value
from miner.scribe.groups import Group, usual_advice

LONGEST = 240
EASY_LENGTH = 140
FOR_THIS = re.compile(r"\b(for|of|on|to) (?:this|that|it|these|them)(?=\.$)")
THAT_AS_OBJECT = re.compile(r"^(\w+) (?:this|that|it)(?= (?:in|into|with|as|to|on|first|locally)\b)")
TIMED = re.compile(r"\b(?:before|after|when|whenever|once|first|always|never|if|until)\b", re.I)


def write(group: Group) -> tuple[str, Candidate] | None:
    """The summary and the member that it rests on, or None if no member can be worded."""
    if group.judge == "fix":
        fixed = usual_advice(group.members)
        return (f"{fixed.text}: {fixed.advice}.", fixed) if fixed else None
    options = [
        (_clarity(member, statement) + typical, statement, member)
        for member, typical in zip(group.members, group.typical, strict=True)
        if stands_alone(statement := _statement(member, group))
    ]
    if not options:
        return None
    _, statement, member = max(options, key=lambda option: option[0])
    return _framed(statement, member, group), member


def _statement(member: Candidate, group: Group) -> str:
    """In a request that recurs, "this" is whatever is being worked on."""
    statement = one_line(imperative(member.text))
    if group.values["once"] or stands_alone(statement):
        return FOR_THIS.sub(r"\1 the change", statement) if not group.values["once"] else statement
    return THAT_AS_OBJECT.sub(r"\1 the work", FOR_THIS.sub(r"\1 the change", statement))


def _clarity(member: Candidate, statement: str) -> float:
    return (
        value(member, "outright")
        + 0.5 * value(member, "rule")
        + 0.4 * value(member, "habit")
        + 0.05 * value(member, "lesson")
        + 0.1 * min(value(member, "terms"), 1.6)
        - 0.3 * statement.endswith(("?", "？"))
        - 0.15 * bool(re.search(r"\d\d|://|#\d", statement))
        - max(0, len(statement) - EASY_LENGTH) / 200
    )


def _framed(statement: str, member: Candidate, group: Group) -> str:
    """A rule speaks for itself. A request says that it recurs, and when."""
    frame = "{}"
    if statement.endswith(("?", "？")):
        frame = 'Check before the user has to ask: "{}"'
    elif not (group.values["once"] or value(member, "outright") or value(member, "rule") > 0.5) and statement.isascii():
        moment = ", usually after a change" * (group.values["after edits"] > 0.6 and not TIMED.search(statement))
        statement, frame = statement.rstrip("."), f"{{}} (a recurring request{moment})."
    return frame.format(clipped(statement, LONGEST - len(frame) + 2))
