"""Tells when a prompt asks for a routine. Only then does the agent hear its steps."""

from __future__ import annotations

import re

from miner.recall import rank
from miner.recall.rank import Hit
from miner.store.recallable import MemoryLookup, MemoryRow
from miner.text.terms import in_another_script, stems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from miner.recall.rank import Meaning

# A sentence asks for a routine if it holds this share of a cue's words, or is this close to it in meaning.
BY_WORDS, BY_MEANING = 0.66, 0.7
# The start of a routine's own text says when it is asked for.
OCCASION = r"(?i)^when(?:ever)? (?:\w+ ){0,3}?ask(?:s|ed)? (?:to|for) ([^,:;]+)"
# What is ruled out runs to the end of its clause. Before it, the request stands.
RULED_OUT = r"(?i)(?:\b(?:don'?t|do not|never|no need|skip|stop|without)\b|不要|不用)[^,;，；]*"
NOT_NOW = r"(?i)\bnot (?:now|yet|today)\b"
# A request may have these in place of a word of the cue. Any other word there makes it another task.
NEUTRAL = "look see read go check address handle take new latest pr"


def asked_for(lookup: MemoryLookup, meaning: Meaning | None, prompt: str) -> list[Hit]:
    """The one routine that the prompt asks for most plainly, with its steps, or none."""
    if not (routines := lookup.routines()):
        return []
    sentences = re.split(r"[.!?]\s|[\n。！？]", prompt)[:20]
    sentences = [re.sub(RULED_OUT, "", each) for each in sentences if not re.search(NOT_NOW, each)]
    hits = []
    for memory in routines:
        if match := max((_match(meaning, cue, each) for cue in _cues(memory) for each in sentences), default=0):
            hits.append(Hit(memory, {"match": match}, " ".join(rank.shared_words(memory, stems(prompt))), match))
            hits[-1].with_steps = True
    return [hit for hit in rank.ranked(lookup, "prompt", hits) if hit.parts["link"] >= 1][:1]


def _cues(memory: MemoryRow) -> list[str]:
    return [*memory.cue.splitlines(), *re.findall(OCCASION, memory.summary)]


def _match(meaning: Meaning | None, cue: str, sentence: str) -> float:
    wanted, said = (frozenset(word for word in stems(text) if not word.isdigit()) for text in (cue, sentence))
    if not (shared := wanted & said):
        return 0.0
    is_swapped = wanted - said and said - wanted - stems(NEUTRAL) and not in_another_script(sentence)
    # One word, such as "review", asks for it only in a prompt that says little else.
    if not is_swapped and (share := len(shared) / len(wanted)) >= BY_WORDS and (len(shared) > 1 or len(said) <= 2):
        return share
    cosine = meaning.similarity(sentence, cue) if meaning and not in_another_script(sentence) else 0.0
    return cosine if cosine >= BY_MEANING else 0.0
