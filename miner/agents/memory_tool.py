"""The Anthropic SDK's memory tool, backed by the store. Needs the `anthropic` extra."""

import os
import threading
from collections.abc import Callable
from typing import Any

from anthropic.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool

from miner.agents import notebook
from miner.agents.audit import audited
from miner.agents.notebook import ROOT, checked, is_under
from miner.api import Miner, MinerError
from miner.store.connection import transaction
from miner.store.faults import EXPECTED, explain

LONGEST_VIEW = 16_000
COMMANDS = ("view", "create", "str_replace", "insert", "delete", "rename")


class MemoryTool(BetaAbstractMemoryTool):
    """The model's /memories folder for one project, or without `project`, for all.

    The SDK does not validate a command, so any of its fields may be missing or of the wrong type.
    """

    def __init__(self, project: str | os.PathLike[str] | None = None) -> None:
        super().__init__()
        self._miner = Miner(project)
        self._lock = threading.Lock()

    def close(self) -> None:
        self._miner.close()

    def execute(self, command: Any) -> Any:
        if (name := getattr(command, "command", None)) in COMMANDS:
            return super().execute(command)
        return self._run(str(name), command, _unknown)

    def view(self, command: Any) -> str:
        return self._run("view", command, _view)

    def create(self, command: Any) -> str:
        return self._run("create", command, _create)

    def str_replace(self, command: Any) -> str:
        return self._run("str_replace", command, _replace)

    def insert(self, command: Any) -> str:
        return self._run("insert", command, _insert)

    def delete(self, command: Any) -> str:
        return self._run("delete", command, _delete)

    def rename(self, command: Any) -> str:
        return self._run("rename", command, _rename)

    def _run(self, name: str, command: Any, operation: Callable[[Miner, dict[str, Any]], str]) -> str:
        fields = dict(command)
        target = " -> ".join(str(fields[key]) for key in ("path", "old_path", "new_path") if fields.get(key))

        def act() -> str:
            with transaction(self._miner.store):
                return operation(self._miner, fields)

        try:
            with self._lock:
                return audited(self._miner, "memory tool", name, target, act, lambda reply: reply.partition("\n")[0])
        except EXPECTED as error:
            raise ToolError(f"Error: {explain(error)}") from error


def _unknown(miner: Miner, fields: dict[str, Any]) -> str:
    raise MinerError(f"the command must be one of {', '.join(COMMANDS)}.")


def _view(miner: Miner, fields: dict[str, Any]) -> str:
    path, files = checked(fields.get("path")), notebook.files(miner)
    if path in files:
        return f"The content of {path}, with line numbers:\n" + _numbered(files[path], fields.get("view_range"))
    sizes = {ROOT: 0} if path == ROOT else {}
    for each in sorted(each for each in files if is_under(each, path)):
        parts = each.removeprefix(path).split("/")
        for entry in {path + "/".join(parts[:depth]) for depth in (1, 2, 3)}:
            sizes[entry] = sizes.get(entry, 0) + len(files[each].encode())
    if not sizes:
        raise MinerError(f"the path {path} does not exist.")
    listing = [f"{size}B\t{entry}{'' if entry in files else '/'}" for entry, size in sorted(sizes.items())]
    return "\n".join([f"The files and directories up to 2 levels deep in {path}:", *listing])


def _create(miner: Miner, fields: dict[str, Any]) -> str:
    path = checked(fields.get("path"))
    notebook.write(miner, path, _string(fields, "file_text"))
    return f"File created successfully at: {path}"


def _replace(miner: Miner, fields: dict[str, Any]) -> str:
    path = checked(fields.get("path"))
    text, old = notebook.text_to_edit(miner, path), _string(fields, "old_str")
    if (count := text.count(old) if old else 0) != 1:
        raise MinerError(
            f"nothing was replaced: old_str must appear exactly once in {path}, and appears {count} times."
        )
    edited = text.replace(old, "" if fields.get("new_str") is None else _string(fields, "new_str"))
    notebook.write(miner, path, edited)
    line = text[: text.index(old)].count("\n") + 1
    return "The memory file has been edited.\n" + _numbered(edited, [max(line - 2, 1), line + 2])


def _insert(miner: Miner, fields: dict[str, Any]) -> str:
    path, after = checked(fields.get("path")), fields.get("insert_line")
    lines = _lines(notebook.text_to_edit(miner, path))
    if type(after) is not int or not 0 <= after <= len(lines):
        raise MinerError(f"insert_line must be a number from 0 to {len(lines)}.")
    lines.insert(after, _string(fields, "insert_text").removesuffix("\n"))
    notebook.write(miner, path, "\n".join(lines) + "\n")
    return f"The file {path} has been edited."


def _delete(miner: Miner, fields: dict[str, Any]) -> str:
    notebook.delete(miner, path := checked(fields.get("path")))
    return f"Successfully deleted {path}"


def _rename(miner: Miner, fields: dict[str, Any]) -> str:
    old, new = checked(fields.get("old_path")), checked(fields.get("new_path"))
    notebook.rename(miner, old, new)
    return f"Successfully renamed {old} to {new}"


def _string(fields: dict[str, Any], name: str) -> str:
    if not isinstance(value := fields.get(name), str):
        raise MinerError(f"{name} must be given, as a string.")
    return value


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _numbered(text: str, span: Any) -> str:
    lines = _lines(text)
    span = [1, -1] if span is None else span
    if not (isinstance(span, list) and [*map(type, span)] == [int, int]) or not 1 <= span[0] <= max(len(lines), 1):
        raise MinerError(f"view_range must be [first, last], within lines 1 to {len(lines)}; -1 is the last line.")
    first, last = span[0], len(lines) if span[1] == -1 else span[1]
    if last < first and lines:
        raise MinerError("view_range ends before it starts.")
    shown = "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines[first - 1 : last], first))
    if len(shown) > LONGEST_VIEW:
        return f"{shown[:LONGEST_VIEW]}\n[Cut. The file has {len(lines)} lines: ask for the rest with view_range.]"
    return shown
