"""The settings, typed and validated. config/default.toml explains each key."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sources:
    paths: tuple[str, ...] = ()
    codex: bool = True
    exclude_projects: tuple[str, ...] = ()
    exclude_paths: tuple[str, ...] = ()


@dataclass(frozen=True)
class Schedule:
    interval: float = 900.0
    debounce: float = 2.0


@dataclass(frozen=True)
class Retention:
    days: int = 0


@dataclass(frozen=True)
class Embedding:
    backend: str = "onnx"  # onnx, sentence-transformers or none
    model: str = "all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Scribe:
    backend: str = "offline"  # offline, anthropic or command
    model: str = "claude-haiku-5-5"
    base_url: str = "https://api.anthropic.com"
    api_key_env: str = "ANTHROPIC_API_KEY"
    command: tuple[str, ...] = ()
    timeout: float = 180.0
    batches: bool = True
    tokens_per_session: int = 30_000
    tokens_per_day: int = 500_000
    tokens_per_backfill: int = 3_000_000
    input_price: float = 0.10
    output_price: float = 0.50


@dataclass(frozen=True)
class Recall:
    notice: bool = True
    session_start_characters: int = 2400
    session_characters: int = 4000
    minimum_confidence: float = 0.3


@dataclass(frozen=True)
class Config:
    sources: Sources = Sources()
    schedule: Schedule = Schedule()
    retention: Retention = Retention()
    embedding: Embedding = Embedding()
    scribe: Scribe = Scribe()
    recall: Recall = Recall()


def load_config() -> Config:
    return Config()
