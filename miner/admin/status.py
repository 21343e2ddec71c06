"""The state of everything, for `miner status` and `miner doctor`."""

import os
from dataclasses import asdict
from typing import Any

import miner
from miner.admin import scribe
from miner.config.settings import Config
from miner.embedding import model_state
from miner.mining import stages
from miner.mining.journal import consent
from miner.store import calls, files, health, journal
from miner.store.connection import Store
from miner.system import clock, daemon_socket, locations
from miner.transcripts import discovery


def status(store: Store, config: Config) -> dict[str, Any]:
    is_ready, model = model_state(config.embedding)
    backlogs = journal.backlogs(store) if config.scribe.backend != "offline" else []
    return {
        "version": miner.__version__,
        "store": {"path": str(store.path), "bytes": store.path.stat().st_size, "format": store.format},
        "config": locations.config(),
        "logs": locations.logs(),
        "sources": [{"path": path, "exists": os.path.exists(path)} for path in discovery.configured(config.sources)],
        "daemon": daemon_state(),
        "last_pass": health.last_pass(store),
        "counts": health.counts(store),
        "funnel": stages.funnel(store),
        "model": {"ready": is_ready, "detail": model},
        "scribe": {
            "backend": config.scribe.backend,
            "today": calls.spending(store, day=clock.now()[:10])._asdict(),
            "in_all": calls.spending(store)._asdict(),
            "sessions_read": journal.sessions_read(store),
            "sessions_unread": sum(backlog.sessions for backlog in backlogs),
            "sessions_without_consent": scribe.sessions_without_consent(store) if backlogs else 0,
            "last_error": calls.last_error(store),
            "problems": scribe.problems(store, config),
            "destinations": {path: each.destination and str(each.destination) for path, each in consent.load().items()},
        },
        "problems": [asdict(problem) for problem in files.problems(store)],
    }


def daemon_state() -> dict[str, Any]:
    """Return what the daemon reports about itself. It counts as running only if it answers."""
    reply = daemon_socket.ping()
    state: dict[str, Any] = {"running": bool(reply), "faults": []} | (reply or {})
    if reply and reply.get("version") != miner.__version__:
        state["faults"].append(
            f"the daemon is version {reply.get('version')}, but miner is {miner.__version__}. "
            "Restart it, such as with `miner service install`."
        )
    return state
