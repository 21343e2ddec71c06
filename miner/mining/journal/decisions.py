"""Applies a model's decisions, trusting none: each must cite real events and pass the same gate as any memory."""

from collections.abc import Mapping, Sequence
from typing import get_args

from miner.language.clauses import own_words
from miner.language.words import terms
from miner.memory import gate
from miner.memory.actions import KEY
from miner.memory.lineage import saying_the_same
from miner.memory.link import link
from miner.memory.remember import Changes, free_uid, reinforce
from miner.memory.supersede import supersede
from miner.mining.attempts import Attempt, attempts
from miner.mining.journal.prompt import Decision
from miner.mining.offline import fixes
from miner.mining.offline.quotes import LONGEST
from miner.model import Event, Memory, Session, TriggerKind, Verdict
from miner.store import findings, memories, projects
from miner.store.connection import Store
from miner.text.normalize import clipped, one_line
from miner.text.redact import redact

# A model's confidence is not calibrated, so it stays below that of the user's own words.
SUREST = 0.9


def apply(store: Store, session: Session, shown: range, decisions: Sequence[Decision], changes: Changes) -> None:
    """`shown` holds the ids of the events that the model read. Call it in a transaction."""
    failures = {attempt.failure.id: attempt for attempt in attempts(session.events)}
    citable = {
        event.id: event
        for event in session.events
        if event.id in shown and (event.id in failures or (event.kind == "prompt" and own_words(event.text)))
    }
    verdicts = []
    for decision in decisions:
        if cited := [citable[event_id] for event_id in dict.fromkeys(decision.events) if event_id in citable]:
            decision.summary, reason = one_line(decision.summary), clipped(one_line(redact(decision.reason)), 200)
            refusal = (reason or "no lesson") if decision.action == "skip" else _refusal(decision, cited, failures)
            refusal = refusal or _write(store, session, decision, cited, failures, changes)
            verdicts += [Verdict(event.id, not refusal, "language model", refusal or reason) for event in cited]
    findings.save_verdicts(store, "model", sorted(verdicts, key=lambda verdict: verdict.stored))
    if verdicts:
        findings.mark_all_projects(store)


def _refusal(decision: Decision, cited: list[Event], failures: Mapping[int, Attempt]) -> str | None:
    if len(decision.summary) > LONGEST or not (decision.summary or decision.action == "reinforce"):
        return "its summary is empty or too long"
    if all(event.id in failures for event in cited):
        if decision.trigger != "recovery" and decision.action != "reinforce":
            return "a rule comes only from what the person said"
        if all(gate.GUARD_ERROR.search(failures[event.id].error) for event in cited):
            return "it gets around a permission or a guard"
    return gate.refusal(decision.summary)


def _write(
    store: Store,
    session: Session,
    decision: Decision,
    cited: list[Event],
    failures: Mapping[int, Attempt],
    changes: Changes,
) -> str | None:
    """Returns why the decision was dropped, if it was."""
    chunks = {
        event.id: fixes.failure_text(failures[event.id])
        if event.id in failures
        else clipped(own_words(event.text), 400)
        for event in cited
    }
    named = memories.find(store, statuses=memories.LISTED, ids=[decision.memory or 0], project_id=session.project_id)
    if decision.action == "reinforce" and not named:
        return "it names no memory of this project"
    target = named[0] if decision.action == "reinforce" else _twin(store, decision.summary, session.project_id, named)
    if target and target.status == "forgotten":
        return "you forgot this lesson"
    columns = _columns(decision, cited, failures)
    if target:
        memory_id = target.id
        changes.updated.add(memory_id)
        if (
            decision.summary
            and columns["confirmed"]
            and target.origin == "mined"
            and not (target.edited or target.pinned)
        ):
            memories.update(store, memory_id, summary=decision.summary, scribe="model")
        elif target.scribe == "offline":
            memories.update(store, memory_id, scribe="model")  # or the next rebuild would drop the new sources
    else:
        uid, at = free_uid(store, f"{cited[0].key} {decision.summary}"), cited[0].at
        memory_id = memories.insert(
            store, uid=uid, project_id=session.project_id, first_seen=at, last_seen=at, **columns
        )
        changes.new.add(memory_id)
    reinforce(store, memory_id, chunks)
    memories.update(store, memory_id, probability=min(max(decision.confidence, 0), SUREST))
    link(store, memory_id, memories.get(store, memory_id).summary)
    _set_key(store, memory_id, decision, named, projects.name_of(store, session.project_id))
    supersede(store, [memory_id])
    return None


def _twin(store: Store, summary: str, project_id: int, superseded: list[Memory]) -> Memory | None:
    same = saying_the_same(store, summary, project_id)
    return next((m for m in same if m.origin != "agent" and m.id not in {old.id for old in superseded}), None)


def _columns(decision: Decision, cited: list[Event], failures: Mapping[int, Attempt]) -> dict[str, object]:
    """A summary that shares no word with what it cites waits for the user, as does a destructive one."""
    failed = [failures[event.id] for event in cited if event.id in failures]
    evidence = [own_words(event.text) if event.kind == "prompt" else f"{event.tool} {event.command}" for event in cited]
    is_supported = bool(set(terms(decision.summary)) & set(terms(" ".join(evidence))))
    return {
        "summary": decision.summary,
        "trigger": decision.trigger if decision.trigger in get_args(TriggerKind) else "instruction",
        "origin": "mined",
        "scribe": "model",
        "probability": 0.0,
        "signature": failed[0].signature if failed else None,
        "confirmed": is_supported and not gate.is_destructive(decision.summary),
    }


def _set_key(store: Store, memory_id: int, decision: Decision, named: list[Memory], project: str) -> None:
    """Superseding is sharing a key. The key always starts with this project, so it cannot reach into another."""
    key = f"{project}:{decision.key.partition(':')[2][:100]}" if KEY.fullmatch(decision.key) else None
    if key and gate.refusal(key):
        key = None
    if decision.action == "supersede" and named and named[0].project_id is not None:
        key = named[0].key or key or f"{project}:lesson:{named[0].uid[:8]}"
        memories.update(store, named[0].id, key=key)
    if key and not memories.get(store, memory_id).key:
        memories.update(store, memory_id, key=key)
