"""The default model's files, in the Hugging Face cache at a pinned revision."""

import hashlib
import logging
from pathlib import Path

from miner.system.errors import MinerError

MODEL = "all-MiniLM-L6-v2"
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# The 8-bit weights are a quarter of the size and faster; their vectors agree with the full ones at cosine 0.99.
DIGESTS = {
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}

log = logging.getLogger(__name__)


def are_intact() -> bool:
    """Whether every file is there, with the content that was pinned."""
    return all(map(_is_intact, DIGESTS))


def verified(download: bool) -> list[Path]:
    """The weights and the tokenizer. A missing or damaged file is fetched once, if `download` allows."""
    for name in DIGESTS:
        if not _is_intact(name):
            if not download:
                raise MinerError(f"{name} of {REPOSITORY} is missing or damaged")
            _fetch(name)
    return [_path(name) for name in DIGESTS]


def _path(name: str) -> Path:
    """Where huggingface_hub keeps the file. Its own look-up function takes five times as long to import."""
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, f"models--{REPOSITORY.replace('/', '--')}", "snapshots", REVISION, name)


def _is_intact(name: str) -> bool:
    try:
        with _path(name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == DIGESTS[name]
    except OSError:
        return False


def _fetch(name: str) -> None:
    from huggingface_hub import hf_hub_download

    log.info("Downloading %s of %s", name, REPOSITORY)
    try:
        hf_hub_download(REPOSITORY, name, revision=REVISION, force_download=True, token=False)
    except Exception as error:  # a proxy setting alone can raise ImportError, and no failure here may stop mining
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise MinerError(f"could not download {REPOSITORY} ({cause}). A later pass tries again.") from error
    if not _is_intact(name):
        raise MinerError(f"the download of {name} arrived damaged. A later pass tries again.")
