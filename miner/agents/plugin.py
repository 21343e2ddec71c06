"""What `miner-hook --plugin` does differently, as the hook of the Claude Code plugin."""

import signal
import sys

from miner import clients
from miner.system import daemon_socket

ONE_PASS = "from miner.cli.main import main; main(['run', '--once'])"


def handles(event_name: str) -> bool:
    """Deal with an event that needs no answer from the plugin, and return whether it was one."""
    if event_name == "Stop":
        _mine_unless_a_daemon_does()
        return True
    from miner.clients.hook_settings import has_hook

    return has_hook(clients.named("claude"), event_name)  # the installed hook answers, so the plugin stays silent


def _mine_unless_a_daemon_does() -> None:
    import subprocess

    if not daemon_socket.ping():
        signal.setitimer(signal.ITIMER_REAL, 0)  # the agent does not wait for this hook, so it has no deadline
        # In a session of its own, the pass goes on if the agent quits first.
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-P", "-c", ONE_PASS]
        subprocess.run(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True, check=True)
