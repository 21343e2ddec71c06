"""Describes why a memory was recalled, for the hook's notice and the log of recalls."""

REASONS = {
    "start": "session start",
    "prompt": "the prompt",
    "file": "the file",
    "command": "the command",
    "failure": "the failure",
    "guard": "a guard",
}


def reason(kind: str, matched: str) -> str:
    """Why a memory surfaced."""
    return f"{REASONS.get(kind, kind)}: {matched}" if matched else REASONS.get(kind, kind)
