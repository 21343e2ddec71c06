"""Whether the events that a model cites bear on an entry, and how much a change takes from it."""

from collections.abc import Iterable, Sequence

from miner.language import lexicon
from miner.language.compare import compare
from miner.language.words import terms
from miner.memory.relations import contradicts
from miner.mining.journal.excerpts import Excerpt

# Any prompt may hold one of these, so one alone does not show what a prompt is about.
EVERYDAY = frozenset(
    terms(
        "add branch build change check code commit create error file fix go merge new open pr push review run test "
        "update work write"
    )
)
CHANGE_OF_MIND = (
    "negation",
    "asks to remove",
    "retracts a rule",
    "abandons",
    "says that it holds from now on",
    "states a decision",
)
# A prompt with no more terms than this, such as "yes, drop it", is about what the agent has just said.
BARE = 3
# A new wording keeps a lesson if it holds this share of the lesson's terms.
KEEPS = 0.4


def supports(cited: Sequence[Excerpt], text: str) -> bool:
    """Whether the text shares a term with the person's words in one of these events, or two with the agent's."""
    own = set(terms(text))
    return any(own & _terms(each, "person", "failed", "next") or len(own & _context(each)) > 1 for each in cited)


def overturns(cited: Sequence[Excerpt], text: str, successor: str = "") -> bool:
    """Whether an event is so plainly about the lesson that it may remove or reverse it."""
    own = set(terms(text))
    for each in cited:
        words, spoken = str(each.fields.get("person", "")), _terms(each, "person", "failed", "next")
        if compare(text, words).relation == "same":
            continue
        if len(spoken) <= BARE and str(each.fields.get("before", "")).rstrip().endswith(("?", "？")):
            spoken |= _terms(each, "before")
        shared, is_new = own & spoken, bool((set(terms(successor)) - own) & spoken - EVERYDAY)
        has_turned = is_new or any(lexicon.has(family, words) for family in CHANGE_OF_MIND)
        if len(shared) + len(shared - EVERYDAY) > 2 or (has_turned and (shared - EVERYDAY or len(shared) > 1)):
            return True
        if is_new and _are_rivals(text, successor):  # "it is bun now" never names the npm that it replaces
            return True
    return False


def keeps(wordings: Iterable[str], text: str) -> bool:
    """Whether the wordings, between them, still say the lesson."""
    wordings, own = list(wordings), set(terms(text))
    held = {term for wording in wordings for term in terms(wording)}
    if any(contradicts(text, wording) for wording in wordings) or len(own & held) < KEEPS * len(own):
        return False
    return not _forbids(text) or any(map(_forbids, wordings)) or len(own & held) < len(held) / 2


def _are_rivals(text: str, successor: str) -> bool:
    return contradicts(text, successor) and 2 * len(set(terms(text)) & set(terms(successor))) >= len(set(terms(text)))


def _forbids(text: str) -> bool:
    return lexicon.has("negation", text)


def _context(excerpt: Excerpt) -> set[str]:
    return _terms(excerpt, "before", "agent", "options", "answers", "rejects", "files", "likely fix", "error")


def _terms(excerpt: Excerpt, *fields: str) -> set[str]:
    return set(terms(" ".join(str(excerpt.fields.get(name) or "") for name in fields)))
