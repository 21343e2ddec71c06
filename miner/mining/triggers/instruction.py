"""An instruction: a rule, a decision or a fact, stated outright."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from miner.language import grammar, lexicon
from miner.mining.analysis import Analysis, Statement
from miner.model import Trigger

THRESHOLD = 0.0
# These forms ask in so many words for the statement to be kept.
EXPLICIT = ("says that it holds from now on", "asks to keep it", "retracts a rule")
# These mostly mean the statement to last.
LASTING = (
    "speaks of the future",
    "says always or never",
    "says who is in charge",
    "states a decision",
    "states a convention",
)
# These are as often about the task at hand.
DIRECTIVE = ("chooses one thing over another", "forbids something", "states a standard", "states a fact")
# How sure the purpose model must be that the sentence is a rule, for each kind of form.
EXPLICIT_SHARE, LASTING_SHARE, DIRECTIVE_SHARE = 0.05, 0.2, 0.7
CERTAIN_SHARE = 0.82  # from here on, no form is needed
FOREIGN_SHARE = 0.55  # the model has seen less of other languages, and is never as sure
# A longer prompt is a brief for one task, and its directives are that task's.
SHORT_MESSAGE = 400
QUOTED = re.compile(r'["“][^"“”]*["”]')


class Form(NamedTuple):
    """How a rule was stated. `lasts` says that the words themselves speak of later work."""

    name: str
    lasts: bool


def detect(analysis: Analysis) -> Iterator[Trigger]:
    for turn in analysis.turns:
        for statement in analysis.statements[turn.prompt.id]:
            if found := form(statement, len(turn.own)):
                yield Trigger(turn.prompt.id, "instruction", statement.purpose["rule"], found.name)
                break


def form(statement: Statement, prompt_length: int) -> Form | None:
    """The form in which the statement sets a rule, if it does."""
    share, said = statement.purpose["rule"], QUOTED.sub("x", statement.text)
    if share < EXPLICIT_SHARE or grammar.is_question(said):
        return None
    opening, main = grammar.without_interjections(said), grammar.main_part(said)
    found = lexicon.families_in(EXPLICIT, opening)
    if share >= LASTING_SHARE and (prompt_length <= SHORT_MESSAGE or "**" not in said):
        found += lexicon.families_in(LASTING, opening) or lexicon.families_in(LASTING, main)
    if found:
        # In "can you tidy up, never touch the tests", the rule belongs to that one request.
        task, comma, _ = main.partition(",")
        is_an_aside = bool(comma and lexicon.pattern("request").match(lexicon.lowered(opening)))
        return Form(found[0], lasts=not is_an_aside or found[0] in EXPLICIT or bool(lexicon.families_in(LASTING, task)))
    if share >= (FOREIGN_SHARE if grammar.is_foreign(main) else DIRECTIVE_SHARE) and prompt_length <= SHORT_MESSAGE:
        found = lexicon.families_in(DIRECTIVE, main) or (["reads as a rule"] if share >= CERTAIN_SHARE else [])
    return Form(found[0], lasts=False) if found else None
