"""Turns text into vectors. Whichever model is configured, they are on the common scale that `scale.py` describes."""

from miner.embedding.backends import load_embedder, model_name, model_state
from miner.embedding.protocol import Embedder, Vectors

__all__ = ["Embedder", "Vectors", "load_embedder", "model_name", "model_state"]
