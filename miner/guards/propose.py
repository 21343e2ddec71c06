"""Derives a guard from the wording of a rule, if a program could check that rule."""

import re
from collections.abc import Iterator
from shutil import which

from miner.guards.check import Guard
from miner.language.entities import entities
from miner.store.guards import GuardKind
from miner.text.terms import STOP_WORDS

# Programs that are recognised outside backticks.
_PROGRAMS = """
black bun bunx cargo conda curl deno docker docker-compose eslint flake8 gh git gofmt gradle grep helm jest kubectl mise
mvn mypy node npm npx pip pip3 pipenv pnpm poetry prettier pytest python rm ruff sed terraform tox tsc uv vitest wget
yarn
"""
PROGRAMS = frozenset(_PROGRAMS.split())
ALSO_WORDS = frozenset(["go", "make", "just"])
_ENDS = "again always anymore anywhere command commands directly ever first locally unless without yourself"
ENDS_A_COMMAND = STOP_WORDS | frozenset(_ENDS.split())

FORBIDS = re.compile(
    r"(?i)\b(?:never|don['’]?t|do not|(?:must|should)(?: not|n['’]t)|avoid|stop|instead of|rather than|nunca|não)\b"
    r"|(?:[,(]|\band|\bbut) ?not\b|\buse [^\s,]{1,40}(?: here)? not\b|不要|禁止|别"
)
CLAUSE_END = re.compile(
    r"`[^`]*`|([.;:,!)](?:\s|$)|\s[-–—]\s|[。；，]|\b(?:because|but|unless|use|instead|before|after)\b)"
)
VERB = re.compile(r"(?i) ?(?:ever )?(?:(?:use|using|run|running|call|invoke|do|usar|with)\b|使?用)? ?(?:plain |bare )?")
EDITS = re.compile(r"(?i)(?:(?:manually|directly) |hand[- ])?(?:edit|modif|chang|touch|writ|overwrit|delet|alter)")
READS = re.compile(r"(?i)(?:read|open|print|access)")
PUSH_TO = re.compile(r"(?i)(?:commit or )?push\w*(?: \w+){0,2}? (?:to|on|onto) (?:the |origin[ /])?`?([\w./-]{1,60})")
ON_BRANCH = re.compile(r"(?i)\b(?:to|on|onto|into|in) (?:the )?`?(main|master|develop|trunk)\b(?![./]\w)")
WORKS = re.compile(
    r"(?i)(?:directly )?(?:(commit)|edit|work|make changes)\w*(?: (?:or push|directly|straight|code|files))* "
)
WRITES = re.compile(r"(?i)(?:(?:import|add|write|put|include|mention|leave|say)\w* )?(?:\w+ ){0,3}?(?=[`\"'])")
TOOL = re.compile(r"\bmcp__[\w-]+|\bWeb(?:Fetch|Search)\b")
FINISHING = re.compile(
    r"(?i)\bfinish|\bdone\b|\bend(?:ing)? (?:a|the|your) turn|\bhand(?:ing)? (?:\w+ )?(?:back|over)|\bstop"
)
AFTER_EDITS = re.compile(r"(?i)\bafter (?:every|each|any|making|you make) (?:\w+ )?(?:change|edit)")
BRANCHES = ("main", "master", "develop", "trunk", "production", "staging", "release")
PHRASES = {
    r"force[- ]push|push\w* (?:with )?`?--force": ["git push --force"],
    r"`?--no-verify": ["git commit --no-verify", "git push --no-verify"],
    r"amend|`?--amend": ["git commit --amend"],
    r"rebas(?:e|ing)\b": ["git rebase"],
}
MOMENTS = {
    r"\b(?:PRs?|pull requests?)\b": "gh pr create",
    r"\bcommit": "git commit",
    r"\bpush": "git push",
    r"\bmerg": "gh pr merge",
}
BEFORE = re.compile(r"(?i)\b(?:before|prior to) ((?:`[^`]*`|[^,.;:`]){1,80})")
RUN = re.compile(r"(?i)\b(?:run|execute) (?:(?:\w+ ){1,3}(?:with|via|using) (?=`))?")


def propose(memory_id: int, summary: str) -> Guard | None:
    """A guard that would enforce the rule, if it forbids something that a call shows, or asks for a step."""
    if required := _required_step(summary):
        return Guard(memory_id, summary, required[0], "\n".join(required[2]), required[1])
    found = [ban for clause in _forbidden_clauses(summary) if (ban := _ban(clause)) and ban[1]]
    if not found:
        return None
    patterns = dict.fromkeys(pattern for kind, patterns in found if kind == found[0][0] for pattern in patterns)
    return Guard(memory_id, summary, found[0][0], "\n".join(patterns))


