"""Drives the real Claude Code and Codex. Without them in .clients, these tests skip."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.clients import scripted_model, typist

ROOT = Path(__file__).parents[2]
PROGRAMS = ROOT / ".clients/node_modules/.bin"
NAMESPACE = ["unshare", "--net"] if os.getuid() == 0 else ["unshare", "--net", "--map-root-user"]
ADDRESS = f"http://127.0.0.1:{scripted_model.PORT}"
CODEX_CONFIG = f"""
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "{ADDRESS}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
"""


class Clients:
    """Runs commands in the repository `folder`, with a bare environment and no network but the scripted model."""

    def __init__(self, home):
        self.home, self.folder = home, home / "shop"
        subprocess.run(["git", "init", "--quiet", self.folder], check=True)
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(CODEX_CONFIG)
        programs = [PROGRAMS, Path(sys.executable).parent, Path(shutil.which("node")).parent, "/usr/bin", "/bin"]
        self.environment = {name: os.environ[name] for name in ("HOME", "MINER_HOME", "HF_HOME")} | {
            "PATH": os.pathsep.join(map(str, programs)),
            "ANTHROPIC_BASE_URL": ADDRESS,
            "ANTHROPIC_AUTH_TOKEN": "made-up",
            "SCRIPTED_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def run(self, *command, script=None):
        """Returns the command's output. `requests` then holds what the model was sent, each as JSON text."""
        (log := self.home / "requests.jsonl").write_text("")
        beside_model = [sys.executable, scripted_model.__file__, json.dumps(script or {}), log]
        done = subprocess.run(
            [*NAMESPACE, *beside_model, *command], cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        self.requests = log.read_text().splitlines()
        return done.stdout

    def claude(self, prompt, *turns, allow="Bash", more=None):
        permissions = ["--permission-mode", "manual", "--allowedTools", allow]
        command = [PROGRAMS / "claude", "-p", prompt, *permissions]
        return self.run(*command, script={prompt: turns} | (more or {}))

    def type_to_claude(self, prompt, until):
        """An interactive session, which lasts until the file `until` exists."""
        path = self.home / ".claude.json"
        state = json.loads(path.read_text()) if path.exists() else {}
        onboarded = {"hasCompletedOnboarding": True, "projects": {str(self.folder): {"hasTrustDialogAccepted": True}}}
        path.write_text(json.dumps(state | onboarded))
        self.run(sys.executable, typist.__file__, prompt, until, PROGRAMS / "claude", "--permission-mode", "manual")

    def codex(self, prompt, *turns, more=None):
        # The only hooks in this home are those that the test installed, and the only commands those of its script.
        options = ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
        return self.run(PROGRAMS / "codex", "exec", *options, prompt, script={prompt: turns} | (more or {}))

    def was_sent(self, *phrases):
        """Whether one request to the model held all of these."""
        return any(all(phrase in request for phrase in phrases) for request in self.requests)


@pytest.fixture
def clients(home, configure):
    if not (PROGRAMS / "claude").exists():
        pytest.skip("needs the clients: run .ci/install-clients")
    if not shutil.which("unshare") or subprocess.run([*NAMESPACE, "true"]).returncode:
        pytest.skip("needs a network namespace, to keep the clients offline")
    configure('[embedding]\nbackend = "none"\n')
    return Clients(home)


@pytest.fixture
def plugin(clients):
    for path in (ROOT, ROOT / "plugin"):
        clients.run("claude", "plugin", "validate", path)
    clients.run("claude", "plugin", "marketplace", "add", ROOT)
    clients.run("claude", "plugin", "install", "miner@miner")
