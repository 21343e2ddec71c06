"""How two lessons bear on each other: one may be the other's duplicate, retire it, or conflict with it."""

import re
from collections.abc import Sequence

from miner.language import cover, grammar
from miner.language.compare import compare, ruled_out
from miner.language.words import terms
from miner.memory.account import Account

# Of two duplicates, the one that the user acted on is listed. After that, the one whose author comes later here.
AUTHORS = ("agent", "offline", "import", "retained", "model", "user")
# A wording is about the same as a sentence if it holds this share of the sentence's terms.
SAYS = 0.4
REVERSAL = "the language model sees a reversal"


def gives_way(weak: Account, strong: Account, beside: Sequence[Account] = ()) -> bool:
    """Whether `weak` is a duplicate of `strong`, which is listed in its place.

    `beside` are other lessons from the same events, since one message may have become several entries.
    """
    # The offline scribe writes one lesson twice if it was said in two projects that have since been merged.
    are_peers = _rank(weak) == _rank(strong) and weak.revision.author == "offline" and strong.id < weak.id
    if weak.touched_at or not (are_peers or _rank(weak) < _rank(strong)) or strong.state in ("withdrawn", "merged"):
        return False
    if strong.project_id not in (weak.project_id, None) and weak.event_ids.isdisjoint(strong.event_ids):
        return False
    if strong.hold and not weak.hold and not (strong.is_forgotten or strong.is_voted_down):
        return False  # the rule would go unstated
    if strong.revision.state == "retired" and weak.last_said > max(strong.revision.said_at, strong.last_said):
        return False  # it has been said again since
    if any(compare(text, weak.summary).relation == "same" for text in {strong.summary, strong.revision.text}):
        return True
    if are_peers or weak.event_ids.isdisjoint(strong.event_ids):
        return False
    if "fix" in (weak.revision.kind, strong.revision.kind):
        return weak.revision.kind == strong.revision.kind
    if strong.touched_at and strong.revision.author == "offline":
        quotation = strong.revision.text
        return _says([weak.summary], quotation) or _says([quotation], weak.summary)
    if weak.revision.author not in ("offline", "retained", "import") or (weak.hold and not strong.touched_at):
        return False
    wordings = _wordings(strong, weak)
    others = [text for other in beside if other.revision.author == "model" for text in _wordings(other, weak)]
    is_about_it = any(set(terms(text)) & set(terms(weak.summary)) for text in wordings)
    # A told rule needs an entry that says all of it, unless the person has since turned against that entry.
    is_overruled = strong.edited or strong.state == "retired" or any(contradicts(t, strong.summary) for t in wordings)
    says = _says if weak.hold or is_overruled else cover.covers
    return is_about_it and says([*wordings, *others], weak.summary)


def retires(later: Account, earlier: Account, later_at: str, earlier_at: str) -> bool:
    """Whether one plainly replaces the other. Only the times at which they were said count, not their order here."""
    if later.hold or (later_at, later.id) <= (earlier_at, earlier.id) or later_at < earlier.kept_at:
        return False
    if earlier.pinned or earlier.guarded or (earlier.touched_at and not later.is_users_own):
        return False
    if later.key and later.key == earlier.key:
        return True
    if later_at == earlier_at and not later.event_ids.isdisjoint(earlier.event_ids):
        return False  # two readings of one message
    in_reach = later.project_id == earlier.project_id or (later.project_id is None and later.is_users_own)
    return in_reach and later.revision.kind != "fix" and compare(earlier.summary, later.summary).relation == "opposite"


def conflict(newer: Account, older: Account) -> str:
    """Why the two may contradict each other, or nothing."""
    for one, other in ((older, newer), (newer, older)):
        if (last := one.revisions[-1]).state == "retired" and last.other_id == other.id:
            return REVERSAL
    share_a_project = None in (older.project_id, newer.project_id) or older.project_id == newer.project_id
    are_rules = older.revision.kind == newer.revision.kind == "rule" and not older.hold
    is_a_guess = bool(newer.hold) and newer.revision.author in ("offline", "retained")
    are_settled = newer.revision.author == older.revision.author == "model" and not newer.edited  # by the model
    if not share_a_project or not are_rules or is_a_guess or are_settled:
        return ""
    found = compare(older.summary, newer.summary)
    return found.reason if found.relation in ("opposite", "unsure") and not found.vague else ""


def _rank(account: Account) -> tuple[bool, int]:
    return bool(account.touched_at) or account.origin == "user", AUTHORS.index(account.revision.author)


def _wordings(entry: Account, quotation: Account) -> list[str]:
    """What an entry has said. Its earlier wordings count unless the quotation was said again after them."""
    earlier = entry.revisions if quotation.last_said <= entry.last_said else []
    told = [each.text for each in (*earlier, entry.revision) if each.text and not (each.hold or each.waits)]
    return [*told, entry.revision.text, entry.summary] if entry.touched_at else told


def _says(wordings: Sequence[str], text: str) -> bool:
    """Whether the wordings, between them, are about each order in the text and reverse none."""
    agreeing = [each for each in wordings if not contradicts(text, each)]
    held = {term for wording in agreeing for term in terms(wording)}
    sentences = [each for each in re.split(r"(?<=[.!?])\s+|[。！？]", text) if len(set(terms(each))) > 1]
    orders = [each for each in sentences if grammar.commands(each)] or [text]
    return all(len(held & (own := set(terms(order)))) >= max(SAYS * len(own), 1) for order in orders)


def contradicts(text: str, wording: str) -> bool:
    """Whether the wording reverses the text or changes a value. A long one may negate a word of it in passing."""
    found, own = compare(text, wording), set(terms(text))
    if found.relation != "unsure":
        return found.relation == "opposite"
    reversed_terms = own & set(terms(wording)) & (ruled_out(text) ^ ruled_out(wording))
    return not found.vague and not 0 < 4 * len(reversed_terms) <= len(own)
