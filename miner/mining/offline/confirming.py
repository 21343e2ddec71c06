"""Decides whether a wording is safe to hand to the agent without the user's review."""

from collections import defaultdict
from collections.abc import Sequence

from miner.memory.sittings import sittings
from miner.mining.offline.features import value
from miner.mining.offline.space import Points
from miner.mining.offline.wordings import Wording, is_certain
from miner.model import Candidate

# A request counts as repeated if this share of its terms recurs. With fewer, it is mostly about its own occasion.
RECURRING_SHARE = 0.75
# The probability of being usable that a repeated request needs after two sittings, and after more.
SAFE_AT_TWO, SAFE_AT_MORE = 0.6, 0.4
# A group whose centre is this close to a confirmed one's would mostly tell the agent the same again.
NEAR = 0.15
LONGEST_REQUEST = 160


class Confirmations:
    """Keeps track of what one round has confirmed, the most frequent lessons first."""

    def __init__(self) -> None:
        self.spent_events = set[int]()
        self.centres = defaultdict[int, list[Points]](list)

    def obstacle(self, members: Sequence[Candidate], centre: Points | None) -> str:
        """Why these members cannot be confirmed on the strength of recurring, whatever their wording."""
        if sittings(member for member in members if member.event_id not in self.spent_events) < 2:
            return "its message has given a memory already"
        if centre is not None and any(centre @ other >= NEAR for other in self.centres[members[0].project_id]):
            return "a confirmed memory may say the same"
        return ""

    def add(self, quoted: Candidate, members: Sequence[Candidate], centre: Points | None) -> None:
        """One message gives one memory: a plain rule spends its message, and a repeated request spends two."""
        free = [member.event_id for member in members if member.event_id not in self.spent_events]
        self.spent_events.update([quoted.event_id] if is_certain(quoted) else free[:2])
        if centre is not None:
            self.centres[quoted.project_id].append(centre)


def held_because(wording: Wording, usable: float, obstacle: str) -> str:
    """Why the wording can only be a suggestion, given its probability of being `usable`."""
    member, times = wording.member, wording.repeated_in
    if member.held_because or is_certain(member):
        return member.held_because
    is_advice = value(member, "commands") and value(member, "terms") > 0
    is_advice = is_advice and not (value(member, "reports a fault") or value(member, "particular"))
    # A slash command starts one piece of work, and a long request is mostly about its own occasion.
    if not is_advice or member.summary.startswith("/") or len(member.summary) > LONGEST_REQUEST:
        return "it was not stated as a lasting rule, and does not read like one"
    has_recurred = times > 1 and wording.values["recurring"] >= RECURRING_SHARE
    if not has_recurred or usable < (SAFE_AT_MORE if times > 2 else SAFE_AT_TWO):
        return "it was not stated as a lasting rule, and has not recurred enough to be safe"
    return obstacle
