"""The settings, typed and validated. config/default.toml explains each key."""

import math
import re
from dataclasses import Field, dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any

from miner.config.recall import Settings as HookSettings
from miner.system import locations
from miner.system.errors import MinerError

SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
LONGEST_DURATION = 366 * SECONDS["d"]


def _duration(seconds: float) -> float:
    return field(default=seconds, metadata={"duration": True})


def _choice(*choices: str) -> str:
    return field(default=choices[0], metadata={"choices": choices})


@dataclass(frozen=True)
class Sources:
    paths: tuple[str, ...] = ()
    codex: bool = True
    exclude_projects: tuple[str, ...] = ()
    exclude_paths: tuple[str, ...] = ()


@dataclass(frozen=True)
class Schedule:
    interval: float = _duration(900.0)
    debounce: float = _duration(2.0)


@dataclass(frozen=True)
class Retention:
    days: int = 0


@dataclass(frozen=True)
class Embedding:
    backend: str = _choice("onnx", "sentence-transformers", "none")
    model: str = "all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Scribe:
    backend: str = _choice("offline", "anthropic", "command")
    model: str = "claude-haiku-5-5"
    base_url: str = "https://api.anthropic.com"
    api_key_env: str = "ANTHROPIC_API_KEY"
    command: tuple[str, ...] = ()
    timeout: float = _duration(180.0)
    batches: bool = True
    tokens_per_session: int = 30_000
    tokens_per_day: int = 3_000_000
    tokens_per_backfill: int = 2_000_000
    input_price: float = 0.10
    output_price: float = 0.50


@dataclass(frozen=True)
class Recall:
    notice: bool = HookSettings.notice
    session_start_characters: int = HookSettings.session_start_characters
    session_characters: int = HookSettings.session_characters
    minimum_confidence: float = field(default=HookSettings.minimum_confidence, metadata={"most": 1})


@dataclass(frozen=True)
class Config:
    sources: Sources = Sources()
    schedule: Schedule = Schedule()
    retention: Retention = Retention()
    embedding: Embedding = Embedding()
    scribe: Scribe = Scribe()
    recall: Recall = Recall()


def load_config() -> Config:
    """The user's settings. A wrong key or value is an error that names it."""
    path = Path(locations.config())
    try:
        config: Config = _build(Config(), _read(path), "")
        if config.scribe.backend == "command" and not config.scribe.command:
            raise ValueError('"scribe.command" is empty. Name the program, such as ["claude", "-p"].')
    except ValueError as error:
        raise MinerError(f"{path}: {error}") from error
    return config


def as_table(settings: Any) -> dict[str, Any]:
    """The settings as config.toml spells them."""
    table = {}
    for setting in fields(settings):
        value = getattr(settings, setting.name)
        if "duration" in setting.metadata:
            unit = next((unit for unit in "dhm" if value % SECONDS[unit] == 0), "s")
            value = f"{value / SECONDS[unit]:.12g}{unit}"
        table[setting.name] = as_table(value) if is_dataclass(value) else value
    return table


def _read(path: Path) -> dict[str, Any]:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}.") from error
    import tomllib

    from miner.text.encoding import encoding_of

    try:
        text = content.decode(encoding_of(content))
        return tomllib.loads(re.sub(r"\r\n?", "\n", text).strip("\ufeff\x00\x1a"))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is neither UTF-8 nor UTF-16. Save the file as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"not valid TOML: {error}. `miner config --default` prints a valid file.") from error


def _build(default: Any, table: dict[str, Any], prefix: str) -> Any:
    """The dataclass `default` with the values of `table`."""
    known = {setting.name: setting for setting in fields(default)}
    if unknown := next((key for key in table if key not in known), None):
        raise ValueError(f'unknown key "{prefix}{unknown}". {_hint(unknown, list(known))}')
    return type(default)(**{key: _checked(known[key], value, prefix + key) for key, value in table.items()})


def _hint(key: str, known: list[str]) -> str:
    from difflib import get_close_matches

    if close := get_close_matches(key.lower(), known, n=1, cutoff=0.75):
        return f'Did you mean "{close[0]}"?'
    for section in fields(Config):
        if hasattr(section.default, key):
            return f"It belongs under [{section.name}]."
    return f"The keys here are: {', '.join(known)}."


def _checked(setting: Field[Any], value: Any, name: str) -> Any:
    default, rules = setting.default, setting.metadata
    if "duration" in rules:
        wanted = 'a duration above zero and up to a year, such as "15m" or "5s"'
        if 0 < (seconds := _seconds(value)) <= LONGEST_DURATION:
            return seconds
    elif "choices" in rules:
        wanted = "one of " + ", ".join(f'"{choice}"' for choice in rules["choices"])
        if value in rules["choices"]:
            return value
    elif isinstance(default, bool | str):
        wanted = "true or false, without quotes" if isinstance(default, bool) else "a string in quotes"
        if type(value) is type(default):
            return value
    elif isinstance(default, int | float):
        wanted = f"a {'whole ' * isinstance(default, int)}number from 0 " + (f"to {rules['most']}" if rules else "up")
        if type(value) in (int, type(default)) and 0 <= value <= rules.get("most", 2**53):
            return value
    elif isinstance(default, tuple):
        wanted = 'a list of strings, such as ["one", "two"]'
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return tuple(value)
    else:
        wanted = f"a table, written [{name}]"
        if isinstance(value, dict):
            return _build(default, value, f"{name}.")
    raise ValueError(f'"{name}" is {value!r:.60}, but must be {wanted}.')


def _seconds(value: Any) -> float:
    """The length of a duration such as "1h30m", or NaN."""
    part = r"(\d{1,9}(?:\.\d{1,9})?) ?(ms|[smhd]) ?"
    if not isinstance(value, str) or not re.fullmatch(f"(?:{part})+", value):
        return math.nan
    return sum(float(number) * SECONDS[unit] for number, unit in re.findall(part, value))
