"""Checks each thing that miner depends on, and says how to fix what is wrong."""

import os
import shlex
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from miner import clients
from miner.admin import guard_reach, install, mcp_registration, scribe, service
from miner.admin.lookalikes import lookalikes
from miner.admin.status import daemon_state
from miner.clients import accounts
from miner.clients.client import Client
from miner.config.settings import Config, load_config
from miner.embedding import model_state
from miner.embedding.backends import why_it_does_not_load
from miner.guards import definition, history, switch
from miner.guards.check import Guard
from miner.mining.journal.backends.base import Unavailable
from miner.store import guards, health, memories
from miner.store.faults import DAMAGED, EXPECTED, explain
from miner.store.opening import open_store
from miner.system import locations
from miner.system.errors import MinerError
from miner.transcripts import discovery
from miner.transfer.stale import stale_files

Level = Literal["ok", "warning", "error"]
Result = tuple[Level, str]

LOW_DISK_BYTES = 200_000_000
MOST_PAIRS = 10


@dataclass(frozen=True)
class Finding:
    """The result of one check. An error stops miner from working, and a warning only limits it."""

    check: str
    level: Level
    detail: str


def examine(make_a_call: bool = False) -> list[Finding]:
    try:
        config = load_config()
        findings = [
            Finding("config", "ok", locations.config() if os.path.exists(locations.config()) else "the defaults")
        ]
    except MinerError as error:
        config, findings = Config(), [Finding("config", "error", str(error))]
    agents = [client for client in accounts.in_use() if install.is_wanted(client, config)]
    checks: dict[str, Callable[[], Result]] = {
        "sqlite": _sqlite,
        "store": _store,
        "disk": _disk,
        "transcripts": lambda: _transcripts(config),
        "model": lambda: _model(config),
        "scribe": lambda: _scribe(config, make_a_call),
        "daemon": _daemon,
        "service": _service,
        "hooks": lambda: _hooks(agents),
        "guards": _guards,
        "mcp": lambda: _mcp(agents),
        "projects": _projects,
        "exports": lambda: _exports(config),
    }
    for name, check in checks.items():
        try:
            findings.append(Finding(name, *check()))
        except EXPECTED as error:
            findings.append(Finding(name, "error", explain(error)))
    return findings


def _sqlite() -> Result:
    if sqlite3.sqlite_version_info < (3, 35) or not health.has_full_text_search():
        return "error", f"{sqlite3.sqlite_version}: miner needs 3.35 or later, with FTS5. Use another build of Python."
    return "ok", f"{sqlite3.sqlite_version}, with FTS5"


def _store() -> Result:
    with closing(open_store(locations.database())) as store:
        if found := health.damage(store, thorough=True):
            return "error", f"{store.path}: {found}: {DAMAGED}"
        health.try_writing(store)
        skipped = health.counts(store)["skipped_lines"]
    if skipped:
        return (
            "warning",
            f"sound, but {skipped:,} of the transcripts' lines could not be read. `miner status` lists them.",
        )
    return "ok", f"{store.path} passes the integrity check"


def _disk() -> Result:
    free = shutil.disk_usage(locations.home()).free
    if free > LOW_DISK_BYTES:
        return "ok", f"{free / 1e6:,.0f} MB free"
    return "warning", f"only {free / 1e6:,.0f} MB free. Make room, or mining will stop."


def _transcripts(config: Config) -> Result:
    folders = discovery.configured(config.sources)
    scanned = discovery.scan(folders)
    unreadable = {found.path: "Permission denied" for found in scanned.files if not os.access(found.path, os.R_OK)}
    if faults := scanned.faults | unreadable:
        return "warning", f"{len(faults):,} cannot be read, such as {min(faults)}: {faults[min(faults)]}"
    if not scanned.files:
        return "warning", f"none in {', '.join(folders)}. Set CLAUDE_CONFIG_DIR, or sources.paths in the config."
    return "ok", f"{len(scanned.files):,} found"


def _model(config: Config) -> Result:
    is_ready, detail = model_state(config.embedding)
    if is_ready and (problem := why_it_does_not_load(config.embedding)):
        return "warning", f"{problem}. miner works on text alone."
    return "ok" if is_ready or config.embedding.backend == "none" else "warning", detail


def _scribe(config: Config, make_a_call: bool) -> Result:
    if config.scribe.backend == "offline":
        return "ok", "offline. `miner setup --scribe claude` lets a language model word the memories."
    try:
        scribe.check_destinations(config)
    except Unavailable as error:
        return "warning", f"{error}. Until that changes, only the offline scribe works."
    with closing(open_store(locations.database())) as store:
        if make_a_call and (problem := scribe.try_a_call(store, config)):
            return "error", f"A test call failed: {problem}."
        if problems := scribe.problems(store, config):
            return "warning", " ".join(problems) + ("" if make_a_call else " `miner doctor --call` tries a tiny call.")
    return "ok", f"{config.scribe.backend}. " + (
        "It answered a test call." if make_a_call else "`--call` tries a tiny call."
    )


