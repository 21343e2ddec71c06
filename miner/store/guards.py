"""Guards, and those that a language model proposed."""

from typing import Any, Literal, NamedTuple, cast

from miner.store.connection import Store

# A guard forbids a command, editing or reading a path, adding a text, or a tool. Or it requires a step before a
# command, or before a turn finishes.
GuardKind = Literal["command", "edit", "read", "text", "tool", "step", "finish"]
ACT_KINDS = ("guard_on", "guard_off")


class GuardRow(NamedTuple):
    """What a guard checks. `patterns` holds one on each line, and then its limits: see `check.Guard`."""

    kind: GuardKind
    patterns: str
    step: str
    active: bool

    @property
    def act_kind(self) -> Literal["guard_on", "guard_off"]:
        return "guard_on" if self.active else "guard_off"

    def as_text(self) -> str:
        """The check as an act stores it."""
        return f"{self.kind}\n{self.step}\n{self.patterns}"

    @classmethod
    def from_text(cls, text: str, active: bool) -> "GuardRow":
        kind, step, patterns = text.split("\n", 2)
        return cls(cast(GuardKind, kind), patterns, step, active)


def every(store: Store) -> list[dict[str, Any]]:
    """Each guard with its count of denials. It is `active` only while its memory is current."""
    rows = store.query(
        """SELECT memories.id, summary, projects.name AS project, guards.kind, patterns, step,
                  active AND status = 'active' AS active,
                  (SELECT count(*) FROM recalls WHERE memory_id = memories.id AND recalls.kind = 'guard') AS denied
           FROM guards JOIN memories ON memories.id = memory_id LEFT JOIN projects ON projects.id = project_id
           WHERE status != 'forgotten' ORDER BY memories.id"""
    )
    return [row | {"active": bool(row["active"])} for row in rows]


def get(store: Store, memory_id: int) -> GuardRow | None:
    row = store.execute("SELECT kind, patterns, step, active FROM guards WHERE memory_id = ?", [memory_id]).fetchone()
    return GuardRow(row[0], row[1], row[2], bool(row[3])) if row else None


def save(store: Store, memory_id: int, guard: GuardRow) -> None:
    """Call it in a transaction."""
    store.execute("INSERT OR REPLACE INTO guards VALUES (?, ?, ?, ?, ?)", [memory_id, *guard])


def switched_on(store: Store) -> dict[int, GuardRow]:
    rows = store.execute("SELECT memory_id, kind, patterns, step FROM guards WHERE active")
    return {memory_id: GuardRow(kind, patterns, step, True) for memory_id, kind, patterns, step in rows}


def proposed(store: Store, memory_id: int) -> GuardRow | None:
    """The guard that the language model proposed for the memory."""
    row = store.execute("SELECT kind, patterns, step FROM proposed_guards WHERE memory_id = ?", [memory_id]).fetchone()
    return GuardRow(row[0], row[1], row[2], False) if row else None


def set_proposed(store: Store, memory_id: int, guard: GuardRow | None) -> None:
    """Call it in a transaction."""
    store.execute("DELETE FROM proposed_guards WHERE memory_id = ?", [memory_id])
    if guard:
        store.execute("INSERT INTO proposed_guards VALUES (?, ?, ?, ?)", [memory_id, *guard[:3]])
