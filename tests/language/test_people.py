import pytest

from miner.language.entities import entities


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ask Priya before changing billing.", ["Priya"]),
        ("Schema changes need approval from José or Mei.", ["José", "Mei"]),
        ("Tomasz Nowak owns the deploy scripts.", ["Tomasz"]),
        ("Let Anne-Marie know, and cc @olu.", ["Anne-Marie", "Olu"]),
        ("Our designer Kenji wants square corners.", ["Kenji"]),
        ("Wait for Sam's review.", ["Sam"]),
        ("The Agent wants a token, so ask Claude or Gemini.", []),
        ("Stripe prefers idempotency keys. Tell Docker to rebuild, and notify Slack.", []),
        ("ClickHouse wants a sort key. Check with Next.js first.", []),
        ("Security reviews are slow. Verify reviews and audits.", []),
        ("Use @types and @dataclass. The Scheduler owns retries.", []),
    ],
)
def test_people_are_told_from_tools_and_products(text, expected):
    assert [entity.name for entity in entities(text) if entity.kind == "person"] == expected
