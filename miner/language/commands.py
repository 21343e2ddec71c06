"""Reads a command line as the steps that a memory would quote, and says what kind of step each is."""

import re
from functools import lru_cache

from miner.language.words import overlap
from miner.text import shell

# A command's words exactly as they were typed.
Step = tuple[str, ...]

PADDING = "echo printf true false sleep done fi for if while [ [[ } ) exit set head tail wc sort uniq tee cut tr less"
LOOKING = """
ls cat grep rg find which where type pwd file stat du df ps lsof env test diff sed awk jq tree od xxd pgrep date
command Read Grep Glob LS ToolSearch TodoWrite TaskCreate TaskUpdate TaskList TaskGet TaskOutput WebSearch
AskUserQuestion
"""
LOOKING_VERBS = "status log diff show branch remote list ls view info ls-files rev-parse check-ignore help version"
PREPARING = re.compile(
    r"install|build|sync|tidy|generate|migrate|pull|ci|up|setup|init|login|source|export|download|restore"
)
LOOKING_FLAGS = {"--help", "-h", "--version", "-version"}
_padding, _looking, _looking_verbs = (frozenset(names.split()) for names in (PADDING, LOOKING, LOOKING_VERBS))


@lru_cache(maxsize=2_000)
def written_steps(line: str) -> list[Step]:
    """The line's commands, word by word as written, without those that only pad or trim output."""
    steps = [tuple(words) for words in shell.as_written(line)]
    return [step for step in steps if step[0] not in _padding] or steps


def program(step: Step) -> Step:
    """The step from its program on, which goes by its bare name."""
    start = next((index for index, word in enumerate(step) if "=" not in word), len(step))
    return (step[start].rpartition("/")[2], *step[start + 1 :]) if start < len(step) else ()


def acts(step: Step) -> bool:
    """Whether the step changes something, as opposed to looking around."""
    words = program(step)
    if not words or words[0] in _looking:
        return False
    return not (_looking_verbs.intersection(words[1:3]) or LOOKING_FLAGS.intersection(words))


def prepares(step: Step) -> bool:
    """Whether the step is of the kind that other commands depend on, such as an install."""
    return any(PREPARING.fullmatch(word.partition(":")[0]) for word in program(step)[:5]) and acts(step)


def likeness(first: Step, second: Step) -> float:
    """From 0 to 1: how far two steps are tries at the same thing."""
    a, b = program(first), program(second)
    if first == second or not a or not b:
        return float(first == second)
    if LOOKING_FLAGS.intersection(a) or (a[0] != b[0] and a[0] in ("which", "type", "ls", "command")):
        return 0.0
    same_program = a[0].rstrip("0123456789.") == b[0].rstrip("0123456789.")
    return (
        0.7 * overlap(frozenset([*a[0].split("-"), *a[1:]]), frozenset([*b[0].split("-"), *b[1:]]))
        + 0.15 * same_program
        + 0.15 * (a[:2] == b[:2])
    )
