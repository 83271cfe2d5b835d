"""Distances and depths in a tree, and trees from distances."""

from collections.abc import Sequence

import numpy as np

Edge = tuple[int, int]  # two positions, the lower first


def ancestry(heads: Sequence[int]) -> np.ndarray:
    """[n, n]: 1 where the column's word is the row's word or one of its ancestors."""
    above = np.zeros((len(heads), len(heads)), dtype=np.float32)
    rows, columns = [], []
    for start in range(len(heads)):
        word = start
        while word >= 0:
            rows.append(start)
            columns.append(word)
            word = heads[word] - 1
    above[rows, columns] = 1
    return above


def depths(heads: Sequence[int]) -> np.ndarray:
    """Edges between each word and the root word."""
    return ancestry(heads).sum(1) - 1


def distances(heads: Sequence[int]) -> np.ndarray:
    """[n, n]: edges on the path between two words, which is the ancestors they do not share."""
    above = ancestry(heads)
    own = above.sum(1)
    return own[:, None] + own[None, :] - 2 * above @ above.T


def spanning_parents(weights: np.ndarray) -> np.ndarray:
    """Prim's algorithm on a batch: [b, n, n] -> each node's parent, [b, n], with -1 for node 0.

    SciPy's version takes one matrix at a time and reads a distance of 0 as a missing edge.
    """
    count, n, _ = weights.shape
    batch = np.arange(count)
    parents = np.zeros((count, n), dtype=np.int64)
    outside = np.ones((count, n), dtype=bool)
    outside[:, 0] = False
    best = np.where(outside, weights[:, 0], np.inf)
    for _ in range(n - 1):
        new = best.argmin(1)
        outside[batch, new] = False
        best[batch, new] = np.inf
        offered = weights[batch, new]
        closer = outside & (offered < best)
        np.copyto(best, offered, where=closer)
        np.copyto(parents, new[:, None], where=closer)
    parents[:, 0] = -1
    return parents


def spanning_edges(weights: np.ndarray, keep: Sequence[int] | None = None) -> set[Edge]:
    """The minimum spanning tree over the positions in `keep`."""
    keep = range(len(weights)) if keep is None else keep
    if len(keep) < 2:
        return set()
    parents = spanning_parents(weights[np.ix_(keep, keep)][None])[0]
    return {edge(keep[i], keep[parents[i]]) for i in range(1, len(keep))}


def edge(a: int, b: int) -> Edge:
    return (a, b) if a < b else (b, a)


def rooted(edges: set[Edge], word_depths: np.ndarray) -> dict[int, int]:
    """Each position's head position (-1 for the root), pointing away from the shallowest word."""
    nodes = sorted({position for pair in edges for position in pair})
    if not nodes:
        return {}
    queue = [min(nodes, key=lambda position: word_depths[position])]
    heads = {queue[0]: -1}
    for head in queue:
        for other in sorted(a + b - head for a, b in edges if head in (a, b)):
            if other not in heads:
                heads[other] = head
                queue.append(other)
    return heads
