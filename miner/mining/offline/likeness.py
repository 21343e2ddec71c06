"""Whether a statement says a lesson, contradicts it, or complains that it was broken. It depends on the words alone."""

import math
from functools import lru_cache

from miner.language import cover, grammar, lexicon
from miner.language.clauses import sentences
from miner.language.compare import compare, ruled_out
from miner.language.words import terms
from miner.store.candidates import Candidate

# Lower, and different requests about one tool join. Higher, and one lesson falls into several groups.
ALIKE = 0.35
# These count half, so that "update the changelog" and "update the readme" stay two requests.
LIGHT = frozenset(terms("add change check create file fix give look new put run set take try update work write"))


@lru_cache(maxsize=4_000)
def subject(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def likeness(first: str, second: str) -> float:
    """The cosine of the two texts' terms. One word in common, such as "merged", counts for nothing."""
    if len((a := subject(first)) & (b := subject(second))) < 2:
        return float(a == b)
    shared, ours, theirs = (len(each) - 0.75 * len(each & LIGHT) for each in (a & b, a, b))
    return shared / math.sqrt(ours * theirs)


def contradicts(a: str, b: str) -> bool:
    return any(c.relation in ("opposite", "unsure") and not c.vague for c in map(compare, (a, b), (b, a)))


def says(text: str, lesson: str) -> bool:
    """Whether the text has the lesson's words, and neither turns them round nor puts another thing in their frame."""
    ours, theirs = subject(text), subject(lesson)
    only_blames = lexicon.has("blames", text) and not _orders(text) and bool(_orders(lesson))  # see `breaks`
    if likeness(text, lesson) < ALIKE or only_blames or contradicts(text, lesson):
        return False
    is_swapped = all(_head(one) and _head(one).isdisjoint(other) for one, other in ((text, theirs), (lesson, ours)))
    is_reversed = 2 * len(ours & theirs & (ruled_out(text) ^ ruled_out(lesson))) > len(ours & theirs)
    return not (is_swapped and len(ours | theirs) <= 8) and not is_reversed


def breaks(complaint: Candidate, rule: str) -> bool:
    """Whether the complaint is about the rule. The agent's apology often has the words that the complaint lacks."""
    own, said = subject(complaint.text), subject(f"{complaint.text} {complaint.reply}")
    if any(contradicts(rule, order) for order in _orders(complaint.text) if not lexicon.has("blames", order)):
        return False
    for order in _orders(rule) or [rule]:
        topic, head, forbidden = subject(order) - LIGHT, _head(order), ruled_out(order) - LIGHT
        is_named = len(topic & said) >= max(2, 0.6 * len(topic)) and 2 * len(head & said) >= len(head)
        if is_named or (forbidden and forbidden <= own and lexicon.has("blames", complaint.text)):
            return True
    return False


def recalls(reminder: str, rule: str) -> bool:
    """Whether the reminder's orders have most of the rule's terms, none of their own, and no wider reach."""
    ours, theirs = subject(order := " ".join(_orders(reminder))) - LIGHT, subject(rule) - LIGHT
    is_alike = ours <= theirs and 2 * len(ours) > len(theirs) and says(order, rule)
    return is_alike and (lexicon.has("blames", reminder) or not cover.gaps([rule], order).limits)


def _orders(text: str) -> list[str]:
    return [sentence for sentence in sentences(text) if grammar.commands(sentence)]


def _head(text: str) -> frozenset[str]:
    """The terms before the first "in" or "before": the tests, in "run the tests before you commit"."""
    return subject(lexicon.pattern("qualifies").split(lexicon.lowered(text))[0]) - LIGHT
