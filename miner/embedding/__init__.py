"""Turns text into vectors, with ONNX Runtime or sentence-transformers behind one protocol."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Protocol

from miner.config.settings import Embedding
from miner.embedding import files
from miner.system.errors import MinerError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]

log = logging.getLogger(__name__)


class Embedder(Protocol):
    """A loaded model."""

    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of length one for each text."""

    def release(self) -> None:
        """Free the model's memory, if it is quick to load again. `embed` still works afterwards."""


def model_name(settings: Embedding) -> str:
    """The name under which this model's vectors are stored."""
    return "none" if settings.backend == "none" else f"{settings.backend}:{settings.model}"


def model_state(settings: Embedding) -> tuple[bool, str]:
    """Whether the model is at hand, and a line that says so. Loads nothing."""
    if settings.backend == "none":
        return False, "switched off in the config: mining and recall work on text alone"
    if settings.backend == "sentence-transformers":
        if find_spec("sentence_transformers"):
            return True, f"{settings.model} on sentence-transformers"
        return False, "sentence-transformers is not installed: install miner with its sentence-transformers extra"
    if settings.model != files.MODEL:
        return False, f'the onnx backend runs only {files.MODEL}: set embedding.backend = "sentence-transformers"'
    if files.are_whole():
        return True, f"{files.MODEL} on ONNX Runtime"
    return False, f"{files.MODEL} is not downloaded yet: miner works on text alone until a pass can fetch it"


def load_embedder(settings: Embedding, download: bool) -> Embedder | None:
    """The configured model, or None, with a warning that says why, when it cannot be had."""
    if settings.backend == "none":
        return None
    try:
        if settings.backend == "sentence-transformers":
            from miner.embedding.transformer import TransformerEmbedder

            return TransformerEmbedder(model_name(settings), settings.model, download)
        if settings.model != files.MODEL:
            raise MinerError(model_state(settings)[1])
        from miner.embedding.onnx import OnnxEmbedder

        return OnnxEmbedder(model_name(settings), *files.verified(download))
    except MinerError as error:
        log.log(
            logging.WARNING if download else logging.INFO, "No embedding model, so working on text alone: %s", error
        )
        return None
