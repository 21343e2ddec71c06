"""Tells which stored sessions the config excludes. They were stored before it did."""

from collections.abc import Callable
from functools import cache

from miner.config.settings import Sources
from miner.store import sessions
from miner.store.connection import Store
from miner.store.exclusions import Exclusions

NAMED = "SELECT id FROM sessions WHERE name = :name"
# Where a session's own folders are unknown, as when its transcript was gone before an upgrade, its project's count.
FOLDERS = f"""SELECT path FROM workplaces WHERE session_id IN ({NAMED})
              UNION SELECT path FROM folders JOIN sessions USING (project_id) WHERE name = :name
                    AND (kind = 'git' OR NOT EXISTS (SELECT 1 FROM workplaces WHERE session_id = sessions.id))"""
TRANSCRIPTS = f"""SELECT DISTINCT path FROM events JOIN sightings ON event_id = events.id
                  JOIN files ON files.id = file_id WHERE session_id IN ({NAMED})"""
TOUCHED = f"SELECT DISTINCT paths FROM events WHERE paths != '' AND session_id IN ({NAMED})"


def session_test(store: Store, sources: Sources, by_touched_files: bool = False) -> Callable[[str], bool]:
    """A function that tells whether the session with this name ran, or is kept, in an excluded place."""
    if not (sources.exclude_projects or sources.exclude_paths):
        return lambda name: False
    exclusions = Exclusions(sources.exclude_projects, sources.exclude_paths)
    covers_folder = cache(lambda folder: exclusions.covers_folder(store.conn, folder))

    @cache
    def is_excluded(name: str) -> bool:
        def paths(sql: str) -> list[str]:
            return [path for (lines,) in store.execute(sql, {"name": name}) for path in lines.split("\n")]

        return (
            sessions.is_excluded(store, name)
            or any(map(covers_folder, paths(FOLDERS)))
            or any(map(exclusions.covers_path, paths(TRANSCRIPTS) + (paths(TOUCHED) if by_touched_files else [])))
        )

    return is_excluded
