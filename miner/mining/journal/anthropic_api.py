"""The scribe on Anthropic's API."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import anthropic
import httpx2
from anthropic.types import Message

from miner.config.settings import Scribe
from miner.mining.journal.backend import ANSWER_TOKENS, Answer, Unavailable
from miner.mining.journal.prompt import SCHEMA


class AnthropicBackend:
    def __init__(self, settings: Scribe) -> None:
        if not (key := os.environ.get(settings.api_key_env)):
            raise Unavailable(f"{settings.api_key_env} is not set")
        # The SDK's own retries could be billed twice, and sleep for as long as the server asks.
        self._client = anthropic.Anthropic(
            api_key=key, base_url=settings.base_url, timeout=settings.timeout, max_retries=0
        )
        self._model = settings.model

    def ask(self, prompt: str) -> Answer:
        with _translated():
            return _answer(self._client.messages.create(**self._parameters(prompt)))

    def submit(self, prompts: Mapping[int, str]) -> str:
        requests: Any = [{"custom_id": str(name), "params": self._parameters(text)} for name, text in prompts.items()]
        with _translated():
            return self._client.messages.batches.create(requests=requests).id

    def collect(self, batch_id: str) -> dict[int, Answer] | None:
        batches = self._client.messages.batches
        with _translated():
            try:
                if batches.retrieve(batch_id).processing_status != "ended":
                    return None
                return {
                    int(entry.custom_id): _answer(entry.result.message)
                    if entry.result.type == "succeeded"
                    else Answer(problem=f"its batch entry is {entry.result.type}", usage=(0, 0))
                    for entry in batches.results(batch_id)
                }
            except anthropic.NotFoundError:  # results are kept for 29 days
                return {}

    def _parameters(self, prompt: str) -> dict[str, Any]:
        return {
            "model": self._model,
            "max_tokens": ANSWER_TOKENS,
            "messages": [{"role": "user", "content": prompt}],
            "output_config": {"effort": "low", "format": {"type": "json_schema", "schema": SCHEMA}},
        }


def _answer(message: Message) -> Answer:
    usage = message.usage.input_tokens, message.usage.output_tokens
    if message.stop_reason != "end_turn":
        return Answer(problem=f"the model stopped with {message.stop_reason}", usage=usage)
    return Answer("".join(block.text for block in message.content if block.type == "text"), usage=usage)


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except anthropic.APIStatusError as error:
        raise Unavailable(f"the API answered {error.status_code}: {error.message[:200]}") from error
    except (anthropic.AnthropicError, httpx2.HTTPError) as error:
        never_arrived = isinstance(error.__cause__, httpx2.ConnectError)
        raise Unavailable(f"the API did not answer: {error}", maybe_billed=not never_arrived) from error
    except (AttributeError, TypeError, ValueError) as error:  # the SDK does not validate what it receives
        raise Unavailable(f"the API's reply is malformed: {error}", maybe_billed=True) from error
