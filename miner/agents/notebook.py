"""The /memories folder of the memory tool: an agent's own files, and miner's memories to read. No disk is involved."""

import re
import textwrap
from collections import defaultdict
from contextlib import suppress
from urllib.parse import unquote

from miner.api import Miner, MinerError
from miner.memory import gate
from miner.memory.actions import LONGEST
from miner.store import notes, tombstones
from miner.text.normalize import inert, one_line, printable
from miner.text.redact import redact

ROOT = "/memories"
MINED = f"{ROOT}/mined"
LONGEST_PATH, LARGEST_FILE, MOST_FILES, MOST_PARTS = 200, 32_000, 200, 100


def checked(path: object) -> str:
    """Return the normalised path. Raises MinerError unless it lies under /memories."""
    if not isinstance(path, str) or len(path) > LONGEST_PATH:
        raise MinerError(f"the path must be a string of at most {LONGEST_PATH} characters.")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    escapes = ".." in unquote(unquote(path)).split("/") or "\\" in unquote(path) or not unquote(path).isprintable()
    if escapes or not path.startswith("/") or parts[:1] != [ROOT[1:]]:
        raise MinerError(f"the path must lie under {ROOT}, without .., backslashes or control characters.")
    if redact(path) != path:
        raise MinerError("the path holds a secret.")
    return "/" + "/".join(parts)


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + "/")


def files(miner: Miner) -> dict[str, str]:
    """Return the path and text of every file that the agent can see."""
    mined = defaultdict(list)
    for memory in miner.memories():
        if memory.told:
            name = re.sub(r"[^\w-]+", "-", memory.project or "global")
            mined[f"{MINED}/{name}.md"].append(f"- [m:{memory.id}] {inert(memory.summary)} ({memory.last_seen[:10]})")
    return own_files(miner) | {path: "\n".join(lines) for path, lines in mined.items()}


def own_files(miner: Miner) -> dict[str, str]:
    project_id = miner.project_id()
    return {} if miner.folder and not project_id else notes.of_project(miner.store, project_id)


def write(miner: Miner, path: str, text: str) -> None:
    """Save the file, and store each of its paragraphs as a suggestion. Call it in a transaction."""
    text, existing = printable(text), own_files(miner)
    _require_writable(path)
    if len(text) > LARGEST_FILE:
        raise MinerError(f"a file holds at most {LARGEST_FILE:,} characters, and this has {len(text):,}. Shorten it.")
    if path not in existing:
        _require_unused(path, existing)
        if len(existing) >= MOST_FILES:
            raise MinerError(f"there are {MOST_FILES} files already. Delete some.")
    if reason := gate.refusal(text):
        raise MinerError(f"not stored: {reason}.")
    if tombstones.phrase_test(miner.store)(f"{path} {text}"):
        raise MinerError("not stored: it holds words that the user purged.")
    note_id = notes.save(miner.store, miner.project_id(create=True), path, text)
    held = {summary: memory_id for memory_id, summary in notes.parts(miner.store, note_id).items()}
    memory_ids = set()
    for part in _parts(text):
        with suppress(MinerError):  # such as a memory that the user has forgotten
            memory_ids.add(held.get(part) or miner.add(part).id)
    notes.set_parts(miner.store, note_id, memory_ids)


def delete(miner: Miner, path: str) -> None:
    for each in _existing(miner, path):
        note_id = notes.find(miner.store, miner.project_id(), each)
        notes.set_parts(miner.store, note_id, set())
        notes.delete(miner.store, note_id)


def rename(miner: Miner, path: str, new_path: str) -> None:
    moved = _existing(miner, path)
    _require_writable(new_path)
    _require_unused(new_path, own_files(miner))
    if is_under(new_path, path):
        raise MinerError(f"{path} cannot be moved into itself.")
    for each in moved:
        notes.move(miner.store, miner.project_id(), each, checked(new_path + each.removeprefix(path)))


def text_to_edit(miner: Miner, path: str) -> str:
    if _existing(miner, path) != [path]:
        raise MinerError(f"{path} is a directory.")
    return own_files(miner)[path]


def _existing(miner: Miner, path: str) -> list[str]:
    _require_writable(path)
    if found := [each for each in own_files(miner) if is_under(each, path)]:
        return found
    raise MinerError(f"the path {path} does not exist.")


def _require_writable(path: str) -> None:
    if path == ROOT or is_under(path, MINED):
        raise MinerError(f"{path} is read-only. Keep your own files elsewhere under {ROOT}.")


def _require_unused(path: str, existing: dict[str, str]) -> None:
    if taken := next((each for each in existing if is_under(each, path) or is_under(path, each)), None):
        raise MinerError(f"{taken} already exists.")


def _parts(text: str) -> list[str]:
    """The file's paragraphs and list items or, if those are too many, pieces as long as a memory may be."""
    parts = [one_line(part) for part in re.split(r"\n(?:\n|[-*] )", "\n" + text)]
    parts = [part for part in parts if re.search(r"\w", part)]
    parts = parts if len(parts) <= MOST_PARTS else [one_line(text)]
    return [piece for part in parts for piece in textwrap.wrap(part, LONGEST, break_on_hyphens=False)]
