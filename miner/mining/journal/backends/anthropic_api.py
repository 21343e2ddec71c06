"""Anthropic's API, with a key from the environment."""

import os
import re
from collections.abc import Mapping
from typing import Any

import anthropic
import httpx2

from miner.config.settings import Scribe
from miner.mining.journal.answer import SCHEMA
from miner.mining.journal.backends import base
from miner.mining.journal.backends.base import Answer, Destination, Refused, Request, TooLong, Unavailable, Usage

# Not every model takes these. Each is left out once the API has refused it by name.
OPTIONS: dict[str, Any] = {"effort": "low", "format": {"type": "json_schema", "schema": SCHEMA}}
NAMED = {"effort": re.compile("effort"), "format": re.compile("format|schema|structured|output_config")}


def environment(settings: Scribe, recorded: Destination | None) -> Mapping[str, str]:
    return os.environ


def destination(settings: Scribe, environment: Mapping[str, str]) -> Destination:
    if not environment.get(settings.api_key_env):
        raise Unavailable(f"{settings.api_key_env} is not set")
    return base.by_key("Anthropic's API", settings, environment)


def added_tokens(settings: Scribe) -> int:
    return base.tokens(str(SCHEMA))


def most_usage(settings: Scribe, prompt_tokens: int, answer_tokens: int) -> Usage:
    return prompt_tokens + added_tokens(settings), answer_tokens


def ask(settings: Scribe, request: Request) -> Answer:
    options = dict(OPTIONS)
    while True:
        try:
            return _ask(settings, request, options)
        except anthropic.APIStatusError as error:
            named = [name for name in options if error.status_code == 400 and NAMED[name].search(error.message)]
            if not named:
                raise base.http_trouble(error.status_code, error.message, request) from error
            del options[named[0]]
        except (anthropic.AnthropicError, httpx2.HTTPError) as error:
            never_arrived = isinstance(error.__cause__, httpx2.ConnectError)
            raise Unavailable(f"the API did not answer: {error}", (0, 0) if never_arrived else None) from error
        except (AttributeError, TypeError, ValueError) as error:  # the SDK does not validate what it receives
            raise Unavailable(f"the API's reply is malformed: {error}", None) from error


def _ask(settings: Scribe, request: Request, options: Any) -> Answer:
    # The SDK's own retries could be billed twice, and sleep for as long as the server asks.
    key = request.environment[settings.api_key_env]
    client = anthropic.Anthropic(api_key=key, base_url=settings.base_url, timeout=settings.timeout, max_retries=0)
    message = client.messages.create(
        model=settings.model,
        max_tokens=request.answer_tokens,
        messages=[{"role": "user", "content": request.prompt}],
        output_config=options or anthropic.omit,
    )
    usage = message.usage.input_tokens, message.usage.output_tokens
    if message.stop_reason != "end_turn":
        kind = TooLong if "context" in str(message.stop_reason) else Refused
        raise kind(f"the model stopped with {message.stop_reason}", usage)
    return Answer("".join(block.text for block in message.content if block.type == "text"), usage)
