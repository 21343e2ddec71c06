"""all-MiniLM-L6-v2 on ONNX Runtime. Its similarities define the common scale, so they need no rescaling."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from miner.embedding import files
from miner.embedding.protocol import Embedder, Vectors
from miner.system.errors import MinerError

OTHER_MODEL = f'the onnx backend runs only {files.MODEL}: set embedding.backend = "sentence-transformers"'
NO_RUNTIME = (
    "ONNX Runtime is not installed, since it has no build for some Pythons and systems. miner works on text alone. "
    "The extra `onnx` installs it where it has one"
)
DIMENSIONS = 384
MAX_TOKENS = 128
MAX_CHARACTERS = 1000
THREADS = min(4, os.cpu_count() or 1)


def state(model: str) -> tuple[bool, str]:
    if model != files.MODEL:
        return False, OTHER_MODEL
    if not _has_runtime():
        return False, NO_RUNTIME
    if files.are_intact():
        return True, f"{model} on ONNX Runtime"
    return False, f"{model} is not downloaded yet: miner works on text alone until a pass can fetch it"


def load(name: str, model: str, download: bool) -> Embedder:
    if model != files.MODEL:
        raise MinerError(OTHER_MODEL)
    if not _has_runtime():
        raise MinerError(NO_RUNTIME)
    try:
        return OnnxEmbedder(name, *files.verified(download))
    except ImportError as error:
        raise MinerError(f"ONNX Runtime does not load on this system ({error})") from error


def _has_runtime() -> bool:
    return all(map(find_spec, ("onnxruntime", "tokenizers")))


class OnnxEmbedder:
    def __init__(self, name: str, weights: Path, tokenizer: Path) -> None:
        self.name, self._model = name, _Model(weights, tokenizer)

    def embed(self, texts: Sequence[str]) -> Vectors:
        # Texts are not batched: the 8-bit model scales by the whole batch, so a vector would depend on the others.
        if len(texts) < 2:
            rows = [self._model.embed(text) for text in texts]
        else:
            with ThreadPoolExecutor(THREADS) as pool:
                rows = list(pool.map(self._model.embed, texts))
        return np.array(rows, dtype=np.float32).reshape(len(texts), DIMENSIONS)


class _Model:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        import onnxruntime  # here, so that `state` does not pay for these
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_str(tokenizer.read_text(encoding="utf-8"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)

    def embed(self, text: str) -> Vectors:
        text = text[:MAX_CHARACTERS].encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)
