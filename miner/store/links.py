"""The links from memories to people, projects, files and tools, and what they are worked out from."""

from collections.abc import Iterable
from dataclasses import dataclass

from miner.model import Entity
from miner.store.connection import Store


@dataclass(frozen=True)
class Link:
    """A row of `links`. schema.sql explains the fields."""

    entity: Entity
    given: bool = False
    edited: bool = False
    paths: tuple[str, ...] = ()
    missing_at: str | None = None


def replace(store: Store, memory_id: int, links: Iterable[Link]) -> None:
    store.execute("DELETE FROM links WHERE memory_id = ?", [memory_id])
    for link in links:
        entity = [link.entity.kind, link.entity.name]
        store.execute("INSERT OR IGNORE INTO entities (kind, name) VALUES (?, ?)", entity)
        store.execute(
            """INSERT OR IGNORE INTO links (memory_id, entity_id, given, edited, paths, missing_at)
               SELECT ?, id, ?, ?, ?, ? FROM entities WHERE kind = ? AND name = ?""",
            [memory_id, link.given, link.edited, "\n".join(link.paths), link.missing_at, *entity],
        )


def given(store: Store, memory_id: int) -> list[Entity]:
    sql = "SELECT kind, name FROM links JOIN entities ON id = entity_id WHERE memory_id = ? AND given"
    return [Entity(*row) for row in store.execute(sql, [memory_id])]


def missing_since(store: Store, memory_id: int) -> dict[str, str]:
    """Return the memory's files that have left the repository, each with the time when that was noticed."""
    sql = """SELECT name, missing_at FROM links JOIN entities ON id = entity_id
             WHERE memory_id = ? AND missing_at IS NOT NULL"""
    return dict(store.execute(sql, [memory_id]))


def summary_and_project(store: Store, memory_id: int) -> tuple[str, int | None] | None:
    row: tuple[str, int | None] | None = store.execute(
        "SELECT summary, project_id FROM memories WHERE id = ?", [memory_id]
    ).fetchone()
    return row


def teaching_prompts(store: Store, memory_id: int, limit: int) -> list[tuple[int, int]]:
    """Return the id and project of the latest prompts that the memory cites, newest first."""
    return store.execute(
        """SELECT events.id, project_id FROM sources JOIN events ON events.id = event_id
           JOIN sessions ON sessions.id = session_id
           WHERE memory_id = ? AND kind = 'prompt' ORDER BY at DESC LIMIT ?""",
        [memory_id, limit],
    ).fetchall()


def folders(store: Store, project_id: int) -> dict[str, str]:
    """Return the project's folders, each with its kind."""
    return dict(store.execute("SELECT path, kind FROM folders WHERE project_id = ?", [project_id]))


def folder_above(store: Store, path: str) -> dict[str, str]:
    """Return the outermost project folder that holds `path`, if there is one, with its kind."""
    sql = "SELECT path, kind FROM folders WHERE instr(?, path || '/') = 1 ORDER BY path LIMIT 1"
    return dict(store.execute(sql, [path]))


def project_ids(store: Store) -> list[int]:
    return [project_id for (project_id,) in store.execute("SELECT id FROM projects")]


def memory_ids(store: Store, project_id: int | None = None, after_event: int | None = None) -> set[int]:
    """Return the ids of the memories that are listed, or were forgotten and could be brought back.

    The arguments narrow them to one project, or to those with a source in a session that has gained events.
    """
    rows = store.execute(
        """SELECT id FROM memories WHERE status NOT IN ('withdrawn', 'merged')
           AND (:project IS NULL OR project_id = :project)
           AND (:after IS NULL OR id IN (
               SELECT memory_id FROM sources JOIN events ON events.id = event_id
               WHERE session_id IN (SELECT session_id FROM events WHERE id > :after)))""",
        {"project": project_id, "after": after_event},
    )
    return {memory_id for (memory_id,) in rows}


def memories_about(store: Store, name: str) -> list[int]:
    """Return the ids of the memories linked to this name, in any case.

    A file also goes by any end of its path, and a folder stands for the files in it.
    """
    rows = store.execute(
        """SELECT DISTINCT memory_id FROM links JOIN entities ON id = entity_id
           WHERE name = :name COLLATE NOCASE OR kind = 'file' AND (
               instr(lower('/' || name || '/'), lower('/' || :name || '/'))
               OR substr('/' || :name, -length(name) - 1) = '/' || name)""",
        {"name": name},
    )
    return [memory_id for (memory_id,) in rows]
