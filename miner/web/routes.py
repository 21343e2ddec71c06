"""The HTTP API. docs/api.md describes each route."""

from dataclasses import asdict
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from flask import Blueprint, abort, request
from msgspec import Meta, Struct

from miner.api import Memory, Miner, MinerError
from miner.guards import switch
from miner.memory import actions, history, record, review
from miner.memory.serial import act_as_json, as_json
from miner.recall.search import search
from miner.report import build
from miner.store import acts, events, memories, projects, recalls
from miner.store.connection import transaction

Json = dict[str, Any]
Shape = TypeVar("Shape")

MOST_FOUND, MOST_EXCHANGES, MOST_RECALLS = 200, 12, 50


class Listing(Struct, forbid_unknown_fields=True):
    q: str = ""
    project: str = ""
    trigger: str = ""
    entity: str = ""
    status: Literal["active", "archived", "superseded", "all", "forgotten"] = "active"
    review: bool = False
    limit: int = 100
    offset: int = 0
    token: str = ""


class New(Struct, forbid_unknown_fields=True):
    text: str
    project: str = ""


class Change(Struct, forbid_unknown_fields=True):
    summary: str | None = None
    pinned: bool | None = None
    confirmed: Literal[True] | None = None
    status: Literal["active"] | None = None


class Vote(Struct, forbid_unknown_fields=True):
    direction: Literal["up", "down"]


class Page(Struct, forbid_unknown_fields=True):
    project: str = ""
    limit: Annotated[int, Meta(ge=0)] = 100
    token: str = ""


class Decision(Struct, forbid_unknown_fields=True):
    item: str
    choice: review.Choice
    text: str = ""
    project: str = ""


def routes(miner: Miner) -> Blueprint:
    api, store = Blueprint("api", __name__), miner.store

    @api.get("/memories")
    def list_memories() -> Json:
        wanted = _shaped(request.args.to_dict(), Listing)
        found = _find(miner, wanted)
        page = [memory.id for memory in found[max(wanted.offset, 0) :][: max(wanted.limit, 0)]]
        return {"total": len(found), "memories": [as_json(memories.get(store, memory_id)) for memory_id in page]}

    @api.post("/memories")
    def add() -> tuple[Json, int]:
        new = _body(New)
        with transaction(store):
            project_id = projects.resolve_if_given(store, new.project, create=True)
            return as_json(actions.add(store, new.text, project_id, "agent")), 201

    @api.get("/memories/<int:memory_id>")
    def fetch(memory_id: int) -> Json:
        return _detail(miner, _get(miner, memory_id, forgotten=request.args.get("forgotten") == "true"))

    @api.patch("/memories/<int:memory_id>")
    def change(memory_id: int) -> Json:
        wanted = _body(Change)
        with record.together(store):
            if wanted.status:
                actions.unforget(store, memory_id)
            memory = _get(miner, memory_id)
            if wanted.summary is not None:
                memory = actions.edit(store, memory.id, wanted.summary)
            if wanted.pinned is not None:
                memory = actions.pin(store, memory.id, wanted.pinned)
            return as_json(actions.confirm(store, memory.id) if wanted.confirmed else memory)

    @api.delete("/memories/<int:memory_id>")
    def forget(memory_id: int) -> Json:
        return as_json(actions.forget(store, _get(miner, memory_id).id))

    @api.post("/memories/<int:memory_id>/vote")
    def vote(memory_id: int) -> Json:
        return as_json(miner.vote(_get(miner, memory_id).id, _body(Vote).direction == "up"))

    @api.post("/recalls/<int:recall_id>/vote")
    def vote_on_recall(recall_id: int) -> Json:
        return actions.vote_on_recall(store, recall_id, _body(Vote).direction == "up").as_json()

    @api.get("/memories/<int:memory_id>/guard")
    def offer_guard(memory_id: int) -> Json:
        return {"guard": switch.offer_as_json(store, _get(miner, memory_id))}

    @api.get("/review")
    def list_review() -> Json:
        wanted = _shaped(request.args.to_dict(), Page)
        items = review.queue(store, projects.resolve_if_given(store, wanted.project))
        return {"total": len(items), "items": [review.item_as_json(store, item) for item in items[: wanted.limit]]}

    @api.post("/review")
    def decide() -> Json:
        wanted = _body(Decision)
        project_id = projects.resolve_if_given(store, wanted.project)
        return {"act": review.decide(store, wanted.item, wanted.choice, wanted.text, project_id)}

    @api.get("/acts")
    def list_acts() -> Json:
        wanted = _shaped(request.args.to_dict(), Page)
        project_id = projects.resolve_if_given(store, wanted.project)
        standing = [act for act in acts.by_user(store) if not act.undone_at and project_id in (None, act.project_id)]
        return {"acts": [act_as_json(store, act) for act in standing[::-1][: wanted.limit]]}

    @api.post("/acts/<int:act_id>/undo")
    def undo(act_id: int) -> Json:
        return {"acts": [act_as_json(store, act) for act in record.undo(store, act_id)]}

    @api.get("/projects")
    def list_projects() -> Json:
        return {"projects": [asdict(project) for project in projects.every(store)]}

    @api.get("/report")
    def show_report() -> Json:
        return build.build(store, projects.resolve_if_given(store, request.args.get("project")))

    return api


