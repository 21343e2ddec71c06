"""Wrote format2.db.gz and format2.json.gz, which hold a store, its export and its list as release 0.2.0 gave them.

Run it with that release's Python and an empty HOME. The files must never be written again.
"""

import gzip
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.builder import Transcript

MODEL = "import sys; print(open(sys.argv[1]).read())"


def miner(*arguments):
    command = [Path(sys.executable).with_name("miner"), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def entry(text, event, **more):
    return {"text": text, "state": "keep", "kind": "rule", "moment": "session", "events": [event], **more}


def session(day, *prompts, entries=()):
    transcript = Transcript(folder / "transcripts", day=day)
    for prompt in prompts:
        transcript.user_says(prompt).agent_says("Done.")
    (folder / "answer.json").write_text(json.dumps({"entries": entries}))
    miner("backfill", folder / "transcripts")


def id_of(words):
    return next(memory["id"] for memory in json.loads(miner("list", "--json")) if words in memory["summary"])


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    os.environ["MINER_HOME"] = str(folder)
    (folder / "config.toml").write_text(offline := '[embedding]\nbackend = "none"\n')
    session(1, "Never push to main.", "From now on, always write dates as ISO 8601.", "Always squash commits.")
    session(2, "Never squash commits.", "Always sign your commits.", "Never use tabs in YAML files.")
    miner("guard", "on", id_of("push to main"), "--forbid", "git push main")
    miner("edit", id_of("ISO 8601"), "Dates are ISO 8601.")
    miner("forget", id_of("sign your"))
    miner("scope", id_of("tabs"), "--global")
    miner("vote", id_of("tabs"), "down")
    miner("add", "The cache is Redis.", "--key", "shop:decision:cache")
    miner("add", "The cache is Valkey.", "--key", "shop:decision:cache")
    miner("pin", id_of("Valkey"))
    miner("add", "An add that was undone.")
    miner("undo")
    command = json.dumps([sys.executable, "-c", MODEL, str(folder / "answer.json")])
    (folder / "config.toml").write_text(f'{offline}[scribe]\nbackend = "command"\ncommand = {command}\n')
    session(2)
    prompts = ("prices are in cents", "cents, not floats", "name each changeset", "the logo is blue", "wipe the cache")
    texts = ("Keep prices in cents.", "Money is cents, never floats.", "Name each changeset.", "The logo is blue.")
    entries = [entry(text, number) for number, text in enumerate(texts, 1)]
    entries[3]["state"] = "watch"
    session(3, *prompts, entries=[*entries, entry("Wipe the cache with `rm -rf`.", 5)])
    merge = {"id": id_of("Keep prices"), "absorbs": [id_of("never floats")], "events": [1]}
    reversal = entry("Leave changesets unnamed.", 2, replaces=id_of("Name each"))
    session(4, "cents again", "changesets need no name", entries=[merge, reversal])
    listed = json.loads(miner("list", "--all", "--forgotten", "--json"))
    seen = {"list": listed, "acts": json.loads(miner("acts", "--json")), "export": miner("export")}
    with sqlite3.connect(folder / "miner.db", isolation_level=None) as store:
        store.execute("UPDATE files SET path = replace(path, ?, '/home/you')", [name])
        store.execute("VACUUM INTO ?", [str(folder / "copy.db")])
    here = Path(__file__).parent
    (here / "format2.db.gz").write_bytes(gzip.compress((folder / "copy.db").read_bytes(), mtime=0))
    (here / "format2.json.gz").write_bytes(gzip.compress(json.dumps(seen).replace(name, "/home/you").encode(), mtime=0))
