from pathlib import Path

from miner.language import lexicon


def test_the_quick_patterns_find_in_ascii_text_what_the_whole_ones_find():
    lines = lexicon.lowered(Path(__file__).with_name("pairs.tsv").read_text(encoding="utf-8")).replace("\t", "\n")
    texts = [line for line in lines.splitlines() if line.isascii()]
    found = 0
    for family in lexicon.english.PHRASES:
        whole = [[match.span() for match in lexicon.pattern(family).finditer(text)] for text in texts]
        assert [[match.span() for match in lexicon.pattern(family, True).finditer(text)] for text in texts] == whole
        found += any(whole)
    assert found > 30
