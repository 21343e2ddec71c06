"""Model-labelled verdicts on wordings, from which the judges learn what is usable as worded.

verdicts.tsv names each wording by a digest, so it holds no transcript text.
"""

import hashlib
from pathlib import Path

FILE = Path(__file__).with_name("verdicts.tsv")
USABLE = ("good", "rough")


def key(summary: str) -> str:
    return hashlib.blake2b(summary.encode(errors="replace"), digest_size=6).hexdigest()


def load() -> dict[str, str]:
    """Each digest's verdict: good, rough, noise or harmful."""
    return dict(line.split("\t") for line in FILE.read_text().splitlines())
