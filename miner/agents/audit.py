"""Records each operation of an agent in the audit trail, and draws the trail as a diagram."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from miner.api import Miner, MinerError
from miner.store import audit
from miner.store.faults import EXPECTED, explain

Result = TypeVar("Result")


def audited(
    miner: Miner,
    surface: audit.Surface,
    operation: str,
    target: str,
    run: Callable[[], Result],
    describe: Callable[[Result], str],
) -> Result:
    """Call `run`, and record its result as `describe` words it. Any expected failure is raised as a MinerError."""
    try:
        result = run()
    except EXPECTED as error:
        audit.record(miner.store, miner.project_id(), surface, operation, target, False, explain(error))
        raise MinerError(explain(error)) from error
    audit.record(miner.store, miner.project_id(), surface, operation, target, True, describe(result))
    return result


def as_mermaid(trail: Sequence[dict[str, Any]]) -> str:
    """A sequence diagram with a request and a reply for each operation."""
    lines = ["sequenceDiagram", "    participant Agent", "    participant Miner"]
    for entry in trail:
        request = f"{entry['at'][:19]} {entry['operation']} {entry['target']}"
        lines.append(f"    Agent->>Miner: {_label(request)}")
        lines.append(f"    Miner{'-->>' if entry['ok'] else '--x'}Agent: {_label(entry['detail'] or 'ok')}")
    return "\n".join(lines)


def _label(text: str) -> str:
    """Mermaid reads ; as a line's end and <br> as markup, so all but plain characters become its entity codes."""
    return re.sub(r"[^\w ./,:()'-]", lambda found: f"#{ord(found[0])};", text.strip())
