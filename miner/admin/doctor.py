"""Checks each thing that miner depends on, and says how to fix what is wrong."""

import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from miner.admin import install, service
from miner.admin.status import daemon_state
from miner.config.settings import Config, load_config
from miner.embedding import model_state
from miner.store import health
from miner.store.faults import DAMAGED, EXPECTED, explain
from miner.store.opening import open_store
from miner.system import locations
from miner.system.errors import MinerError
from miner.transcripts import discovery

Level = Literal["ok", "warning", "error"]
Verdict = tuple[Level, str]

LOW_DISK_BYTES = 200_000_000


@dataclass(frozen=True)
class Finding:
    """An error stops miner from working. With a warning, it works but does less than it could."""

    check: str
    level: Level
    detail: str


def examine() -> list[Finding]:
    try:
        config = load_config()
        findings = [
            Finding("config", "ok", locations.config() if os.path.exists(locations.config()) else "the defaults")
        ]
    except MinerError as error:
        config, findings = Config(), [Finding("config", "error", str(error))]
    checks: dict[str, Callable[[], Verdict]] = {
        "sqlite": _sqlite,
        "store": _store,
        "disk": _disk,
        "transcripts": lambda: _transcripts(config),
        "model": lambda: _model(config),
        "scribe": lambda: _scribe(config),
        "daemon": _daemon,
        "service": _service,
        "hooks": _hooks,
    }
    for name, check in checks.items():
        try:
            findings.append(Finding(name, *check()))
        except EXPECTED as error:
            findings.append(Finding(name, "error", explain(error)))
    return findings


def _sqlite() -> Verdict:
    if sqlite3.sqlite_version_info < (3, 35) or not health.has_full_text_search():
        return "error", f"{sqlite3.sqlite_version}: miner needs 3.35 or later, with FTS5. Use another build of Python."
    return "ok", f"{sqlite3.sqlite_version}, with FTS5"


def _store() -> Verdict:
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


def _disk() -> Verdict:
    free = shutil.disk_usage(locations.home()).free
    return "ok" if free > LOW_DISK_BYTES else "warning", f"{free / 1e6:,.0f} MB free"


def _transcripts(config: Config) -> Verdict:
    folders = discovery.configured(config.sources)
    scanned = discovery.scan(folders)
    unreadable = {found.path: "Permission denied" for found in scanned.files if not os.access(found.path, os.R_OK)}
    if faults := scanned.faults | unreadable:
        return "warning", f"{len(faults):,} cannot be read, such as {min(faults)}: {faults[min(faults)]}"
    if not scanned.files:
        return "warning", f"none in {', '.join(folders)}. Set CLAUDE_CONFIG_DIR, or sources.paths in the config."
    return "ok", f"{len(scanned.files):,} found"


def _model(config: Config) -> Verdict:
    is_ready, detail = model_state(config.embedding)
    return "ok" if is_ready or config.embedding.backend == "none" else "warning", detail


def _scribe(config: Config) -> Verdict:
    scribe = config.scribe
    if scribe.backend == "anthropic" and not os.environ.get(scribe.api_key_env):
        return "warning", f"{scribe.api_key_env} is not set here, so only the offline scribe can work."
    if scribe.backend == "command" and not shutil.which(scribe.command[0]):
        return "warning", f"{scribe.command[0]} is not on the PATH, so only the offline scribe can work."
    return "ok", scribe.backend


def _daemon() -> Verdict:
    daemon = daemon_state()
    if not daemon["running"]:
        return "warning", "not running. Start it with `miner service install` or `miner run`."
    return (
        ("warning", " ".join(daemon["faults"])) if daemon["faults"] else ("ok", f"running as process {daemon['pid']}")
    )


def _service() -> Verdict:
    state = service.state()
    if state.active:
        return "ok", state.path
    return "warning", f"{'not active' if state.installed else 'not installed'}. Run `miner service install`."


def _hooks() -> Verdict:
    hooks = install.status("claude")
    if not hooks["installed"] or hooks["problems"]:
        return "warning", f"{'; '.join(hooks['problems']) or 'not installed'}. Run `miner hooks install`."
    return "ok", hooks["path"]
