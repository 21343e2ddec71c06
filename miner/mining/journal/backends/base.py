"""What every backend offers, and how it reports trouble."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol
from urllib.parse import urlsplit

from miner.config.settings import Scribe

# The longest answer that is asked for, and the most bytes that are read of any reply.
ANSWER_TOKENS, LARGEST_REPLY = 8000, 4_000_000
LOGIN = "the key or login was not accepted"
QUOTA = "the usage limit or quota is used up for now"
STATUS_MEANINGS = {401: LOGIN, 403: LOGIN, 402: "the account has no credit left", 429: QUOTA, 404: "no such model"}
TOO_LONG = re.compile(
    r"(?i)context[ _](?:length|size|window|limit)|too (?:long|large|many tokens)|n_ctx"
    r"|max(?:imum)?[ _](?:input[ _])?tokens"
)
DECLINED = re.compile(r"(?i)polic(?:y|ies)|moderat|flagged|filter|guardrail|safety|refus|declin")

Usage = tuple[int, int]


@dataclass(frozen=True)
class Destination:
    """Where a call goes, and who pays.

    `variables` choose it and are set for each call. `digests` stand for the secrets and settings that do.
    """

    provider: str
    address: str
    account: str
    payer: str
    variables: dict[str, str] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        place = f"{self.provider} at {self.address}" if self.address else self.provider
        return f"{place}, as {self.account}" if self.account else place


@dataclass(frozen=True)
class Request:
    prompt: str
    answer_tokens: int
    environment: Mapping[str, str]


@dataclass(frozen=True)
class Answer:
    """`usage` is the input and output tokens, if they are known."""

    text: str
    usage: Usage | None = None


class Trouble(Exception):
    """A call gave no answer. `usage` is what it cost, or None if it may have cost the most that it could."""

    def __init__(self, problem: str, usage: Usage | None = (0, 0)) -> None:
        super().__init__(problem)
        self.usage = usage


class Unavailable(Trouble):
    """The backend cannot answer now, so other calls are not worth trying."""


class Refused(Trouble):
    """This call was refused or its answer is of no use. One with other sessions may do better."""


class Crashed(Refused):
    """The program broke down, which says nothing against the sessions. None is skipped for it."""


class TooLong(Trouble):
    """The prompt did not fit the model's context. `context` is its size in tokens, if that is known."""

    def __init__(self, problem: str, usage: Usage | None = (0, 0), context: int = 0) -> None:
        super().__init__(problem, usage)
        self.context = context


class Backend(Protocol):
    def environment(self, settings: Scribe, recorded: Destination | None) -> Mapping[str, str]:
        """The variables for a call: this process's or, given a destination, those that lead there."""

    def destination(self, settings: Scribe, environment: Mapping[str, str]) -> Destination:
        """Where a call would go. Raises Unavailable if something is missing, as far as that shows without one."""

    def most_usage(self, settings: Scribe, prompt_tokens: int, answer_tokens: int) -> Usage:
        """The most that a call can cost, with what the backend adds to it."""

    def added_tokens(self, settings: Scribe) -> int:
        """How many input tokens the backend adds to each prompt."""

    def ask(self, settings: Scribe, request: Request) -> Answer:
        """Raises one of the kinds of Trouble."""


def tokens(text: str) -> int:
    """Estimate the text's tokens. It errs high, since the caps rely on it: English takes about four bytes a token."""
    return len(text.encode(errors="replace")) * 2 // 5 + 1


def digest(secret: str) -> str:
    return hashlib.blake2b(secret.encode(errors="replace"), digest_size=8).hexdigest()


def without_login(address: str) -> str:
    """The address without a password or a query, either of which may be a secret."""
    parts = urlsplit(address.rstrip("/"))
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()


def by_key(provider: str, settings: Scribe, environment: Mapping[str, str]) -> Destination:
    """The destination of an API that knows its caller by a key."""
    name, address = settings.api_key_env, without_login(settings.base_url)
    digests = {"scribe.base_url": digest(settings.base_url)} if address != settings.base_url.rstrip("/") else {}
    if key := environment.get(name):
        payer = "That key pays, by the token."
        return Destination(provider, address, f"the key in {name}", payer, digests=digests | {name: digest(key)})
    return Destination(provider, address, "", "No key is sent.", digests=digests)


def http_trouble(status: int, detail: str, request: Request) -> Trouble:
    """Return the exception for an HTTP error, with its meaning in plain words."""
    said = f"(the API answered {status}: {detail[:200]})"
    if status == 413 or (status not in STATUS_MEANINGS and TOO_LONG.search(detail)):
        sizes = re.findall(
            r"(?i)(?:n_ctx\W*|context (?:length|size|window) (?:is|of)? ?\(?(?:only )?|> ?)(\d{4,7})", detail
        )
        return TooLong(f"the prompt is too long for the model {said}", context=min(map(int, sizes), default=0))
    if status in (400, 422) or (status not in (401, 429) and DECLINED.search(detail) and status < 500):
        return Refused(f"the call was refused {said}", (tokens(request.prompt), 0))
    return Unavailable(f"{STATUS_MEANINGS.get(status, 'the service is unavailable')} {said}")
