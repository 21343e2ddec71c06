"""What an embedding backend offers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias

if TYPE_CHECKING:  # importing numpy takes longer than a pass that has nothing to embed
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"


class Embedder(Protocol):
    """A loaded model. Its vectors are stored under `name`."""

    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector for each text, on the common scale."""


class Backend(Protocol):
    """A module that runs models."""

    def state(self, model: str) -> tuple[bool, str]:
        """Return whether the model is available, and a line that says so, without loading it."""

    def load(self, name: str, model: str, download: bool) -> Embedder:
        """Load the model, or raise a MinerError that says why it cannot be had."""
