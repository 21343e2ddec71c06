"""`miner audit`."""

import click

from miner.agents.audit import as_mermaid
from miner.cli.output import json_option, print_json, print_table, say, user_store
from miner.store.audit import trail


@click.command()
@click.option("--mermaid", is_flag=True, help="Print a Mermaid sequence diagram.")
@click.option("-n", "--limit", type=click.IntRange(1, 2**62), help="Only the latest operations.")
@json_option
def audit(mermaid: bool, limit: int | None, as_json: bool) -> None:
    """List what agents did through MCP and the memory tool."""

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
        print_table(
            ["WHEN (UTC)", "THROUGH", "OPERATION", "RESULT", "DETAIL"],
            rows,
            "No agent has used MCP or the memory tool yet. `miner doctor` checks the setup.",
        )
