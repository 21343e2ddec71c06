"""Writes memories as Markdown into an instruction file, between two markers and nowhere else."""

import re
from collections.abc import Iterable
from pathlib import Path

from miner.clients.claude import imports
from miner.clients.files import text_of
from miner.recall.instructions import Lines
from miner.system.errors import MinerError
from miner.system.files import replace_file
from miner.text.decoding import encoding_of
from miner.text.normalize import one_line
from miner.transfer import loading

BEGIN, END = "<!-- miner:begin -->", "<!-- miner:end -->"
HEADING = "## Learned in earlier sessions"
INLINE = re.compile(
    r"""(?P<kept>\\[\\`] | (?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`))
      | (?P<stray>`+)
      | (?P<active>(?:(?<![^\W_])\\?@ | <[!?/]) [^\s`]*? (?=[.,;:!?)"']*(?:[\s`]|$)))""",
    re.VERBOSE,
)


def render(summaries: Iterable[str]) -> str:
    return "\n".join([BEGIN, HEADING, "", *(f"- {_plain(summary)}" for summary in summaries), END])


def section_of(path: Path) -> str | None:
    """The file's marked section, or None if the file or its markers are not there."""
    text = _read(path)[0]
    span = _span(path, text)
    return text[span] if span else None


def unsaid(path: Path, summaries: Iterable[str]) -> list[str]:
    """Those that the file does not say already, outside the section, by itself or through a file that it imports."""
    text = _read(path)[0] or loading.opening(path)
    if span := _span(path, text):
        text = text[: span.start] + text[span.stop :]
    text = re.sub(r"(?s)<!--.*?-->", "", text)
    # Codex follows no import, and Claude Code one from outside the folder only once the user has approved it.
    folder = (path.parent.parent if path.parent.name == ".claude" else path.parent).resolve()
    imported = (path.parent.resolve().joinpath(name).resolve() for name in imports(text))
    inside = [each for each in imported if each.is_relative_to(folder) and each != path.resolve()]
    files = [Lines(text), *(Lines(text_of(str(each))) for each in inside if not path.name.startswith("AGENTS"))]
    return [summary for summary in summaries if not any(lines.saying(summary) for lines in files)]


def write_into(path: Path, section: str) -> None:
    """Replace the file's marked section, or append one. All other bytes stay, in the file's own encoding."""
    text, encoding, errors = _read(path)
    text = text or loading.opening(path)
    newline = "\r\n" if "\r\n" in text else "\n"
    section = section.replace("\n", newline)
    if span := _span(path, text):
        text = text[: span.start] + section + text[span.stop :]
    else:
        if text:
            text += newline if text.endswith("\n") else newline + newline
        text += section + newline
    loading.check_size(path, len(text.encode(encoding, errors)))
    replace_file(path, text.encode(encoding, errors), mode=0o644)


def _read(path: Path) -> tuple[str, str, str]:
    """The file's text, with the encoding and the error handler that give its bytes back."""
    data = path.read_bytes() if path.exists() else b""
    encoding = encoding_of(data)
    errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
    try:
        return data.decode(encoding, errors), encoding, errors
    except UnicodeDecodeError as error:
        raise MinerError(f"{path} is not a text file. It is untouched. Choose another name.") from error


def _span(path: Path, text: str) -> slice | None:
    # A marker counts only at the start of a line, so that the file's own prose may mention it.
    markers = list(re.finditer(f"(?m)^(?:{BEGIN}|{END})", text))
    if markers and [marker[0] for marker in markers] != [BEGIN, END]:
        raise MinerError(f"{path} must hold {BEGIN} and then {END} once each, or neither. It is untouched.")
    return slice(markers[0].start(), markers[1].end()) if markers else None


def _plain(summary: str) -> str:
    """Return the text on one line, with backticks around anything that an agent would interpret.

    Outside a code span, Claude Code reads @path as an order to import that file, and drops an HTML comment.
    """
    text = re.sub(r"miner:(begin|end)", r"miner \1", one_line(summary))

    def rewrite(found: re.Match[str]) -> str:
        if found["stray"]:  # it would pair up with the backticks that are added here
            return found[0].replace("`", "\\`")
        if found["active"]:
            before = " " if text.endswith(("`", "\\"), 0, found.start()) else ""
            after = " " if text.startswith("`", found.end()) else ""
            return f"{before}`{found[0]}`{after}"
        return found[0]

    return INLINE.sub(rewrite, text)
