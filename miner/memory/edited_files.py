"""Works out which files the agent was changing when the person taught it a lesson."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile

from miner.clients.hook_event import EDITING_TOOLS
from miner.model import Event
from miner.store import events, links
from miner.store.connection import Store
from miner.system.repository import repository_of

# Each link can make the hook speak, so a lesson gets few.
FILES_PER_PROMPT, FILES_PER_MEMORY = 3, 5
LATEST_PROMPTS = 20
# An edit that is more events than this away from the prompt is part of other work.
REACH = 30
NESTED_WORKTREE = re.compile(r"^(?:\.claude/worktrees|\.worktrees|\.conductor)/[^/]+/")


def edited_files(store: Store, memory_id: int) -> list[str]:
    """Return their paths inside the project: those that most of the memory's prompts share, then the latest."""
    counts, occasions = Counter[str](), 0
    for event_id, project_id in links.teaching_prompts(store, memory_id, LATEST_PROMPTS):
        if paths := _around(events.exchange(store, event_id, REACH, REACH), event_id):
            folders, transcript = links.folders(store, project_id), events.location(store, event_id)[0]
            inside = [name for path in paths if (name := path_in_project(path, folders, transcript))]
            counts.update(list(dict.fromkeys(inside))[:FILES_PER_PROMPT])
            occasions += bool(inside)
    # A lesson that came up on other files each time, such as "run the tests", is not about any of them.
    return [name for name, count in counts.most_common(FILES_PER_MEMORY) if 2 * count >= occasions]


def path_in_project(path: str, folders: dict[str, str], transcript: str = "") -> str:
    """Return the file's path inside its checkout, which is the same in every worktree, or "" if it lies outside.

    `folders` holds the project's folders, each with its kind.
    """
    if not os.path.isabs(path := os.path.normpath(path)):
        return "" if path.startswith(("..", "~")) else path
    repository = repository_of(os.path.dirname(path))
    if repository.kind == "git" and repository.root in folders:
        folders = {repository.worktree: "git"}
        path = os.path.realpath(path)
    if not (root := min((folder for folder in folders if path.startswith(folder + "/")), key=len, default="")):
        return ""
    inside = path.removeprefix(root + "/")
    if folders[root] != "workspaces":
        return NESTED_WORKTREE.sub("", inside)
    # A worktree that is gone may have had a slash in its name. Claude Code names the transcript's folder after it.
    parts, slug = inside.split("/"), os.path.basename(os.path.dirname(transcript))
    depth = 2 if re.sub(r"[^A-Za-z0-9]", "-", "/".join([root, *parts[:2]])) == slug else 1
    return "/".join(parts[depth:])


def _around(nearby: list[Event], event_id: int) -> list[str]:
    """Return the files edited in the turns before and after the prompt, the likeliest to be meant first."""
    middle = next(index for index, event in enumerate(nearby) if event.id == event_id)
    refused, before, after = _edited([nearby[middle]]), _in_turn(nearby[:middle][::-1]), _in_turn(nearby[middle + 1 :])
    # If the agent went back to a file after the prompt, the prompt was about that file.
    if surest := [*refused, *(path for path in before if path in after)]:
        return list(dict.fromkeys(surest))
    return [*before[:1], *after, *before[1:]]


def _in_turn(steps: list[Event]) -> list[str]:
    return _edited(takewhile(lambda event: event.kind != "prompt", steps))


def _edited(steps: Iterable[Event]) -> list[str]:
    return list(dict.fromkeys(path for event in steps if event.tool in EDITING_TOOLS for path in event.paths))
