"""Replaces secrets in text with a placeholder, in time linear in the text's length."""

from miner.text.secrets import labelled, positional, shapes

# Raise it whenever a rule changes: stores that an older version wrote are then redacted again.
VERSION = 3
PLACEHOLDER = "[REDACTED]"


def redact(text: str) -> str:
    """The text with each key, token and password replaced. Commit hashes and UUIDs stay, unless they are labelled."""
    lowered = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    parts, done = [], 0
    for start, end in sorted([*labelled.find(text, lowered), *positional.find(text, lowered), *shapes.find(text)]):
        if start >= done:
            parts += [text[done:start], PLACEHOLDER]
        done = max(done, end)
    return "".join([*parts, text[done:]]) if parts else text
