"""Counts the secrets that get through the installed miner, and the harmless lines that it changes.

    python -m benchmarks.secret_lines FILE [--show]

FILE has a line {"text": ..., "secret": its value or null} for each text. Each text is said as a prompt, said as a rule,
and run as a command that fails. The memories are those of the offline scribe, and of a scripted model that makes an
entry of all that it is sent.
"""

import argparse
import json
import re
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.sandbox import Sandbox
from miner.mining.journal.prompt import line as prompt_line

MODEL = """import json, sys
prompt = sys.stdin.read()
with open(sys.argv[1], "a") as sent:
    sent.write(prompt)
events = [json.loads(line) for line in prompt.splitlines() if line.startswith('{"n":')]
entry = {"state": "keep", "kind": "rule", "moment": "session", "confidence": 0.9}
said = [(event["n"], event.get("person") or event.get("failed")) for event in events]
print(json.dumps({"entries": [entry | {"text": text[:240], "events": [n]} for n, text in said if text]}))
"""


def sessions(text: str) -> Iterator[list[tuple[str, Any]]]:
    def call(name: str, command: str, error: str = "") -> list[tuple[str, Any]]:
        use = {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": name, "content": error or "ok", "is_error": bool(error)}
        return [("assistant", [use]), ("user", [result])]

    done = ("assistant", [{"type": "text", "text": "Done."}])
    yield [("user", text), done]
    yield [("user", f"From now on, always use this: {text}"), done]
    failure = call("a", text, f"Exit code 127\nsh: command not found: {text}")
    yield [("user", "Get it going."), *failure, *call("b", "npm install"), *call("c", text), done]


def write_transcripts(folder: Path, texts: list[str]) -> None:
    folder.mkdir()
    for number, text in enumerate(texts):
        for way, messages in enumerate(sessions(text)):
            name = f"{number}-{way}"
            common = {"sessionId": name, "cwd": f"/work/project{number // 10}"}
            records = (
                common
                | {"type": role, "uuid": f"{name}-{at}", "timestamp": f"2026-03-0{way + 1}T10:00:{at:02}.000Z"}
                | {"message": {"role": role, "content": content}}
                for at, (role, content) in enumerate(messages)
            )
            (folder / f"{name}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)
    elif isinstance(value, str):
        yield value


def holds(text: str, secret: str) -> bool:
    """A PIN may be part of any digest by chance, so it must stand by itself."""
    return bool(re.search(rf"\b{secret}\b", text)) if secret.isdigit() else secret in text


def run(folder: Path, texts: list[str]) -> tuple[dict[str, str], dict[str, str]]:
    """Returns all the text in each place, and each session's stored prompt."""
    sandbox, sent = Sandbox(folder), folder / "sent.txt"
    write_transcripts(folder / "transcripts", texts)
    model = json.dumps([sys.executable, "-c", MODEL, str(sent)])
    memories = []
    for scribe in ("", f'backend = "command"\ncommand = {model}\n'):
        sandbox.configure(f'[embedding]\nbackend = "none"\n[scribe]\n{scribe}')
        sandbox.run("miner", "backfill", folder / "transcripts")
        memories += json.loads(sandbox.run("miner", "list", "--all", "--json").output)
    with closing(sqlite3.connect(sandbox.database)) as db:
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        rows = [db.execute(f"SELECT * FROM {table}").fetchall() for table in tables]
        prompts = "SELECT name, text FROM events JOIN sessions ON sessions.id = session_id WHERE kind = 'prompt'"
        stored = dict(db.execute(prompts))
    lines = [json.loads(line) for line in sent.read_text().splitlines() if line.startswith('{"')]
    print(f"{sum('n' in line for line in lines)} events were sent, and {len(memories)} memories were read")
    worded = [memory | {"sources": []} for memory in memories]
    places = {"stored": rows, "sent": lines, "in a memory": worded, "in a memory or its sources": memories}
    return {name: "\n".join(strings(found)) for name, found in places.items()}, stored


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--show", action="store_true", help="print each line that went wrong")
    options = parser.parse_args()
    # The tables in tests/text hold `<>` to keep scanners off their made-up keys.
    rows = [json.loads(line) for line in options.file.read_text("utf-8").replace("<>", "").splitlines() if line.strip()]
    with tempfile.TemporaryDirectory() as scratch:
        places, prompts = run(Path(scratch), [row["text"] for row in rows])
    secrets = [row for row in rows if row.get("secret")]
    harmless = {f"{number}-0": row for number, row in enumerate(rows) if not row.get("secret")}
    wrong = {
        f"secrets {name}": ([row for row in secrets if holds(text, row["secret"])], len(secrets))
        for name, text in places.items()
    }
    changed = [row for name, row in harmless.items() if "[REDACTED]" in prompts.get(name, "")]
    wrong["harmless lines changed in the store"] = changed, len(harmless)
    sent = [
        row
        for row in harmless.values()
        if row in changed or prompt_line({"": row["text"]}) != prompt_line({"": row["text"]}, str)
    ]
    wrong["harmless lines changed in the store or for a model"] = sent, len(harmless)
    for name, (found, total) in wrong.items():
        print(f"{name}: {len(found)} of {total}")
        for row in found if options.show else []:
            print(f"    {row['text']!r}")


if __name__ == "__main__":
    main()
