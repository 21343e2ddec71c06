"""A correction: the person says that what the agent did, said or was about to do is wrong."""

from collections.abc import Iterator

from miner.language import lexicon
from miner.language.cues import person_cues
from miner.language.grammar import commands
from miner.mining.analysis import Analysis
from miner.mining.learned.ngrams import Bag, character_grams, named, scale, word_grams
from miner.mining.turns import Turn, edited
from miner.model import Trigger

# The F1 of people left out of training is flat from 0.16 to 0.20.
THRESHOLD = 0.19
LONGEST_ANSWER = 80
NO_OBJECTIONS = ("courtesy", "does not know")
TELLING = (
    "says no",
    "repeats an earlier instruction",
    "faults the agent",
    "calls it wrong",
    "asks to undo",
    "asks for something else",
    "forbids",
    "dislikes it",
    "doubts it",
    "asks why",
    "the agent apologises",
    "the agent concedes",
    "the agent takes note",
)


def features(turn: Turn) -> list[Bag]:
    """The prompt's wording, the agent's reply and the shape of the exchange."""
    said, reply = turn.own[:500], turn.next_reply[:250]
    cues = named("cue", person_cues(said) + turn.reply_cues)
    return [
        word_grams("said", said),
        word_grams("said", turn.own[-200:]),
        character_grams("said", said[:300]),
        word_grams("opening", " ".join(said.split()[:5])),
        word_grams("reply", reply),
        character_grams("reply", reply[:120]),
        word_grams("reply opening", " ".join(reply.split()[:6])),
        named("shape", _shape(turn)),
        cues,
        cues,  # twice the weight, since a cue generalises better than any one n-gram
    ]


def detect(analysis: Analysis) -> Iterator[Trigger]:
    scores = analysis.models.correction.probabilities([features(turn) for turn in analysis.turns])
    for turn, score in zip(analysis.turns, scores, strict=True):
        if not _only_answers(turn):
            yield Trigger(turn.prompt.id, "correction", score, _reason(turn) if score >= THRESHOLD else "")


def _only_answers(turn: Turn) -> bool:
    """Whether the prompt's "no" is a courtesy, an answer or a lack of knowledge, and nothing else in it objects."""
    was_asked = turn.last_reply.rstrip().endswith("?") and lexicon.has("answers with no", turn.own)
    if len(turn.own) > LONGEST_ANSWER or not (was_asked or lexicon.families_in(NO_OBJECTIONS, turn.own)):
        return False
    rest = lexicon.pattern("does not know").sub("", lexicon.lowered(turn.own))
    objects = set(person_cues(rest)).intersection(TELLING) - {"says no"}
    return not objects and not (commands(rest) and lexicon.has("answers with no", rest))


def _reason(turn: Turn) -> str:
    cues = person_cues(turn.own[:500]) + turn.reply_cues
    signs = [cue for cue in TELLING if cue in cues]
    if turn.prompt.via == "rejection":
        signs.insert(0, "rejects a tool call")
    elif turn.interrupted:
        signs.insert(0, "follows an interruption")
    return ", ".join(signs[:3]) or "the prompt and the reply read like a correction"


def _shape(turn: Turn) -> list[str]:
    before, after = ([event for event in side if event.kind == "call"] for side in (turn.before, turn.after))
    return [
        f"via {turn.prompt.via}",
        f"first {turn.previous is None}",
        f"interrupted {turn.interrupted}",
        f"length {scale(len(turn.own))}",
        f"pasted {scale(len(turn.prompt.text) - len(turn.own)) // 3}",
        f"calls before {scale(len(before))}",
        f"calls after {scale(len(after))}",
        f"last {turn.before[-1].tool or turn.before[-1].kind if turn.before else ''}",
        f"next {turn.after[0].tool or turn.after[0].kind if turn.after else ''}",
        f"edited {bool(edited(before))}",
        f"edits {bool(edited(after))}",
        f"edits again {bool(edited(before) & edited(after[:6]))}",
        f"was asked {turn.last_reply.rstrip().endswith('?')}",
        f"reply {scale(len(turn.next_reply))}",
    ]
