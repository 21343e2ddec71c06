"""Finds the text that a call puts into files, commit messages and pull requests, and the text that it replaces."""

from __future__ import annotations

import os
import re

from miner.clients.files import text_of
from miner.guards import files, inline_code, programs
from miner.guards.walk import LONGEST_FED, Run, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

# The places that are no files.
COMMIT, PULL_REQUEST = "@commit", "@pr"
PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
MOST_COPIES = 50
SUBSTITUTION = r"(?<![A-Za-z])s([^\w\s\\])((?:\\.|(?!\1)[^\\])*)\1((?:\\.|(?!\1)[^\\])*)\1"
INSERTION = r"(?s)\s*(?:\d+|\$|/(?:\\.|[^/\\])*/)\s*[aic]\b\\?(.*)"


class Addition:
    """`new` takes the place of `old`. With None, it takes the place of all that the file holds now."""

    def __init__(self, place: str, new: str, old: str | None = "", run: Run | None = None) -> None:
        self.place, self.new, self.old, self.run = place, new, old, run

    def adds(self, text: str) -> bool:
        """Whether the place will hold the text more often than before. In a message, case does not matter."""
        if self.place in (COMMIT, PULL_REQUEST):
            return _count(text.lower(), self.new.lower()) > 0
        count = _count(text, self.new)
        return count > 0 and count > _count(text, text_of(self.place, None) if self.old is None else self.old)


class InCode(Addition):
    """Code that writes a file may name a text in order to remove it, so it counts only if the file lacks that text."""

    def adds(self, text: str) -> bool:
        return super().adds(text) and text not in text_of(self.place, None)


def of_tool(tool: str, given: dict[str, Any], paths: list[str], cwd: str) -> list[Addition]:
    found = []
    edits = _objects(given.get("edits")) or [given]
    for path in paths[:1]:
        if whole := _joined([given], "content", "new_source"):
            found.append(Addition(path, whole, None if "content" in given else _cell(path, given)))
        else:
            new, old = _joined(edits, "new_string", "newText"), _joined(edits, "old_string", "oldText")
            found.append(Addition(path, new, old))
    action = tool.rpartition("__")[2].lower().replace("_", "").replace("-", "")
    if not tool.startswith("mcp__") or action.startswith(("get", "list", "search")):
        return found
    if "pullrequest" in action or "mergerequest" in action:
        found.append(Addition(PULL_REQUEST, _joined([given], "title", "body", "description")))
    pushed = _objects(given.get("files"))
    found += [Addition(resolve(str(each.get("path")), cwd), _joined([each], "content"), None) for each in pushed]
    is_commit = "commit" in action or paths or pushed
    message = _joined([given], "commit_title", "commit_message", *(["message"] if is_commit else []))
    return [*found, Addition(COMMIT, message)]


def of_patch(patch: str, folder: str, run: Run | None = None) -> list[Addition]:
    """One for each file of a patch, in Codex's format or as a unified diff."""
    changes: dict[str, tuple[list[str], list[str]]] = {}
    added: list[str] = []
    removed: list[str] = []
    is_unified = "*** Begin Patch" not in patch
    for line in patch.split("\n"):
        name = ""
        if line.startswith(PATCH_HEADERS):
            name = line.partition(": ")[2].strip()
        elif is_unified and line.startswith(("+++ ", "--- ")):
            name = line[4:].partition("\t")[0].strip()
            name = name[2:] if name.startswith(("a/", "b/")) else name
        elif line.startswith(("+", "-")):
            (added if line[0] == "+" else removed).append(line[1:])
        if name and name != "/dev/null":
            added, removed = changes.setdefault(resolve(name, folder), ([], []))
    return [Addition(path, "\n".join(new), "\n".join(old), run) for path, (new, old) in changes.items()]


def of_patching(run: Run, earlier: Sequence[Addition] = ()) -> list[Addition]:
    """A patch that cannot be read still changes some file."""
    command = run.command
    if command.has("--check", "--dry-run", "--cached", "--abort", "--help"):
        return []
    if command.has("--stat", "--numstat", "--summary") and not command.has("--apply"):
        return []
    named = command.arguments[1:] + command.values("-i", "--input") + run.step.inputs
    texts = [_held(path, earlier) for path in files.paths_of(named, run.folder) + run.fed_files]
    folder = resolve(os.path.join(".", *command.given("-d", "--directory")), run.folder)
    found = of_patch("\n".join([*run.words, run.fed, *texts]), folder, run)
    if run.program == "patch" and command.arguments:  # it changes that file, whichever the patch names
        found = [Addition(resolve(command.arguments[0], folder), each.new, each.old, run) for each in found]
    if command.has("-R", "--reverse"):
        found = [Addition(each.place, each.old or "", each.new, run) for each in found]
    return found or [Addition(os.path.join(folder, files.UNNAMED), "", run=run)]


