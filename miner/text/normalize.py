"""Makes text safe to print, and cuts it to length."""

import re

ESCAPE_CODE = r"\x1b(?:\[[0-?]{0,32}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,512}(?:\x07|\x1b\\)|[@-_])"
CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]"


def printable(text: str) -> str:
    """The text without escape codes, control characters or lone surrogates. Newlines and tabs stay."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    text = re.sub(CONTROL, "", re.sub(ESCAPE_CODE, "", text))
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def one_line(text: str) -> str:
    """The printable text, with each run of white space as one space."""
    return " ".join(printable(text).split())


def inert(text: str) -> str:
    """The text on one line, unable to close the block, open a tag or pose as another memory."""
    return re.sub(r"(?i)\[(?=m:)", "(", re.sub(r"<(?= ?[/!?\w])(?! \w)", "&lt;", one_line(text)))


def clipped(text: str, length: int) -> str:
    """The text, cut to `length` characters at a space if there is one near, with an ellipsis where it was cut."""
    if len(text) <= length:
        return text
    space = text.rfind(" ", length * 3 // 4, length)
    return text[: space if space > 0 else length - 1].rstrip(",;:") + "…"
