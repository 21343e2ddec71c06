"""Decides whether a lesson belongs to one project, to each of several, or to all."""

import re
from collections import defaultdict
from collections.abc import Sequence

from miner.language.entities import entities
from miner.language.words import overlap, terms
from miner.model import Candidate

ONE_REPOSITORY = re.compile(
    r"\b(?:npm|pnpm|yarn|bun|mise|deno) (?:run|task) \S|`(?:make|just|task|rake) \w|\brun (?:make|just) \w"
    r"|(?<![\w.])\./\w"
    r"|\b(?:pnpm|yarn|bun) (?!install|add|test|i\b|x\b|instead|here|not|for|and|over|in\b|as\b)[\w:-]+`"
    r"|\bthis (?:repo|repository|project|codebase|app)\b|neste projeto|[这這][个個]?(?:项目|專案)|이 프로젝트",
    re.I,
)
# Files that most repositories have, so that naming one ties a lesson to none.
COMMON_FILE = re.compile(r"(?:readme|changelog|claude|agents|contributing)\.md|\.env|\.gitignore|package\.json", re.I)
# A single mention in another project counts only if it has nearly the same words.
SAME_WORDS = 0.4


def scoped(
    summary: str, exemplar: Candidate, members: Sequence[Candidate]
) -> list[tuple[int | None, tuple[Candidate, ...]]]:
    """Each project that gets the memory, None for all, with the members that it cites."""
    by_project = defaultdict(list)
    for member in members:
        by_project[member.project_id].append(member)
    if len(by_project) > 1 and not exemplar.topic:
        subject = frozenset(terms(exemplar.text))
        for project_id, there in list(by_project.items()):
            if len(there) == 1 and not _agrees(there[0], exemplar, subject):
                del by_project[project_id]
    # A fix is tied to a repository by what it advises, not by where the failure happened to be met.
    if len(by_project) > 1 and not names_one_repository(exemplar.advice or summary):
        return [(None, tuple(member for member in members if member.project_id in by_project))]
    return [(project_id, tuple(there)) for project_id, there in by_project.items()]


def names_one_repository(summary: str) -> bool:
    files = (entity.name for entity in entities(summary) if entity.kind == "file")
    return bool(ONE_REPOSITORY.search(summary)) or any(not COMMON_FILE.fullmatch(name) for name in files)


def _agrees(member: Candidate, exemplar: Candidate, subject: frozenset[str]) -> bool:
    return member is exemplar or overlap(frozenset(terms(member.text)), subject) >= SAME_WORDS