def _required_step(summary: str) -> tuple[GuardKind, str, list[str]] | None:
    before = BEFORE.search(summary)
    runs = [run for run in RUN.finditer(summary) if not FORBIDS.search(summary[max(run.start() - 10, 0) : run.start()])]
    steps = [step for run in runs for step in _commands(summary[run.end() :], PROGRAMS | ALSO_WORDS)[:1]]
    if not before or not steps:
        return ("finish", steps[0], []) if steps and AFTER_EDITS.search(summary) else None
    moment = RUN.split(before[1])[0]
    named = _commands(moment.removeprefix("running "), PROGRAMS)
    gated = named or [command for sign, command in MOMENTS.items() if re.search(sign, moment, re.I)]
    if "gh pr merge" in gated and "gh pr create" in gated:
        gated.remove("gh pr create")  # "before merging a PR"
    if FINISHING.search(before[1]):
        return "finish", steps[0], gated
    return ("step", steps[0], gated) if gated and steps[0] not in gated else None


def _forbidden_clauses(summary: str) -> Iterator[str]:
    for found in FORBIDS.finditer(summary):
        verb = VERB.match(summary, found.end())
        start = verb.end() if verb else found.end()
        ends = (end.start() for end in CLAUSE_END.finditer(summary, start) if end[1])
        yield summary[start : next(ends, len(summary))]


def _ban(clause: str) -> tuple[GuardKind, list[str]] | None:
    if tools := TOOL.findall(clause):
        return "tool", tools
    if (works := WORKS.match(clause)) and (branch := ON_BRANCH.match(clause, works.end())):
        limits = [f"branch\t{name}" for name in BRANCHES if name == branch[1].lower() or f" or {name}" in clause]
        commands = ["git commit", *["git push"] * ("push" in works[0])]
        return ("command", commands + limits) if works[1] else ("edit", ["*", *limits])
    if EDITS.match(clause) or READS.match(clause):
        words = re.findall(r"[^\s`'\"]+", clause)
        paths = [word.rstrip(".,") for word in words if "*" in word or any(e.kind == "file" for e in entities(word))]
        paths += re.findall(r"\b(?:the|in|under) `?([\w.-]{2,60})`? (?:folder|directory)", clause)
        return ("edit" if EDITS.match(clause) else "read", paths) if paths else _text_ban(clause)
    if (push := PUSH_TO.match(clause)) and (push[1] in BRANCHES or f"`{push[1]}`" in clause):
        others = [branch for branch in BRANCHES if f" or {branch}" in clause]
        return "command", [f"git push {branch}" for branch in (push[1], *others)]
    for phrase, commands in PHRASES.items():
        if re.match(phrase, clause, re.I):
            return "command", commands
    # One word in backticks is as often a keyword or a name from the code.
    commands = [each for each in _commands(clause, PROGRAMS) if " " in each or each in PROGRAMS or which(each)]
    return ("command", commands) if commands else _text_ban(clause)


def _text_ban(clause: str) -> tuple[GuardKind, list[str]] | None:
    """Quoted text that is imported or written, or that is plainly code. A plain word would be found in too much."""
    lead = WRITES.match(clause)
    quoted = re.match(r"""([`"'])([^`"'\t]{3,60})\1""", clause[lead.end() :]) if lead else None
    if not lead or not quoted or READS.match(clause):
        return None
    is_written = re.match(r"(?i)import|add|writ|put|includ|mention|leave|say", lead[0])
    if not is_written and (lead[0] or not re.fullmatch(r"@[\w/-]+|\w+:[\w/]+|[\w.]+\(\)|console\.\w+", quoted[2])):
        return None
    places = [
        f"in\t{mark}"
        for sign, mark in ((r"\bcommit", "@commit"), (r"\bPRs?\b|pull request", "@pr"))
        if re.search(sign, clause)
    ]
    return "text", [quoted[2].removesuffix(")") if quoted[2].endswith("()") else quoted[2], *places]


def _commands(text: str, programs: frozenset[str]) -> list[str]:
    """The commands with which the text begins, such as "npm or `yarn add`"."""
    found = []
    for part in re.split(r" (?:or|nor|and) |(?<=[a-z])/(?=[a-z]+(?: |$))", text):
        quoted = re.match(r"`([\w./][^`&|;<>]{0,80})`", part)
        words = re.split(r"[.,;:()](?:\s|$)| \(", part)[0].split()
        if quoted and not re.fullmatch(r"\S*[A-Z(_]\S*|\w+\.\w+", quoted[1]):  # not a name from the code
            found.append(" ".join(quoted[1].split()))
        elif words and words[0].lower() in programs:
            length = next((n for n, word in enumerate(words[1:4], 1) if not _is_argument(word)), 4)
            found.append(" ".join([words[0].lower(), *words[1:length]]))
        else:
            break
    return found


def _is_argument(word: str) -> bool:
    return word not in ENDS_A_COMMAND and bool(re.fullmatch(r"[a-z-][\w:=-]*", word, re.ASCII))
