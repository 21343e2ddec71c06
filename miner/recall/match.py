"""Decides which memories are relevant to a prompt, a file, a command or a failure. Usually none is."""

from __future__ import annotations

import math
import re
from functools import lru_cache

from miner.clients.hook_event import HookEvent
from miner.recall import rank
from miner.recall.rank import Hit
from miner.store.recallable import MemoryLookup, MemoryRow
from miner.text import failures
from miner.text.terms import in_another_script, stem, stems, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from miner.recall.rank import Meaning

_EVERYDAY_WORDS = """
add again agent always another anything back best better change check code continue create current different done
error even every file find first fix give go good help issue keep know last look many most much must never new next
project put read remove repo right run same see set show something start still sure take tell thank thing think
time try update way well without work write
"""
# Words that nearly any prompt might share with nearly any memory.
EVERYDAY = frozenset(map(stem, _EVERYDAY_WORDS.split()))
# Programs that run all day, so that their name alone says nothing about the work.
_COMMON_PROGRAMS = "awk cat cd cp echo find gh git grep head ls mkdir mv rg rm sed sort tail wc"
COMMON_PROGRAMS = frozenset(_COMMON_PROGRAMS.split())
# Codex has no tool for reading, and opens a file with one of these.
READERS = ("cat", "head", "nl", "sed", "tail")
NAME = r"(?<=[\w,] )[A-Z][a-z]{2,30}\b"
CHOICE = r"(?i)\b(?:use|using|prefer|not|never|instead of|than) `?{}`?(?:[.,;:]|$| (?:or|here|in|for|instead|not)\b)"
CODE = r"`([^`]+)`"
# How a person is addressed says nothing about the subject. A capitalised word after one of these is taken as a name.
CONTACT = r"(?i:\b(?:ask|tell|ping|cc|notify|e-?mail|dm|thank|(?:check|talk|speak) (?:with|to)))"
CANDIDATES = 12
LONG_PROMPT = 200
MOST_RECALLED = {"prompt": 3, "file": 3, "command": 2, "failure": 2}

# The lowest match at which a memory is recalled, for each way of matching.
BY_WORDING = 0.25
BY_SENTENCE = 0.45
BY_MEANING = 0.44
BY_BOTH = 0.62
BY_ERROR = 0.6
# The lowest match once an entity has matched, when only unrelated work must be ruled out. An exact file needs least.
ENTITY_CHECK, FILE_CHECK = 0.28, 0.2
# The match that is given to a memory which was taught on this file. Its words need not fit the path.
TAUGHT_HERE = 0.5


def wanted(hits: list[Hit], kind: str) -> list[Hit]:
    """Return the best few hits, without those that the user has voted down for such an event."""
    return [hit for hit in hits if hit.parts["link"] >= 1][: MOST_RECALLED[kind]]


def on_prompt(lookup: MemoryLookup, meaning: Meaning | None, prompt: str) -> list[Hit]:
    """Find the memories that are relevant to the prompt.

    A person or project that both name lowers the bar, but the rest of the prompt must still fit the memory.
    """
    tokens = {token.rstrip(".-") for token in re.findall(r"[\w.-]{2,60}", prompt)}
    spellings = {spelling for token in tokens for spelling in (token, token.lower(), token.capitalize())}
    named = lookup.by_entity(("person", "project"), spellings)
    subject = _without_names(prompt, {*named.values(), *re.findall(rf"{CONTACT} @?([A-Z][a-z]+)\b", prompt)})
    hits = rank.search(lookup, meaning, subject, CANDIDATES) if words(subject) else []
    relevant = {hit.memory.id: hit for hit in hits if _is_relevant(hit, meaning, subject)}
    for memory in lookup.by_ids(set(_likeliest(lookup, named, subject)) - relevant.keys()):
        if match := _same_subject(meaning, memory, subject):
            relevant[memory.id] = _hit(lookup, memory, named[memory.id].lower(), match)
    return rank.for_the_agent(lookup, "prompt", list(relevant.values()))


