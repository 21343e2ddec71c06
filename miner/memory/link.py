"""Links a memory to the people, projects, files and tools that it names, and to the files that it was taught on."""

import json
import re
from collections.abc import Iterable

from miner.language.entities import entities
from miner.language.people import could_be_person
from miner.memory.edited_files import edited_files, path_in_project
from miner.model import Entity
from miner.store import events, links, memories, meta, outdated
from miner.store.connection import Store, transaction
from miner.system import clock, git

# Raise this when linking changes. The next pass then links every memory again.
VERSION = 1
# A name that fits more paths than this, such as index.ts, is not about any one file.
MOST_PATHS = 20
SAMPLED_EVENTS = 40


def link(store: Store, memory_id: int, given: Iterable[Entity] | None = None) -> None:
    """Work out the memory's links anew. Call it in a transaction, once its sources are stored.

    `given` replaces what a language model or an import named. Without it, that is kept.
    """
    if not (row := links.summary_and_project(store, memory_id)):
        return
    summary, project_id = row
    named = _cleaned(store, entities(summary, memories.project_names(store, summary)))
    kept = _cleaned(store, links.given(store, memory_id) if given is None else given)
    edited = {Entity("file", path) for path in edited_files(store, memory_id)}
    checkouts = outdated.checkouts(store.conn, project_id) if project_id else []
    noticed, found = links.missing_since(store, memory_id), []
    for entity in sorted(named | kept | edited, key=lambda entity: (entity.kind, entity.name)):
        paths = _paths(entity, checkouts) if entity in named else []
        missing_at = noticed.get(entity.name, clock.now()) if outdated.is_missing(checkouts, paths) else None
        found.append(links.Link(entity, entity in kept, entity in edited, tuple(paths), missing_at))
    links.replace(store, memory_id, found)


def refresh_links(store: Store, up_to: int | None = None) -> None:
    """Link again the memories whose sessions have gone on or whose repository has new commits.

    After an upgrade that is all of them, also those that the user acted on. Those with an id above `up_to`
    were linked just now, when they were derived.
    """
    last = json.loads(meta.get(store, "linked") or "{}")
    heads = {
        str(project_id): stamps
        for project_id in links.project_ids(store)
        if (stamps := [git.stamp(checkout) for checkout in outdated.checkouts(store.conn, project_id)])
    }
    now = {"version": VERSION, "event": events.last_id(store), "heads": heads}
    if now == last:
        return
    due = links.memory_ids(store, after_event=last["event"] if last.get("version") == VERSION else None)
    for key, stamps in heads.items():
        if stamps != last.get("heads", {}).get(key):
            due |= links.memory_ids(store, int(key))
    for memory_id in sorted(each for each in due if up_to is None or each <= up_to):
        with transaction(store):
            link(store, memory_id)
    meta.replace(store, "linked", json.dumps(now))


def _cleaned(store: Store, found: Iterable[Entity]) -> set[Entity]:
    """Drop the names that are not really people, and give each file its path inside its project."""
    return {_relative(store, entity) for entity in found if entity.kind != "person" or _is_person(store, entity.name)}


def _relative(store: Store, entity: Entity) -> Entity:
    if entity.kind == "file" and entity.name.startswith("/") and (folder := links.folder_above(store, entity.name)):
        return Entity("file", path_in_project(entity.name, folder) or entity.name)
    return entity


def _is_person(store: Store, name: str) -> bool:
    """Tell people from products by the stored conversations, since no list holds every product.

    The agent writes a product or an ordinary word in lower case too, as a command, a package or in prose. It does
    that with a person's name only in a path, a handle or an option's value.
    """
    if not could_be_person(name):
        return False
    word = re.escape(name.lower())
    as_thing = re.compile(rf"(?:^|&& |\| |`|mcp__|\b(?:the|an?|install|add|import|npx) ){word}(?![a-z@/])", re.M)
    sample = [hit.event for hit in events.search(store, f'"{name}"', limit=SAMPLED_EVENTS)]
    uses = sum(bool(as_thing.search(f"{event.command}\n{event.text}")) for event in sample if event.kind != "prompt")
    return uses == 0 or 10 * uses < len(sample)


def _paths(entity: Entity, checkouts: list[str]) -> list[str]:
    if entity.kind != "file":
        return []
    paths = {path for checkout in checkouts for path in git.paths_named(checkout, entity.name)}
    return sorted(paths) if len(paths) <= MOST_PATHS else []
