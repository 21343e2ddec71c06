"""The step of `miner setup` that offers a language model, and says first what it would be sent."""

import shutil
import sys
from pathlib import Path

import click
import msgspec

from miner.cli.backfill import describe_estimate
from miner.cli.output import say
from miner.config.editing import with_backend
from miner.config.settings import load_config
from miner.mining.journal.plan import estimate
from miner.store.connection import Store
from miner.system import locations
from miner.system.files import replace_file

WHAT_IS_SENT = (
    "It is sent your prompts, a few lines of the agent's replies around them, failed commands with one line of their "
    "error, and the project's memories. Secrets are redacted first, and excluded projects are left out."
)
OFFLINE = "The scribe is offline, so nothing leaves this machine. `miner setup --scribe claude` switches."


def choose_scribe(store: Store, chosen: str | None, may_ask: bool) -> str:
    """Switch to the `chosen` backend or, without one, offer Claude Code. Returns a line that says what happened."""
    config = load_config()
    if chosen is None and config.scribe.backend != "offline":
        return f"The scribe stays {config.scribe.backend}."
    if chosen is None and not (may_ask and shutil.which("claude")):
        return OFFLINE
    text, scribe = with_backend(chosen or "claude")
    if scribe.backend != "offline":
        if chosen is None:
            say("A language model words far better memories, and miner can use your Claude Code login.", bold=True)
        say(f"{WHAT_IS_SENT}\n{describe_estimate(estimate(store, msgspec.structs.replace(config, scribe=scribe)))}")
        say(f"No day takes more than {scribe.tokens_per_day:,} tokens (scribe.tokens_per_day).")
    if chosen is None and not _agrees(f"Use Claude Code ({scribe.model})? It counts against your plan's limits."):
        return OFFLINE
    replace_file(Path(locations.config()), text.encode())
    if scribe.backend == "offline":
        return OFFLINE
    return (
        f"The scribe is {scribe.backend}. The daemon works through your history, the most recently used project "
        "first, and `miner status` shows how far it is. Without the daemon, run `miner backfill`."
    )


def _agrees(question: str) -> bool:
    try:
        return click.confirm(question, default=False)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        return False  # a script that has run out of answers
