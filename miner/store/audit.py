"""The trail of what agents did through MCP and the memory tool."""

from typing import Any, Literal

from miner.store.connection import Store, transaction
from miner.system import clock
from miner.text.normalize import clipped, one_line, printable
from miner.text.redact import redact

Surface = Literal["mcp", "memory tool"]
LONGEST_FIELD = 200


def record(
    store: Store, project_id: int | None, surface: Surface, operation: str, target: str, ok: bool, detail: str
) -> None:
    with transaction(store):
        texts = {"operation": _brief(operation), "target": _brief(target), "detail": _brief(detail)}
        store.insert("audit", at=clock.now(), project_id=project_id, surface=surface, ok=ok, **texts)


def trail(store: Store, limit: int | None) -> list[dict[str, Any]]:
    """The latest operations, oldest first."""
    rows = store.query(
        """SELECT audit.id, at, projects.name AS project, surface, operation, target, ok, detail
           FROM audit LEFT JOIN projects ON projects.id = project_id ORDER BY audit.id DESC LIMIT ?""",
        [limit or -1],
    )
    return [row | {"ok": bool(row["ok"])} for row in rows][::-1]


def _brief(text: str) -> str:
    return clipped(one_line(redact(printable(text[:10_000]))), LONGEST_FIELD)
