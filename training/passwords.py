"""python -m training.passwords TRANSCRIPTS: measures the model in miner/text/secrets/chosen.py, then rebuilds it.

It learns from the model-written lines in `secrets`, where ⟦ and ⟧ mark each made-up password, and from the texts of the
Claude Code transcripts, all of which count as harmless. TRANSCRIPTS holds a folder for each person. A word is common
if three people or three written lines used it, and a feature of the transcripts is kept only if three people did.
"""

import random
import re
import string
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import click
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from miner.text.guess import IN_THE_STORE, ON_THE_WAY_OUT
from miner.text.redact import lower, redact
from miner.text.secrets import chosen, labels, suspects
from miner.transcripts.claude import ClaudeReader
from miner.transcripts.claude_records import Message, blocks_of, gist_of, text_of

# The rules and remarks that the other models learn from name many products, and hold no passwords.
FILES = [
    path for name in ("secrets", "sentences", "stances") for path in sorted(Path(__file__).with_name(name).iterdir())
]
FOLDS, FEWEST_PEOPLE, STRENGTH = 4, 3, 0.5
# Each written line is also used with this many of the other lines' passwords.
SWAPS = 6
# One person's habits must not outweigh the written lines.
WEIGHT_OF_TRANSCRIPTS = 0.6
PLANTED, FRAMES = 1500, ("{}", "{}", "{}.", "{},", "'{}'", '"{}"', "`{}`", "({})", "x={}", "a/b/{}", "\n{}\n", "用{}了")
MARKED = re.compile("⟦(.*?)⟧")


class Example(NamedTuple):
    source: str  # a person, or the empty string for written text
    fold: int
    value: str
    features: list[str]
    is_secret: bool
    weight: float


def texts_of(folder: Path) -> Iterator[str]:
    """What the person and the agent said, the commands, and the errors."""
    for line in (line for path in sorted(folder.rglob("*.jsonl")) for line in path.read_bytes().splitlines()):
        with suppress(ValueError):
            message = ClaudeReader.decoder.decode(line).message
            for block in blocks_of(message.content) if isinstance(message, Message) else ():
                gist = gist_of(block.name or "", block.input) if isinstance(block.input, dict) else ""
                yield (block.text or gist or (text_of(block.content) if block.is_error else ""))[:3000]


def examples(line: str, source: str, fold: int, weight: float) -> Iterator[Example]:
    """One for each candidate. A word of a passphrase gives none, since a rule finds those."""
    text = MARKED.sub(r"\1", line)
    secrets = [(m.start() - 2 * n, m.end() - 2 * n - 2) for n, m in enumerate(MARKED.finditer(line))]
    found = labels.find(text, lower(text))
    for (start, end), near in chosen.candidates(text, suspects.find(text, bool(found))[1], found):
        around = next((text[first:last] for first, last in secrets if first < end and start < last), "")
        if " " not in around:
            sort, looks = chosen.looks(text[start:end])
            features = [*looks, *chosen.setting(text, (start, end), sort, near)]
            yield Example(source, fold, text[start:end], features, bool(around), weight)


def written_lines(fold: int) -> list[str]:
    lines = [line for path in FILES for line in path.read_text(encoding="utf-8").splitlines()]
    return [line.replace("\\n", "\n") for line in lines[fold::FOLDS]]


def of_lines(fold: int, chance: random.Random) -> Iterator[Example]:
    values = [value for line in written_lines(fold) for value in MARKED.findall(line) if " " not in value]
    for line in written_lines(fold):
        yield from examples(line, "", fold, 1 if MARKED.search(line) else 3)
        for value in chance.sample(values, SWAPS) if MARKED.search(line) else ():
            swapped = f"⟦{value}⟧".join(MARKED.split(line)[::2])
            yield from examples(swapped, "", fold, 2 / SWAPS)


def of_person(name: str, texts: Sequence[str], fold: int, chance: random.Random) -> Iterator[Example]:
    """Their own values, and passwords that are planted in their texts, so that no subject looks safe by itself."""
    uses = Counter[str]()
    for example in (example for text in texts for example in examples(text, name, fold, WEIGHT_OF_TRANSCRIPTS)):
        uses[example.value] += 1
        if uses[example.value] <= 2:
            yield example
    lines = [line for line in written_lines(fold) if MARKED.search(line)]
    words = [word for line in lines for value in MARKED.findall(line) for word in chosen.parts(value) if len(word) > 3]
    words += [word for text in chance.choices(texts, k=20) for word in chosen.parts(text) if len(word) > 3][:600]
    for text in chance.choices(texts, k=PLANTED):
        pieces = text.split(" ")
        at = chance.randrange(len(pieces) + 1)
        planted = chance.choice(FRAMES).format(f"⟦{made_up(words, chance)}⟧")
        pieces[at:at] = [chance.choice([planted] * 4 + [chance.choice(lines)])]
        found = examples(" ".join(pieces[max(at - 15, 0) : at + 10]), name, fold, WEIGHT_OF_TRANSCRIPTS)
        yield from (example for example in found if example.is_secret)


