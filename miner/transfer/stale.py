"""Finds the instruction files whose exported section has fallen behind the store."""

import re
from pathlib import Path

from miner.store import instruction_files
from miner.store.connection import Store
from miner.system.errors import MinerError
from miner.transfer import markdown
from miner.transfer.choice import chosen


def stale_files(store: Store, minimum_confidence: float) -> dict[str, str]:
    """Each such file with what is wrong. A file that is gone, or has no section any more, is not stale."""
    recorded = instruction_files.every(store)
    found = {}
    for path in sorted(recorded):
        try:
            section = markdown.section_of(Path(path))
        except (MinerError, OSError):
            found[path] = "its section cannot be read"
            continue
        if section:
            wanted = markdown.unsaid(Path(path), chosen(store, recorded[path], minimum_confidence))
            written, due = _items(section), _items(markdown.render(wanted))
            if written != due:
                found[path] = f"{len(due - written)} to add, {len(written - due)} to remove"
    return found


def _items(section: str) -> set[str]:
    """The list's items, whichever way a formatter has since wrapped or bulleted them."""
    items = re.split(r"(?m)^[-*+] ", section.removesuffix(markdown.END))[1:]
    return {" ".join(item.split()) for item in items}
