import sqlite3

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miner.text.normalize import printable
from miner.text.terms import index_text, match_query


def finds(query, text, **options):
    index = sqlite3.connect(":memory:")
    index.execute("CREATE VIRTUAL TABLE t USING fts5(text, tokenize = 'porter unicode61')")
    index.execute("INSERT INTO t VALUES (?)", [index_text(text)])
    return bool(index.execute("SELECT 1 FROM t WHERE t MATCH ?", [match_query(query, **options)]).fetchall())


@pytest.mark.parametrize("query", ["can't", "src/app.py", "pre-commit", "a:b", '"x', "NOT", "<|endoftext|>", "[SEP]"])
def test_query_syntax_is_searched_as_text(query):
    assert finds(query, f"before {query} after")
    assert not finds(query, "something else")


@pytest.mark.parametrize("query", ["运行测试", "测试", "提", "试"])
def test_any_part_of_a_chinese_sentence_finds_it(query):
    assert finds(query, "提交之前先运行测试", every=True)


def test_a_quoted_phrase_keeps_its_order():
    assert finds('"fresh worktree"', "in a fresh worktree")
    assert not finds('"worktree fresh"', "in a fresh worktree")


def test_every_asks_for_all_terms():
    assert finds("bun yarn", "use bun")
    assert not finds("bun yarn", "use bun", every=True)


@settings(derandomize=True)
@given(st.text(st.characters()))
def test_no_text_breaks_a_query(text):
    assert finds(f"needle {text}", f"needle {text}")


def test_printable_drops_escape_codes_and_lone_surrogates():
    assert printable("\x1b[31mred\x1b]0;title\x07\r\x9b\u202e caf\udce9\n\tok") == "red caf\ufffd\n\tok"
