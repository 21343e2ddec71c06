"""Removes e-mail addresses and phone numbers."""

import re

from miner.text import redact

_EMAIL = r"(?<![\w.+%-])(?!git@)[\w.+%'-]{1,64}+@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}\b(?!:[\w/~])"
_PHONE = (
    r"(?<![\w.:/#=+-])(?!\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d{4}|\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d))"
    r"(?:\+\d(?:[ ().-]{0,2}\d){7,14}|\(\d{2,5}\) ?\d{3,5}[ .-]?\d{3,4}|\d{3}-\d{4}|(?:1-)?\d{2,4}([ .-])\d{3,4}\1\d{4}"
    r"|0\d{1,4}(?:[ ./-]?\d){7,9}|\d{10,11})(?![\w-]|\.\d)"
)


def without_contacts(text: str) -> str:
    """The text without e-mail addresses and phone numbers."""
    return re.sub(_PHONE, redact.PLACEHOLDER, re.sub(_EMAIL, redact.PLACEHOLDER, text) if "@" in text else text)
