"""Works out the user's acts from a memory's columns, for stores and exports that are older than the record of acts."""

import hashlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sqlite_utils import Database

# An agent's vote is written to the audit trail right after it has set `touched_at`.
AUDIT_DELAY_DAYS = 2 / 86400
MOST_VOTES = 1000
ORIGINAL = "summary probability confirmed held_because status superseded_by project_id pinned edited scoped"


def implied(memory: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The acts that lead to these columns. Only the time of the last act is known, so they all get that one."""
    if not (at := memory["touched_at"]):
        return []

    def act(kind: str, mark: object = at, when: str = at, text: str = "", vote: int = 0) -> dict[str, Any]:
        # Every machine derives the same uid. Its first digit puts a forget last among acts of the same time.
        digest = hashlib.blake2b(f"{memory['uid']} {kind} {mark}".encode(), digest_size=15).hexdigest()
        uid = f"{int(kind == 'forget')}{digest}"
        return {"uid": uid, "group_id": uid, "kind": kind, "at": when, "origin": "user", "text": text, "vote": vote}

    vote = 1 if memory["votes"] > 0 else -1
    found = [act("vote", vote * n, vote=vote) for n in range(1, min(abs(memory["votes"]), MOST_VOTES) + 1)]
    if memory["edited"]:
        found.append(act("edit", memory["summary"], text=memory["summary"]))
    if memory["origin"] == "user":
        found.append(act("add", "", memory["first_seen"], text=memory["summary"]))
    if memory["scoped"]:
        found.append(act("scope"))
    if memory["status"] == "forgotten":
        found.append(act("forget"))
    elif memory["pinned"]:
        found.append(act("pin"))
    if memory["confirmed"] and (not found or memory["origin"] == "agent"):
        found.append(act("confirm", ""))
    return found


def record(db: "Database") -> None:
    """Fill the record from a format 1 store. The audit trail tells agents' votes from the user's."""
    for memory in list(db.query("SELECT * FROM memories WHERE touched_at NOTNULL AND status != 'merged'")):
        memory_id, project_id = memory["id"], memory["project_id"]
        agents_votes, agent_was_last = db.execute(
            """SELECT coalesce(sum(iif(target LIKE '% up', 1, -1)), 0),
                      max(julianday(at) - julianday(:touched) BETWEEN 0 AND :delay)
               FROM audit WHERE operation = 'vote' AND ok AND target IN (:id || ' up', :id || ' down')""",
            {"id": memory_id, "touched": memory["touched_at"], "delay": AUDIT_DELAY_DAYS},
        ).fetchone()
        memory["votes"] -= agents_votes
        found = implied(memory)
        for guard in db.query("SELECT * FROM guards WHERE memory_id = ?", [memory_id]):
            uid, text = f"{memory['uid']}-guard", f"{guard['kind']}\n{guard['step']}\n{guard['patterns']}"
            kind, at = "guard_on" if guard["active"] else "guard_off", memory["touched_at"]
            found.append({"uid": uid, "group_id": uid, "kind": kind, "at": at, "text": text, "vote": 0})
        if agent_was_last and memory["origin"] == "mined" and all(act["kind"] == "confirm" for act in found):
            db.execute("UPDATE memories SET touched_at = NULL WHERE id = ?", [memory_id])
            continue
        db.execute("UPDATE memories SET user_votes = ? WHERE id = ?", [memory["votes"], memory_id])
        for act in found:
            where = {"memory_id": memory_id, "project_id": project_id, "origin": "user"}
            db.table("acts").insert(act | where | {"scope_id": project_id if act["kind"] == "scope" else None})
        if found:
            db.table("originals").insert({"memory_id": memory_id} | _original(memory))


def _original(memory: Mapping[str, Any]) -> dict[str, Any]:
    """The memory before its acts. Its earlier words and project were not kept."""
    state = {name: memory[name] for name in ORIGINAL.split()} | {"pinned": False, "edited": False, "scoped": False}
    if memory["origin"] == "user":
        state["status"] = "forgotten"
    elif memory["status"] == "forgotten":
        state["status"] = "active"
    if memory["origin"] == "agent":
        state["confirmed"] = False
    return state
