"""What `miner-hook --plugin` does differently, as the hook of the Claude Code plugin."""

import sys

from miner import clients
from miner.clients.hook_event import HookEvent
from miner.system import daemon_socket

ONE_PASS = "from miner.cli.main import main; main(['run', '--once'])"


def handles(event: HookEvent, may_mine: bool) -> bool:
    """Deal with an event that needs no answer from the plugin, and return whether it was one."""
    if event.name == "Stop" and may_mine:
        _mine_unless_a_daemon_does()
        return True
    from miner.clients.hook_settings import has_hook

    # If the installed hook answers, the plugin stays silent.
    return has_hook(clients.named("claude"), event.name, event.tool)


def _mine_unless_a_daemon_does() -> None:
    import subprocess

    if not daemon_socket.ping():
        # In a session of its own, the pass goes on if the agent quits first.
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-P", "-c", ONE_PASS]
        subprocess.run(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True, check=True)
