"""The user's own Claude Code, with the login that it already has."""

import msgspec

from miner.config.settings import Scribe
from miner.mining.journal.backends import command
from miner.mining.journal.backends.base import Answer

# With a system prompt of our own, Claude Code adds about 330 tokens to a call instead of 2,150.
SYSTEM_PROMPT = "You keep a journal, and answer with JSON alone."
ADDED_TOKENS = 400


def problem(settings: Scribe) -> str | None:
    return command.problem(_as_a_command(settings))


def added_tokens(settings: Scribe) -> int:
    return ADDED_TOKENS


def ask(settings: Scribe, prompt: str) -> Answer:
    return command.ask(_as_a_command(settings), prompt)


def _as_a_command(settings: Scribe) -> Scribe:
    """No hooks, instruction files, plugins, tools or MCP servers, and no transcript of the call."""
    isolation = ("--safe-mode", "--no-session-persistence", "--tools", "", "--strict-mcp-config")
    model = ("--model", settings.model, "--effort", "low", "--system-prompt", SYSTEM_PROMPT)
    return msgspec.structs.replace(settings, command=("claude", "-p", *isolation, *model, "--output-format", "json"))
