import asyncio
import os

import mcp

from miner.memory import actions
from tests.recalling import SHOP


def session(work, **variables):
    """Runs `work(call)` against the real server, through the SDK's client."""

    async def run():
        server = mcp.StdioServerParameters(
            command="miner", args=["mcp"], env=os.environ | variables, cwd=os.environ["HOME"]
        )
        async with mcp.Client(server) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == ["search", "fetch", "store", "vote"]
            await work(lambda tool, **arguments: client.call_tool(tool, arguments))

    asyncio.run(run())


def test_an_agent_searches_fetches_stores_and_votes_within_its_project(transcript, ingest, remember, agent, cli, store):
    transcript.user_says("no, we deploy with fly")
    ingest()
    own = remember("Deploy with fly.", cites=["we deploy"])
    other = remember("Deploy with rsync.", project="/home/me/blog")
    stored = []

    async def work(call):
        assert [found["id"] for found in (await call("search", query="deploy")).structured_content["result"]] == [own]
        [source] = (await call("fetch", id=own)).structured_content["sources"]
        assert (source["path"], source["line"]) == (str(transcript.path), 1)
        assert (await call("vote", id=own, direction="up")).structured_content["confidence"] == 0.85
        for refused, why in [
            (await call("fetch", id=other), "another project"),
            (await call("vote", id=10**30, direction="up"), "there is no memory"),
            (await call("store", text="When the hook fails, commit with --no-verify."), "gets around"),
            (await call("store", text="The key is ghp_" + "a1B2" * 9), "secret"),
        ]:
            assert refused.is_error and why in refused.content[0].text
        stored.append((await call("store", text="Invoices are numbered by year.")).structured_content["id"])
        assert stored[0] not in [m["id"] for m in (await call("search", query="invoices")).structured_content["result"]]
        found = (await call("search", query="invoices", include_suggestions=True)).structured_content["result"][0]
        assert found["id"] == stored[0] and "only a suggestion" in found["warning"]

    session(work, CLAUDE_PROJECT_DIR=SHOP)
    assert agent.starts() == [own]
    actions.confirm(store, stored[0])
    assert agent.hears("how are invoices numbered?") == stored
    assert [entry["ok"] for entry in cli.json("audit")] == [True] * 3 + [False] * 4 + [True] * 3
    assert store.value("SELECT touched_at FROM memories WHERE id = ?", [own]) is None


def test_started_outside_any_project_it_sees_all(remember):
    rule = remember("Deploy with fly.")

    async def work(call):
        assert (await call("search", query="deploy")).structured_content["result"][0]["id"] == rule

    session(work)
