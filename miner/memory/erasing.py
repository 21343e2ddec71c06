"""Purges one database file. A lesson that has other sources stays, without the wordings that rest on what goes."""

import uuid
from dataclasses import replace

from miner.memory.account import Account, accounts
from miner.memory.derive import derive
from miner.model import Hold
from miner.store import events, journal, lessons, links, meta, purge, recalls, scrub
from miner.store.connection import Store, transaction
from miner.store.purge import Selection, Target
from miner.store.retention import AFTER_FAILURE
from miner.text.normalize import clipped, one_line
from miner.text.terms import words

LONGEST_QUOTATION = 280


def erase(store: Store, target: Target) -> None:
    with transaction(store):
        selected = purge.find(store, target)
        tainted = tainted_wordings(store, selected)
        for memory_id, texts in tainted.items():
            for text in texts:
                lessons.erase_wording(store, memory_id, text)
        purge.delete(store, target, selected)
        for account in accounts(store, tainted).values():
            _word_again(store, account)
        derive(store)
        purge.delete_other_matches(store, target)
        derive(store)
        scrub.rebuild_derived(store)
        meta.replace(store, "erased", uuid.uuid4().hex)
    scrub.erase_free_pages(store)


def tainted_wordings(store: Store, selected: Selection) -> dict[int, set[str]]:
    """For each lesson that stays, the wordings that match the pattern or may have come from the purged events."""
    gone, found = set(selected.events), dict[int, set[str]]()
    purged_words = {word for text in purge.texts(store, selected) for word in words(text)}
    for account in accounts(store, purge.suspects(store, selected)).values():
        surviving, first_seen = _surviving_words(store, account, gone), set[str]()
        for revision in account.revisions:
            is_new_wording = revision.text not in first_seen
            first_seen.add(revision.text)
            # A language model may have put the purged words into its own.
            rests_on_it = is_new_wording and revision.author == "model" and not gone.isdisjoint(revision.event_ids)
            said = " ".join([revision.text, revision.cue, *revision.steps])
            quotes_it = account.origin == "mined" and purged_words.intersection(words(said)) - surviving
            if revision.text and (rests_on_it or quotes_it or revision.id in selected.revisions):
                found.setdefault(account.id, set()).add(revision.text)
    return found


def _surviving_words(store: Store, account: Account, gone: set[int]) -> set[str]:
    cited = account.event_ids - gone
    around = (event for event_id in cited for event in events.exchange(store, event_id, 1, AFTER_FAILURE))
    return {word for event in around if event.id not in gone for word in words(f"{event.text} {event.command}")}


def _word_again(store: Store, account: Account) -> None:
    """Fall back on an earlier wording or, until a scribe has read the other sources again, on a quotation of one."""
    latest = [revision for revision in account.revisions if not revision.waits][-1]
    if latest.text:
        return
    earlier = next((each for each in reversed(account.revisions) if each.text and not each.waits), None)
    if earlier:
        wording = replace(earlier, state=latest.state, other_id=latest.other_id)
    elif account.citations:
        quotation = clipped(one_line(max((each.chunk for each in account.citations), key=len)), LONGEST_QUOTATION)
        wording = replace(latest, text=quotation, hold=Hold.ERASED)
    else:
        return
    lessons.write(store, replace(wording, event_ids=(), group_id=""), account.id)
    links.replace(store, account.id, [])
    if not account.edited:
        recalls.drop_cues(store, account.id)
    if latest.author == "model" and not earlier:
        journal.mark_unread(store, account.event_ids)