def _find(miner: Miner, wanted: Listing) -> list[Memory]:
    project_id = projects.resolve_if_given(miner.store, wanted.project)
    found = memories.find(
        miner.store,
        statuses=memories.LISTED if wanted.status == "all" else [wanted.status],
        project_id=project_id,
        trigger=wanted.trigger or None,
        entity=wanted.entity or None,
        detailed=False,
    )
    if wanted.q.strip():
        passed = {memory.id: memory for memory in found}
        matches = search(miner.store, miner.meaning, wanted.q, project_id, project_id is None, MOST_FOUND)
        ranked = [match.memory.id for match in matches]
        # Search leaves superseded and forgotten memories out, so their wording has to find them.
        by_wording = memories.matching(miner.store, wanted.q, project_id)
        found = [passed[memory_id] for memory_id in dict.fromkeys([*ranked, *by_wording]) if memory_id in passed]
    if wanted.review:
        # Suggestions come first, and then the least confident memories.
        unseen = [
            memory for memory in found if not memory.touched_at or (not memory.confirmed and memory.user_votes >= 0)
        ]
        return sorted(unseen, key=lambda memory: (memory.confirmed, memory.confidence))
    return found


def _detail(miner: Miner, memory: Memory) -> Json:
    store, detail, quoted = miner.store, as_json(memory), review.quoted_source(memory)
    for source, entry in zip(memory.sources, detail["sources"], strict=True):
        entry["quoted"] = source == quoted
        if source == quoted or source in memory.sources[-MOST_EXCHANGES:]:
            around = events.exchange(store, source.event_id)
            entry["exchange"] = [asdict(event) | {"cited": event.id == source.event_id} for event in around]
    return detail | {
        "history": [as_json(each) for each in history.chain(store, memory.id) if each.status != "merged"],
        "recalls": [recall.as_json() for recall in recalls.latest(store, MOST_RECALLS, memory.id)],
        "acts": [act_as_json(store, act) for act in reversed(acts.of_memory(store, memory.id))],
    }


def _get(miner: Miner, memory_id: int, forgotten: bool = False) -> Memory:
    try:
        if forgotten and (memory := memories.get(miner.store, memory_id)).status == "forgotten":
            return memory
        return miner.get(memory_id)
    except MinerError as error:
        abort(404, str(error))


def _body(shape: type[Shape]) -> Shape:
    return _shaped(request.get_json(), shape)


def _shaped(data: object, shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(data, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        abort(400, f"{error}.")
