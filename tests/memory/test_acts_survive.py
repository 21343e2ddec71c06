"""Any sequence of the user's acts, a model's revisions and miner's own operations keeps every act."""

import io
import os
import shutil
import subprocess
import tempfile
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from miner.admin.merge import merge_projects
from miner.admin.restore import restore as restore_backup
from miner.config.settings import Config, Embedding, Retention
from miner.memory import actions, history
from miner.mining import stages
from miner.mining.journal import entries, plan
from miner.mining.journal.answer import Change
from miner.pipeline import run_pass
from miner.store import backup, guards, journal, memories, projects
from miner.store.connection import transaction
from miner.store.opening import open_store
from miner.transfer import merge, records
from miner.transfer.export import export
from tests.builder import Transcript

CONFIG = Config(embedding=Embedding("none"))
SAID = st.sampled_from(
    [
        "From now on, always run the linter before you commit.",
        "From now on, never run the linter before you commit.",
        "Never use npm, always use pnpm.",
        "Never push to main.",
        "Always push to main.",
    ]
)
FOLDERS = st.sampled_from(["shop", "shop-feature", "blog"])
PICK = st.integers(0, 99)
CHANGES = st.fixed_dictionaries(
    {"events": st.lists(PICK, max_size=3)},
    optional={
        "text": SAID | st.sampled_from(["Run the linter first.", "Install with pnpm."]),
        "state": st.sampled_from(["keep", "watch", "retired"]),
        **dict.fromkeys(["id", "replaces", "split_from", "absorbs"], PICK),
    },
)


def as_change(fields, ids, events):
    named = {name: ids[fields[name] % len(ids)] for name in fields.keys() & {"id", "replaces", "split_from", "absorbs"}}
    named |= {"absorbs": [named["absorbs"]]} if "absorbs" in named else {}
    return Change(**fields | named | {"events": [number % (events + 1) for number in fields["events"]]})


@dataclass
class Expected:
    """What the user's acts say about one memory."""

    columns: dict = field(default_factory=dict)
    votes: int = 0
    guarded: bool = False


