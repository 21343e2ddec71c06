"""What every backend offers, and how it reports trouble."""

from dataclasses import dataclass
from typing import Protocol

from miner.config.settings import Scribe

# The longest answer that is allowed. Each call counts this much against the caps until its real use is known.
ANSWER_TOKENS = 8000
LOGIN = "the key or login was not accepted"
QUOTA = "the usage limit or quota is used up for now"
STATUS_MEANINGS = {401: LOGIN, 403: LOGIN, 402: "the account has no credit left", 429: QUOTA, 404: "no such model"}


@dataclass(frozen=True)
class Answer:
    """With a `problem`, there is no usable `text`. `usage` is the input and output tokens, if they are known."""

    text: str = ""
    problem: str = ""
    usage: tuple[int, int] | None = None


class Unavailable(Exception):
    """The backend cannot answer now, so other calls are not worth trying."""

    def __init__(self, problem: str, *, maybe_billed: bool = False) -> None:
        super().__init__(problem)
        self.answer = Answer(problem=problem, usage=None if maybe_billed else (0, 0))


class Backend(Protocol):
    def problem(self, settings: Scribe) -> str | None:
        """What is missing on this machine, as far as that shows without a call."""

    def added_tokens(self, settings: Scribe) -> int:
        """How many input tokens the backend adds to each prompt."""

    def ask(self, settings: Scribe, prompt: str) -> Answer: ...


def tokens(text: str) -> int:
    """Estimate the text's tokens. It errs high, since the caps rely on it: English takes about four bytes a token."""
    return len(text.encode(errors="replace")) * 2 // 5 + 1


def refused(status: int, detail: str) -> Unavailable:
    """Return the exception for an HTTP error, with its meaning in plain words."""
    meaning = STATUS_MEANINGS.get(status, "the service is unavailable" if status >= 500 else "the call was refused")
    return Unavailable(f"{meaning} (the API answered {status}: {detail[:200]})")
