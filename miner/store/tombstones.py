"""Remembers hashes of what was purged, so that it is not stored again."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from miner.model import Event
from miner.store.connection import Store
from miner.store.memories import AMONG
from miner.system.repository import Repository, folded, ignores_case

Kind = Literal["event", "session", "folder", "remote", "memory", "phrase"]

# A run of letters and digits or, in scripts without spaces, one character.
WORD = r"[^\W_\u2e80-\U0003ffff]+|[\u2e80-\U0003ffff]"


def record(store: Store, kind: Kind, names: Iterable[str]) -> None:
    """Leave a tombstone for each of the names."""
    add(store, [_digest(kind, unicodedata.normalize("NFKC", form)) for name in names for form in _cases(kind, name)])


def remove(store: Store, kind: Kind, name: str) -> bool:
    """Remove a tombstone. Returns whether there was one."""
    return bool(store.execute(f"DELETE FROM tombstones WHERE digest {AMONG}", [_digests(kind, name)]).rowcount)


def is_purged(store: Store, kind: Kind, name: str) -> bool:
    return bool(store.value(f"SELECT 1 FROM tombstones WHERE digest {AMONG}", [_digests(kind, name)]))


def purged_events(store: Store, event_keys: Sequence[str]) -> set[str]:
    """Return those of the keys that belong to purged events."""
    rows = store.execute("SELECT value FROM json_each(?) WHERE value IN tombstones", [json.dumps(event_keys)])
    return {key for (key,) in rows}


def blocked_events(store: Store, events: Sequence[Event]) -> set[str]:
    """The keys of the events that were purged, or that hold a purged phrase."""
    holds_phrase = phrase_test(store)
    with_phrase = {event.key for event in events if holds_phrase(" ".join([event.text, event.command, *event.paths]))}
    return purged_events(store, [event.key for event in events]) | with_phrase


def phrase_test(store: Store) -> Callable[[str], bool]:
    """A function that tells whether a text holds a purged phrase, in any case and Unicode form."""
    phrases = {digest for (digest,) in store.execute("SELECT digest FROM tombstones WHERE digest > '~'")}
    lengths = {int(digest[1:].partition(" ")[0]) for digest in phrases}

    def holds_phrase(text: str) -> bool:
        if not phrases:
            return False
        forms = map(_words, unicode_forms(text))
        runs = {tuple(words[i : i + length]) for words in forms for length in lengths for i in range(len(words))}
        return not phrases.isdisjoint(map(_phrase_digest, runs))

    return holds_phrase


def unicode_forms(text: str) -> set[str]:
    """The text as it is, composed and decomposed. Tombstones of format 1 were made from whichever was typed."""
    return {text, unicodedata.normalize("NFKC", text), unicodedata.normalize("NFD", text)}


def covers(store: Store, repository: Repository) -> bool:
    """Whether the repository belongs to a purged project."""
    folders = repository.possible_roots()
    return any(is_purged(store, "folder", folder) for folder in folders) or is_purged(
        store, "remote", repository.remote
    )


def every(store: Store) -> list[str]:
    return [digest for (digest,) in store.execute("SELECT digest FROM tombstones")]


def add(store: Store, digests: Iterable[str]) -> int:
    """Store tombstones that are already hashed, and return how many were new."""
    return store.conn.executemany("INSERT OR IGNORE INTO tombstones VALUES (?)", zip(digests)).rowcount


def _digests(kind: Kind, name: str) -> str:
    return json.dumps([_digest(kind, form) for case in _cases(kind, name) for form in unicode_forms(case)])


def _cases(kind: Kind, name: str) -> set[str]:
    return {name, folded(name)} if kind == "folder" and ignores_case(name) else {name}


def _digest(kind: Kind, name: str) -> str:
    if kind == "event":  # its key is a digest already
        return name
    return _phrase_digest(_words(name)) if kind == "phrase" else _hash(f"{kind}\n{name}")


def _phrase_digest(words: Sequence[str]) -> str:
    """Hash a phrase. The result holds the number of words, so that a text can be searched for it, and sorts last."""
    return f"~{len(words)} {_hash(' '.join(words))}"


def _words(text: str) -> list[str]:
    return re.findall(WORD, text.lower())


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()
