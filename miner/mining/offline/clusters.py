"""Average-link clustering that compares only points with a term in common, so its cost grows in step with the store."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

# A close pair's likeness, negated for the heap, and its rows.
Edge = tuple[float, int, int]

# The points of a common term are compared in overlapping blocks of this size.
BLOCK = 256
NEIGHBOURS = 6


def clusters(
    points: NDArray[np.float16],
    subjects: Sequence[Collection[str]],
    threshold: float,
    may_join: Callable[[list[int], list[int]], bool],
) -> list[list[int]]:
    """The rows of each cluster. Two join, closest first, while their mean likeness reaches `threshold`."""
    members = {row: [row] for row in range(len(points))}
    owner = list(members)
    means: dict[int, NDArray[np.float32]] = {}
    refused = set()

    def mean(cluster: int) -> NDArray[np.float32]:
        return means[cluster] if cluster in means else points[cluster].astype(np.float32)

    waiting: list[Edge] = []
    for promised, first, second in _closest_first(_edges(points, subjects, threshold), waiting):
        first, second = sorted((owner[first], owner[second]))
        if first == second or (first, second) in refused:
            continue
        likeness = float(mean(first) @ mean(second))
        if likeness < -promised - 1e-3:
            if likeness >= threshold:
                heapq.heappush(waiting, (-likeness, first, second))
        elif may_join(members[first], members[second]):
            share = len(members[first]) / (len(members[first]) + len(members[second]))
            means[first] = share * mean(first) + (1 - share) * mean(second)
            means.pop(second, None)
            for row in members[second]:
                owner[row] = first
            members[first] += members.pop(second)
        else:
            refused.add((first, second))
    return [sorted(rows) for rows in members.values()]


def _closest_first(edges: Iterator[Edge], waiting: list[Edge]) -> Iterator[Edge]:
    """The edges in order, merged with a heap that grows meanwhile. Packed, they take a tenth of the memory."""
    for packed in np.unique(np.fromiter(edges, [("likeness", "f4"), ("first", "i4"), ("second", "i4")])):
        edge = packed.item()
        while waiting and waiting[0] < edge:
            yield heapq.heappop(waiting)
        yield edge
    while waiting:
        yield heapq.heappop(waiting)


def _edges(points: NDArray[np.float16], subjects: Sequence[Collection[str]], threshold: float) -> Iterator[Edge]:
    postings = defaultdict(list)
    for row, subject in enumerate(subjects):
        for term in subject:
            postings[term].append(row)
    for _, rows in sorted(postings.items()):
        if len(rows) < 2:
            continue
        for start in range(0, max(len(rows) - BLOCK // 2, 1), BLOCK // 2):
            block = rows[start : start + BLOCK]
            near = points[block].astype(np.float32)
            likeness = np.tril(near @ near.T, -1)
            if len(block) > NEIGHBOURS:
                likeness *= likeness >= np.partition(likeness, -NEIGHBOURS)[:, -NEIGHBOURS, None]
            for later, earlier in np.argwhere(likeness >= threshold).tolist():
                yield -float(likeness[later, earlier]), block[earlier], block[later]
