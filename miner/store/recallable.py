"""The hook's SQL: finds the memories that may be recalled, and logs those that were."""

from __future__ import annotations

import json
import sqlite3
from itertools import accumulate

from miner.store.waiting import CONFLICTS
from miner.text.terms import match_query, match_terms, search_query

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

AMONG = "IN (SELECT value FROM json_each(:among))"
# The only definition of a memory's confidence: each net vote moves the estimated probability by 0.05.
CONFIDENCE_WITH = "round(max(0, min(1, probability + 0.05 * {votes})), 3)"
CONFIDENCE = CONFIDENCE_WITH.format(votes="votes")
# Agents' votes cannot silence a memory that the user has acted on.
DECIDING_CONFIDENCE = CONFIDENCE_WITH.format(votes="iif(touched_at IS NULL, votes, user_votes)")
# The only definition of what agents are told: the derived reason, and the one setting that the hook reads as it runs.
WITHHELD = f"iif(withheld = '' AND NOT kept AND {DECIDING_CONFIDENCE} < :minimum, 'unlikely', withheld)"
TOLD = f"{WITHHELD} = ''"
MEMORY_ROWS = f"""
SELECT memories.id, summary, trigger, project_id, {CONFIDENCE}, sessions,
       pinned, origin = 'user' OR edited, last_seen, coalesce(quiet_days, 0), coalesce(strength, 1),
       (SELECT count(*) FROM sources JOIN triggers USING (event_id)
        WHERE sources.memory_id = memories.id AND triggers.kind = 'reaction'),
       moment, (SELECT group_concat(newer_id) FROM ({CONFLICTS}) WHERE older_id = memories.id),
       memories.kind, cue, steps
FROM memories LEFT JOIN ages ON ages.memory_id = memories.id
"""
# A search also finds what waits for confirmation and what has been archived.
SEARCHABLE = "status IN ('active', 'archived')"
IN_PROJECT = "(project_id IS NULL OR project_id = :project)"
MOST_CANDIDATES = 300
# The hook scores at most this many full-text matches, since 10,000 take longer than all the rest of its call.
MOST_SCORED = 600


class MemoryRow:
    """As much of a memory as ranking needs."""

    def __init__(self, row: Sequence[Any]) -> None:
        self.id: int = row[0]
        self.summary: str = row[1]
        self.trigger: str | None = row[2]
        self.project_id: int | None = row[3]
        self.confidence: float = row[4]
        self.sessions: int = row[5]
        self.pinned = bool(row[6])
        self.users_own = bool(row[7])
        self.last_seen: str = row[8]
        self.quiet_days: int = row[9]
        self.strength: float = row[10]
        self.reactions: int = row[11]
        self.missing_files: list[str] = []  # filled in only for the few memories that are about to be stated
        self.moment: str | None = row[12]
        self.newer_ids = [int(each) for each in row[13].split(",")] if row[13] else []  # of conflicting memories
        self.kind: str = row[14]
        self.cue: str = row[15]
        self.steps: str = row[16]


