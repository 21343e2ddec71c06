import pytest

from miner.recall.instructions import Lines
from miner.report.instruction_lines import Saying, _about

LINES = Lines("""# Rules
- Use npm for all installs.
- Never commit directly to main.
- Run `make lint` before every commit.
- Target Python 3.9.
- Before creating a PR, you MUST:
- Rebuild the Docker image of the worker: `bun run docker:build:worker`
- Do not use lodash.
""")


@pytest.mark.parametrize(
    ("said", "is_rule", "kind", "word"),
    [
        ("you committed to main again!", False, "broken", "main"),
        ("why didn't you run make lint?", False, "broken", "lint"),
        ("you used lodash again", False, "broken", "lodash"),
        ("no, don't use lodash", False, "broken", "lodash"),
        ("Commit on a branch, never on main.", True, "broken", "main"),
        ("No, use pnpm here, not npm.", True, "contradicted", "npm"),
        ("Target Python 3.12.", True, "contradicted", "Python"),
        ("you used npm again", False, None, ""),
        ("you forgot to commit", False, None, ""),
        ("Create a PR", False, None, ""),
        ("Build worker docker", False, None, ""),
        ("Run make test before every commit.", True, None, ""),
        ("Never commit secrets.", True, None, ""),
    ],
)
def test_only_a_complaint_or_a_rule_about_a_line_counts_against_it(said, is_rule, kind, word):
    found, line = _about(LINES, Saying(said, {1: "2026"}, is_rule)) or (None, "")
    assert found == kind and word in line
