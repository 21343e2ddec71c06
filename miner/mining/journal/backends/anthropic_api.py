"""Anthropic's API, with a key from the environment."""

import os

import anthropic
import httpx2

from miner.config.settings import Scribe
from miner.mining.journal.answer import SCHEMA
from miner.mining.journal.backends.base import ANSWER_TOKENS, Answer, Unavailable, refused, tokens


def problem(settings: Scribe) -> str | None:
    return None if os.environ.get(settings.api_key_env) else f"{settings.api_key_env} is not set"


def added_tokens(settings: Scribe) -> int:
    return tokens(str(SCHEMA))


def ask(settings: Scribe, prompt: str) -> Answer:
    # The SDK's own retries could be billed twice, and sleep for as long as the server asks.
    key = os.environ[settings.api_key_env]
    client = anthropic.Anthropic(api_key=key, base_url=settings.base_url, timeout=settings.timeout, max_retries=0)
    try:
        message = client.messages.create(
            model=settings.model,
            max_tokens=ANSWER_TOKENS,
            messages=[{"role": "user", "content": prompt}],
            output_config={"effort": "low", "format": {"type": "json_schema", "schema": SCHEMA}},
        )
        usage = message.usage.input_tokens, message.usage.output_tokens
        if message.stop_reason != "end_turn":
            return Answer(problem=f"the model stopped with {message.stop_reason}", usage=usage)
        return Answer("".join(block.text for block in message.content if block.type == "text"), usage=usage)
    except anthropic.APIStatusError as error:
        raise refused(error.status_code, error.message) from error
    except (anthropic.AnthropicError, httpx2.HTTPError) as error:
        never_arrived = isinstance(error.__cause__, httpx2.ConnectError)
        raise Unavailable(f"the API did not answer: {error}", maybe_billed=not never_arrived) from error
    except (AttributeError, TypeError, ValueError) as error:  # the SDK does not validate what it receives
        raise Unavailable(f"the API's reply is malformed: {error}", maybe_billed=True) from error
