"""A project's instruction files, for the model and the report. One that git ignores does not count."""

import os
import re
from collections.abc import Iterator

from miner.clients.files import text_of
from miner.store import outdated
from miner.store.connection import Store
from miner.system import git
from miner.text.normalize import clipped, one_line, printable
from miner.text.redact import redact

PATTERNS = ("CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules/*.md")
MOST_FILES, LONGEST_LINE = 20, 300
# Comments and code are no rules, and miner's own section only repeats the journal.
LEFT_OUT = re.compile(r"(?s)<!-- miner:begin -->.*?<!-- miner:end -->|<!--.*?-->|```.*?```")


def texts(store: Store, project_id: int) -> Iterator[tuple[str, str, str]]:
    """The checkout, the name and the redacted prose of each file."""
    for checkout in outdated.checkouts(store.conn, project_id)[:1]:
        for name in git.tracked(checkout, PATTERNS)[:MOST_FILES]:
            if not os.path.islink(path := os.path.join(checkout, name)):  # a link may lead to an untracked file
                yield checkout, name, redact(printable(LEFT_OUT.sub("", text_of(path))))


def lines(store: Store, project_id: int) -> list[tuple[str, str]]:
    """Each line with its file's name. A line that two files share comes once."""
    found: dict[str, str] = {}
    for _, name, prose in texts(store, project_id):
        for line in prose.splitlines():
            if len(text := one_line(line).lstrip("-*#> ")) > 12:
                found.setdefault(clipped(text, LONGEST_LINE), name)
    return [(name, text) for text, name in found.items()]
