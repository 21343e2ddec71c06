"""Times as the store keeps them: UTC text that sorts in time order."""

import time

# As text, this sorts after every time.
END_OF_TIME = "~"


def now() -> str:
    """The present moment, as 2026-03-04T10:12:09.123Z."""
    moment = time.time()
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment)) + f".{int(moment % 1 * 1000):03d}Z"
