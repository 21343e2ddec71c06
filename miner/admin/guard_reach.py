"""Finds out whether the agents' calls really reach a guard."""

import json
import os
import subprocess

from miner.admin import install
from miner.clients import accounts
from miner.clients.client import Client
from miner.clients.hook_event import EDITING_TOOLS, PROBE
from miner.clients.hook_settings import has_hook
from miner.guards.check import Guard, is_tool

PROBE_SECONDS = 30


def hooked() -> list[Client]:
    return [client for client in accounts.in_use() if accounts.mentions_hook(client) or client.has_plugin()]


def unsupported(guard: Guard, client: Client) -> list[str]:
    """What the agent cannot do for this guard, however it is set up."""
    return [
        f"{client.title} sends no call of `{pattern}` to a hook, so the guard cannot stop that there."
        for pattern in guard.tools
        if "*" not in pattern and any(is_tool(pattern, tool) for tool in client.unhooked_tools)
    ]


def gaps(guard: Guard, client: Client) -> list[str]:
    """What keeps the calls that this guard needs from the hook, each with its fix."""
    status = install.status(client)
    has_plugin = status["plugin"] and all("--plugin-guards" in text for text in client.plugin_hooks())
    needed = _needed(guard, client)
    missing = [f"{event} {tool}".strip() for event, tool in needed if not has_hook(client, event, tool)]
    untrusted = [event for event in status["untrusted"] if event in dict(needed)]
    found = []
    if missing and not has_plugin:
        fix = "claude plugin update miner@miner" if status["plugin"] else f"miner hooks install --agent {client.name}"
        found.append(f"{client.title} has no hook on {', '.join(missing)}. Run `{fix}`.")
    if untrusted:
        found.append(f"{client.title} has not trusted miner's hooks on {', '.join(untrusted)}. {client.hooks_note}")
    if status["disabled"]:
        found.append(f"{client.title} has all hooks switched off in its settings.")
    return found


def unseen(client: Client, guard_ids: set[int]) -> list[str]:
    """Run each installed hook as the agent would, and say if it does not find the guards that are on."""
    environment = {name: value for name, value in os.environ.items() if name != "MINER_HOME"}
    found = []
    for command in sorted(install.commands(client)):
        try:
            event = json.dumps({"hook_event_name": PROBE}).encode()
            done = subprocess.run(
                command, shell=True, input=event, env=environment, capture_output=True, timeout=PROBE_SECONDS
            )
            seen = set(json.loads(done.stdout)["guards"])
        except (subprocess.TimeoutExpired, ValueError, KeyError, TypeError):
            seen = set()
        if not guard_ids <= seen:
            fix = f"miner hooks install --agent {client.name}"
            found.append(f"{client.title}'s hook `{command}` does not run, or reads another store. Run `{fix}`.")
    return found


def _needed(guard: Guard, client: Client) -> list[tuple[str, str]]:
    """Each event and tool whose hook the guard relies on, by the agent's own name for the tool."""
    tools = {"command": ["Bash"], "tool": [], "read": ["Bash", "Read", "Grep", *EDITING_TOOLS]}.get(
        guard.kind, ["Bash", *EDITING_TOOLS]
    )
    named = [each for each in guard.tools if each in ("Bash", "Read", *EDITING_TOOLS, *client.tool_names)]
    tools = tools + named + ["mcp__server__tool"] * (len(named) < len(guard.tools))
    own_names = {usual: own for own, usual in client.tool_names.items()}
    needed = [("PreToolUse", own_names.get(tool, tool)) for tool in tools if tool not in client.unhooked_tools]
    needed += [("PostToolUse", "Bash")] * bool(guard.step)
    return needed + [("UserPromptSubmit", ""), ("Stop", "")] * (guard.kind == "finish")
