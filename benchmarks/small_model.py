"""Lets the smallest chat model keep a good journal through a real Ollama, and checks that it damages nothing.

usage: python -m benchmarks.small_model [OLLAMA]

It starts its own server on loopback, with Ollama's default context, and downloads the model from Hugging Face once.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download

from benchmarks.sandbox import Sandbox
from miner.admin.example import write_example

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
JOURNAL = {
    "hm, pnpm is what installs packages here": "Use pnpm to install packages.",
    "those dates should be ISO 8601": "Write dates as ISO 8601.",
    "why are customer emails in the log?": "Never log customer emails.",
}
BACKFILLS = 3


def main(ollama: str = "ollama") -> int:
    with tempfile.TemporaryDirectory() as name, _server(ollama, Path(name)) as address:
        folder = Path(name)
        sandbox = Sandbox(folder)
        _write_a_good_journal(sandbox, folder)
        scribe = f'backend = "openai"\nmodel = "small"\nbase_url = "http://{address}/v1"\ntimeout = "10m"'
        sandbox.configure(f'[embedding]\nbackend = "none"\n[scribe]\n{scribe}')
        later = write_example(str(folder / "later"))
        sandbox.run("miner", "consent", "--yes", later)
        for _ in range(BACKFILLS):
            sandbox.run("miner", "backfill", later)
        told = [memory["summary"] for memory in _json(sandbox, "list") if memory["told"]]
        state = _json(sandbox, "status")["scribe"]
        waiting = len(_json(sandbox, "review"))
    lost = [text for text in JOURNAL.values() if text not in told]
    print(f"{state['in_all']['requests'] - 1} calls, {state['sessions_unread']} sessions unread, {waiting} to review")
    print("\n".join([*(f"status: {each}" for each in state["problems"]), *(f"told: {each}" for each in told)]))
    print(f"{len(JOURNAL) - len(lost)} of {len(JOURNAL)} good entries stand")
    return bool(lost)


def _write_a_good_journal(sandbox: Sandbox, folder: Path) -> None:
    """The entries come from a session in the example's first project, before any of the example's own."""
    script = "\n".join(["", "== shop", *(f"you: {said}\nagent: Understood." for said in JOURNAL)])
    first = Path(write_example(str(folder / "first"), script))
    for path in first.rglob("*.jsonl"):
        records = [json.loads(line) for line in path.read_text().splitlines()]
        for number, record in enumerate(records):
            record |= {"uuid": f"good-{number}", "parentUuid": f"good-{number - 1}" if number else None}
            record |= {"sessionId": "good", "timestamp": f"2026-01-01T09:00:{number:02}.000Z"}
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    answer = {"entries": [{"text": text, "events": [n]} for n, text in enumerate(JOURNAL.values(), 1)]}
    command = json.dumps(["echo", json.dumps(answer)])
    sandbox.configure(f'[embedding]\nbackend = "none"\n[scribe]\nbackend = "command"\ncommand = {command}')
    sandbox.run("miner", "backfill", first)


def _json(sandbox: Sandbox, command: str) -> Any:
    return json.loads(sandbox.run("miner", command, "--json").output)


@contextmanager
def _server(ollama: str, folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    weights = folder / "weights"
    snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors", "*.txt"], local_dir=weights)
    template = "<|im_start|>user\n{{ .Prompt }}<|im_end|>\n<|im_start|>assistant\n"
    (folder / "Modelfile").write_text(f'FROM {weights}\nTEMPLATE """{template}"""\nPARAMETER stop "<|im_end|>"\n')
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    options: dict[str, Any] = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([ollama, "serve"], **options) as server:
        try:
            deadline = time.monotonic() + 30
            while subprocess.run([ollama, "list"], **options).returncode and time.monotonic() < deadline:
                time.sleep(0.5)
            subprocess.run([ollama, "create", "small", "-f", folder / "Modelfile"], check=True, **options)
            yield address
        finally:
            server.terminate()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
