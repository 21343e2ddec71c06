"""Any model that sentence-transformers can load. It comes with the extra of that name."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from miner.system.errors import MinerError

if TYPE_CHECKING:
    from miner.embedding import Vectors


class TransformerEmbedder:
    def __init__(self, name: str, model: str, download: bool) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise MinerError("install miner with its sentence-transformers extra to use that backend") from error
        self.name = name
        # The cache comes first, so that a model that is already there causes no request.
        for cached_only in (True, False) if download else (True,):
            try:
                self._model = SentenceTransformer(model, device="cpu", local_files_only=cached_only)
                return
            except (OSError, ValueError, RuntimeError) as error:
                cause = str(error).partition("\n")[0]
        raise MinerError(f"could not load {model} ({cause})")

    def embed(self, texts: Sequence[str]) -> Vectors:
        clean = [text.encode(errors="replace").decode() for text in texts]
        rows = self._model.encode(clean or [""], normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(rows, dtype=np.float32)[: len(texts)]

    def release(self) -> None:
        """Keeps the model, which takes seconds to load."""
