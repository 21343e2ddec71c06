"""What miner needs to know about an agent. Nothing here may be slow to import, since the hook uses it."""

from __future__ import annotations

import os

from miner.system import locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

# A call goes ahead when its hook is late, so a hook that decides guards gets time for a busy machine.
RECALL_SECONDS, GUARD_SECONDS = 5, 60


class Client:
    """An agent's folders, hooks, instruction files and MCP settings."""

    name: str
    title: str
    # The variable that moves the agent's config folder, and where that is without it.
    folder_variable: str
    usual_folder: str
    # The folders of transcripts, and the file of hooks, inside the config folder.
    transcript_folders: tuple[str, ...]
    hooks_file: str
    # Each of miner's hooks: its event, a pattern for the tools that it is limited to, and its timeout in seconds.
    hooks: tuple[tuple[str, str | None, int], ...]
    # Whether it knows a hook by its position in the file, so that a hook which moves loses the user's trust.
    trusts_by_position = False
    # Tools that a guard may name, but whose calls this agent never sends to a hook.
    unhooked_tools: tuple[str, ...] = ()
    # What the person should know once the hooks are installed.
    hooks_note: str
    # Whether a failed command has an event of its own. If not, any output may be a failure.
    reports_failures: bool
    # Maps its names for tools in hook events to Claude Code's, which miner uses for every agent.
    tool_names: dict[str, str] = {}
    # The key of the table of MCP servers in `mcp_path`.
    mcp_key: str
    # What the user types before a skill's name.
    skill_sign: str
    # The variable in which a command that the agent runs finds the id of its session.
    session_variable: str
    # The variables, besides `folder_variable`, that change which instruction files it loads.
    other_variables: tuple[str, ...] = ()

    def __init__(self, environment: Mapping[str, str]) -> None:
        names = (self.folder_variable, *self.other_variables)
        self.environment = {name: environment[name] for name in names if environment.get(name)}
        self.folder = locations.absolute(self.environment.get(self.folder_variable, self.usual_folder))
        self.hooks_path = os.path.join(self.folder, self.hooks_file)

    def in_folder(self, folder: str) -> Client:
        """The same agent with another config folder."""
        is_usual = folder == locations.absolute(self.usual_folder)
        return type(self)({} if is_usual else {self.folder_variable: folder})

    @property
    def mcp_path(self) -> str:
        """The JSON or TOML file that lists the user's MCP servers."""
        raise NotImplementedError

    def instructions(self, cwd: str, subagent_type: str) -> Iterable[tuple[str, str]]:
        """The path and the loaded text of each instruction file that the agent, or this subagent, gets in `cwd`."""
        raise NotImplementedError

    def room_beside(self, context: str) -> int:
        """How much more a hook could add before the agent would cut it. Negative if it would cut this already."""
        raise NotImplementedError

    def skills_folder(self, repository: str) -> str:
        """Where a repository's skills are or, without one, the user's."""
        raise NotImplementedError

    def exit_status(self, transcript: str, call_id: str) -> int | None:
        """How a command ended according to the transcript, for an agent whose hook events do not say."""
        return None

    def recorded_call(self, first: Any, record: Any, tool: str) -> tuple[str, dict[str, Any]]:
        """A past call's branch and input, from its record and its transcript's first. The input may be empty."""
        raise NotImplementedError

    def is_trusted(self, event: str, position: tuple[int, int], matcher: str | None, hook: dict[str, Any]) -> bool:
        """Whether the agent will run this hook. `position` is that of its group, and its own in the group."""
        return True

    def running_sessions(self) -> set[str] | None:
        """The ids of the sessions that are open on this machine, or None if the agent keeps no list of them."""
        return None

    def plugin_hooks(self) -> list[str]:
        """The text of each installed copy of the plugin's hooks file."""
        return []

    def has_plugin(self) -> bool:
        """Whether miner's plugin is switched on, which brings the hooks and the MCP server with it."""
        return False
