import os
import shutil
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest

from miner.config.settings import Embedding
from miner.embedding import files, load_embedder
from miner.embedding.spread import comparable
from tests.teaching import summaries

RULE = "Always squash commits before merging."
TEXTS = ["use bun instead of npm", "prefer bun over npm", "the invoice total is wrong", "\ud800 " + "long " * 5000]


@pytest.fixture
def onnx():
    return load_embedder(Embedding(), download=True)


def test_vectors_have_length_one_and_follow_meaning(onnx):
    vectors = onnx.embed(TEXTS)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-4)
    assert vectors[0] @ vectors[1] > 0.5 > 0.2 > vectors[0] @ vectors[2]
    assert np.array_equal(onnx.embed(TEXTS[:1])[0], vectors[0])


def test_a_released_model_loads_again(onnx):
    before = onnx.embed(["use bun"]).tolist()
    onnx.release()
    assert onnx.embed(["use bun"]).tolist() == before


def test_with_a_half_downloaded_model_mining_works_on_text_says_so_and_catches_up(onnx, transcript, store, tmp_path):
    whole = files.verified(download=False)
    copies = [tmp_path / "hf" / path.relative_to(os.environ["HF_HOME"]) for path in whole]
    for path, copy in zip(whole, copies, strict=True):
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(path.read_bytes()[:1000])
    transcript.user_says(RULE)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        offline = {"HF_HOME": str(tmp_path / "hf"), "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}

        def backfill():
            return subprocess.run(
                ["miner", "backfill"], env=os.environ | offline, capture_output=True, text=True, check=True
            )

        done = backfill()
        assert "text alone" in done.stderr
        assert RULE in done.stdout
        assert store.value("SELECT count(*) FROM vectors") == 0
        for path, copy in zip(whole, copies, strict=True):
            shutil.copyfile(Path(path), copy)
        assert "text alone" not in backfill().stderr
    assert store.value("SELECT count(*) FROM vectors") > 0
    assert store.value("SELECT count(*) FROM memories") == 1


def test_sentence_transformers_gives_the_same_vectors(onnx):
    pytest.importorskip("sentence_transformers")
    full = load_embedder(Embedding("sentence-transformers", "sentence-transformers/all-MiniLM-L6-v2"), download=True)
    assert (full.embed(TEXTS[:3]) * onnx.embed(TEXTS[:3])).sum(axis=1).min() > 0.97


def test_a_change_of_model_embeds_again_and_keeps_the_memories(teach, configure, store):
    pytest.importorskip("sentence_transformers")
    before = teach(RULE, "Always run the linter before merging.")
    configure('[embedding]\nbackend = "sentence-transformers"\nmodel = "intfloat/e5-small-v2"')
    assert summaries(teach()) == summaries(before)
    assert store.execute("SELECT DISTINCT model FROM vectors").fetchall() == [
        ("sentence-transformers:intfloat/e5-small-v2",)
    ]
    vectors = comparable(store, load_embedder(Embedding("sentence-transformers", "intfloat/e5-small-v2"), False))(
        TEXTS[:3]
    )
    assert vectors[0] @ vectors[1] > 0.4 > vectors[0] @ vectors[2]
