"""Changes config.toml, keeping the user's comments and other settings."""

import msgspec
import tomlkit

from miner.config.settings import DEPEND_ON_BACKEND, Scribe, load_config, parse, read_text


def with_backend(backend: str) -> tuple[str, Scribe]:
    """Return the file's text with this scribe backend, and the resulting settings.

    Raises MinerError if the backend needs a setting that the file lacks.
    """
    document, before = tomlkit.parse(read_text()), load_config().scribe
    section = document.setdefault("scribe", tomlkit.table())
    usual = msgspec.structs.asdict(Scribe())
    # `miner config --init` used to spell out the defaults of Anthropic's API, which suit no other backend.
    for name in DEPEND_ON_BACKEND:
        if backend != before.backend and section.get(name) == usual[name]:
            del section[name]
    section["backend"] = backend
    text = tomlkit.dumps(document)
    return text, parse(text).scribe
