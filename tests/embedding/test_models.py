import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from miner.admin.doctor import examine
from miner.clients.hook_event import read
from miner.config.settings import Embedding
from miner.embedding import files, load_embedder
from miner.recall.answer import answer
from miner.recall.search import load_meaning
from tests.recalling import Agent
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


@pytest.mark.parametrize("is_there", [False, True], ids=["missing", "broken"])
def test_without_onnx_runtime_mining_works_on_text_and_doctor_says_so(onnx, teach, cli, monkeypatch, is_there):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    if is_there:
        monkeypatch.setattr("miner.embedding.onnx.find_spec", bool)
    assert len(teach("Always squash commits before merging.")) == 1
    [model] = [finding for finding in examine() if finding.check == "model"]
    assert model.level == "warning" and "ONNX Runtime" in model.detail and "text alone" in model.detail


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


def test_with_a_model_whose_cosines_run_high_the_hook_stays_quiet_on_other_topics(remember):
    pytest.importorskip("sentence_transformers")
    settings = Embedding("sentence-transformers", "intfloat/e5-small-v2")
    vectors = load_embedder(settings, download=True).embed(TEXTS[:3])
    assert vectors[0] @ vectors[1] > 0.5 > 0.25 > vectors[0] @ vectors[2]
    rule = remember("Store money as integer cents, never as floating point numbers.")
    remember(RULE)
    meaning = load_meaning(settings)

    def recalled(prompt):
        return Agent(lambda event: answer(read(event), meaning)).hears(prompt)

    for prompt in (
        "make the header sticky",
        "translate the readme into French",
        "why does the camera preview flicker?",
    ):
        assert recalled(prompt) == []
    assert recalled("should the money be a float?") == [rule]


def test_a_proxy_that_cannot_be_used_costs_only_the_model(transcript, tmp_path):
    transcript.user_says(RULE)
    kept = {name: value for name, value in os.environ.items() if not re.search("^HF_|(?i:_proxy)$", name)}
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        broken = {
            "HF_HOME": str(tmp_path / "hf"),
            "HF_ENDPOINT": f"http://{address}",
            "ALL_PROXY": f"socks5://{address}",
        }
        done = subprocess.run(["miner", "backfill"], env=kept | broken, capture_output=True, text=True, check=True)
    assert "text alone" in done.stderr and RULE in done.stdout
