"""Replaces what is surely a secret with a placeholder, in time linear in the text's length. guess.py goes further."""

from collections.abc import Iterable

from miner.text.secrets import labelled, labels, positional, shapes
from miner.text.secrets.values import Span

# Raise it when these rules find more: stores that an older version wrote are then redacted again.
VERSION = 3
PLACEHOLDER = "[REDACTED]"


def redact(text: str) -> str:
    """The text without the values that a label, a position or a provider's shape shows to be secret."""
    return replaced(text, sure(text, lowered := lower(text), labels.find(text, lowered)))


def sure(text: str, lowered: str, found: Iterable[labels.Label]) -> list[Span]:
    return [*labelled.find(text, found), *positional.find(text, lowered), *shapes.find(text)]


def lower(text: str) -> str:
    return text.replace("İ", "I").lower()  # the one letter whose lower case is longer


def replaced(text: str, spans: Iterable[Span]) -> str:
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], PLACEHOLDER]
        done = max(done, end)
    return "".join([*parts, text[done:]]) if parts else text