def _without_names(prompt: str, names: set[str]) -> str:
    if not names:
        return prompt
    any_name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?i)(?:{CONTACT} @?)?(?<![\w/-])(?:{any_name})(?![\w/-])(?:'s)?", "", prompt).strip()


def _same_subject(meaning: Meaning | None, memory: MemoryRow, subject: str) -> float:
    """Return how well a prompt without its names fits a memory that has one of them, or 0 if it does not."""
    if not (distinctive := stems(subject) - EVERYDAY):
        return 0.0
    cosine = meaning.similarity(subject, memory.summary) if meaning and not in_another_script(subject) else None
    if cosine is not None and cosine >= ENTITY_CHECK:
        return cosine
    is_plausible = cosine is None or cosine >= FILE_CHECK
    return BY_WORDING if is_plausible and distinctive & stems(memory.summary) else 0.0


def _is_relevant(hit: Hit, meaning: Meaning | None, prompt: str) -> bool:
    """Return whether a search result is close enough for the hook to state it, and set its `match`."""
    hit.match = wording = _wording(hit.memory, prompt)
    vote_boost = max(hit.parts["link"], 1.0)
    if (in_one_sentence := _best_sentence(hit.memory, prompt)) >= BY_SENTENCE:
        hit.match = in_one_sentence
        return True
    # The model is English: to it, all Chinese sentences are alike.
    if not meaning or in_another_script(prompt) or in_another_script(hit.memory.summary):
        return wording * vote_boost >= BY_WORDING
    cosine = meaning.similarity(prompt, hit.memory.summary) if hit.similarity is None else hit.similarity
    hit.match = max(cosine, wording)
    return cosine * vote_boost >= BY_MEANING or (
        cosine >= rank.UNRELATED and (cosine + wording) * vote_boost >= BY_BOTH
    )


def on_file(lookup: MemoryLookup, meaning: Meaning | None, event: HookEvent, task: str) -> list[Hit]:
    """Find the memories that name the file or one of its folders, and those that were taught on it.

    `task` is the session's latest prompt, if that is known.
    """
    hits: dict[int, Hit] = {}
    for path in event.paths[:10]:
        local = path.removeprefix(event.cwd.rstrip("/") + "/")
        linked = lookup.by_entity(("file",), _path_names(path, local))
        for memory in lookup.by_ids(_likeliest(lookup, linked, local)):
            name = linked[memory.id]
            exact = path.endswith("/" + name.lstrip("/"))
            if not exact and memory.trigger == "recovery":
                continue  # the folder is only where the command happened to fail
            match = _fit_to_work(meaning, memory, f"{local} {event.text}", task)
            if (exact and not meaning) or match >= (FILE_CHECK if exact else ENTITY_CHECK if meaning else BY_WORDING):
                hits[memory.id] = _hit(lookup, memory, name, max(match, FILE_CHECK))
        taught = lookup.taught_on(_paths_in_checkout(path, event.cwd))
        for memory in lookup.by_ids(_likeliest(lookup, taught, f"{local} {task}")):
            hits.setdefault(memory.id, _hit(lookup, memory, taught[memory.id], TAUGHT_HERE))
    return rank.for_the_agent(lookup, "file", list(hits.values()))


def on_command(lookup: MemoryLookup, meaning: Meaning | None, commands: list[list[str]], task: str) -> list[Hit]:
    """Find the memories that are linked to the programs that run, or to the files that they are given."""
    hits: dict[int, Hit] = {}
    for command in commands[:10]:
        program = command[0].rpartition("/")[2]
        arguments = [word for word in command[1:8] if len(word) < 200 and " " not in word]
        files = [name for word in (command[0], *arguments) for name in (word.removeprefix("./"), word.split("/")[-1])]
        linked = lookup.by_entity(("tool",), {program, program.removesuffix("3")})
        linked |= lookup.by_entity(("file",), files)
        work = " ".join([program, *arguments])
        if program in READERS:
            taught = lookup.taught_on(word.removeprefix("./") for word in arguments)
            for memory in lookup.by_ids(_likeliest(lookup, taught, f"{work} {task}")):
                hits[memory.id] = _hit(lookup, memory, taught[memory.id], TAUGHT_HERE)
        for memory in lookup.by_ids(_likeliest(lookup, linked, work)):
            name = linked[memory.id]
            if name in files[2:] or _same_use(memory, name, arguments):
                # A rule on which tool to use is about the program itself, whatever it is run for.
                chooses = re.search(CHOICE.format(re.escape(name)), memory.summary)
                match = _fit_to_work(meaning, memory, *((program, "") if chooses else (work, task)))
                if match >= ENTITY_CHECK or not meaning:
                    shared = rank.shared_words(memory, stems(work))
                    hits[memory.id] = _hit(lookup, memory, " ".join(shared) or name, max(match, FILE_CHECK))
    return rank.for_the_agent(lookup, "command", list(hits.values()))


def on_failure(lookup: MemoryLookup, event: HookEvent) -> list[Hit]:
    """The memories of this very error, and those that quote most of it."""
    line, signature = failures.error_line(event.text), failures.signature(event.text)
    if not signature or (event.kind == "output" and not re.search(f"{failures.SURROUNDINGS}|error|fatal", line)):
        return []
    error, command = stems(signature), stems(event.command[:300])
    missing = stems(signature.partition("command not found: ")[2])
    known = lookup.by_signature(signature)
    hits = []
    for memory in lookup.by_ids({*known, *lookup.by_text(line, CANDIDATES)}):
        quoted = rank.shared_words(memory, error)
        same_command = bool(rank.shared_words(memory, command - error))
        share = len(quoted) / len(error) if len(quoted) > 1 else 0
        # "jq: command not found" is no reason to bring up the fix for "bun: command not found", even if that runs jq.
        if not missing <= stems(re.sub(CODE, "", memory.summary) if memory.trigger == "recovery" else memory.summary):
            share = 0
        if (match := 0.8 * (1 if memory.id in known else share) + 0.2 * same_command) >= BY_ERROR:
            hits.append(_hit(lookup, memory, " ".join(quoted), match))
    return rank.for_the_agent(lookup, "failure", hits)


def _likeliest(lookup: MemoryLookup, linked: dict[int, str], text: str) -> list[int]:
    """Pick as many of the linked memories as there is time to check, the nearest in wording first."""
    scores = lookup.by_text(text, 10 * CANDIDATES) if len(linked) > CANDIDATES else {}
    return sorted(linked, key=lambda memory_id: (-scores.get(memory_id, 0), -memory_id))[:CANDIDATES]


def _hit(lookup: MemoryLookup, memory: MemoryRow, matched: str, match: float) -> Hit:
    return Hit(memory, {"match": match} | rank.boosts(memory, lookup.project_id), matched, match)


def _wording(memory: MemoryRow, text: str) -> float:
    """The cosine of the two sets of words. An everyday word counts little, and a name in both counts double."""
    ours, theirs = stems(memory.summary), stems(text)
    names = {stem(name.lower()) for name in re.findall(NAME, text) if name in memory.summary}
    shared = sum(0.25 if word in EVERYDAY else 2 if word in names else 1 for word in ours & theirs)
    return min(1.0, shared / math.sqrt(max(len(ours), 1) * max(len(theirs - EVERYDAY), 2)))


def _best_sentence(memory: MemoryRow, prompt: str) -> float:
    """Return the best match with any one sentence of a long prompt, which as a whole would dilute it.

    A sentence must share two words with the memory, since in a long prompt one is often shared by chance.
    """
    distinctive = stems(memory.summary) - EVERYDAY
    sentences = _sentences(prompt) if len(prompt) > LONG_PROMPT else []
    return max((_wording(memory, text) for text, found in sentences if len(found & distinctive) > 1), default=0.0)


@lru_cache(maxsize=1)
def _sentences(prompt: str) -> list[tuple[str, frozenset[str]]]:
    return [(text, stems(text)) for text in re.split(r"[.!?]\s|\n", prompt)]


def _fit_to_work(meaning: Meaning | None, memory: MemoryRow, work: str, task: str) -> float:
    """How well the memory fits the work at hand: the call itself, read together with the latest prompt."""
    if meaning and not in_another_script(memory.summary):
        return meaning.similarity(f"{work} {task[:300]}".strip(), memory.summary)
    return _wording(memory, work) + (ENTITY_CHECK if meaning else 0)


def _same_use(memory: MemoryRow, program: str, arguments: list[str]) -> bool:
    """Whether the memory is about this use of the program: a rule on `git push` has nothing to say to `git log`."""
    is_fix = memory.trigger == "recovery"
    # A fix is about the command that failed, which it quotes first, with each of its options.
    quoted = [text.split() for text in re.findall(CODE, memory.summary)[: 1 if is_fix else None]]
    uses = [use[1 : None if is_fix else 3] for use in quoted if use[:1] == [program] and (is_fix or use[1:])]
    if uses or (is_fix and quoted):
        plain = [{word for word in use if re.fullmatch(r"[a-zA-Z:=-]+", word)} for use in uses]
        return any(use <= set(arguments) and (use or program not in COMMON_PROGRAMS) for use in plain)
    subcommands = " ".join([word for word in arguments if word[:1].isalpha() and "/" not in word][:2])
    shared = rank.shared_words(memory, stems(subcommands) - EVERYDAY)
    options = {word for word in arguments if word.startswith("-")} & set(re.findall(r"[\w-]+", memory.summary))
    return bool(shared or options) or program not in COMMON_PROGRAMS


def _path_names(path: str, local: str) -> set[str]:
    """Each name that an entity might give the file, or a folder that it lies in."""
    parts, inside = path.strip("/").split("/")[-12:], local.strip("/").split("/")[-12:]
    files = {"/".join(parts[start:]) for start in range(len(parts))}
    first_folder = len(parts) - len(inside) + 1
    folders = {"/".join(parts[start:end]) for end in range(first_folder, len(parts)) for start in range(end)}
    return {path} | files | folders


def _paths_in_checkout(path: str, cwd: str) -> set[str]:
    """Return the paths that the file may have inside its checkout, whose root is `cwd` or a folder above it."""
    parts = (path if path.startswith("/") else f"{cwd}/{path}").split("/")
    here = cwd.rstrip("/") + "/"
    return {"/".join(parts[end:]) for end in range(1, len(parts)) if here.startswith("/".join(parts[:end]) + "/")}
