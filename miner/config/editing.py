"""Changes config.toml, keeping the user's comments and other settings."""

import tomlkit

from miner.config.settings import Scribe, current_text, parse


def with_backend(backend: str) -> tuple[str, Scribe]:
    """Return the file's text with this scribe backend, and the resulting settings.

    Raises MinerError if the backend needs a setting that the file lacks.
    """
    parse(text := current_text())
    document = tomlkit.parse(text)
    document.setdefault("scribe", tomlkit.table())["backend"] = backend
    text = tomlkit.dumps(document)
    return text, parse(text).scribe
