"""The families of phrases that the trained models take as features, and that a trigger gives as its reason."""

from functools import lru_cache

from miner.language import lexicon

PERSON = (
    "says no",
    "hesitates",
    "forbids",
    "asks for something else",
    "asks to undo",
    "asks to remove",
    "asks why",
    "faults the agent",
    "repeats an earlier instruction",
    "calls it wrong",
    "dislikes it",
    "doubts it",
    "says it persists",
    "reports a fault",
    "agrees",
    "sets a standard",
    "speaks for all time",
    "asks to remember",
    "names a moment",
    "points at something",
)
AGENT = (
    "the agent concedes",
    "the agent apologises",
    "the agent takes note",
    "the agent changes course",
    "the agent promises",
    "the agent investigates",
)


@lru_cache(maxsize=2_000)  # several stages read each sentence in turn
def person_cues(text: str) -> list[str]:
    return lexicon.families_in(PERSON, text)


def agent_cues(text: str) -> list[str]:
    return lexicon.families_in(AGENT, text)
