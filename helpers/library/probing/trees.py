"""Distances and depths in a tree, and trees from distances."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

Edge = tuple[int, int]  # two positions, the lower first
Heads = Sequence[int] | Sequence[Sequence[int]]  # of one sentence, or of several of one length


def ancestry(heads: Heads) -> np.ndarray:
    """[..., n, n]: 1 where the column's word is the row's word or one of its ancestors."""
    shape = np.shape(heads)
    n, parents = shape[-1], np.ravel(heads) - 1
    above = np.zeros((len(parents), n), dtype=np.float32)
    rows = np.arange(len(parents))
    columns = rows % n
    while len(rows):  # every word climbs one edge at a time
        above[rows, columns] = 1
        columns = parents[rows - rows % n + columns]
        rows, columns = rows[columns >= 0], columns[columns >= 0]
    return above.reshape(*shape, n)


def depths(heads: Heads) -> np.ndarray:
    """Edges between each word and the root word."""
    return ancestry(heads).sum(-1) - 1


def distances(heads: Heads) -> np.ndarray:
    """[..., n, n]: edges on the path between two words: the ancestors they do not share."""
    above = ancestry(heads)
    own = above.sum(-1)
    return own[..., :, None] + own[..., None, :] - 2 * above @ above.swapaxes(-1, -2)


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


def _chu_liu_edmonds(graph: np.ndarray) -> np.ndarray:
    """Each node's head in the best tree under node 0, from scores [node, head].

    Of the packages for this, networkx is 60 times slower and ufal's is under the GPL.
    """
    n, shrunk = len(graph), []
    graph = np.pad(graph, (0, n), constant_values=-np.inf)  # room for each cycle, as one node
    heads, tied = graph.argmax(1), np.ones(2 * n, bool)
    for new in range(n, 2 * n):
        far = reduce(lambda up, _: up[up], range(n.bit_length()), heads)  # node 0, or on a cycle
        if not far.any():
            break
        cycle = [far.max()]
        while heads[cycle[-1]] != cycle[0]:
            cycle.append(heads[cycle[-1]])
        entering, leaving = graph[cycle] - graph[cycle, heads[cycle]][:, None], graph[:, cycle]
        shrunk.append((new, np.array(cycle), heads[cycle], entering.argmax(0), leaving.argmax(1)))
        graph[new], graph[:, new] = entering.max(0), leaving.max(1)
        graph[cycle] = graph[:, cycle] = -np.inf
        heads[np.isin(heads, cycle)] = new
        again = [new, *cycle, *np.flatnonzero(tied & (heads == new))]  # only these may choose anew
        rows = graph[again]
        heads[again], tied[again] = rows.argmax(1), (rows.T == rows.max(1)).sum(0) > 1
    for new, members, own, entries, exits in reversed(shrunk):
        heads = np.where(heads == new, members[exits], heads)
        heads[members] = np.where(members == members[entries[heads[new]]], heads[new], own)
    return heads[:n]


def best_heads(scores: np.ndarray) -> list[int]:
    """The directed tree with one root and the highest total of `scores[word, head]`.

    The diagonal holds each word's score as the root. The heads count from 1.
    """
    n = len(scores)
    graph = np.zeros((n + 1, n + 1))
    graph[1:, 1:] = scores
    graph[1:, 0] = scores.diagonal()
    graph[1:, 0] -= n * np.ptp(graph) + 1  # more than a second root could gain
    np.fill_diagonal(graph, -np.inf)
    graph[0] = -np.inf
    return _chu_liu_edmonds(graph)[1:].tolist()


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
