"""The `[recall]` table of config.toml, read afresh for each answer so that a change needs no restart."""

from miner.system import locations
from miner.text.encoding import decode


class Settings:
    """The defaults, with the config's values where they are usable. `miner config` names those that are not."""

    notice = True
    session_start_characters = 2500
    session_characters = 3600
    minimum_confidence = 0.15

    def __init__(self) -> None:
        for name, value in _table().items():
            default = vars(Settings).get(name)
            if type(value) is type(default) or (type(value), type(default)) == (int, float):
                setattr(self, name, value)


def _table() -> dict[str, object]:
    try:
        with open(locations.config(), "rb") as file:
            text = decode(file.read())
        keys = [line.partition("=")[0] for line in text.splitlines() if "=" in line and "#" not in line.lstrip()[:1]]
        if not any(name in key for key in keys for name in ("recall", *vars(Settings))):
            return {}
        import tomllib  # costs half as much again as the rest of the hook's start

        table = tomllib.loads(text).get("recall")
    except (OSError, ValueError):
        return {}
    return table if isinstance(table, dict) else {}
