"""The one error that miner raises on purpose."""


class MinerError(Exception):
    """A failure that the user can act on. Its message names the cause and the fix."""
