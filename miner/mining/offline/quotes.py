"""Quotes a statement together with whatever limits or reverses it, and says why a quotation may mislead."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from miner.language import grammar, lexicon
from miner.language.clauses import BULLET
from miner.language.words import terms
from miner.memory import gate
from miner.mining.analysis import Statement
from miner.mining.offline import stance
from miner.mining.triggers.instruction import SHORT_MESSAGE
from miner.mining.turns import Turn
from miner.text.normalize import clipped, one_line

LONGEST = 280
# A neighbouring sentence is left out only if the purpose model is this sure that it is a task or routine.
OTHER_BUSINESS = 0.7
DOUBTS = {"rewound": "you rewound the conversation past it", "scripted": "a program may have typed it"}
OBJECTIONS = ("faults the agent", "calls it wrong", "reports a fault")


class Quote(NamedTuple):
    """The person's words. With `held_because`, they are not safe to state without the user's review."""

    text: str
    held_because: str


def quote_rule(turn: Turn, rules: Sequence[Statement], statements: Sequence[Statement]) -> Quote:
    """The whole of a short message, less the sentences at its ends that are plainly about something else."""
    parts = turn.sentences
    holding = [place for place, part in enumerate(parts) if any(rule.text in part for rule in rules)]
    subject = {term for rule in rules for term in terms(rule.text)}
    first, last = 0, len(parts) - 1
    is_complete = grammar.stands_alone(parts[holding[0]])
    while first < holding[0] and (
        _is_unrelated(parts[first], statements, subject) or (is_complete and _only_objects(parts[first]))
    ):
        first += 1
    while last > holding[-1] and _is_unrelated(parts[last], statements, subject):
        last -= 1
    whole = grammar.without_interjections(" ".join(parts[first : last + 1]))
    if len(whole) > LONGEST:
        return Quote(quote_statement(turn, rules[0]).text, "the message is too long to quote whole")
    if _may_be_pasted(turn, rules):
        return Quote(whole, stance.STANCES["paste"])
    if any(lexicon.has("complains", rule.text) for rule in rules) and not lexicon.has("sets a standard", whole):
        return Quote(whole, stance.STANCES["complaint"])
    reason = _held_because(turn, whole, parts[holding[0]], around=turn.own)
    return Quote(whole, reason or stance.doubt(turn.own, stance.AS_A_RULE))


def quote_statement(turn: Turn, statement: Statement) -> Quote:
    """One statement of any message, under its list's heading and with the sentences that go on to limit it."""
    parts = turn.sentences
    place = next(place for place, part in enumerate(parts) if statement.text in part)
    text = grammar.without_interjections(statement.text) or statement.text
    if parts[place].endswith(statement.text):
        for following in parts[place + 1 : place + 3]:
            if BULLET.match(following) or not lexicon.has("opens a limit", following):
                break
            text += f" {following}"
    if heading := _heading(parts, place):
        text = f"{heading} {text}" if heading == parts[place - 1] else f"{heading} … {text}"
    if len(text) > LONGEST:
        return Quote(clipped(text, LONGEST), "it is too long to quote whole")
    if turn.reads_like_a_letter or lexicon.has("hearsay", text):
        return Quote(text, stance.STANCES["paste"])
    before = " ".join([*parts[:place][-1:], parts[place].replace(statement.text, "")])
    around = lexicon.pattern("points at its object").sub("the ", lexicon.lowered(before))
    reason = _held_because(turn, text, text, around=f"{around} {text}")
    if not reason and len(turn.own) <= SHORT_MESSAGE and grammar.commands(statement.text):
        reason = stance.doubt(turn.own, stance.AS_A_REQUEST)
    return Quote(text, reason)


def _held_because(turn: Turn, quotation: str, sentence: str, around: str) -> str:
    if turn.prompt.doubt:
        return DOUBTS[turn.prompt.doubt]
    if lexicon.has("one occasion", around) or lexicon.has("hedges", quotation):
        return stance.STANCES["occasion"]
    if gate.is_destructive(quotation) or gate.acts_outward(quotation):
        return "it orders a step that cannot be undone"
    if not grammar.stands_alone(sentence):
        return "it may not make sense without its conversation"
    return ""


def _heading(parts: list[str], place: int) -> str:
    """The line that introduces the list in which this sentence stands."""
    above = next((part for part in reversed(parts[:place]) if not BULLET.match(part)), "")
    is_listed = BULLET.match(parts[place]) or (place > 0 and above == parts[place - 1])
    if is_listed and above.endswith((":", "：")):
        return above
    negated = (part for part in parts[:place] if lexicon.has("negation", part) and not BULLET.match(part))
    return next((part for part in negated if part.endswith((":", "：")) or (is_listed and len(terms(part)) < 2)), "")


def _is_unrelated(sentence: str, statements: Sequence[Statement], subject: set[str]) -> bool:
    main = grammar.main_part(sentence)
    if not main.strip(" .!"):
        return True
    is_structure = sentence.endswith((":", "：")) or BULLET.match(sentence)
    if is_structure or lexicon.has("limits", main) or lexicon.has("opens a limit", sentence):
        return False
    shares = [s.purpose["task"] + s.purpose["routine"] for s in statements if s.text in sentence]
    is_other_business = grammar.commands(sentence) or grammar.is_question(sentence) or len(terms(main)) < 2
    is_other_business = is_other_business or bool(lexicon.families_in(OBJECTIONS, sentence))
    return is_other_business and min(shares, default=1) >= OTHER_BUSINESS and not subject.intersection(terms(main))


def _only_objects(sentence: str) -> bool:
    """Whether the sentence is about the mistake that led to the rule, such as "You didn't run the tests."."""
    objects = lexicon.families_in(("faults the agent", "calls it wrong"), sentence)
    return bool(objects) and not grammar.commands(sentence) and not lexicon.has("qualifies", sentence)


def _may_be_pasted(turn: Turn, rules: Sequence[Statement]) -> bool:
    """Whether text was set aside as pasted, or the message has the shape of a letter, a document or a quotation."""
    if (
        one_line(turn.own) != one_line(turn.prompt.text)
        or turn.reads_like_a_letter
        or lexicon.families_in(("hearsay", "asks for a text"), turn.own)
    ):
        return True
    # People type a rule on one line, or as a list under a line of their own. A title or a label shows a document.
    labels = re.findall(r"(?m)^([^:：`\n]+)(?:: |[:：]$|：)", turn.own)
    lines = turn.own.split("\n")
    if len(lines) > 1:
        labels += [line for line in lines if not BULLET.match(line) and line[-1] not in ".!?:。！？："]
    unexplained = (label for label in labels if not any(rule.text in label for rule in rules))
    return not all(lexicon.has("introduces own rules", label) for label in unexplained)
