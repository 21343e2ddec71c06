"""Logs that are bounded in size, private, and free of secrets."""

import logging
from pathlib import Path

from miner.system import locations
from miner.text.guess import masked
from miner.text.normalize import printable

LARGEST_LOG = 1_000_000


class SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return masked(printable(super().format(record)))


def log_to_terminal() -> None:
    """Print miner's warnings on standard error."""
    handler = logging.StreamHandler()
    handler.setLevel(logging.WARNING)
    handler.setFormatter(SafeFormatter("%(message)s"))
    logging.getLogger("miner").handlers = [handler]


def log_to_file(name: str) -> None:
    """Also write miner's log to `name` in the log folder, keeping one older file."""
    from logging.handlers import RotatingFileHandler

    folder = Path(locations.logs())
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    handler = RotatingFileHandler(folder / name, maxBytes=LARGEST_LOG, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(SafeFormatter("%(asctime)s %(levelname)s %(message)s"))
    logging.raiseExceptions = False  # a full disk must not print a traceback for each line
    logger = logging.getLogger("miner")
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
