"""Codex."""

from __future__ import annotations

import json
import os
import re

from miner.clients.client import GUARD_SECONDS, RECALL_SECONDS, Client
from miner.clients.files import text_of, upwards
from miner.system.repository import repository_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# Codex loads this much of a project's instruction files in all.
PROJECT_BYTES = 32 * 1024
# Of longer context from a hook, in bytes, Codex leaves out the middle.
LONGEST_CONTEXT = 9900
# Every tool but Bash and apply_patch. The others' names are in lower case, and Codex's patterns have no look-ahead.
OTHER_TOOLS = "^([b-z]|a[^p]|ap[^p]|app[^l]).*"
# A step that ended further back than this in the transcript, without an event, is asked for again.
SEARCHED_BYTES = 16_000_000
EXIT_STATUS = rb'"exit_code": ?(-?\d+)|(?:Process exited with code|Exit code:) (-?\d+)'


class Codex(Client):
    name, title = "codex", "Codex"
    folder_variable, usual_folder = "CODEX_HOME", "~/.codex"
    transcript_folders = ("sessions", "archived_sessions")
    hooks_file = "hooks.json"
    # Any change to one of these makes the user trust it again, so add a new one instead.
    # An installed one keeps its timeout.
    hooks = (
        ("SessionStart", None, RECALL_SECONDS),
        ("SubagentStart", None, RECALL_SECONDS),
        ("UserPromptSubmit", None, RECALL_SECONDS),
        ("PreToolUse", "Bash|apply_patch", GUARD_SECONDS),
        ("PreToolUse", OTHER_TOOLS, GUARD_SECONDS),
        ("PostToolUse", "Bash", GUARD_SECONDS),
        ("Stop", None, GUARD_SECONDS),
    )
    trusts_by_position = True
    unhooked_tools = (
        "Read",
        "Grep",
        "Glob",
        "Write",
        "MultiEdit",
        "NotebookEdit",
        "WebFetch",
        "WebSearch",
        "web_search",
    )
    hooks_note = "Trust them in Codex's /hooks to use them."
    reports_failures = False
    tool_names = {"apply_patch": "Edit", "spawn_agent": "Agent", "collaborationspawn_agent": "Agent"}
    mcp_key = "mcp_servers"
    session_variable = "CODEX_THREAD_ID"
    skill_sign = "$"

    @property
    def mcp_path(self) -> str:
        return os.path.join(self.folder, "config.toml")

    def room_beside(self, context: str) -> int:
        return LONGEST_CONTEXT - len(context.encode(errors="replace"))

    def skills_folder(self, repository: str) -> str:
        return os.path.join(repository or os.path.expanduser("~"), ".agents/skills")

    def exit_status(self, transcript: str, call_id: str) -> int | None:
        try:
            with open(transcript, "rb") as file:
                file.seek(max(0, os.path.getsize(transcript) - SEARCHED_BYTES))
                lines = [line for line in file if call_id and f'"{call_id}"'.encode() in line]
        except (OSError, ValueError):
            return None
        ends = [line for line in lines if b'"item_completed"' in line] or [ln for ln in lines if b'_output"' in ln]
        found = [each for line in ends for each in re.findall(EXIT_STATUS, line)]
        statuses = [field for field, _ in found if field] or [header for _, header in found]
        return int(statuses[0]) if statuses else None

    def recorded_call(self, first: Any, record: Any, tool: str) -> tuple[str, dict[str, Any]]:
        """Codex records only the branch on which the session began."""
        payload = record["payload"]
        patch = str(payload.get("input") or "")
        if payload.get("name") != "apply_patch":  # in a script, the patch is a string literal
            patch = patch.replace("\\n", "\n").replace('\\"', '"')
        for path, change in payload.get("item", {}).get("changes", {}).items():
            added = re.sub("(?m)^", "+", change.get("content", "")) if change["type"] == "add" else ""
            patch += f"\n*** Update File: {path}\n{change.get('unified_diff') or added}"
        branch = (first["payload"].get("git") or {}).get("branch") or ""
        return branch, {"command": patch} if tool == "Edit" and patch else {}

    def is_trusted(self, event: str, position: tuple[int, int], matcher: str | None, hook: dict[str, Any]) -> bool:
        """Codex keeps a hash of each trusted hook in its config, under the hook's position."""
        import hashlib
        import tomllib

        name = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
        identity = {"event_name": name, "hooks": [{"async": False, "timeout": 600} | hook]}
        text = json.dumps(
            identity | ({"matcher": matcher} if matcher else {}),
            sort_keys=True,
            separators=(",", ":"),
            ensure_ascii=False,
        )
        try:
            states = tomllib.loads(text_of(self.mcp_path, None))["hooks"]["state"]
            paths = (self.hooks_path, os.path.join(os.path.realpath(self.folder), self.hooks_file))
            found = [states.get(f"{path}:{name}:{position[0]}:{position[1]}", {}) for path in paths]
            wanted = f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
            return any(state.get("trusted_hash") == wanted and state.get("enabled", True) for state in found)
        except (ValueError, KeyError, TypeError, AttributeError):
            return False

    def instructions(self, cwd: str, subagent_type: str) -> Iterator[tuple[str, str]]:
        """The user's file, then the project's from the repository's root down. Without git, only that of `cwd`."""
        yield (path := _file_in(self.folder)), text_of(path)
        folders = upwards(cwd)
        root = next((index for index, folder in enumerate(folders) if os.path.exists(f"{folder}/.git")), 0)
        room = self._project_bytes(folders)
        for path in map(_file_in, reversed(folders[: root + 1])):
            loaded = text_of(path).encode()[:room]
            room -= len(loaded)
            yield path, loaded.decode(errors="ignore")

    def _project_bytes(self, folders: list[str]) -> int:
        """How much of a project's files it loads: nothing in one that is marked untrusted."""
        if not re.search("untrusted|project_doc_max_bytes", text := text_of(self.mcp_path, None)):
            return PROJECT_BYTES
        import tomllib

        try:
            settings = tomllib.loads(text)
            places = {*folders, *map(os.path.realpath, folders), *(repository_of(each).root for each in folders[:1])}
            levels = [settings.get("projects", {}).get(folder, {}).get("trust_level") for folder in places]
            return 0 if "untrusted" in levels else max(int(settings.get("project_doc_max_bytes", PROJECT_BYTES)), 0)
        except (ValueError, TypeError, AttributeError):
            return 0


def _file_in(folder: str) -> str:
    override = os.path.join(folder, "AGENTS.override.md")
    return override if os.path.exists(override) else os.path.join(folder, "AGENTS.md")


CLIENT = Codex
