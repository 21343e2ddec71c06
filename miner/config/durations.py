"""Lengths of time, which config.toml writes as "15m" or "1h30m"."""

import re

SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
LONGEST = 366 * SECONDS["d"]
PART = r"(\d{1,9}(?:\.\d{1,9})?) ?(ms|[smhd]) ?"


class Duration(float):
    """A number of seconds."""

    @classmethod
    def parse(cls, text: object) -> "Duration":
        """Raises ValueError unless `text` is a duration above zero and up to a year."""
        if isinstance(text, str) and re.fullmatch(f"(?:{PART})+", text):
            seconds = sum(float(number) * SECONDS[unit] for number, unit in re.findall(PART, text))
            if 0 < seconds <= LONGEST:
                return cls(seconds)
        raise ValueError("not a duration")

    def as_text(self) -> str:
        """The duration in the largest unit that divides it."""
        unit = next((unit for unit in "dhm" if self % SECONDS[unit] == 0), "s")
        return f"{self / SECONDS[unit]:.12g}{unit}"
