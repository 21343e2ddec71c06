"""Inputs of any size for the commands that must take about ten times as long for ten times the size."""

import json
import random
from pathlib import Path

VERBS = ("Always use", "Never call", "Prefer", "Do not import", "Run", "Check")
PLACES = ("before a release", "in the tests", "for new modules", "when the build fails", "in migrations")


def _name(number: int) -> str:
    chance = random.Random(number)
    return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(4))


def write_rules(path: Path, count: int) -> Path:
    """A teammate's rules. Most of their words are shared, which is the hard case for finding duplicates."""
    header = {"type": "miner-rules", "format": 1, "repository": "shop", "remote": "example.test/team/shop"}
    texts = (f"{VERBS[n % 6]} the {_name(n)} helper of {_name(-1 - n % 97)} {PLACES[n % 5]}." for n in range(count))
    path.write_text(
        "".join(f"{json.dumps(each)}\n" for each in [header, *({"type": "rule", "text": t} for t in texts)])
    )
    return path


def write_projects(folder: Path, count: int) -> Path:
    """One short session in each of `count` projects."""
    for number in range(count):
        name = _name(number)
        messages = [("user", f"Add a page for {name}."), ("assistant", "Done."), ("user", "No, always use pnpm here.")]
        lines = (
            {"type": role, "uuid": f"{number}-{at}", "sessionId": f"s{number}", "cwd": f"/work/code/{name}"}
            | {"timestamp": f"2026-03-01T10:00:0{at}.000Z"}
            | {"message": {"role": role, "content": [{"type": "text", "text": text}]}}
            for at, (role, text) in enumerate(messages)
        )
        (folder / name).mkdir(parents=True, exist_ok=True)
        (folder / name / f"s{number}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder
