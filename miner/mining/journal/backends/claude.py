"""The user's own Claude Code, with the login that it already has."""

from collections.abc import Mapping

import msgspec

from miner.config.settings import Scribe
from miner.mining.journal.backends import command
from miner.mining.journal.backends.base import Answer, Destination, Request, Usage

# With a system prompt of our own, Claude Code adds about 330 tokens to a call instead of 2,150.
SYSTEM_PROMPT = "You keep a journal, and answer with JSON alone."
ADDED_TOKENS = 400


def environment(settings: Scribe, recorded: Destination | None) -> Mapping[str, str]:
    return command.environment(_as_a_command(settings), recorded)


def destination(settings: Scribe, environment: Mapping[str, str]) -> Destination:
    return command.destination(_as_a_command(settings), environment)


def added_tokens(settings: Scribe) -> int:
    return ADDED_TOKENS


def most_usage(settings: Scribe, prompt_tokens: int, answer_tokens: int) -> Usage:
    return command.with_continuations(prompt_tokens + ADDED_TOKENS, answer_tokens)


def ask(settings: Scribe, request: Request) -> Answer:
    return command.ask(_as_a_command(settings), request)


def _as_a_command(settings: Scribe) -> Scribe:
    """No hooks, instruction files, plugins, tools or MCP servers, and no transcript of the call."""
    isolation = ("--safe-mode", "--no-session-persistence", "--tools", "", "--strict-mcp-config")
    model = ("--model", settings.model, "--effort", "low", "--system-prompt", SYSTEM_PROMPT)
    return msgspec.structs.replace(settings, command=("claude", "-p", *isolation, *model, "--output-format", "json"))
