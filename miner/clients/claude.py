"""Claude Code."""

from __future__ import annotations

import os
import re

from miner.clients.client import GUARD_SECONDS, RECALL_SECONDS, Client
from miner.clients.files import settings_in, text_of, upwards
from miner.system import locations
from miner.system.repository import repository_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

MANAGED = ("/etc/claude-code/CLAUDE.md", "/Library/Application Support/ClaudeCode/CLAUDE.md")
MANAGED_SETTINGS = tuple(path.replace("CLAUDE.md", "managed-settings.json") for path in MANAGED)
PROJECT_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
IMPORT = r"(?<![^\s(])@([\w~./-]{2,300})"
CODE = r"(?s)```.*?```|`[^`\n]*`"
COMMENT = r"(?ms)^ {0,3}<!--.*?-->"
PATH_SCOPED = r"---\r?\n(?:[^-\n].*\n){0,20}paths:"
NO_AUTO_MEMORY = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
MOST_FILES, MOST_IMPORT_HOPS, MEMORY_LINES, MEMORY_CHARACTERS = 50, 4, 200, 25_000
# These built-in subagents start without any instruction file.
BARE_SUBAGENTS = ("Explore", "Plan")
# Longer context is replaced with the path of a file that holds it. It is counted in UTF-16 units.
LONGEST_CONTEXT = 9900
RECALLED_TOOLS = "Bash|Read|Edit|Write|MultiEdit|NotebookEdit"


