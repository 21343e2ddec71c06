"""Makes more sessions from a folder of transcripts. Their words are varied, so that no cache makes them cheaper."""

import json
import random
import re
import tempfile
from pathlib import Path
from typing import Any

from miner.admin.example import write_example

ID = re.compile(rb'("(?:uuid|parentUuid|sessionId)": ?")')
YEAR = re.compile(rb'("timestamp": ?")(\d{4})-(?!02-29)')
WORD = re.compile(r"\b[a-z]{5,12}\b")
SWAPPED = 0.2
TEXT_FIELDS = ("message", "content", "text", "input", "command")


def transcripts(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.jsonl"))


def vary(source: Path, target: Path, round_number: int) -> None:
    """Write the sessions again, in the same projects: years later, with new ids, and a fifth of their words swapped."""
    for path in transcripts(source):
        vary_file(path, target / str(round_number) / path.relative_to(source), round_number)


def vary_file(path: Path, target: Path, round_number: int) -> None:
    chance = random.Random(f"{path.name} {round_number}")
    seen: list[str] = []

    def swap(word: re.Match[str]) -> str:
        seen.append(word[0])
        return chance.choice(seen) if chance.random() < SWAPPED else word[0]

    def reword(value: Any) -> Any:
        if isinstance(value, dict):
            if value.get("type") == "tool_result" or value.get("name") not in (None, "Bash"):
                return value
            return {key: reword(item) if key in TEXT_FIELDS else item for key, item in value.items()}
        if isinstance(value, list):
            return list(map(reword, value))
        is_prose = isinstance(value, str) and not value.startswith(("<", "[", "Implement the"))
        return WORD.sub(swap, value) if is_prose else value

    target.parent.mkdir(parents=True, exist_ok=True)
    with path.open("rb") as lines, target.open("wb") as copy:
        for line in lines:
            line = ID.sub(rb"\g<1>%d-" % round_number, line)
            line = YEAR.sub(lambda year: b"%s%d-" % (year[1], int(year[2]) + round_number), line)
            if b'"tool_result"' not in line and b'"progress"' not in line and b'"isMeta":true' not in line:
                try:
                    line = json.dumps(reword(json.loads(line)), separators=(",", ":")).encode() + b"\n"
                except ValueError:
                    line = line.rstrip(b"\n") + b"\n"
            copy.write(line)


def generate(target: Path, rounds: int) -> Path:
    """Write varied copies of the bundled example, for when there are no real transcripts.

    They lack the bulky tool output of real ones, so the ratios measured on them are worse.
    """
    with tempfile.TemporaryDirectory() as example:
        write_example(example)
        for number in range(rounds):
            vary(Path(example), target, number)
    return target
