"""The settings, and the code that reads and validates them. config/default.toml explains each key."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from miner.config.defaults import RecallDefaults
from miner.config.durations import Duration
from miner.config.mistakes import describe_mistake
from miner.system import locations
from miner.system.errors import MinerError
from miner.text.decoding import decoded

ScribeBackend = Literal["offline", "claude", "anthropic", "openai", "command"]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
Amount = Annotated[float, msgspec.Meta(ge=0, le=2**53)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of config.toml. A ValueError from `__post_init__` is shown to the user as it is."""


class Sources(Section, frozen=True):
    paths: tuple[str, ...] = ()
    codex: bool = True
    exclude_projects: tuple[str, ...] = ()
    exclude_paths: tuple[str, ...] = ()


class Schedule(Section, frozen=True):
    interval: Duration = Duration(900)
    debounce: Duration = Duration(2)


class Retention(Section, frozen=True):
    days: Count = 0


class Embedding(Section, frozen=True):
    backend: Literal["onnx", "sentence-transformers", "none"] = "onnx"
    model: str = "all-MiniLM-L6-v2"


# These settings have a default for each backend.
DEPEND_ON_BACKEND = ("model", "base_url", "api_key_env", "input_price", "output_price")
BACKEND_DEFAULTS = {
    "claude": ("sonnet", "", "", 0.0, 0.0),
    "openai": ("", "", "OPENAI_API_KEY", 0.0, 0.0),
}
ANTHROPIC_DEFAULTS = ("claude-haiku-5-5", "https://api.anthropic.com", "ANTHROPIC_API_KEY", 0.10, 0.50)
LEFT_OUT: Any = msgspec.UNSET


class Scribe(Section, frozen=True):
    backend: ScribeBackend = "offline"
    model: str = LEFT_OUT
    base_url: str = LEFT_OUT
    api_key_env: str = LEFT_OUT
    command: tuple[str, ...] = ()
    timeout: Duration = Duration(180)
    tokens_per_session: Count = 30_000
    tokens_per_day: Count = 3_000_000
    tokens_per_backfill: Count = 2_000_000
    input_price: Amount = LEFT_OUT
    output_price: Amount = LEFT_OUT

    def __post_init__(self) -> None:
        defaults = BACKEND_DEFAULTS.get(self.backend, ANTHROPIC_DEFAULTS)
        for name, default in zip(DEPEND_ON_BACKEND, defaults, strict=True):
            if getattr(self, name) is LEFT_OUT:
                msgspec.structs.force_setattr(self, name, default)
        if self.backend == "command" and not self.command:
            raise ValueError('"scribe.command" is empty. Name the program, such as ["my-model", "--json"].')
        if self.backend == "openai" and not (self.model and self.base_url):
            raise ValueError(
                'the openai backend needs "scribe.model" and "scribe.base_url", such as "http://localhost:11434/v1".'
            )
        if self.backend == "openai" and self.api_key_env == "ANTHROPIC_API_KEY":
            raise ValueError('"scribe.api_key_env" would send your Anthropic key to another service. Remove that line.')


class Recall(Section, frozen=True):
    notice: bool = RecallDefaults.notice
    session_start_characters: Count = RecallDefaults.session_start_characters
    session_characters: Count = RecallDefaults.session_characters
    minimum_confidence: Share = RecallDefaults.minimum_confidence


class Config(Section, frozen=True):
    sources: Sources = Sources()
    schedule: Schedule = Schedule()
    retention: Retention = Retention()
    embedding: Embedding = Embedding()
    scribe: Scribe = Scribe()
    recall: Recall = Recall()


def load_config() -> Config:
    """Read the user's settings. A wrong key or value raises a MinerError that names it."""
    return parse(current_text())


def current_text(is_from_an_earlier_release: bool = False) -> str:
    """The text of config.toml, upgraded first if an earlier release wrote it."""
    text = read_text()
    if text and (is_from_an_earlier_release or re.search(r"each at its default\. Every key|\bbatches\W*=", text)):
        from miner.config.upgrade import upgraded  # tomlkit is slow to import

        return upgraded(text)
    return text


def parse(text: str) -> Config:
    path = locations.config()
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MinerError(f"{path}: not valid TOML: {error}. `miner config --default` prints a valid file.") from error
    try:
        return msgspec.convert(table, Config, dec_hook=lambda _, value: Duration.parse(value))
    except msgspec.ValidationError as error:
        raise MinerError(f"{path}: {describe_mistake(error, table, Config)}") from error


def as_table(settings: Section) -> dict[str, Any]:
    """The settings as config.toml spells them."""
    return dict(msgspec.to_builtins(settings, enc_hook=Duration.as_text))


def read_text() -> str:
    """The text of config.toml, which is empty if there is none."""
    path = Path(locations.config())
    try:
        content = path.read_bytes()
        return re.sub(r"\r\n?", "\n", decoded(content))
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise MinerError(f"{path}: cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise MinerError(f"{path}: line {line} is neither UTF-8 nor UTF-16. Save the file as UTF-8.") from error
