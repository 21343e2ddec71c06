"""Weighs the words of a question, and finds the passages that hold them."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from miner.recall.match import EVERYDAY
from miner.store import exchanges
from miner.store.connection import Store
from miner.text.normalize import one_line
from miner.text.terms import MAX_QUERY_TERMS, index_text, root, stem, words

Weights = dict[str, float]

PASSAGE = 450
# The constants of BM25. Length counts for more than the usual 0.75, since a long exchange touches on everything.
SATURATION, LENGTH_EFFECT = 1.2, 0.95


def word_weights(store: Store, text: str) -> Weights:
    """Weigh the stem and the root of each word by how rare it is in the stored conversations."""
    distinct = list(islice(dict.fromkeys(words(text)), MAX_QUERY_TERMS))
    shares = exchanges.shares_matching(store, {*map(stem, distinct), *filter(None, map(root, distinct))})
    for word in filter(root, distinct):
        shares[root(word)] = max(shares[root(word)], shares[stem(word)])
    return {term: -math.log(share * 0.99 + 0.001) for term, share in sorted(shares.items())}


def terms(text: str) -> list[str]:
    return index_text(text).split()


def weight_in(text: str, weights: Weights) -> float:
    found = set(terms(text))
    return sum(weight for term, weight in weights.items() if term in found)


def share_of_words(question: str, text: str) -> float:
    """The share of the question's telling words that the text has, in any form."""
    found, asked = set(terms(text)), set(words(question))
    asked = {word for word in asked if stem(word) not in EVERYDAY} or asked
    return sum(stem(word) in found or root(word) in found for word in asked) / len(asked) if asked else 1.0


def bm25(texts: dict[str, str], weights: Weights) -> dict[str, float]:
    """Score each text. The index cannot: it holds single messages, and a question's words are spread over several."""
    counts = {name: Counter(terms(text)) for name, text in texts.items()}
    usual_length = sum(count.total() for count in counts.values()) / max(len(counts), 1) or 1
    scores = {}
    for name, count in counts.items():
        damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * count.total() / usual_length)
        scores[name] = sum(weight * count[term] / (count[term] + damping) for term, weight in weights.items())
    return scores


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+|\n+", text)


def best_first(texts: Iterable[str], weights: Weights) -> list[str]:
    """Cut the texts into passages of whole sentences, and put those with the weightiest words first."""
    passages = []
    for text in filter(None, texts):
        passages.append("")
        for sentence in sentences(text):
            if passages[-1] and len(passages[-1]) + len(sentence) > PASSAGE:
                passages.append("")
            passages[-1] += sentence + " "
    return sorted(map(one_line, passages), key=lambda each: -weight_in(each, weights))


def gist(text: str, most_words: int) -> str:
    """The text's first telling words. The model ranks these as well as the whole passage, in a third of the time."""
    return " ".join(islice(filter(str.isalpha, dict.fromkeys(words(text[:2000]))), most_words))
