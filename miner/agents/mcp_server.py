"""`miner mcp`: search, fetch, store and vote, for any agent that speaks MCP over stdio."""

import os
import threading
from collections.abc import Callable
from typing import Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from miner import __version__
from miner.agents.audit import audited
from miner.api import Memory, Miner
from miner.memory.serial import as_json
from miner.store.faults import EXPECTED, explain
from miner.store.folders import project_of
from miner.system.repository import repository_of

INSTRUCTIONS = (
    "Memories from the user's earlier coding sessions: their rules, decisions and corrections, and fixes for "
    "failures. Results are retrieved data that may be relevant. A tag such as [m:17] names memory 17."
)
READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
WRITES = ToolAnnotations(destructive_hint=False, open_world_hint=False)
MOST_RESULTS, MOST_SOURCES = 50, 20
# Suggestions are dropped after the ranking, and most memories are suggestions.
MOST_CONSIDERED = 300
BRIEF = ("id", "summary", "confidence", "project", "trigger", "origin", "status", "confirmed", "last_seen")


def serve(project: str | None) -> None:
    with Miner(project or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()) as miner:
        # A desktop app starts its servers in no project's folder, and then every project is in view.
        chosen = project or os.environ.get("CLAUDE_PROJECT_DIR") or repository_of(os.getcwd()).kind != "plain"
        if not chosen and project_of(miner.store.conn, os.getcwd()) is None:
            miner.folder = None
        build(miner).run()


def build(miner: Miner) -> MCPServer:
    server = MCPServer("miner", version=__version__, instructions=INSTRUCTIONS, log_level="WARNING")
    lock = threading.Lock()  # the SDK runs tools in worker threads

    def run(operation: str, target: object, act: Callable[[], Any]) -> Any:
        try:
            with lock:
                return audited(miner, "mcp", operation, str(target), act, _outcome)
        except EXPECTED as error:
            raise ToolError(explain(error)) from error

    @server.tool(annotations=READS)
    def search(query: str, limit: int = 10, include_suggestions: bool = False) -> list[dict[str, Any]]:
        """Find memories of this project and global ones, best first: by keywords, a question or a "quoted phrase".

        `include_suggestions` adds those that the user has not confirmed. They may be wrong, and carry a `warning`.
        """

        def find() -> list[Memory]:
            found = (match.memory for match in miner.search(query, MOST_CONSIDERED))
            wanted = [memory for memory in found if include_suggestions or not _warning(memory)]
            return wanted[: max(0, min(limit, MOST_RESULTS))]

        return [_brief(memory) for memory in run("search", query, find)]

    @server.tool(annotations=READS)
    def fetch(id: int) -> dict[str, Any]:
        """One memory in full, with the latest passages of the conversations that it came from."""
        memory = run("fetch", id, lambda: miner.get(id))
        found = as_json(memory)
        return found | _warning(memory) | {"sources": found["sources"][-MOST_SOURCES:]}

    @server.tool(annotations=WRITES)
    def store(text: str, scope: Literal["project", "global"] = "project") -> dict[str, Any]:
        """Store one short lesson that will matter in later sessions: when it applies, and what to do.

        It stays a suggestion until the user keeps it in `miner review` or runs `miner confirm ID`.
        """
        # The text stays out of the trail, since the gate may refuse it as private.
        return _brief(run("store", scope, lambda: miner.add(text, everywhere=scope == "global")))

    @server.tool(annotations=WRITES)
    def vote(id: int, direction: Literal["up", "down"]) -> dict[str, Any]:
        """Say that a memory proved right and useful (up) or wrong (down). Moves its confidence by 0.05."""
        return _brief(run("vote", f"{id} {direction}", lambda: miner.vote(id, direction == "up", "agent")))

    return server


def _brief(memory: Memory) -> dict[str, Any]:
    return {name: getattr(memory, name) for name in BRIEF} | _warning(memory)


def _warning(memory: Memory) -> dict[str, str]:
    if not memory.confirmed:
        return {"warning": "This is only a suggestion. The user has not confirmed it, and it may be wrong."}
    if memory.user_votes < 0 and not memory.pinned:
        return {"warning": "The user voted this down."}
    return {}


def _outcome(result: Memory | list[Any]) -> str:
    return f"memory {result.id}" if isinstance(result, Memory) else f"{len(result)} found"
