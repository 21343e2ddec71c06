import io
import json

import pytest

from miner.system.errors import MinerError
from miner.transfer import records


def note_at(time):
    note = {"type": "note", "project": None, "path": "/memories/a", "text": "", "updated_at": time, "parts": []}
    return records.read(io.BytesIO(json.dumps(note).encode()), "export")[0]


@pytest.mark.parametrize(
    "time",
    ["2026-03-04T11:12:09+01:00", "2026-03-04 10:12:09", "2026-03-04t10:12:09z", "2026-03-04 10:12:09 UTC"]
    + ["2026/03/04 05:12:09 -0500", "20260304T101209Z", "Wed, 04 Mar 2026 10:12:09 GMT", 1772619129, "1772619129000"],
)
def test_a_time_may_be_spelled_in_the_usual_ways(time):
    assert note_at(time).updated_at == "2026-03-04T10:12:09.000Z"


def test_an_ambiguous_date_is_refused_by_name():
    with pytest.raises(MinerError, match="line 1 .*updated_at.*03/04/2026"):
        note_at("03/04/2026")


def test_an_import_past_the_limit_is_refused():
    with pytest.raises(MinerError, match="50,000 lines"):
        records.read(io.BytesIO(b"{}\n" * 60_000), "export")
