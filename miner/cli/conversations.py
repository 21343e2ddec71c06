"""`miner search --conversations`."""

from os.path import commonprefix

from msgspec.structs import asdict

from miner.cli.exchanges import SPEAKERS
from miner.cli.output import print_json, print_table, to_minute
from miner.model import Event
from miner.recall.exchanges import exclusion_test
from miner.store import events
from miner.store.connection import Store
from miner.text.normalize import clipped, one_line, printable
from miner.text.terms import stem, words

EXCERPT = 240


def print_messages(store: Store, text: str, project_id: int | None, limit: int, as_json: bool, nothing: str) -> None:
    hits = events.search(store, printable(text), project_id, limit, exclusion_test(store))
    if as_json:
        print_json(
            [
                {"project": hit.project, "session_id": hit.session, "path": hit.path, "line": hit.line}
                | asdict(hit.event)
                for hit in hits
            ]
        )
        return
    rows = [
        (to_minute(hit.event.at), hit.project, SPEAKERS.get(hit.event.kind, hit.event.tool), _excerpt(hit.event, text))
        for hit in hits
    ]
    print_table(["WHEN (UTC)", "PROJECT", "WHO", "TEXT"], rows, nothing)


def _excerpt(event: Event, query: str) -> str:
    """The part of the event around the first word that it shares with the query."""
    text = one_line(f"{event.command} {event.text}")
    found = [start for word in words(query) if (start := text.lower().find(commonprefix([word, stem(word)]))) >= 0]
    start = text.rfind(" ", 0, max(min(found, default=0) - EXCERPT // 4, 0)) + 1
    return ("…" if start else "") + clipped(text[start:], EXCERPT)
