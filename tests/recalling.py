"""Fixtures for recall: memories made to order, and an agent that sends hook events."""

import json
import re
import subprocess
import time
import uuid
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

import miner
from miner.agents.hook import respond
from miner.clients.hook_event import read
from miner.config.settings import Config, Embedding
from miner.daemon.responder import Responder
from miner.embedding import load_embedder
from miner.memory import actions, record
from miner.memory.derive import derive
from miner.model import Event, Hold
from miner.store import ages, lessons, projects, transfer
from miner.store.connection import transaction
from miner.store.lessons import Revision
from miner.text.failures import signature
from miner.transcripts import discovery
from miner.transcripts.ingest import ingest as ingest_files

SHOP = "/home/me/shop"
SEEN = "2026-03-01T09:00:00.000Z"


def came_up(store, memory_id, sessions, last_seen, project_id):
    """Cite a prompt in each of that many sessions, a quarter of an hour apart."""
    for number in range(sessions):
        at = datetime.fromisoformat(last_seen) - timedelta(minutes=15 * number)
        event = Event("prompt", f"{at:%Y-%m-%dT%H:%M:%S}.000Z", "again", key=uuid.uuid4().hex)
        session = ("claude", event.key, "", project_id or projects.ensure(store, SHOP))
        lessons.cite(store, memory_id, {transfer.ensure_event(store, event, session, "", 0): "again"})


@pytest.fixture
def remember(store):
    """Stores a memory as mining would have, and returns its id. It `cites` the events that hold those words."""

    def insert(summary, project=SHOP, error=None, cites=(), *, sessions=1, last_seen=SEEN, **more):
        state = {name: more.pop(name, None) for name in ("status", "pinned", "created_at")}
        hold = Hold.NONE if more.pop("confirmed", True) else Hold.UNREVIEWED
        usual = {"author": "model", "trigger": "recovery" if error else "correction", "probability": 0.8, "hold": hold}
        usual["kind"] = "fix" if (usual | more)["trigger"] == "recovery" else "rule"
        with transaction(store):
            project_id = projects.ensure(store, str(project)) if project else None
            about = {"project_id": project_id, "signature": error and signature(error), "said_at": last_seen}
            revision = Revision(text=summary, **usual | about | more)
            memory_id = lessons.write(store, revision, seed=uuid.uuid4().hex)
            for text in cites:
                found = store.execute("SELECT id FROM events WHERE text LIKE :like", {"like": f"%{text}%"})
                lessons.cite(store, memory_id, {event_id: text for (event_id,) in found})
            if sessions > 1 and not cites:
                came_up(store, memory_id, sessions, last_seen, project_id)
            if state["created_at"]:
                store.execute("UPDATE memories SET created_at = ? WHERE id = ?", [state["created_at"], memory_id])
            if state["status"] == "archived":
                ages.save(store, memory_id, ages.Age("ephemeral", 0, 0.25, "", True))
            if state["status"] == "superseded":
                lessons.write(store, replace(revision, state="retired"), memory_id)
            derive(store)
            if revision.author == "user":
                record.perform(store, memory_id, "add", text=summary)
            if state["pinned"]:
                actions.pin(store, memory_id)
            if state["status"] == "forgotten":
                actions.forget(store, memory_id)
        return memory_id

    return insert


@pytest.fixture
def ingest(store):
    """Stores the transcripts' events, and mines nothing."""
    return lambda: ingest_files(store, Config(), discovery.configured(Config().sources))


class Agent:
    """One session. Each step returns the ids that the hook tagged; `output` and `text` hold its whole answer."""

    def __init__(self, answer, cwd=SHOP, **fields):
        self.answer = answer
        self.fields = {"session_id": str(uuid.uuid4()), "cwd": str(cwd), "transcript_path": ""} | fields

    def send(self, name, **fields):
        self.output = self.answer(self.fields | {"hook_event_name": name} | fields)
        specific = self.output.get("hookSpecificOutput", {})
        self.denied = specific.get("permissionDecision") == "deny"
        self.text = specific.get("additionalContext") or specific.get("permissionDecisionReason", "")
        return [int(found) for found in re.findall(r"\[m:(\d+)\]", self.text)]

    def starts(self, source="startup"):
        return self.send("SessionStart", source=source)

    def hears(self, prompt):
        return self.send("UserPromptSubmit", prompt=prompt)

    def opens(self, path, tool="Read"):
        return self.send("PreToolUse", tool_name=tool, tool_input={"file_path": f"{self.fields['cwd']}/{path}"})

    def runs(self, command, **fields):
        return self.send("PreToolUse", tool_name="Bash", tool_input={"command": command}, **fields)

    def fails(self, command, error):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return self.send("PostToolUseFailure", **call, error=f"Exit code 1\n{error}")

    def sees(self, command, output):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return self.send("PostToolUse", **call, tool_response={"stdout": output, "stderr": ""})


def by_text(event, agent="claude"):
    """The hook's answer with the daemon down."""
    return respond(json.dumps(event).encode(), agent)


def by_process(event):
    done = subprocess.run(["miner-hook"], input=json.dumps(event), capture_output=True, text=True, check=True)
    return json.loads(done.stdout or "{}")


@pytest.fixture
def model():
    assert load_embedder(Embedding(), download=True)


@pytest.fixture
def by_meaning(model):
    """The daemon's answer, without its socket."""
    responder = Responder(Config())

    def answer(event):
        request = {"hook_event": vars(parsed := read(event)), "version": miner.__version__, "until": time.time() + 60}
        return responder.answer(request)["output"] if parsed.kind else {}

    return answer


@pytest.fixture(params=["by text", "by meaning"])
def either(request):
    """For what must hold with the daemon down and up."""
    return by_text if request.param == "by text" else request.getfixturevalue("by_meaning")


@pytest.fixture
def agent():
    return Agent(by_text)