class ActsSurvive(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=os.environ["HOME"]))
        self.store, self.laptop = (open_store(self.folder / name / "miner.db") for name in ("desk", "laptop"))
        self.expected, self.day, self.exports, self.backups = {}, 0, [], []
        git = ["git", "-C", self.folder / "shop", "-c", "user.name=t", "-c", "user.email=t@example.com"]
        (self.folder / "shop").mkdir()
        for command in ("init", "commit --allow-empty -m first", "worktree add ../shop-feature"):
            subprocess.run([*git, *command.split()], check=True, capture_output=True)

    def teardown(self):
        self.store.close()
        self.laptop.close()
        shutil.rmtree(self.folder)

    def pick(self, number):
        found = sorted(memories.find(self.store, statuses=memories.LISTED), key=lambda memory: memory.id)
        memory = found[number % len(found)] if found else actions.add(self.store, f"Keep {number} backups.")
        return memory, self.expected.setdefault(memory.id, Expected())

    @initialize(number=PICK)
    def start(self, number):
        self.mine([("Never push to main.", "shop-feature"), ("Never use npm, always use pnpm.", "blog")])
        self.guard(number)
        self.back_up()

    @rule(sessions=st.lists(st.tuples(SAID, FOLDERS), min_size=3, max_size=6))
    def mine(self, sessions):
        for said, folder in sessions:
            self.day += 1
            session = Transcript(self.folder / "transcripts", cwd=self.folder / folder, day=self.day)
            session.user_says("Build the next page").agent_says("Done.").user_says(said)
        run_pass(self.store, CONFIG, [str(self.folder / "transcripts")])

    @rule(number=PICK)
    def edit(self, number):
        memory, expected = self.pick(number)
        expected.columns |= {"summary": f"Wording {number} of rule {memory.id}.", "confirmed": True}
        actions.edit(self.store, memory.id, expected.columns["summary"])

    @rule(number=PICK, pinned=st.booleans())
    def pin(self, number, pinned):
        memory, expected = self.pick(number)
        actions.pin(self.store, memory.id, pinned)
        expected.columns["pinned"] = pinned
        expected.columns.pop("status", None)
        if pinned:
            expected.columns |= {"status": "active", "confirmed": True}

    @rule(number=PICK)
    def forget(self, number):
        memory, expected = self.pick(number)
        actions.forget(self.store, memory.id)
        expected.columns |= {"status": "forgotten", "pinned": False}

    @rule(number=PICK, folder=st.none() | FOLDERS)
    def scope(self, number, folder):
        memory, expected = self.pick(number)
        expected.columns["project_id"] = folder and projects.ensure(self.store, str(self.folder / folder))
        actions.set_scope(self.store, memory.id, expected.columns["project_id"])

    @rule(number=PICK, up=st.booleans())
    def vote(self, number, up):
        memory, expected = self.pick(number)
        actions.vote(self.store, memory.id, up)
        expected.votes += 1 if up else -1

    @rule(number=PICK)
    def guard(self, number):
        memory, expected = self.pick(number)
        if memory.status == "active":
            actions.set_guard(self.store, memory.id, guards.GuardRow("command", "npm", "", True))
            expected.guarded = True
            expected.columns["project_id"] = memory.project_id

    @rule(changes=st.lists(CHANGES, min_size=1, max_size=4))
    def let_a_model_answer(self, changes):
        """It cites any event for any change to any entry."""
        for backlog in journal.backlogs(self.store):
            stretch = next(plan.stretches(self.store, CONFIG, backlog.project_id, plan.Scope()))
            call = plan.call_for(self.store, CONFIG, backlog.project_id, stretch, plan.Scope())
            ids = sorted(call.shown) or [0]
            answer = [as_change(change, ids, len(stretch.excerpts)) for change in changes]
            with transaction(self.store):
                entries.apply(self.store, call, answer, entries.Changes())

    @rule(number=PICK)
    def revert(self, number):
        found = memories.find(self.store, statuses=(*memories.LISTED, "merged"))
        if changed := [m for m in found if not m.touched_at and len(history.wordings(self.store, m.id)) > 1]:
            memory_id = changed[number % len(changed)].id
            first = history.wordings(self.store, memory_id)[0]
            history.revert(self.store, memory_id, first.number)
            self.expected.setdefault(memory_id, Expected()).columns |= {"summary": first.text, "confirmed": True}

    @rule()
    def remine(self):
        stages.remine(self.store, CONFIG)

    @rule()
    def expire(self):
        before = {memory.id for memory in memories.find(self.store)}
        run_pass(
            self.store, Config(embedding=CONFIG.embedding, retention=Retention(1)), [str(self.folder / "transcripts")]
        )
        stages.remine(self.store, CONFIG)
        assert before <= {memory.id for memory in memories.find(self.store, statuses=memories.LISTED)}

    @precondition(lambda self: len(projects.every(self.store)) > 1)
    @rule()
    def merge_projects(self):
        source, target = (project.id for project in projects.every(self.store)[:2])
        merge_projects(self.store, CONFIG, source, target)
        for expected in self.expected.values():
            if expected.columns.get("project_id") == source:
                expected.columns["project_id"] = target

    @rule(number=PICK)
    def vote_on_the_laptop(self, number):
        """The laptop's copy is from any earlier time, so all else that it sends back is out of date."""
        self.exports.append(export(self.store))
        receive(self.laptop, self.exports[number % len(self.exports)])
        ours = {memory.uid: memory.id for memory in memories.find(self.store, statuses=memories.LISTED)}
        if shared := [memory for memory in memories.find(self.laptop) if memory.uid in ours]:
            actions.vote(self.laptop, shared[0].id, up=True)
            self.expected.setdefault(ours[shared[0].uid], Expected()).votes += 1
        receive(self.store, export(self.laptop))

    @rule()
    def back_up(self):
        self.backups.append((backup.back_up(self.store), deepcopy(self.expected)))

    @rule(number=PICK)
    def restore(self, number):
        """A restore is the user's choice to go back to the backup's acts. The laptop goes back with it."""
        path, expected = self.backups[number % len(self.backups)]
        for store in (self.store, self.laptop):
            restore_backup(store.path, path, CONFIG)
        self.expected, self.exports = deepcopy(expected), []

    @invariant()
    def every_act_holds(self):
        guarded = {row["id"] for row in guards.every(self.store) if row["active"]}
        for memory_id, expected in self.expected.items():
            memory = memories.get(self.store, memory_id)
            assert (memory.id, memory.user_votes) == (memory_id, expected.votes)
            assert {name: getattr(memory, name) for name in expected.columns} == expected.columns
            assert (memory_id in guarded) == (expected.guarded and memory.status != "forgotten")


def receive(store, text):
    merge.merge(store, CONFIG, records.read(io.BytesIO(text.encode()), "export"), {})


TestActsSurvive = ActsSurvive.TestCase
TestActsSurvive.settings = settings(
    settings.get_profile("seeded"), max_examples=20, stateful_step_count=20, phases=[Phase.generate]
)
