"""Times as the store keeps them: UTC text that sorts in time order."""

import time

# No agent wrote transcripts before this, so an earlier time comes from a clock that was never set.
EARLIEST = "2020"
# As text, this sorts after every time.
END_OF_TIME = "~"


def now() -> str:
    """The present moment, as 2026-03-04T10:12:09.123Z."""
    moment = time.time()
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment)) + f".{int(moment % 1 * 1000):03d}Z"


def after(earlier: str) -> str:
    """The time for a new record: now, or just after the one before it if a clock has made that later."""
    if earlier < (present := now()):
        return present
    from datetime import datetime, timedelta  # the hook never gets here

    moment = datetime.fromisoformat(earlier) + timedelta(milliseconds=1)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def horizon() -> str:
    """A day from now. A later time comes from a wrong clock, and says nothing about what was said first."""
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(time.time() + 86400))
