"""What stands in the language-model scribe's way, for `miner status` and `miner doctor`."""

import json
import os
from collections import Counter

from miner.config.settings import Config
from miner.mining.journal import backends, consent, plan
from miner.mining.journal.answer import parse
from miner.mining.journal.backends.base import Request, Trouble, Unavailable, tokens
from miner.store import calls, journal, meta
from miner.store.connection import Store
from miner.text.normalize import one_line
from miner.text.redact import redact
from miner.transcripts import discovery
from miner.transcripts.admission import SCRIBE_MARK

PROBE = f'{SCRIBE_MARK} This is a test of the connection. Answer with this JSON alone: {{"entries":[]}}'
PROBE_TOKENS = 1000


def open_questions(store: Store, config: Config) -> list[str]:
    """What the user has yet to agree to. Each says how."""
    if config.scribe.backend == "offline":
        return []
    consents, waiting = consent.load(), Counter[str]()
    sources = [consent.real(folder) for folder in discovery.configured(config.sources)]
    for paths in journal.unread_transcripts(store).values():
        if not any(consent.covering(consents, path) for path in paths):
            path = consent.real(min(paths))
            waiting[next((each for each in sources if path.startswith(f"{each}/")), os.path.dirname(path))] += 1
    found = [
        f"{count:,} {'session' if count == 1 else 'sessions'} in {folder} cannot be sent, since you have not "
        f"agreed to a destination. In a shell with that folder's login, run `miner consent {folder}`."
        for folder, count in waiting.most_common(5)
    ]
    if any(each.destination and not each.instruction_files for each in consents.values()):
        found.append("May the model also see the instruction files that git does not ignore? `miner consent` asks.")
    return found


def sessions_without_consent(store: Store) -> int:
    consents, unread = consent.load(), journal.unread_transcripts(store).values()
    return sum(not any(consent.admits(consents, path) for path in paths) for paths in unread)


def problems(store: Store, config: Config) -> list[str]:
    """The open questions, and what went wrong in the latest calls. No call is made."""
    if config.scribe.backend == "offline":
        return []
    found = open_questions(store, config)
    found += [f"{problem}." for problem in json.loads(meta.get(store, "blocked") or "[]")]
    if (error := calls.last_error(store)) and not any(error in each for each in found):
        found.append(f"The latest call failed: {error}.")
    if skipped := journal.skipped(store):
        found.append(
            f"The model kept refusing {skipped:,} of the prompts and failures. They are skipped "
            "until you choose another."
        )
    if (context := int(meta.get(store, "context") or plan.LARGE_CONTEXT)) < 16_000:
        found.append(
            f"The model's context holds about {context:,} tokens, so calls are small. 32,000 gives a better journal."
        )
    return found


def check_destinations(config: Config) -> None:
    """Raise Unavailable unless a call from here would reach each destination of this shell's folders."""
    consents = consent.load()
    found = (consent.covering(consents, folder) for folder in consent.own_folders(config))
    if not (recorded := {str(each.destination): each.destination for each in found if each and each.destination}):
        consent.here(config.scribe)
    for destination in recorded.values():
        consent.reproduce(config.scribe, destination)


def try_a_call(store: Store, config: Config) -> str:
    """Make one tiny call that holds nothing of any session. Returns what is wrong, or nothing."""
    settings, consents = config.scribe, consent.load()
    found = (consent.covering(consents, folder) for folder in consent.own_folders(config))
    recorded = next((each.destination for each in found if each and each.destination), None)
    usage, problem = None, ""
    try:
        backend = backends.load(settings.backend)
        environment = consent.reproduce(settings, recorded or consent.here(settings))
        most = backend.most_usage(settings, tokens(PROBE), PROBE_TOKENS)
        if sum(most) > plan.allowance(store, settings, None):
            raise Unavailable("today's token cap is reached")
    except Unavailable as error:
        return str(error)
    call_id = calls.add(store, None, most, plan.price(settings, most))
    try:
        answer = backend.ask(settings, Request(PROBE, PROBE_TOKENS, environment))
        usage = answer.usage or (tokens(PROBE), tokens(answer.text))
        parse(answer.text)
    except Trouble as trouble:
        usage, problem = trouble.usage, one_line(redact(str(trouble)))
    except ValueError as error:
        problem = f"the model answers, but {error}"
    calls.close(store, call_id, problem)
    calls.correct(store, call_id, usage or most, plan.price(settings, usage or most))
    return problem
