import json
import os
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import anthropic
import pytest
from anthropic.tools import ToolError

from miner.agents.memory_tool import MemoryTool
from tests.recalling import SHOP

NOTE = "/memories/notes/deploy.md"


@pytest.fixture
def tool():
    with closing(MemoryTool(SHOP)) as opened:
        yield opened


@pytest.fixture
def call(tool):
    return lambda command, **fields: tool.call({"command": command} | fields)


@pytest.fixture
def model_server():
    """Stands in for the Messages API: it makes each of `calls` in turn, and keeps the `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            server.betas = self.headers.get("anthropic-beta", "")
            number, more = len(server.requests), bool(server.calls)
            use = more and {"type": "tool_use", "id": f"toolu_{number}", "name": "memory", "input": server.calls.pop(0)}
            message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "m"} | {
                "content": [use or {"type": "text", "text": "All done."}],
                "stop_reason": "tool_use" if more else "end_turn",
                "usage": {"input_tokens": 1, "output_tokens": 1},
            }
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(message).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.requests, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_the_tool_runner_gets_each_reply_and_each_error_as_text(tool, model_server, cli):
    model_server.calls = [
        {"command": "create", "path": NOTE, "file_text": "Deploy on Monday.\n"},
        {"command": "str_replace", "path": NOTE, "old_str": "Monday", "new_str": "Friday"},
        {"command": "insert", "path": NOTE, "insert_line": 0, "insert_text": "# Deploys\n"},
        {"command": "rename", "old_path": "/memories/notes", "new_path": "/memories/ops"},
        {"command": "view", "path": "/memories/ops/deploy.md"},
        {"command": "delete", "path": "/memories/ops"},
        {"command": "view", "path": "/memories/../etc;<br>"},
        {"command": "format"},
    ]
    client = anthropic.Anthropic(api_key="made-up", base_url=model_server.url)
    hello = [{"role": "user", "content": "hello"}]
    client.beta.messages.tool_runner(model="m", max_tokens=99, messages=hello, tools=[tool], thread=False).until_done()
    results = [request["messages"][-1]["content"][0] for request in model_server.requests[1:]]
    assert [bool(result.get("is_error")) for result in results] == [False] * 6 + [True] * 2
    assert results[4]["content"].endswith("     1\t# Deploys\n     2\tDeploy on Friday.")
    assert "must lie under /memories" in results[6]["content"]
    operations = ["create", "str_replace", "insert", "rename", "view", "delete", "view", "format"]
    assert [entry["operation"] for entry in cli.json("audit")] == operations
    diagram = cli("audit", "--mermaid").stdout
    assert diagram.startswith("sequenceDiagram\n") and diagram.count("Miner--xAgent") == 2 and "<br>" not in diagram


def test_the_example_runs_with_context_editing(model_server, remember, home):
    remember("Open pull requests as drafts.", project=None)
    model_server.calls = [{"command": "view", "path": "/memories/mined/global.md"}]
    environment = os.environ | {"ANTHROPIC_API_KEY": "made-up", "ANTHROPIC_BASE_URL": model_server.url}
    example = Path(__file__).parents[2] / "examples/memory_tool.py"
    done = subprocess.run([sys.executable, example], env=environment, cwd=home, capture_output=True, text=True)
    assert done.stdout == "All done.\n", done.stderr
    assert model_server.requests[0]["context_management"]["edits"] and "context-management" in model_server.betas
    assert "Open pull requests as drafts." in json.dumps(model_server.requests[1])


def test_mined_memories_of_the_project_are_readable_but_not_writable(call, remember):
    assert call("view", path="/memories").endswith("0B\t/memories/")
    rule = remember("Use bun here, never npm.")
    remember("Posts are written in Portuguese.", project="/home/me/blog")
    assert call("view", path="/memories/").endswith("\t/memories/mined/shop.md")
    assert f"[m:{rule}] Use bun here" in call("view", path="/memories/mined/shop.md")
    for path in ("/memories/mined/shop.md", "/memories/mined", "/memories"):
        with pytest.raises(ToolError, match="read-only"):
            call("delete", path=path)


def test_a_note_is_searchable_but_not_recalled_and_follows_its_file(call, cli, agent, configure):
    configure('[embedding]\nbackend = "none"\n')
    call("create", path=NOTE, file_text="- Deploy on Monday.\n- Invoices are numbered by year.\n")
    assert [(found["summary"], found["origin"]) for found in cli.json("search", "deploy")] == [
        ("Deploy on Monday.", "agent")
    ]
    assert agent.starts() == agent.hears("deploy on Monday") == []
    call("str_replace", path=NOTE, old_str="- Deploy on Monday.\n")
    assert (len(cli.json("search", "deploy")), len(cli.json("search", "invoices"))) == (0, 1)
    call("delete", path=NOTE)
    assert cli.json("search", "invoices") == []


@pytest.mark.parametrize(
    "path",
    [
        "/etc/x",
        "/memories/../x",
        "/memories-x/a",
        "memories/a",
        "/memories/%2e%2e/x",
        "/memories/..\\x",
        "/memories/\0",
        None,
        7,
    ],
)
def test_a_path_cannot_leave_the_root(call, path):
    with pytest.raises(ToolError, match="the path must"):
        call("create", path=path, file_text="x")


def test_a_refused_operation_says_why_and_changes_nothing(call, store):
    call("create", path=NOTE, file_text="one\none\n")
    call("create", path="/memories/b.md", file_text="")
    secret = "ghp_" + "a1B2" * 9
    for why, command, fields in [
        ("at most 32,000", "create", {"path": NOTE, "file_text": "x " * 20_000}),
        ("holds a secret", "create", {"path": NOTE, "file_text": secret}),
        ("holds a secret", "create", {"path": f"/memories/{secret}", "file_text": ""}),
        ("file_text must be given", "create", {"path": NOTE}),
        ("already exists", "create", {"path": f"{NOTE}/below", "file_text": ""}),
        ("appears 2 times", "str_replace", {"path": NOTE, "old_str": "one", "new_str": "two"}),
        ("from 0 to 2", "insert", {"path": NOTE, "insert_line": 3, "insert_text": "x"}),
        ("view_range", "view", {"path": NOTE, "view_range": [0]}),
        ("already exists", "rename", {"old_path": NOTE, "new_path": "/memories/b.md"}),
        ("does not exist", "delete", {"path": "/memories/none"}),
    ]:
        with pytest.raises(ToolError, match=why):
            call(command, **fields)
    assert call("view", path=NOTE, view_range=[2, -1]).endswith(":\n     2\tone")
    assert secret not in "".join(store.conn.iterdump())
