"""Splits text of any script into comparable words."""

import re

from miner.text.terms import STOP_WORDS, index_text, stem

WORD = re.compile(r"[^\W_]+(?:'[a-z]+)?|[?!]")
MORE_FUNCTION_WORDS = """
actually already always anything avoid both can't didn't doesn't don't done dont e each else ensure etc even ever every
everything forward g go going good great hey hmm i'd i'll i'm i've isn't it's keep let's lets may maybe might much must
needs never nope nothing oh once onwards pls rather really remember said same shall shouldn't something still stop such
sure thank thanks that's thing things think though told used uses wait way we'll we're we've well whenever whether won't
yeah yep yet you're ? !
ao aos com como da das de dos ela ele em essa esse esta este eu foi isso isto já mais mas na nas nos não nunca o os ou
para pela pelo por que se sem sempre ser sim são um uma usa usar é
해줘 그리 리고 에서 으로 대해 해서 하고 있는 있어 되어 거같 같아 부분 내용 확인 수정 작성 작업 파일 이야 한게 는게
這個 这个 那個 那个 我們 我们 一下 可以 幫我 帮我 然後 然后 現在 现在 什麼 什么 就是 一個 一个 的話 的话 沒有 没有
"""
FUNCTION_WORDS = STOP_WORDS | frozenset(MORE_FUNCTION_WORDS.split())


def words(text: str) -> list[str]:
    """The lower-case words of `text` in order, with its question and exclamation marks. CJK comes in pairs."""
    return WORD.findall(index_text(text).lower().replace("’", "'"))


def terms(text: str) -> list[str]:
    """The stems of the words that carry the text's subject."""
    return [stem(word) for word in words(text) if word not in FUNCTION_WORDS and not _is_fragment(word)]


def _is_fragment(word: str) -> bool:
    """A lone CJK character ends a run of pairs, and is mostly a particle."""
    return len(word) == 1 and word >= "\u3040"


def overlap(first: frozenset[str], second: frozenset[str]) -> float:
    """The share of all their members that two sets have in common."""
    return len(first & second) / (len(first | second) or 1)
