"""The HTTP API. docs/api.md describes each route."""

from typing import Annotated, Any, Literal, TypeVar

import msgspec
from flask import Blueprint, abort, request
from msgspec import Meta, Struct

from miner.api import Choice, Miner, Shown, as_json

Json = dict[str, Any]
Shape = TypeVar("Shape")


class Listing(Struct, forbid_unknown_fields=True):
    q: str = ""
    project: str = ""
    trigger: str = ""
    entity: str = ""
    status: Shown = "active"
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


class Revert(Struct, forbid_unknown_fields=True):
    wording: int | None = None


class Page(Struct, forbid_unknown_fields=True):
    project: str = ""
    limit: Annotated[int, Meta(ge=0)] = 100
    offset: Annotated[int, Meta(ge=0)] = 0
    token: str = ""


class Decision(Struct, forbid_unknown_fields=True):
    item: str
    choice: Choice
    text: str = ""
    project: str = ""
    guard: bool = False


def routes(miner: Miner) -> Blueprint:
    api = Blueprint("api", __name__)

    @api.get("/memories")
    def list_memories() -> Json:
        by = _query(Listing)
        return miner.find(by.q, by.project, by.status, by.trigger, by.entity, by.review, by.limit, by.offset)

    @api.post("/memories")
    def add() -> tuple[Json, int]:
        new = _body(New)
        return as_json(miner.add(new.text, project=new.project)), 201

    @api.get("/memories/<int:memory_id>")
    def fetch(memory_id: int) -> Json:
        return miner.details(memory_id, hidden=request.args.get("forgotten") == "true")

    @api.get("/memories/<int:memory_id>/sources/<int:index>")
    def fetch_source(memory_id: int, index: int) -> Json:
        return {"exchange": miner.source(memory_id, index)}

    @api.patch("/memories/<int:memory_id>")
    def change(memory_id: int) -> Json:
        to = _body(Change)
        return as_json(miner.change(memory_id, to.summary, to.pinned, bool(to.confirmed), bool(to.status)))

    @api.delete("/memories/<int:memory_id>")
    def forget(memory_id: int) -> Json:
        return as_json(miner.forget(memory_id))

    @api.post("/memories/<int:memory_id>/revert")
    def revert(memory_id: int) -> Json:
        return {"memories": list(map(as_json, miner.revert(memory_id, _body(Revert).wording)))}

    @api.post("/memories/<int:memory_id>/vote")
    def vote(memory_id: int) -> Json:
        return as_json(miner.vote(memory_id, _body(Vote).direction == "up"))

    @api.post("/recalls/<int:recall_id>/vote")
    def vote_on_recall(recall_id: int) -> Json:
        return miner.vote_on_recall(recall_id, _body(Vote).direction == "up").as_json()

    @api.get("/memories/<int:memory_id>/guard")
    def offer_guard(memory_id: int) -> Json:
        return {"guard": miner.guard_offer(memory_id)}

    @api.route("/memories/<int:memory_id>/guard", methods=["PUT", "DELETE"])
    def switch_guard(memory_id: int) -> Json:
        return as_json(miner.guard(memory_id, on=request.method == "PUT"))

    @api.get("/review")
    def list_review() -> Json:
        page = _query(Page)
        return miner.review(page.project, page.limit, page.offset)

    @api.post("/review")
    def decide() -> Json:
        made = _body(Decision)
        return {"act": miner.decide(made.item, made.choice, made.text, made.project, made.guard)}

    @api.get("/acts")
    def list_acts() -> Json:
        page = _query(Page)
        return {"acts": miner.acts(page.project, page.offset + page.limit)[page.offset :]}

    @api.post("/acts/<int:act_id>/undo")
    def undo(act_id: int) -> Json:
        return {"acts": miner.undo(act_id)}

    @api.get("/projects")
    def list_projects() -> Json:
        return {"projects": miner.projects()}

    @api.get("/brief")
    def show_brief() -> Json:
        return miner.brief(request.args.get("project", ""))

    @api.get("/report")
    def show_report() -> Json:
        return miner.report(request.args.get("project", ""))

    return api


def _query(shape: type[Shape]) -> Shape:
    return _shaped(request.args.to_dict(), shape)


def _body(shape: type[Shape]) -> Shape:
    return _shaped(request.get_json(), shape)


def _shaped(data: object, shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(data, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        abort(400, f"{error}.")
