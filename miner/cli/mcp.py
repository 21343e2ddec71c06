"""`miner mcp`."""

import click

from miner.agents.mcp_server import serve


@click.command()
@click.option("--project", metavar="FOLDER", help="Default: CLAUDE_PROJECT_DIR, or else the current folder's project.")
def mcp(project: str | None) -> None:
    """Serve the memories over MCP, on stdin and stdout.

    \b
    claude mcp add --scope user miner -- "$(command -v miner)" mcp
    codex mcp add miner -- "$(command -v miner)" mcp
    """
    serve(project)
