"""Passes chosen rules to a teammate. The file holds their text, their guards and the repository's identity."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Sequence

from miner.config.settings import Config
from miner.memory import actions, gate
from miner.memory.derive import derive
from miner.model import Hold
from miner.store import folders, guards, lessons, memories, projects, tombstones, transfer
from miner.store.connection import Store, transaction
from miner.store.lessons import Revision
from miner.system import git
from miner.system.errors import MinerError
from miner.system.repository import Repository, repository_of
from miner.text.normalize import one_line
from miner.text.redact import redact
from miner.transcripts.admission import Admission
from miner.transfer import records
from miner.transfer.records import GuardRecord, RuleRecord, RulesHeader

# Somebody confirmed the rule, but whether this user wants it is open.
PROBABILITY = 0.7
PATH_START = r"(?<![\w.~-])"
HOME = r"/(?:Users|home)/[^/\s`'\"]+|[A-Za-z]:\\Users\\[^\\\s`'\"]+"


def export_rules(store: Store, project_id: int, summaries: Sequence[str]) -> str:
    name = projects.name_of(store, project_id)
    own = [folder for folder in projects.every_folder(store) if folder.project == name]
    # A remote that is a folder would give a path of this machine away.
    remote = next((each.remote for each in own if each.remote and not each.remote.startswith(("/", "~"))), "")
    first_commit = next(filter(None, (git.first_commit(each.path) for each in own)), "")
    header = RulesHeader(records.RULES_FORMAT, os.path.basename(remote or name), remote, first_commit)
    roots = folders.of_project(store.conn, project_id)

    def shareable(text: str) -> str:
        return redact(_without_local_paths(text, roots))

    checks = {
        row["summary"]: GuardRecord(row["kind"], shareable(row["patterns"]), shareable(row["step"]), False)
        for row in guards.every(store)
        if row["active"] and row["project"] in (None, name)
    }
    return records.write([header, *(RuleRecord(_without_local_paths(s, roots), checks.get(s)) for s in summaries)])


def import_rules(
    store: Store,
    config: Config,
    header: RulesHeader,
    rules: Sequence[RuleRecord],
    near: Sequence[str],
    into: str | None,
) -> tuple[str, Counter[str]]:
    """Store the rules as suggestions. Returns the project's name, and how many are new, unchanged or left out.

    `near` are folders that may be checkouts of the repository. `into` is the project, if the user named one.
    """
    with transaction(store):
        project_id = projects.resolve(store, into, create=True) if into else _project(store, header, near)
        name, admission = projects.name_of(store, project_id), Admission(store, config)
        if tombstones.is_purged(store, "remote", header.remote) or not all(
            admission.allows("", folder) for folder in folders.of_project(store.conn, project_id)
        ):
            raise MinerError(f'"{name}" is excluded or purged here, so nothing was imported. See `miner purge --help`.')
        outcomes = [_suggest(store, project_id, header, one_line(rule.text)) for rule in rules]
        derive(store)
        counts = Counter(outcomes)
        for rule, outcome in zip(rules, outcomes, strict=True):
            if rule.guard and outcome != "left out":
                counts["guards"] += _offer_guard(store, project_id, one_line(rule.text), rule.guard)
        return name, counts


def _without_local_paths(text: str, roots: Sequence[str]) -> str:
    """Paths in the repository become relative, and a home folder becomes ~."""
    for root in sorted(roots, key=len, reverse=True):
        text = re.sub(rf"{PATH_START}{re.escape(root)}(?![\w-]|\.\w)", ".", text)
    return re.sub(rf"{PATH_START}(?:{re.escape(os.path.expanduser('~'))}(?![\w-])|{HOME})", "~", text)


def _project(store: Store, header: RulesHeader, near: Sequence[str]) -> int:
    """The project of the same repository: by its remote, else by its first commit, which a fork has too."""
    nearby = [repository_of(folder) for folder in near]
    known = [Repository(each.path, each.kind, each.remote) for each in projects.every_folder(store)]
    candidates = [*nearby, *known]
    same = [each for each in candidates if header.remote and each.remote == header.remote]
    if not same and header.first_commit:
        same = [each for each in candidates if git.first_commit(each.root) == header.first_commit]
    if not (header.remote or header.first_commit):
        same = [each for each in candidates if os.path.basename(each.root) == header.repository]
    if same:
        return folders.match(store.conn, same[0]) or projects.ensure(store, same[0].root)
    if not header.remote:
        raise MinerError(
            f'no checkout of "{header.repository}" is known here, so nothing was imported. '
            "Run this inside your checkout, or name it with --project."
        )
    # The first session in any clone will find this project by its remote.
    project_id = projects.create(store, one_line(header.repository))
    transfer.add_folder(store, project_id, f"/{header.remote} (remote)", "git", header.remote)
    return project_id


def _offer_guard(store: Store, project_id: int, text: str, guard: GuardRecord) -> bool:
    """Store the guard switched off, unless the rule has one here. `miner guard on` checks it."""
    memory = actions.duplicate(store, text, project_id)
    if not memory or guards.get(store, memory.id) or tombstones.phrase_test(store)(f"{guard.step}\n{guard.patterns}"):
        return False
    guards.save(store, memory.id, guards.GuardRow(guard.kind, guard.patterns, guard.step, False))
    return True


def _suggest(store: Store, project_id: int, header: RulesHeader, text: str) -> str:
    # The uid is derived, so that a second import recognises a rule that the user has since reworded or purged.
    identity = header.remote or header.first_commit or header.repository
    uid = hashlib.blake2b(f"{identity} {text}".encode(), digest_size=16).hexdigest()
    is_purged = tombstones.is_purged(store, "memory", uid) or tombstones.phrase_test(store)(text)
    if is_purged or not text or gate.refusal(text):
        return "left out"
    if memories.has_uid(store, uid) or actions.duplicate(store, text, project_id):
        return "unchanged"
    hold = Hold.SHARED_DESTRUCTIVE if gate.is_destructive(text) else Hold.SHARED
    rule = Revision(
        author="import", text=text, trigger="instruction", project_id=project_id, probability=PROBABILITY, hold=hold
    )
    lessons.write(store, rule, lessons.start(store, uid))
    return "new"