def _daemon() -> Result:
    daemon = daemon_state()
    if not daemon["running"]:
        return "warning", "not running. Start it with `miner service install` or `miner run`."
    return (
        ("warning", " ".join(daemon["faults"])) if daemon["faults"] else ("ok", f"running as process {daemon['pid']}")
    )


def _service() -> Result:
    state = service.state()
    if state.active:
        return "ok", state.path
    return "warning", f"{'not active' if state.installed else 'not installed'}. Run `miner service install`."


def _hooks(agents: list[Client]) -> Result:
    complaints = []
    for client in agents:
        hooks = install.status(client)
        if hooks["problems"] or not (hooks["installed"] or hooks["plugin"]):
            option = "" if client.name == clients.DEFAULT else f" --agent {client.name}"
            problems = "; ".join(hooks["problems"]) or "not installed"
            complaints.append(f"{_label(client)}: {problems}. Run `{_prefix(client)}miner hooks install{option}`.")
        if hooks["untrusted"]:
            events = ", ".join(hooks["untrusted"])
            complaints.append(f"{_label(client)}: has not trusted miner's hooks on {events}. {client.hooks_note}")
    return ("warning", " ".join(complaints)) if complaints else ("ok", ", ".join(each.hooks_path for each in agents))


def _guards() -> Result:
    """Check each guard as `miner guard on` does, and that the installed hooks get its calls."""
    complaints, unmatched, agents = [], [], guard_reach.hooked()
    with closing(open_store(locations.database())) as store:
        rows = [row for row in guards.every(store) if row["active"]]
        for row in rows:
            guard = Guard(row["id"], row["summary"], row["kind"], row["patterns"], row["step"])
            memory = memories.get(store, guard.memory_id)
            try:
                definition.check_again(guard, switch.folders_of(store, memory))
            except MinerError as error:
                complaints.append(f"Guard {guard.memory_id}: {error}")
            if not history.try_out(store, guard, memory.project_id).stopped:
                unmatched.append(str(guard.memory_id))
            for client in agents:
                complaints += guard_reach.unsupported(guard, client) + guard_reach.gaps(guard, client)
    if not rows:
        return "ok", "none is on"
    complaints += [line for client in agents for line in guard_reach.unseen(client, {row["id"] for row in rows})]
    if not agents:
        complaints.append("No agent has miner's hooks, so no guard acts. Run `miner hooks install`.")
    note = f" Nothing in your stored history matches guard {', '.join(unmatched)}." if unmatched else ""
    if complaints:
        return "warning", " ".join(dict.fromkeys(complaints)) + note
    return "ok", f"{len(rows)} on, and the hooks get their calls.{note}"


def _mcp(agents: list[Client]) -> Result:
    complaints = [
        f"{_label(client)}: {problem}. Run `{_prefix(client)}miner setup`."
        for client in agents
        if not client.has_plugin() and (problem := mcp_registration.problem(client))
    ]
    return ("warning", " ".join(complaints)) if complaints else ("ok", ", ".join(map(_label, agents)))


def _label(client: Client) -> str:
    return f"{client.title} in {client.folder}" if _prefix(client) else client.title


def _prefix(client: Client) -> str:
    """Return the variable assignment that makes a command act on this config folder, if it needs one."""
    is_current = client.folder == clients.named(client.name).folder
    return "" if is_current else f"{client.folder_variable}={shlex.quote(client.folder)} "


def _exports(config: Config) -> Result:
    with closing(open_store(locations.database())) as store:
        stale = stale_files(store, config.recall.minimum_confidence)
    complaints = [
        f"{path} is out of date ({problem}). Run `miner export {_export_arguments(path)}`."
        for path, problem in stale.items()
    ]
    return ("warning", " ".join(complaints)) if complaints else ("ok", "no instruction file has fallen behind")


def _export_arguments(path: str) -> str:
    return shlex.quote(path) if path.lower().endswith(".md") else f"--format markdown {shlex.quote(path)}"


def _projects() -> Result:
    with closing(open_store(locations.database())) as store:
        pairs = lookalikes(store)
    if not pairs:
        return "ok", "no two look like one repository"
    named = "; ".join(f'"{first}" and "{second}"' for first, second in pairs[:MOST_PAIRS])
    more = f", and {len(pairs) - MOST_PAIRS} more" if len(pairs) > MOST_PAIRS else ""
    return "warning", f"these look like one project: {named}{more}. If so, `miner project merge OLD NEW` joins them."