class ClaudeCode(Client):
    name, title = "claude", "Claude Code"
    folder_variable, usual_folder = "CLAUDE_CONFIG_DIR", "~/.claude"
    transcript_folders = ("projects",)
    hooks_file = "settings.json"
    hooks = (
        ("SessionStart", None, RECALL_SECONDS),
        ("SubagentStart", None, RECALL_SECONDS),
        ("UserPromptSubmit", None, RECALL_SECONDS),
        ("PreToolUse", RECALLED_TOOLS, GUARD_SECONDS),
        ("PreToolUse", f"^(?!(?:{RECALLED_TOOLS})$).*", GUARD_SECONDS),
        ("PostToolUse", "Bash", GUARD_SECONDS),
        ("PostToolUseFailure", None, GUARD_SECONDS),
        ("Stop", None, GUARD_SECONDS),
    )
    hooks_note = "They work from the next session."
    reports_failures = True
    mcp_key = "mcpServers"
    session_variable = "CLAUDE_CODE_SESSION_ID"
    skill_sign = "/"
    other_variables = (NO_AUTO_MEMORY,)

    @property
    def mcp_path(self) -> str:
        return os.path.join(locations.absolute(self.environment.get(self.folder_variable, "~")), ".claude.json")

    def has_plugin(self) -> bool:
        plugins = settings_in(self.hooks_path).get("enabledPlugins")
        return isinstance(plugins, dict) and any(is_on and name.startswith("miner@") for name, is_on in plugins.items())

    def plugin_hooks(self) -> list[str]:
        plugins = settings_in(os.path.join(self.folder, "plugins/installed_plugins.json")).get("plugins", {})
        copies = [copy for name in plugins if name.startswith("miner@") for copy in plugins[name]]
        return [text_of(f"{copy.get('installPath')}/hooks/hooks.json") for copy in copies if isinstance(copy, dict)]

    def running_sessions(self) -> set[str] | None:
        try:
            entries = [settings_in(entry.path) for entry in os.scandir(os.path.join(self.folder, "sessions"))]
        except OSError:
            return None
        return {str(entry.get("sessionId")) for entry in entries if _is_alive(entry.get("pid"))}

    def room_beside(self, context: str) -> int:
        return LONGEST_CONTEXT - len(context.encode("utf-16-le", errors="replace")) // 2

    def skills_folder(self, repository: str) -> str:
        return os.path.join(os.path.join(repository, ".claude") if repository else self.folder, "skills")

    def recorded_call(self, first: Any, record: Any, tool: str) -> tuple[str, dict[str, Any]]:
        inputs = [block["input"] for block in record["message"]["content"] if block.get("name") == tool]
        return str(record.get("gitBranch") or ""), dict(inputs[0]) if len(inputs) == 1 else {}

    def instructions(self, cwd: str, subagent_type: str) -> Iterator[tuple[str, str]]:
        if subagent_type in BARE_SUBAGENTS:
            return
        settings = self._settings(cwd)
        users_own = (*MANAGED, os.path.join(self.folder, "CLAUDE.md"))
        waiting = [(path, 0, path in users_own) for path in self._instruction_files(cwd)]
        read: set[str] = set()
        while waiting and len(read) < MOST_FILES:
            path, hops, is_users_own = waiting.pop(0)
            if (real := os.path.realpath(path)) in read or not (text := text_of(path)) or _is_excluded(path, settings):
                continue
            read.add(real)
            yield path, (text := re.sub(COMMENT, "", text))
            if hops < MOST_IMPORT_HOPS:
                imported = (os.path.realpath(os.path.join(os.path.dirname(real), name)) for name in imports(text))
                # A project's import from outside the folder is loaded only once the user has approved it.
                inside = os.path.join(os.path.realpath(cwd), "")
                waiting += [
                    (each, hops + 1, is_users_own) for each in imported if is_users_own or each.startswith(inside)
                ]
        if not subagent_type:
            yield from self._auto_memory(cwd, settings)

    def _instruction_files(self, cwd: str) -> Iterator[str]:
        own = os.path.join(self.folder, "CLAUDE.md")
        yield from (*MANAGED, own, *_rules(self.folder))
        files = [os.path.join(folder, name) for folder in upwards(cwd) for name in PROJECT_FILES]
        yield from files
        if not any(os.path.exists(path) for path in files if path != own):
            yield from (os.path.join(folder, "AGENTS.md") for folder in upwards(cwd))
        for folder in upwards(cwd):
            yield from _rules(os.path.join(folder, ".claude"))

    def _auto_memory(self, cwd: str, settings: dict[str, Any]) -> Iterator[tuple[str, str]]:
        """The start of MEMORY.md. All worktrees share that of the main checkout."""
        if settings.get("autoMemoryEnabled") is False or self.environment.get(NO_AUTO_MEMORY, "0") != "0":
            return
        repository = repository_of(cwd)
        slug = re.sub(r"[^A-Za-z0-9]", "-", repository.root if repository.kind == "git" else cwd)
        chosen = settings.get("autoMemoryDirectory")
        usual = os.path.join(self.folder, "projects", slug, "memory")
        path = os.path.join(os.path.expanduser(chosen) if isinstance(chosen, str) else usual, "MEMORY.md")
        if text := text_of(path):
            yield path, "\n".join(text[:MEMORY_CHARACTERS].split("\n")[:MEMORY_LINES])

    def _settings(self, cwd: str) -> dict[str, Any]:
        """The user's settings, overridden by the project's and the managed ones. All their exclusions count."""
        names = ("settings.json", "settings.local.json")
        paths = [
            os.path.join(folder, ".claude", name) for folder in (repository_of(cwd).worktree, cwd) for name in names
        ]
        layers = list(map(settings_in, (self.hooks_path, *paths, *MANAGED_SETTINGS)))
        excludes = (layer.get("claudeMdExcludes") for layer in layers)
        merged = {name: value for layer in layers for name, value in layer.items()}
        return merged | {
            "claudeMdExcludes": [pattern for each in excludes if isinstance(each, list) for pattern in each]
        }


def _is_alive(pid: object) -> bool:
    """A session that crashed leaves its entry behind."""
    try:
        return isinstance(pid, int) and pid > 0 and os.getpgid(pid) >= 0
    except (OSError, OverflowError):
        return False


def _rules(folder: str) -> Iterator[str]:
    """A rules file that names `paths:` in its front matter is loaded only for those, so it does not count."""
    for parent, _, names in os.walk(os.path.join(folder, "rules")):
        for path in (os.path.join(parent, name) for name in names if name.endswith(".md")):
            if not re.match(PATH_SCOPED, text_of(path)):
                yield path


def _is_excluded(path: str, settings: dict[str, Any]) -> bool:
    """A pattern with braces or parentheses is beyond fnmatch, so it counts as excluding every file."""
    if not (patterns := [each for each in settings["claudeMdExcludes"] if isinstance(each, str)]):
        return False
    from fnmatch import fnmatchcase

    return any(
        re.search(r"[{(]", pattern) or fnmatchcase(each, os.path.expanduser(pattern).replace("**/", "*"))
        for pattern in patterns
        for each in (path, os.path.realpath(path))
    )


CLIENT = ClaudeCode


def imports(text: str) -> list[str]:
    """The paths that an instruction file imports, wherever in its prose they stand."""
    return [os.path.expanduser(name.rstrip(".")) for name in re.findall(IMPORT, re.sub(CODE, "", text))]
