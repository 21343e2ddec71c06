"""The private socket: one JSON line in, one out."""

import json
import logging
import os
import socketserver
import stat
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from miner.system import locations
from miner.system.errors import MinerError

LONGEST_REQUEST = 4 * 2**20

log = logging.getLogger(__name__)

Answer = Callable[[dict[str, Any]], dict[str, Any]]


class _Connection(socketserver.StreamRequestHandler):
    server: "_Server"
    timeout = 5

    def handle(self) -> None:
        try:
            request = json.loads(self.rfile.readline(LONGEST_REQUEST))
        except (OSError, ValueError, RecursionError):
            return
        if isinstance(request, dict):
            reply = json.dumps(self.server.answer(request)).encode() + b"\n"
            try:
                self.wfile.write(reply)
            except OSError:
                log.info("A hook stopped waiting for its answer")


class _Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 64
    answer: Answer

    def handle_error(self, request: Any, client_address: Any) -> None:
        log.exception("Could not answer a hook, which answers by itself instead")


@contextmanager
def serving(answer: Answer) -> Iterator[None]:
    """Answer requests on other threads while the block runs. The caller holds the daemon's lock."""
    path = Path(locations.socket())
    if path.parent != Path(locations.home()).resolve():
        _claim(path.parent)
    path.unlink(missing_ok=True)
    with _Server(str(path), _Connection) as server:
        path.chmod(0o600)
        server.answer = answer
        # It ends with the process. Polling for a shutdown instead would wake an idle daemon.
        threading.Thread(target=server.serve_forever, args=[3600], daemon=True).start()
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def _claim(folder: Path) -> None:
    """Create the socket's folder, and check that it is private, since anyone can make a folder in /tmp."""
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise MinerError(f"{folder} is not a private folder of yours. Remove it, or use a shorter MINER_HOME.")
