"""Sessions: one conversation of one agent, whichever files hold it."""

from miner.store.connection import Store


def find(store: Store, agent: str, name: str, subagent: str = "") -> int | None:
    sql = "SELECT id FROM sessions WHERE agent = ? AND name = ? AND subagent = ?"
    session_id: int | None = store.value(sql, [agent, name, subagent])
    return session_id


def ensure(store: Store, agent: str, name: str, subagent: str, project_id: int, scripted: bool = False) -> int:
    """The session's id. A new one has no times until `touch` is called on it."""
    return find(store, agent, name, subagent) or store.insert(
        "sessions",
        agent=agent,
        name=name,
        subagent=subagent,
        project_id=project_id,
        scripted=scripted,
        started_at="",
        ended_at="",
    )


def touch(store: Store, session_id: int) -> None:
    """Note that the session's events changed, so that mining looks at it again."""
    store.execute(
        """UPDATE sessions SET changed = changed + 1, (started_at, ended_at) =
               (SELECT coalesce(min(at), ''), coalesce(max(at), '') FROM events WHERE session_id = :id)
           WHERE id = :id""",
        {"id": session_id},
    )


def drop_if_empty(store: Store, session_id: int) -> None:
    """A copy of another session's records is no session of its own."""
    store.execute(
        "DELETE FROM sessions WHERE id = :id AND NOT EXISTS (SELECT 1 FROM events WHERE session_id = :id)",
        {"id": session_id},
    )


def exists(store: Store, name: str) -> bool:
    return bool(store.value("SELECT 1 FROM sessions WHERE name = ?", [name]))
