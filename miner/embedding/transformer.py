"""Any model that sentence-transformers can load. It comes with the extra of that name."""

from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np

from miner.embedding import files
from miner.embedding.protocol import Embedder, Vectors
from miner.embedding.scale import Rescaled
from miner.system.errors import MinerError

NOT_INSTALLED = "sentence-transformers is not installed: install miner with its sentence-transformers extra"


def state(model: str) -> tuple[bool, str]:
    if find_spec("sentence_transformers"):
        return True, f"{model} on sentence-transformers"
    return False, NOT_INSTALLED


def load(name: str, model: str, download: bool) -> Embedder:
    embedder = TransformerEmbedder(name, model, download)
    return embedder if model.endswith(files.MODEL) else Rescaled(embedder)


class TransformerEmbedder:
    def __init__(self, name: str, model: str, download: bool) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise MinerError(NOT_INSTALLED) from error
        self.name = name
        # The cache comes first, so that a model that is already there causes no request.
        for cached_only in (True, False) if download else (True,):
            try:
                self._model = SentenceTransformer(model, device="cpu", local_files_only=cached_only)
                return
            except Exception as error:  # noqa: BLE001 - no failure of a download may stop mining; the caller logs it
                cause = str(error).partition("\n")[0]
        raise MinerError(f"could not load {model} ({cause})")

    def embed(self, texts: Sequence[str]) -> Vectors:
        clean = [text.encode(errors="replace").decode() for text in texts]
        rows = self._model.encode(clean or [""], normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(rows, dtype=np.float32)[: len(texts)]
