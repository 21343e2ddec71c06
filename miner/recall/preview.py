"""Shows what a new session would be told, and why the rest is left out. No recall is recorded."""

from typing import Any

from miner import clients
from miner.clients.hook_event import HookEvent
from miner.config.recall import Settings
from miner.model import Memory
from miner.recall.brief import Brief, compose
from miner.store import folders, memories, outdated, projects
from miner.store.connection import Store
from miner.store.exclusions import Exclusions
from miner.store.recallable import MemoryLookup

EXCLUDED = "The project is excluded in config.toml, so its sessions are told nothing."
NO_ROOM = (
    "There is no room for it. `miner pin {id}` puts it first, and recall.session_start_characters makes more room."
)
VOTED_AWAY = (
    "You voted against telling it at the start. `miner acts {id}` lists that vote, and `miner undo` takes it back."
)


def brief(store: Store, project_id: int | None, folder: str = "", agent: str = clients.DEFAULT) -> dict[str, Any]:
    """The brief of a session in `folder`, by default the project's checkout, as `miner brief --json` prints it."""
    settings, folder = Settings(), folder or _folder_of(store, project_id)
    event = HookEvent(name="SessionStart", agent=agent, cwd=folder, environment=clients.named(agent).environment)
    lookup = MemoryLookup(store.conn, project_id, settings.minimum_confidence)
    is_excluded = Exclusions(settings.exclude_projects, settings.exclude_paths).covers_folder(store.conn, folder)
    told = Brief("", [], {}) if is_excluded else compose(lookup, event, settings)
    shown = {hit.memory.id for hit in told.shown}
    found = memories.find(
        store, statuses=("active", "archived"), project_id=project_id, only_global=project_id is None, detailed=False
    )
    voted_away = {memory_id for memory_id, _, vote in lookup.votes("start") if vote < 0}
    return {
        "project": projects.name_of(store, project_id) if project_id else None,
        "folder": folder,
        "text": told.text,
        "told": sorted(shown),
        "left_out": [
            {"id": m.id, "summary": m.summary, "reason": EXCLUDED if is_excluded else _reason(m, told, voted_away)}
            for m in found
            if m.confirmed and m.id not in shown
        ],
        "suggestions": sum(not memory.confirmed and memory.status == "active" for memory in found),
    }


def nearest(store: Store, folder: str) -> dict[str, Any]:
    """The brief for `folder` or, if that is in no project, for the busiest project that has one."""
    if here := folders.project_of(store.conn, folder):
        return brief(store, here, folder)
    busiest = sorted((each for each in projects.every(store) if each.memories), key=lambda each: -each.sessions)
    found = (brief(store, project.id) for project in busiest[:20])
    return next((each for each in found if each["text"]), None) or brief(store, None, folder)


def _reason(memory: Memory, told: Brief, voted_away: set[int]) -> str:
    if not memory.told:
        return memory.withheld_because
    if path := told.in_files.get(memory.id):
        return f"{path} says it already, and the agent loads that file. If you delete the line, miner tells it again."
    return (VOTED_AWAY if memory.id in voted_away else NO_ROOM).format(id=memory.id)


def _folder_of(store: Store, project_id: int | None) -> str:
    if project_id is None:
        return ""
    known = outdated.checkouts(store.conn, project_id) or folders.of_project(store.conn, project_id)
    return min(known, key=len, default="")
