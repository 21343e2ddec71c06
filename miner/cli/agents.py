"""`miner mcp` and `audit`."""

import click

from miner.cli.output import json_option, print_json, print_table, say, user_store


@click.command()
@click.option("--project", metavar="FOLDER", help="Default: CLAUDE_PROJECT_DIR, or else the current folder's project.")
def mcp(project: str | None) -> None:
    """Serve the memories over MCP, on stdin and stdout.

    \b
    claude mcp add --scope user miner -- "$(command -v miner)" mcp
    codex mcp add miner -- "$(command -v miner)" mcp
    """
    from miner.agents.mcp_server import serve

    serve(project)


@click.command()
@click.option("--mermaid", is_flag=True, help="Print a Mermaid sequence diagram.")
@click.option("-n", "--limit", type=click.IntRange(1, 2**62), help="Only the latest operations.")
@json_option
def audit(mermaid: bool, limit: int | None, as_json: bool) -> None:
    """List what agents did through MCP and the memory tool."""
    from miner.agents.audit import as_mermaid
    from miner.store.audit import trail

    entries = trail(user_store(), limit)
    if as_json:
        print_json(entries)
    elif mermaid:
        say(as_mermaid(entries))
    else:
        rows = [
            (e["at"][:19], e["surface"], e["operation"], "ok" if e["ok"] else "error", f"{e['target']}: {e['detail']}")
            for e in entries
        ]
        print_table(["WHEN (UTC)", "THROUGH", "OPERATION", "RESULT", "DETAIL"], rows, "No agent has used either yet.")


COMMANDS = [mcp, audit]
