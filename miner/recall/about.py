"""Collects the memories and past exchanges that concern one file, person or tool."""

import os
import re
from dataclasses import dataclass
from itertools import islice

from miner.clients.hook_event import EDITING_TOOLS
from miner.memory.edited_files import path_in_project
from miner.model import Memory
from miner.recall.exchanges import Found, found, readable
from miner.store import exchanges, folders, links, memories
from miner.store.connection import Store
from miner.store.exchanges import Exchange
from miner.system import locations
from miner.text.normalize import one_line
from miner.text.terms import match_query, stems


@dataclass(frozen=True)
class About:
    name: str
    memories: list[Memory]
    exchanges: list[Found]


def about(store: Store, name: str, project_id: int | None, limit: int) -> About:
    """Return the current memories that link to the name or mention it, and at most `limit` exchanges."""
    name = _as_linked(store, one_line(name))
    # The index ignores punctuation and endings, so what it finds is checked against the name itself.
    mention = re.compile(rf"(?<![a-z0-9_]){re.escape(name)}(?![a-z0-9_])", re.IGNORECASE)
    linked = set(links.memories_about(store, name))
    current = memories.find(store, project_id=project_id, detailed=False)
    ids = [memory.id for memory in current if memory.id in linked or mention.search(memory.summary)]
    candidates = exchanges.concerning(store, match_query('"' + name.replace('"', " ") + '"'), name, project_id)
    fitting = (each for each in readable(store, candidates) if mention.search(_searched_text(each)))
    weights = dict.fromkeys(stems(name), 1.0)
    latest = [found(store, each, weights) for each in islice(fitting, limit)]
    return About(name, sorted(memories.find(store, ids=ids), key=lambda memory: not memory.confirmed), latest)


def _as_linked(store: Store, name: str) -> str:
    """Turn a path as the shell completes it into the path inside its project."""
    if name.startswith(("/", "~", "./", "../")):
        path = locations.absolute(name)
        project_id = folders.project_of(store.conn, os.path.dirname(path))
        if project_id and (inside := path_in_project(path, links.folders(store, project_id))):
            return inside
    return name.removeprefix("./").lstrip("@").rstrip("/") or name


def _searched_text(exchange: Exchange) -> str:
    edited = (path for event in exchange.events if event.tool in EDITING_TOOLS for path in event.paths)
    return "\n".join([exchange.prompt, *exchange.replies, *edited, *(event.command for event in exchange.events)])
