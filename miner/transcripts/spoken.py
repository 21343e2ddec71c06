"""Tells what the person typed from what Claude Code, its hooks and its hosts write in the person's name."""

import re

from miner.model import PASTE_FENCE, Via
from miner.transcripts.brief import without_recalls

INJECTED = (
    r"system-reminder|system[_-]instruction|ide_\w{1,40}|user-prompt-submit-hook|local-command-\w{1,10}"
    r"|(?:task|agent)-notification|teammate-message"
)
WRAPPER = re.compile(rf"<({INJECTED})(?: [^<>]{{0,500}})?>")
PASTE_TAG = re.compile(r"\n?</?pasted_content\b[^<>\n]{0,100}>\n?")
IMAGE = re.compile(r"\[Image(?: #\d{1,4}|: source: [^\]\n]{1,300})\] ?")
# A program's tag has a hyphen or an underscore, and is closed. A person may start with "<div>" or "<my-button> is".
MACHINE_TEXT = re.compile(
    rf"<(?:{INJECTED})"
    r"|<([a-z]{1,20}[-_][a-z_-]{1,40})[\s>](?s:.*?)</\1>"
    r"|Caveat: The messages below|This session is being continued|Implement the following plan:|\{\"task_id\""
    r"|\w{0,20}Stop hook feedback|Operation stopped by hook|Base directory for this skill:|Tool loaded\.$"
)
NOTICE = ("<task-notification", "<agent-notification", "<teammate-message")
INTERRUPT = "[Request interrupted"
REJECTION = "The user doesn't want to"
REASON = re.compile(r"the user said:|reason for the rejection:")


def spoken(text: str) -> tuple[str, Via] | None:
    """The person's own words in a user message and how they came, or None if it has none."""
    if text.lstrip().startswith(NOTICE):  # a program's advice follows the block
        return None
    text = _unwrapped(without_recalls(text)).strip()
    if text.startswith("<command-"):
        arguments = _between(text, "<command-args>", "</command-args>")
        name = _between(text, "<command-name>", "</command-name>")
        return (f"/{name.lstrip('/')} {_fenced(arguments)}", "command") if arguments else None
    text = _fenced(text)
    if not text or text.startswith(INTERRUPT) or MACHINE_TEXT.match(text):
        return None
    return text, "typed"


def rejection_words(result: str) -> str:
    """What the person said when they refused a tool call."""
    if not (reason := REASON.search(result, 0, 1000)):
        return ""
    words = _unwrapped(result[reason.end() :]).partition("\n\nNote: The user's next")[0]
    return "" if words.lstrip().startswith("The user wants to clarify") else _fenced(words)


def _unwrapped(text: str) -> str:
    """Remove the injected blocks. A tag that never closes stays, since the person is then writing about it."""
    kept, position, unclosed = [], 0, set[str]()
    for opening in WRAPPER.finditer(text):
        if opening.start() < position or opening[1] in unclosed or len(unclosed) > 10:
            continue
        closing = f"</{opening[1]}>"
        if (end := text.find(closing, opening.end())) < 0:
            unclosed.add(opening[1])
        else:
            kept.append(text[position : opening.start()])
            position = end + len(closing)
    return "".join([*kept, text[position:]])


def _fenced(text: str) -> str:
    """Put pasted blocks between code fences. Fences inside them are removed, as they would end the block early."""
    parts = PASTE_TAG.split(IMAGE.sub("", text) or text)
    parts[1::2] = [f"\n{PASTE_FENCE}\n{paste.replace(PASTE_FENCE, '')}\n{PASTE_FENCE}\n" for paste in parts[1::2]]
    return "".join(parts).strip()


def _between(text: str, opening: str, closing: str) -> str:
    return text.partition(opening)[2].partition(closing)[0].strip()
