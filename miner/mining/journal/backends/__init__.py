"""The ways to reach a language model. Each is a module with the functions of `base.Backend`."""

import importlib
from typing import cast

from miner.mining.journal.backends.base import Backend, Unavailable

# Imported on demand, since the Anthropic SDK alone takes two seconds.
MODULES = {"claude": "claude", "anthropic": "anthropic_api", "openai": "openai_api", "command": "command"}


def load(name: str) -> Backend:
    try:
        return cast(Backend, importlib.import_module(f"{__name__}.{MODULES[name]}"))
    except ImportError as error:
        raise Unavailable(f"install miner with its {name} extra to use that backend") from error
