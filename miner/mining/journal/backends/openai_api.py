"""Any endpoint that follows OpenAI's chat completions API, such as Ollama or llama.cpp."""

import math
import os
import re
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import httpx2
import msgspec

from miner.config.settings import Scribe
from miner.mining.journal.answer import SCHEMA
from miner.mining.journal.backends import base
from miner.mining.journal.backends.base import Answer, Destination, Refused, Request, TooLong, Unavailable, Usage

LOOPBACK = ("localhost", "127.0.0.1", "::1")
# No one form suits every server, so each is tried after the one before it was refused by name.
FORMATS: tuple[dict[str, Any], ...] = (
    {"response_format": {"type": "json_schema", "json_schema": {"name": "journal", "schema": SCHEMA}}},
    {"response_format": {"type": "json_object"}},
    {},
)
NAMES_THE_FORMAT = re.compile(r"(?i)response[_ ]format|json[_ ](?:schema|object|mode)|grammar|structured output")
# No context is so small that a server keeps fewer tokens, and no prompt of ours has more bytes to the token.
FEWEST_KEPT, MOST_BYTES_A_TOKEN = 1024, 5.5


class Part(msgspec.Struct):
    type: str = "text"
    text: str = ""


class Message(msgspec.Struct):
    content: str | list[Part] | None = None
    refusal: str | None = None


class Choice(msgspec.Struct):
    message: Message = msgspec.field(default_factory=Message)
    finish_reason: str | None = None


class Counts(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(msgspec.Struct):
    choices: list[Choice] | None = None
    usage: Counts | None = None
    error: Any = None


def environment(settings: Scribe, recorded: Destination | None) -> Mapping[str, str]:
    """A key that was not there when the user agreed is not sent."""
    is_unasked = recorded is not None and settings.api_key_env not in recorded.digests
    return {name: value for name, value in os.environ.items() if not (is_unasked and name == settings.api_key_env)}


def destination(settings: Scribe, environment: Mapping[str, str]) -> Destination:
    return base.by_key("the server", settings, environment)


def added_tokens(settings: Scribe) -> int:
    return 0


def most_usage(settings: Scribe, prompt_tokens: int, answer_tokens: int) -> Usage:
    return prompt_tokens, answer_tokens


def ask(settings: Scribe, request: Request) -> Answer:
    for form in FORMATS:
        status, body = _post(settings, request, form)
        if not (status in (400, 422, 500, 501) and NAMES_THE_FORMAT.search(body)):
            break
    if not 200 <= status < 300:
        raise base.http_trouble(status, body, request)
    try:
        completion = msgspec.json.decode(body, type=Completion)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Unavailable(f"the API's reply is malformed: {error}", None) from error
    if fault := completion.error:  # a gateway has sent status 200 before the model failed
        code = fault.get("code") if isinstance(fault, dict) else None
        raise base.http_trouble(code if isinstance(code, int) else 400, str(fault), request)
    return _answer(completion, request)


def _answer(completion: Completion, request: Request) -> Answer:
    counts = completion.usage or Counts()
    usage = (counts.prompt_tokens, counts.completion_tokens or 0) if counts.prompt_tokens else None
    if usage and (context := _context_if_cut(request.prompt, usage[0])):
        raise TooLong(f"the server read only {usage[0]:,} tokens of the prompt", usage, context)
    if not completion.choices:
        raise Unavailable("the API's reply is malformed: it has no choices", usage)
    message, reason = completion.choices[0].message, completion.choices[0].finish_reason
    spent = usage or (base.tokens(request.prompt), request.answer_tokens)  # None would end the round, as a timeout does
    if message.refusal:
        raise Refused(f"the model refused: {message.refusal[:200]}", spent)
    if reason == "length" and usage and usage[1] < request.answer_tokens and _is_a_context(sum(usage)):
        raise TooLong("the answer did not fit the model's context", usage, sum(usage))
    if reason in ("length", "content_filter", "error"):
        raise Refused(f"the model stopped with {reason}", spent)
    content = message.content or ""
    return Answer(content if isinstance(content, str) else "".join(p.text for p in content if p.type == "text"), usage)


def _context_if_cut(prompt: str, read: int) -> int:
    """The server's context if it cut the prompt in silence, or else 0. Ollama keeps either all that fits, or half."""
    size = len(prompt.encode(errors="replace"))
    is_short = read >= FEWEST_KEPT and size > MOST_BYTES_A_TOKEN * read
    return 1 << (read - 1).bit_length() if is_short or _is_a_context(read) else 0


def _is_a_context(count: int) -> bool:
    """Whether the count is all but a power of two, as the size of a context is."""
    return count >= 2040 and abs(count - 2 ** round(math.log2(count))) < 8


def _post(settings: Scribe, request: Request, form: dict[str, Any]) -> tuple[int, str]:
    address, key = urlsplit(settings.base_url.rstrip("/")), request.environment.get(settings.api_key_env)
    # OpenAI's own newer models refuse max_tokens, and some local servers know nothing else.
    limit = "max_completion_tokens" if address.hostname == "api.openai.com" else "max_tokens"
    asked = {"model": settings.model, "messages": [{"role": "user", "content": request.prompt}]}
    body, deadline = bytearray(), time.monotonic() + settings.timeout
    try:
        with httpx2.stream(
            "POST",
            address._replace(path=f"{address.path or '/v1'}/chat/completions").geturl(),
            json=asked | {limit: request.answer_tokens} | form,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=settings.timeout,
            trust_env=address.hostname not in LOOPBACK,  # a proxy would take a local call off the machine
        ) as response:
            for piece in response.iter_bytes():
                body += piece
                if len(body) > base.LARGEST_REPLY:
                    raise Refused(f"the reply is larger than {base.LARGEST_REPLY:,} bytes", None)
                if time.monotonic() > deadline:
                    raise httpx2.ReadTimeout("it took too long")
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        never_arrived = isinstance(error, httpx2.ConnectError | httpx2.UnsupportedProtocol | httpx2.InvalidURL)
        problem = f"{base.without_login(settings.base_url)} did not answer: {error}"
        kind = Refused if isinstance(error, httpx2.ReadTimeout) else Unavailable  # a smaller call may end in time
        raise kind(problem, (0, 0) if never_arrived else None) from error
    return response.status_code, body.decode(errors="replace")
