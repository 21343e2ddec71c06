"""The interface behind which a language model answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

# The most that one answer may take. Caps hold this much back for each request until its answer is in.
ANSWER_TOKENS = 3000


@dataclass(frozen=True)
class Answer:
    """With a `problem`, there is no usable `text`. `usage` is the input and output tokens, if they are known."""

    text: str = ""
    problem: str = ""
    usage: tuple[int, int] | None = None


class Unavailable(Exception):
    """The backend cannot answer now, so other requests are not worth trying."""

    def __init__(self, problem: str, *, maybe_billed: bool = False) -> None:
        super().__init__(problem)
        self.answer = Answer(problem=problem, usage=None if maybe_billed else (0, 0))


class Backend(Protocol):
    def ask(self, prompt: str) -> Answer: ...


@runtime_checkable
class Batching(Protocol):
    def submit(self, prompts: Mapping[int, str]) -> str:
        """Start a batch of prompts, each under its request's id, and return the batch's id."""

    def collect(self, batch_id: str) -> dict[int, Answer] | None:
        """The answers, or None while the batch is still running."""
