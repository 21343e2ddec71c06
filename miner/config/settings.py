"""The settings and their one reader. config/default.toml explains each key."""

import json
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


class Scribe(Section, frozen=True):
    backend: Literal["offline", "anthropic", "command"] = "offline"
    model: str = "claude-haiku-5-5"
    base_url: str = "https://api.anthropic.com"
    api_key_env: str = "ANTHROPIC_API_KEY"
    command: tuple[str, ...] = ()
    timeout: Duration = Duration(180)
    batches: bool = True
    tokens_per_session: Count = 30_000
    tokens_per_day: Count = 3_000_000
    tokens_per_backfill: Count = 2_000_000
    input_price: Amount = 0.10
    output_price: Amount = 0.50

    def __post_init__(self) -> None:
        if self.backend == "command" and not self.command:
            raise ValueError('"scribe.command" is empty. Name the program, such as ["claude", "-p"].')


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
    path = Path(locations.config())
    table = _read(path)
    try:
        return msgspec.convert(table, Config, dec_hook=lambda _, value: Duration.parse(value))
    except msgspec.ValidationError as error:
        raise MinerError(f"{path}: {describe_mistake(error, table, Config)}") from error


def as_table(settings: Section) -> dict[str, Any]:
    """The settings as config.toml spells them."""
    return dict(msgspec.to_builtins(settings, enc_hook=Duration.as_text))


def _read(path: Path) -> dict[str, Any]:
    try:
        content = path.read_bytes()
        text = content.decode(json.detect_encoding(content))
        return tomllib.loads(re.sub(r"\r\n?", "\n", text).strip("\ufeff\x00\x1a"))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise MinerError(f"{path}: cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise MinerError(f"{path}: line {line} is neither UTF-8 nor UTF-16. Save the file as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MinerError(f"{path}: not valid TOML: {error}. `miner config --default` prints a valid file.") from error
