"""Any endpoint that follows OpenAI's chat completions API, such as Ollama or llama.cpp."""

import os
from typing import Annotated
from urllib.parse import urlsplit

import httpx2
import msgspec

from miner.config.settings import Scribe
from miner.mining.journal.backends.base import ANSWER_TOKENS, Answer, Unavailable, refused

LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Message(msgspec.Struct):
    content: str | None = None


class Choice(msgspec.Struct):
    message: Message
    finish_reason: str | None = None


class Usage(msgspec.Struct):
    prompt_tokens: int
    completion_tokens: int


class Completion(msgspec.Struct):
    choices: Annotated[list[Choice], msgspec.Meta(min_length=1)]
    usage: Usage | None = None


def problem(settings: Scribe) -> str | None:
    return None  # a local server needs no key


def added_tokens(settings: Scribe) -> int:
    return 0


def ask(settings: Scribe, prompt: str) -> Answer:
    address, key = urlsplit(settings.base_url.rstrip("/")), os.environ.get(settings.api_key_env)
    # OpenAI's own newer models refuse max_tokens, and some local servers know nothing else.
    limit = "max_completion_tokens" if address.hostname == "api.openai.com" else "max_tokens"
    body = {"model": settings.model, "messages": [{"role": "user", "content": prompt}], limit: ANSWER_TOKENS}
    try:
        response = httpx2.post(
            address._replace(path=f"{address.path or '/v1'}/chat/completions").geturl(),
            json=body | {"response_format": {"type": "json_object"}},
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=settings.timeout,
            trust_env=address.hostname not in LOOPBACK,  # a proxy would take a local call off the machine
        )
        if not response.is_success:
            raise refused(response.status_code, response.text)
        completion = msgspec.json.decode(response.content, type=Completion)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        never_arrived = isinstance(error, httpx2.ConnectError | httpx2.UnsupportedProtocol | httpx2.InvalidURL)
        raise Unavailable(f"{settings.base_url} did not answer: {error}", maybe_billed=not never_arrived) from error
    except msgspec.DecodeError as error:
        raise Unavailable(f"the API's reply is malformed: {error}", maybe_billed=True) from error
    choice, counts = completion.choices[0], completion.usage
    usage = (counts.prompt_tokens, counts.completion_tokens) if counts else None
    if choice.finish_reason not in ("stop", None):
        return Answer(problem=f"the model stopped with {choice.finish_reason}", usage=usage)
    return Answer(choice.message.content or "", usage=usage)