def of_commands(runs: list[Run]) -> list[Addition]:
    found: list[Addition] = []
    for run in runs:
        targets = [] if run.launcher else files.paths_of(run.step.outputs, run.shell_folder)
        appends = run.step.appends
        if run.program == "tee":
            targets, appends = files.written(run), appends or run.command.has("-a", "--append")
        if targets and (text := run.printed + "".join(_staged(path, run, found) for path in run.printed_files)):
            found += [Addition(path, text, "" if appends else None, run) for path in targets]
        if run.program in ("cp", "install", "mv", "rsync"):
            found += _moved(run, found)
        if run.code:
            found += [InCode(path, inline_code.without_sought(run.code), run=run) for path in files.written(run)]
        if run.program in ("sed", "perl"):
            found += [Addition(path, *_substituted(run), run) for path in files.written(run)]
        if run.is_patching:
            found += of_patching(run, found)
        if run.program in ("git", "gh", "glab") and (place := _message_place(run)):
            found.append(Addition(place, _message(run, found), run=run))
    return found


def _moved(run: Run, earlier: list[Addition]) -> list[Addition]:
    found = []
    for source, target in files.copies(run.command)[:MOST_COPIES]:
        source, target = resolve(source, run.folder), resolve(target, run.folder)
        own = [Addition(target, each.new, each.old, run) for each in earlier if each.place == source][-MOST_COPIES:]
        if not os.path.isdir(target) and not os.path.isfile(os.path.dirname(target)):
            found += own or [Addition(target, _staged(source, run, []), None, run)]
    return found


def _staged(path: str, run: Run, earlier: list[Addition]) -> str:
    """The text that waits in a file to be put in place. What a project's file already holds is not new."""
    is_new = files.is_disposable(path, run.folder) or any(each.place == path for each in earlier)
    return _held(path, earlier) if is_new else ""


def _held(path: str, earlier: Sequence[Addition]) -> str:
    """The text of a file, which the same line may have written."""
    return "\n".join(each.new for each in earlier if each.place == path)[:LONGEST_FED] or text_of(path)


def _message_place(run: Run) -> str:
    command = run.command
    if command.name in programs.COMMITTERS:
        return COMMIT
    writes = {"create", "new", "edit", "update", "comment", "note", "review", "merge"} & {*command.arguments[1:2]}
    is_api = command.name == "gh api" and command.has("-f", "--body-file", "--field", "--raw-field", "--input")
    is_pull_request = (command.name in ("gh pr", "glab mr") and writes) or (is_api and "/pulls" in " ".join(run.words))
    return PULL_REQUEST if is_pull_request else ""


def _message(run: Run, earlier: list[Addition]) -> str:
    """The message, also from a file."""
    command = run.command
    texts = command.values("--message", "-m", "--trailer", "--title", "--body")
    texts += [word for at, word in enumerate(command.arguments) if run.program != "git" and at in command.maybe_values]
    paths = files.paths_of([*command.values("-F", "--file", "--body-file"), *run.step.inputs], run.folder)
    return "\n".join([*texts, *(_held(path, earlier) for path in paths + run.fed_files), run.fed])


def _substituted(run: Run) -> tuple[str, str]:
    """What the script of sed or perl puts in, and what it takes out."""
    scripts = run.command.values("-e", "--expression") or [word for word in run.command.arguments if word][:1]
    pairs = [(found[3], found[2]) for script in scripts for found in re.finditer(SUBSTITUTION, script[:10_000])]
    pairs += [(found[1], "") for script in scripts if (found := re.match(INSERTION, script))]
    new, old = ("\n".join(pair[side] for pair in pairs).replace("\\n", "\n").replace("\\", "") for side in (0, 1))
    return new, old


def _cell(path: str, given: dict[str, Any]) -> str:
    """The source of the notebook's cell that an edit replaces."""
    import json

    try:
        cells = json.loads(text_of(path, None))["cells"] if given.get("edit_mode") != "insert" else []
        return "".join(text for cell in cells if cell.get("id") == given.get("cell_id") for text in cell["source"])
    except (ValueError, LookupError, TypeError, AttributeError):
        return ""


def _count(text: str, within: str) -> int:
    """How often the text occurs, other than inside a longer word: `any` is not in `anyOf`. But `ghp_` starts a word."""
    count, at = 0, within.find(text)
    while at >= 0:
        before, after = within[max(at - 2, 0) : at], within[at + len(text) : at + len(text) + 1]
        goes_back = _is_one_word(before[-1:] + text[0]) and before not in ("\\n", "\\t")
        count += not (goes_back or (_is_one_word(text[-1] + after) and text[-1] != "_"))
        at = within.find(text, at + len(text))
    return count


def _is_one_word(pair: str) -> bool:
    return len(pair) == 2 and pair.isascii() and pair.replace("_", "a").isalnum()


def _objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _joined(objects: list[dict[str, Any]], *names: str) -> str:
    return "\n".join(each[name] for each in objects for name in names if isinstance(each.get(name), str))
