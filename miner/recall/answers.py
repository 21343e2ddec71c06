"""What `miner search` prints, as JSON. The daemon gives the same, and has the embedding model loaded already."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from miner.recall import exchanges
from miner.recall.search import search
from miner.store import outdated
from miner.store.connection import Store

if TYPE_CHECKING:
    from miner.recall.vector_index import VectorIndex


def answers(
    store: Store, meaning: VectorIndex | None, text: str, project_id: int | None, memories: int, most_exchanges: int
) -> dict[str, Any]:
    """At most so many `memories` and `exchanges`. `relevant` has the ids of the memories that are about the text."""
    matches = search(store, meaning, text, project_id, project_id is None, memories) if memories else []
    found = exchanges.search(store, meaning.embedder if meaning else None, text, project_id, most_exchanges)
    return {
        "memories": [
            match.as_json() | {"outdated": outdated.warning(outdated.missing_files(store.conn, match.memory.id))}
            for match in matches
        ],
        "relevant": [match.memory.id for match in matches if match.is_relevant],
        "exchanges": [each.as_json() for each in found],
    }
