import pytest
import zstandard

from miner.transcripts import lines, tail


@pytest.mark.parametrize("filling, limit", [(b"\n", "1,000,000 lines"), (b" ", "512 MiB")])
def test_a_file_that_expands_past_a_limit_is_refused_and_the_others_are_read(
    new_transcript, cli, tmp_path, filling, limit
):
    with zstandard.open(packed := tmp_path / "rollout-big.jsonl.zst", "wb") as file:
        for _ in range(520):
            file.write(filling * 2**20)
    other = new_transcript().user_says("Always squash commits before merging.")
    done = cli("backfill", packed, other.path, status=1)
    assert limit in done.output and packed.name in done.output
    assert len(cli.json("list")) == 1


def test_what_comes_before_the_last_allowed_line_is_kept(new_transcript, cli, store, monkeypatch):
    monkeypatch.setattr(tail, "MOST_LINES", 2)
    new_transcript().user_says("one thing").user_says("two things").user_says("three things")
    assert lines.TOO_MANY_LINES in cli("backfill").output
    assert [text for (text,) in store.execute("SELECT text FROM events")] == ["one thing", "two things"]