def made_up(words: Sequence[str], chance: random.Random) -> str:
    """A password that can be known for one by its looks alone."""
    if chance.random() < 0.15:
        characters = chance.choices(string.ascii_letters + string.digits * 2 + "!#$%&*@", k=chance.randint(9, 18))
        return "".join(chance.sample([*characters, chance.choice("!#$%&*@")], len(characters) + 1))
    picked = [chance.choice([word.title()] * 4 + [word]) for word in chance.sample(words, chance.randint(1, 3))]
    if chance.random() < 0.3:
        picked = [re.sub("(?<=.)[aeio](?=.)", lambda m: "4310"["aeio".index(m[0])], word, count=2) for word in picked]
    number, symbol = str(chance.randrange(10 ** chance.randint(2, 4))), chance.choice("!!!#$%&*@")
    letters = "".join(chance.choices("bcdfgjkmnqrtvwxzAKQXZ", k=2))
    endings = [number + symbol, symbol + number, f"{number}{chance.choice('_-!#@$')}{letters}"]
    endings += [number, f"-{number}"] if len(picked) > 1 else [str(chance.randint(1960, 2030))] * picked[0].istitle()
    return chance.choice(["", "", "", "-", "_", ".", symbol]).join(picked) + chance.choice(endings)


def fit(taught: Sequence[Example]) -> NDArray[np.float64]:
    users = defaultdict(set)
    for example in taught:
        for feature in example.features:
            users[feature].add(example.source)
    kept = {feature for feature, sources in users.items() if "" in sources or len(sources) >= FEWEST_PEOPLE}
    rows = _matrix([[feature for feature in example.features if feature in kept] for example in taught])
    model = LogisticRegression(C=STRENGTH, solver="liblinear", fit_intercept=False, random_state=0)
    model.fit(rows, [example.is_secret for example in taught], [example.weight for example in taught])
    return np.asarray(model.coef_[0])


def _matrix(rows: Sequence[Sequence[str]]) -> csr_matrix:
    columns = [chosen.slot(feature) for row in rows for feature in row]
    return csr_matrix((np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)])), (len(rows), chosen.FEATURES))


def save(weights: NDArray[np.float64], common: Sequence[str]) -> None:
    bits = np.zeros(chosen.WORDS, bool)
    bits[[chosen.slot(word, chosen.WORDS) for word in common]] = True
    steps = np.clip(np.round(weights * chosen.STEPS_PER_LOGIT), -127, 127).astype(np.int8)
    Path(chosen.PARAMETERS).write_bytes(zlib.compress(steps.tobytes() + np.packbits(bits, bitorder="little").tobytes()))
    for cached in (chosen.parameters, chosen._is_common, chosen._by_looks, suspects._within):
        cached.cache_clear()


@click.command()
@click.argument("transcripts", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(transcripts: Path) -> None:
    folders = sorted(folder for folder in transcripts.iterdir() if folder.is_dir())
    people = {
        f.name: [redact(text) for text in dict.fromkeys(texts_of(f)) if text and "⟦" not in text] for f in folders
    }
    words = {name: {part for text in texts for part in chosen.parts(text)} for name, texts in people.items()}
    users, chance, taught = Counter(word for own in words.values() for word in own), random.Random(0), list[Example]()

    lines = (MARKED.sub(" ", line) for fold in range(FOLDS) for line in written_lines(fold))
    usual = {word for word, count in Counter(w for line in lines for w in {*chosen.parts(line)}).items() if count >= 3}

    def common(without: Container[str] = ()) -> list[str]:
        return [word for word, count in users.items() if count - (word in without) >= FEWEST_PEOPLE] + [*usual]

    # The features need the common words before there are weights. An interrupted run must leave the real file whole.
    with tempfile.TemporaryDirectory() as scratch, patch.object(chosen, "PARAMETERS", f"{scratch}/chosen.bin"):
        for number, (name, texts) in enumerate(people.items()):
            save(np.zeros(chosen.FEATURES), common(without=words[name]))  # a new user has not added to those words
            taught += of_person(name, texts, number % FOLDS, chance)
        save(np.zeros(chosen.FEATURES), common())
        taught += [example for fold in range(FOLDS) for example in of_lines(fold, chance)]
    report(taught)
    save(fit(taught), common())


def report(taught: Sequence[Example]) -> None:
    """Print how many values of each kind are taken for passwords, by a model that saw neither line nor person."""
    scores = defaultdict(list)
    for fold in range(FOLDS):
        tested = [example for example in taught if example.fold == fold and (example.source or example.weight >= 1)]
        weights = fit([example for example in taught if example.fold != fold])
        for example, score in zip(tested, _matrix([each.features for each in tested]) @ weights, strict=True):
            scores["transcripts" if example.source else "written lines", example.is_secret].append(score)
    for (place, is_secret), found in sorted(scores.items()):
        counts = ", ".join(
            f"{sum(score > least for score in found)} above {least}" for least in (IN_THE_STORE, ON_THE_WAY_OUT)
        )
        click.echo(f"{'passwords' if is_secret else 'other values'} in the {place}: {len(found)}, with {counts}")


if __name__ == "__main__":
    main()
