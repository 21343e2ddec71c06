"""Looks into a store from outside."""

import json
from pathlib import Path

from miner.config.settings import load_config
from miner.transcripts import discovery
from miner.transcripts.ingest import ingest

RULE = "From now on, always run the linter before you commit."


def ingest_all(store, *paths):
    config = load_config()
    return ingest(store, config, list(map(str, paths)) or discovery.configured(config.sources))


def prompts(store):
    return [text for (text,) in store.execute("SELECT text FROM events WHERE kind = 'prompt' ORDER BY id")]


def evidence(store):
    """All that is stored of the conversations, without ids and paths."""
    return store.execute(
        """SELECT projects.name, sessions.name, subagent, started_at, ended_at, key, kind, at, text, via, tool, command,
                  paths, outcome, seconds, line
           FROM events JOIN sessions ON sessions.id = session_id JOIN projects ON projects.id = project_id
           JOIN places ON event_id = events.id ORDER BY sessions.name, subagent, position"""
    ).fetchall()


def files_holding(folder, text):
    """The files under the folder with this text anywhere in their bytes, in any case."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return [path.name for path in files if text.lower().encode() in path.read_bytes().lower()]


def append_records(path, *records):
    with Path(path).open("a") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
