"""The table of embedding backends, and loading the configured one."""

import logging
import os
from importlib import import_module
from typing import cast

from miner.config.settings import Embedding
from miner.embedding.protocol import Backend, Embedder
from miner.system.errors import MinerError

# Each value of `embedding.backend`, with its module. A module is imported only when it is used.
BACKENDS = {
    "onnx": "miner.embedding.onnx",
    "sentence-transformers": "miner.embedding.transformer",
}

log = logging.getLogger(__name__)


def model_name(settings: Embedding) -> str:
    """The name under which this model's vectors are stored."""
    return "none" if settings.backend == "none" else f"{settings.backend}:{settings.model}"


def model_state(settings: Embedding) -> tuple[bool, str]:
    """Return whether the model is available, and a line that says so, without loading it."""
    if settings.backend == "none":
        return False, "switched off in the config: mining and recall work on text alone"
    return _backend(settings).state(settings.model)


def load_embedder(settings: Embedding, download: bool) -> Embedder | None:
    """Load the configured model. If it cannot be had, log why and return None."""
    if settings.backend == "none":
        return None
    try:
        return _backend(settings).load(model_name(settings), settings.model, download)
    except MinerError as error:
        level = logging.WARNING if download else logging.INFO
        log.log(level, "No embedding model, so working on text alone: %s", error)
        return None


def why_it_does_not_load(settings: Embedding) -> str:
    """Load the model as a trial. Empty if that works."""
    try:
        _backend(settings).load(model_name(settings), settings.model, False)
    except MinerError as error:
        return str(error)
    return ""


def _backend(settings: Embedding) -> Backend:
    # huggingface_hub and onnxruntime read these when they are imported.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    return cast(Backend, import_module(BACKENDS[settings.backend]))
