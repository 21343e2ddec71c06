"""Writes memories as Markdown into an instruction file, between two markers and nowhere else."""

import json
import re
from pathlib import Path

from miner.recall.block import inert
from miner.store.recallable import MemoryRow
from miner.system.errors import MinerError
from miner.system.files import replace_file

BEGIN, END = "<!-- miner:begin -->", "<!-- miner:end -->"
HEADING = "## Learned in earlier sessions"


def render(memories: list[MemoryRow]) -> str:
    return "\n".join([BEGIN, HEADING, "", *(f"- {_plain(memory.summary)} [m:{memory.id}]" for memory in memories), END])


def write_into(path: Path, section: str) -> None:
    """Replace the file's marked section, or append one. All other bytes stay, in the file's own encoding."""
    data = path.read_bytes() if path.exists() else b""
    encoding = json.detect_encoding(data)
    errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
    try:
        text = data.decode(encoding, errors)
    except UnicodeDecodeError as error:
        raise MinerError(f"{path} is not a text file. It is untouched.") from error
    newline = "\r\n" if "\r\n" in text else "\n"
    section = section.replace("\n", newline)
    # Only at the start of a line, so that the file's own prose may mention them.
    markers = list(re.finditer(f"(?m)^(?:{BEGIN}|{END})", text))
    if not markers:
        gap = newline * (2 - text.endswith("\n")) if text else ""
        text += gap + section + newline
    elif [marker[0] for marker in markers] == [BEGIN, END]:
        text = text[: markers[0].start()] + section + text[markers[1].end() :]
    else:
        raise MinerError(f"{path} must hold {BEGIN} and then {END} once each, or neither. It is untouched.")
    replace_file(path, text.encode(encoding, errors), mode=0o644)


def _plain(summary: str) -> str:
    """Outside code, Claude Code reads @path as an order to import that file."""
    text = inert(summary).replace("-->", "--&gt;").replace("miner:", "miner&#58;")
    return re.sub(r"`[^`]*`|(?<!\w)(@)", lambda found: "&#64;" if found[1] else found[0], text)
