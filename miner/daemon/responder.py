"""The daemon's side of a hook call or a search. It runs the same code, but with the embedding model loaded."""

import threading
import time
from contextlib import closing, suppress
from typing import Any

import miner
from miner.clients.hook_event import HookEvent
from miner.config.settings import Config
from miner.embedding import load_embedder, model_state
from miner.recall.answer import answer
from miner.recall.answers import answers
from miner.recall.search import EMBEDDED_PER_SEARCH
from miner.recall.vector_index import VectorIndex
from miner.store.faults import EXPECTED
from miner.store.opening import open_store
from miner.system import locations

# Embedding a memory takes about 5 ms, and the hook does not wait for long.
EMBEDDED_PER_ANSWER = 16
REMEMBERED_TASKS = 200
MODEL_RETRY_SECONDS = 2


class Responder:
    """Answers hooks, one at a time, from any thread."""

    def __init__(self, config: Config) -> None:
        self._settings = config.embedding
        self._lock = threading.Lock()
        self._tasks: dict[str, str] = {}
        self._index: VectorIndex | None = None
        self._search_lock = threading.Lock()
        self._search_index: VectorIndex | None = None
        self._tried = float("-inf")
        self._load_model()

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        """Return `{"output": ...}`, or an empty dict if the hook should read the store itself."""
        with self._lock:
            self._load_model()
            if request.get("version") != miner.__version__ or time.time() > request["until"]:
                return {}
            event = HookEvent(**request["hook_event"])
            try:
                output = answer(event, self._index, self._task(event), request["until"])
            except TimeoutError:
                return {}
        return {} if output is None else {"output": output}

    def search(self, request: dict[str, Any]) -> dict[str, Any]:
        """Return what `miner search` prints, or an empty dict if it should search by itself. No hook waits for it."""
        with self._lock:
            self._load_model()
        if request.get("version") != miner.__version__:
            return {}
        with self._search_lock, suppress(*EXPECTED), closing(open_store(locations.database())) as store:
            if self._index and not self._search_index:
                self._search_index = VectorIndex(self._index.embedder, EMBEDDED_PER_SEARCH)
            return answers(store, self._search_index, **request["question"])
        return {}

    def _task(self, event: HookEvent) -> str:
        """The session's latest prompt. A short one, such as "yes, go on", leaves the task as it was."""
        if event.kind == "prompt" and len(event.text) > 20:
            self._tasks.pop(event.session, None)
            self._tasks[event.session] = event.text[:300]
            if len(self._tasks) > REMEMBERED_TASKS:
                del self._tasks[next(iter(self._tasks))]
        return self._tasks.get(event.session, "")

    def _load_model(self) -> None:
        """Load the model if it is available by now. A pass may download it at any time."""
        if self._index is None and time.monotonic() - self._tried > MODEL_RETRY_SECONDS:
            if model_state(self._settings)[0] and (embedder := load_embedder(self._settings, download=False)):
                self._index = VectorIndex(embedder, EMBEDDED_PER_ANSWER)
            self._tried = time.monotonic()
