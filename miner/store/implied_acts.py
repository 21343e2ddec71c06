"""Works out the user's acts from a memory's columns, for stores and exports that are older than the record of acts."""

import hashlib
from collections.abc import Mapping
from typing import Any

from miner.store import acts, guards
from miner.store.acts import Act, Kind
from miner.store.connection import Store

# An agent's vote is written to the audit trail right after it has set `touched_at`.
AUDIT_DELAY_DAYS = 2 / 86400
MOST_VOTES = 1000


def implied(memory: Mapping[str, Any], memory_id: int, project_id: int | None) -> list[Act]:
    """The acts that lead to these columns. Only the time of the last act is known, so they all get that one."""
    if not (at := memory["touched_at"]):
        return []

    def act(kind: Kind, mark: object = at, when: str = at, **fields: Any) -> Act:
        # Every machine derives the same uid. Its first digit puts a forget last among acts of the same time.
        digest = hashlib.blake2b(f"{memory['uid']} {kind} {mark}".encode(), digest_size=15).hexdigest()
        uid = f"{int(kind == 'forget')}{digest}"
        return Act(uid, uid, memory_id, kind, when, project_id=project_id, **fields)

    vote = 1 if memory["votes"] > 0 else -1
    found = [act("vote", vote * n, vote=vote) for n in range(1, min(abs(memory["votes"]), MOST_VOTES) + 1)]
    if memory["edited"]:
        found.append(act("edit", memory["summary"], text=memory["summary"]))
    if memory["origin"] == "user":
        found.append(act("add", "", memory["first_seen"], text=memory["summary"]))
    if memory["scoped"]:
        found.append(act("scope", scope_id=project_id))
    if memory["status"] == "forgotten":
        found.append(act("forget"))
    elif memory["pinned"]:
        found.append(act("pin"))
    if memory["confirmed"] and (not found or memory["origin"] == "agent"):
        found.append(act("confirm", ""))
    return found


def implied_original(memory: Mapping[str, Any]) -> dict[str, Any]:
    """How the memory differed before those acts. Its earlier words and project were not kept."""
    state: dict[str, Any] = {"pinned": False, "edited": False, "scoped": False}
    if memory["origin"] == "user":
        state["status"] = "forgotten"
    elif memory["status"] == "forgotten":
        state["status"] = "active"
    if memory["origin"] == "agent":
        state["confirmed"] = False
    return state


def record_format_1(store: Store) -> None:
    """Fill the record from a format 1 store. The audit trail tells agents' votes from the user's."""
    for memory in list(store.query("SELECT * FROM memories WHERE touched_at NOTNULL AND status != 'merged'")):
        memory_id, project_id = memory["id"], memory["project_id"]
        agents_votes, agent_was_last = store.execute(
            """SELECT coalesce(sum(iif(target LIKE '% up', 1, -1)), 0),
                      max(julianday(at) - julianday(:touched) BETWEEN 0 AND :delay)
               FROM audit WHERE operation = 'vote' AND ok AND target IN (:id || ' up', :id || ' down')""",
            {"id": memory_id, "touched": memory["touched_at"], "delay": AUDIT_DELAY_DAYS},
        ).fetchone()
        memory["votes"] -= agents_votes
        found = implied(memory, memory_id, project_id)
        if guard := guards.get(store, memory_id):
            uid, kind = f"{memory['uid']}-guard", guard.act_kind
            found.append(Act(uid, uid, memory_id, kind, memory["touched_at"], "user", project_id, guard.as_text()))
        if agent_was_last and memory["origin"] == "mined" and all(act.kind == "confirm" for act in found):
            store.execute("UPDATE memories SET touched_at = NULL WHERE id = ?", [memory_id])
            continue
        store.execute("UPDATE memories SET user_votes = ? WHERE id = ?", [memory["votes"], memory_id])
        for act in found:
            acts.insert(store, act)
        if found:
            acts.save_original(store, memory_id, implied_original(memory))
