"""Quotes a statement together with whatever limits or reverses it, and says why a quotation may mislead."""

import re
from collections.abc import Sequence

from miner.language import grammar, lexicon
from miner.language.clauses import BULLET
from miner.language.words import terms
from miner.memory import gate, outward
from miner.mining.analysis import Statement
from miner.mining.offline import stance
from miner.mining.triggers.instruction import SHORT_MESSAGE
from miner.mining.turns import Turn
from miner.model import Hold
from miner.text.normalize import one_line

LONGEST = 280
# A neighbouring sentence is left out only if the purpose model is this sure that it is a task or routine.
OTHER_BUSINESS = 0.7
OBJECTIONS = ("faults the agent", "calls it wrong", "reports a fault")


def quote_rule(turn: Turn, rules: Sequence[Statement], statements: Sequence[Statement]) -> tuple[str, Hold]:
    """A short message's rule in the person's words, and why they are not safe to state without review."""
    whole, opening = _passage(turn, rules, statements)
    if len(whole) > LONGEST or _may_be_pasted(turn, rules):
        return whole, Hold.IN_A_BRIEF if len(whole) > LONGEST else Hold.PASTED
    if any(lexicon.has("complains", rule.text) for rule in rules) and not lexicon.has("sets a standard", whole):
        return whole, Hold.COMPLAINT
    return whole, _hold(turn, whole, opening, around=turn.own) or stance.doubt(turn.own)


def quote_statement(turn: Turn, statement: Statement, statements: Sequence[Statement]) -> tuple[str, Hold]:
    """A statement's whole sentence, with its list's heading and its limits. Nothing if that is too long."""
    parts = turn.sentences
    place = next(place for place, part in enumerate(parts) if statement.text in part)
    text = sentence = BULLET.sub("", parts[place])
    for following in parts[place + 1 : place + 3]:
        if BULLET.match(following) or not lexicon.has("opens a limit", following):
            break
        text += f" {following}"
    if heading := _heading(parts, place):
        text = f"{heading} {text}" if heading == parts[place - 1] else f"{heading} … {text}"
    elif len(turn.own) <= LONGEST and not (grammar.commands(sentence) and grammar.stands_alone(sentence)):
        text = _passage(turn, [statement], statements)[0]  # in a language without word lists, every statement
    is_pasted = turn.reads_like_a_letter or lexicon.has("hearsay", text)
    return text if len(text) <= SHORT_MESSAGE else "", Hold.PASTED if is_pasted else _hold(turn, text, text, text)


def _passage(turn: Turn, kept: Sequence[Statement], statements: Sequence[Statement]) -> tuple[str, str]:
    """The message less the sentences at its ends that are plainly about something else, and the first kept sentence."""
    parts = turn.sentences
    holding = [place for place, part in enumerate(parts) if any(each.text in part for each in kept)]
    subject = {term for each in kept for term in terms(each.text)}
    first, last = 0, len(parts) - 1
    is_complete = grammar.stands_alone(parts[holding[0]])
    while first < holding[0] and (
        _is_unrelated(parts[first], statements, subject) or (is_complete and _only_objects(parts[first]))
    ):
        first += 1
    while last > holding[-1] and _is_unrelated(parts[last], statements, subject):
        last -= 1
    return " ".join(parts[first : last + 1]), parts[holding[0]]


def _hold(turn: Turn, quotation: str, sentence: str, around: str) -> Hold:
    if turn.prompt.doubt:
        return Hold.DOUBTED
    if lexicon.has("one occasion", around) or lexicon.has("hedges", quotation):
        return Hold.OCCASION
    if gate.is_destructive(quotation) or gate.acts_outward(quotation) or outward.is_ordered(quotation):
        return Hold.DESTRUCTIVE
    return Hold.NONE if grammar.stands_alone(sentence) else Hold.FRAGMENT


def _heading(parts: list[str], place: int) -> str:
    """The line that introduces the list in which this sentence stands."""
    above = next((part for part in reversed(parts[:place]) if not BULLET.match(part)), "")
    is_listed = BULLET.match(parts[place]) or (place > 0 and above == parts[place - 1])
    if is_listed and above.endswith((":", "：")):
        return above
    negated = (part for part in parts[:place] if lexicon.has("negation", part) and not BULLET.match(part))
    return next((part for part in negated if part.endswith((":", "：")) or (is_listed and len(terms(part)) < 2)), "")


def _is_unrelated(sentence: str, statements: Sequence[Statement], subject: set[str]) -> bool:
    if not (main := grammar.main_part(sentence)).strip(" .!"):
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
    is_framed = turn.reads_like_a_letter or lexicon.families_in(("hearsay", "asks for a text"), turn.own)
    if is_framed or one_line(turn.own) != one_line(turn.prompt.text):
        return True
    # People type a rule on one line, or as a list under a line of their own. A title or a label shows a document.
    labels = re.findall(r"(?m)^([^:：`\n]+)(?:: |[:：]$|：)", turn.own)
    lines = turn.own.split("\n")
    if len(lines) > 1:
        labels += [line for line in lines if not BULLET.match(line) and line[-1] not in ".!?:。！？："]
    unexplained = (label for label in labels if not any(rule.text in label for rule in rules))
    return not all(lexicon.has("introduces own rules", label) for label in unexplained)
