"""Writes a routine as a skill that only the user can start. Nothing in its text may run, attach or substitute."""

import json
import re
from pathlib import Path

from miner.clients.client import Client
from miner.model import Memory
from miner.system.errors import MinerError
from miner.system.files import replace_file
from miner.text.guess import masked_strictly
from miner.text.normalize import clipped, one_line
from miner.text.redact import redact
from miner.text.terms import words
from miner.transfer.choice import check_exportable, outward_wording

NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
LONGEST_NAME = 64
MARK = "# miner wrote this skill from memory"
# Codex takes the policy from a file beside the skill, and Claude Code from its front matter.
POLICY = "policy:\n  allow_implicit_invocation: false\n"
# Claude Code runs !`command`, attaches @path, and replaces $1, $ARGUMENTS and ${CLAUDE_...}.
ACTIVE = {
    r"!(?=`)": "! ",
    r"(?<=```)!": " !",
    r"(?<![\w\\])@": r"\\@",
    r"\$(?=\d|ARGUMENTS|\{(?:CLAUDE|user_config))": "$ ",
}


def write(memory: Memory, client: Client, name: str | None, repository: Path | None) -> Path:
    """Write the skill into the repository or, without one, the user's home. Returns its path."""
    check_exportable(memory)
    name = name or _name(memory)
    if not NAME.fullmatch(name) or len(name) > LONGEST_NAME:
        raise MinerError(f'"{name}" cannot name a skill. Use up to {LONGEST_NAME} small letters, digits and hyphens.')
    path = Path(client.skills_folder(str(repository or "")), name, "SKILL.md")
    mark = f"{MARK} {memory.uid[:12]}."
    if path.parent.exists() and (not path.is_file() or mark.encode() not in path.read_bytes()):
        raise MinerError(f"{path.parent} is another skill. It is untouched. Choose a name with --name.")
    if client.name == "codex":  # first, so that the skill is never there without it
        replace_file(path.parent / "agents/openai.yaml", POLICY.encode(), mode=0o644)
    summary = _inert(outward_wording(memory))
    front = [mark, f'name: "{name}"', f"description: {json.dumps(clipped(summary, 400), ensure_ascii=False)}"]
    steps = [f"{number}. {_inert(masked_strictly(step))}" for number, step in enumerate(memory.steps, 1)]
    body = ["The user has asked for this routine.", "", summary, *(["", "Its steps:", *steps] if steps else [])]
    lines = ["---", *front, "disable-model-invocation: true", "---", "", *body, ""]
    replace_file(path, "\n".join(lines).encode(), mode=0o644)
    return path


def _name(memory: Memory) -> str:
    said = words(memory.cue.partition("\n")[0]) or words(re.sub(r"(?i)^when asked (?:to|for)", "", memory.summary))
    plain = [word for word in said if re.fullmatch(r"[a-z]{2,15}", word)]
    return "-".join(plain[:3]) if len(plain) > 1 else "-".join([*plain, "routine", str(memory.id)])


def _inert(text: str) -> str:
    text = one_line(redact(text)).replace("---", "--").replace("<", "&lt;")
    for active, harmless in ACTIVE.items():
        text = re.sub(active, harmless, text)
    return text