class MemoryLookup:
    """Queries over the memories that apply in one project: its own and the global ones, or with `everywhere`, all."""

    def __init__(
        self,
        db: sqlite3.Connection,
        project_id: int | None,
        minimum_confidence: float = 0.0,
        states: str = TOLD,
        everywhere: bool = False,
    ) -> None:
        self.db = db
        self.project_id = project_id
        self.everywhere = everywhere
        self._visible = states if everywhere else f"{states} AND {IN_PROJECT}"
        self._is_for_hook = states == TOLD
        self._values = {"project": project_id, "minimum": minimum_confidence}

    def standing(self) -> list[MemoryRow]:
        """The candidates for the start of a session."""
        ids = self._rows(
            f"""SELECT id FROM memories WHERE {self._visible}
                ORDER BY pinned DESC, kind = 'fix', {CONFIDENCE} DESC, sessions DESC, id DESC LIMIT {MOST_CANDIDATES}"""
        )
        return self.by_ids(memory_id for (memory_id,) in ids)

    def awaits_deriving(self) -> bool:
        return bool(self.db.execute("SELECT 1 FROM underived").fetchone())

    def routines(self) -> list[MemoryRow]:
        ids = self._rows(f"SELECT id FROM memories WHERE kind = 'routine' AND +({self._visible}) LIMIT 50")
        return self.by_ids(memory_id for (memory_id,) in ids) if ids else []

    def by_ids(self, ids: Iterable[int]) -> list[MemoryRow]:
        """Those of the ids that apply here."""
        # The unary plus keeps SQLite from scanning the whole project instead of looking the ids up.
        rows = self._rows(
            f"{MEMORY_ROWS} WHERE memories.id {AMONG} AND +({self._visible})", among=json.dumps(list(ids))
        )
        return [MemoryRow(row) for row in rows]

    def by_text(self, text: str, limit: int) -> dict[int, float]:
        """The best full-text matches, each with its BM25 score."""
        scores: dict[int, float] = {}
        for query in self._narrow_queries(text) if self._is_for_hook else [search_query(text)]:
            scores.update(
                self._rows(
                    f"""SELECT memories.id, -bm25(memory_index)
                        FROM memory_index CROSS JOIN memories ON memories.id = memory_index.rowid
                        WHERE memory_index MATCH :query AND {self._visible}
                        ORDER BY memory_index.rowid DESC LIMIT :most""",
                    query=query,
                    most=MOST_SCORED if self._is_for_hook else -1,
                )
            )
        return dict(sorted(scores.items(), key=lambda entry: -entry[1])[:limit])

    def by_entity(self, kinds: Sequence[str], names: Iterable[str]) -> dict[int, str]:
        """The memories that name one of these entities, each with the longest such name."""
        rows = self._rows(
            f"""SELECT memory_id, name FROM entities CROSS JOIN links ON entity_id = entities.id
                CROSS JOIN memories ON memories.id = memory_id
                WHERE name {AMONG} AND entities.kind IN (SELECT value FROM json_each(:kinds)) AND {self._visible}
                  AND (NOT links.edited OR given OR instr(summary, name)) LIMIT {MOST_CANDIDATES}""",
            among=json.dumps(list(names)),
            kinds=json.dumps(list(kinds)),
        )
        return dict(sorted(rows, key=lambda row: len(row[1])))

    def taught_on(self, paths: Iterable[str]) -> dict[int, str]:
        """The memories that were taught while one of these files was being changed, each with that file."""
        rows = self._rows(
            f"""SELECT memory_id, name FROM entities CROSS JOIN links ON entity_id = entities.id
                CROSS JOIN memories ON memories.id = memory_id
                WHERE name {AMONG} AND links.edited AND {self._visible} LIMIT {MOST_CANDIDATES}""",
            among=json.dumps(list(paths)),
        )
        return dict(rows)

    def by_signature(self, signature: str) -> list[int]:
        rows = self._rows(f"SELECT id FROM memories WHERE signature = :error AND +({self._visible})", error=signature)
        return [memory_id for (memory_id,) in rows]

    def came_up_since(self, memory: MemoryRow, moment: str) -> bool:
        query = "SELECT 1 FROM sources JOIN events ON events.id = event_id WHERE memory_id = :id AND at > :moment"
        return bool(self._rows(query, id=memory.id, moment=moment))

    def votes(self, kind: str) -> list[tuple[int, str, int]]:
        """The votes on single recalls of this kind in this project: memory, matched words and vote."""
        return self._rows(
            "SELECT memory_id, cue, vote FROM recalls WHERE vote != 0 AND kind = :kind AND project_id IS :project",
            kind=kind,
        )

    def log(self, recalls: Sequence[dict[str, Any]]) -> bool:
        """Add the rows to `recalls`. False if the store takes no write just now."""
        try:
            with self.db:
                self.db.execute("BEGIN IMMEDIATE")
                self.db.executemany(
                    """INSERT OR IGNORE INTO recalls
                           (memory_id, project_id, session, subagent, at, kind, cue, match)
                       SELECT id, (SELECT id FROM projects WHERE id = :project), :session, :subagent, :at, :kind, :cue,
                              :match
                       FROM memories WHERE id = :memory""",
                    recalls,
                )
        except sqlite3.OperationalError:
            return False
        return True

    def _narrow_queries(self, text: str) -> list[str]:
        """Return full-text queries that match few enough memories for the hook to score them in time.

        One asks for the two least frequent of the common terms, and one for any rare term. Every term counts in the
        score.
        """
        count = "SELECT count(*) FROM memory_index WHERE memory_index MATCH :term"
        counted = sorted((self._rows(count, term=term)[0][0], term) for term in match_terms(text))
        terms = [term for _, term in counted]
        rare = sum(total <= MOST_SCORED for total in accumulate(number for number, _ in counted))
        if rare == len(terms):
            return [match_query(text)]
        wanted = (" AND ".join(terms[rare : rare + 2]), " OR ".join(terms[:rare]))
        return [f"({some}) AND ({' OR '.join(terms)})" for some in wanted if some]

    def _rows(self, sql: str, **values: Any) -> list[Any]:
        return self.db.execute(sql, self._values | values).fetchall()
