"""A repeat: the same request in several sittings. It needs the groups, so it is found after them."""

from collections.abc import Sequence

from miner.memory.sittings import sittings
from miner.model import Candidate, Trigger

# "Commit" and "go on" recur most of all, and teach nothing.
ROUTINE_SHARE = 0.5


def detect(members: Sequence[Candidate], routine_share: float) -> list[Trigger]:
    if routine_share >= ROUTINE_SHARE or (times := sittings(members)) < 2:
        return []
    return [Trigger(member.event_id, "repeat", 1 - 1 / times, f"asked in {times} sessions") for member in members]
