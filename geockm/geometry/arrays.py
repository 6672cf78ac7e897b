"""The few vectorised steps that all of the geometry is built from."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from geockm.core import graph
from geockm.core.problem import Bools, Floats

type Index = NDArray[np.intp]
type Shapes = NDArray[np.object_]

type Pairs = NDArray[np.intp]
"""Shape (2, pairs), so that ``a, b = pairs`` and ``label[pairs]`` read naturally."""

NO_PAIRS: Pairs = np.empty((2, 0), np.intp)


def classes(*columns: NDArray[np.generic]) -> tuple[Index, Index]:
    """Number equal rows in sorted order. Return each class's first row, and each row's class."""
    order = np.lexsort(columns[::-1])
    starts = np.arange(len(order)) == 0
    for column in columns:
        ordered = column[order]
        starts[1:] |= ordered[1:] != ordered[:-1]
    number = np.empty_like(order)
    number[order] = np.cumsum(starts) - 1
    return order[starts], number


def spread(counts: Index) -> tuple[Index, Index]:
    """Give item i `counts[i]` slots. Return each slot's item, and its rank within the item."""
    item = np.repeat(np.arange(len(counts)), counts)
    return item, np.arange(len(item)) - (np.cumsum(counts) - counts)[item]


def least(group: Index, value: Floats) -> Index:
    """Position of the least value in each group, by rising group."""
    order = np.argsort(value, kind="stable")
    return order[np.unique(group[order], return_index=True)[1]]


def most_common(group: Index, value: Index) -> tuple[Index, Index]:
    """The groups, rising, and the value that most of each one's members have; of equals, the first met."""
    first, kind = classes(group, value)
    best = first[least(group[first], first / len(group) - np.bincount(kind))]
    return group[best], value[best]


def pair_keys(pairs: Pairs) -> Index:
    """One number per pair, whichever way round it is given."""
    a, b = pairs
    keys: Index = np.minimum(a, b) << 32 | np.maximum(a, b)
    return keys


def find_among(pairs: Pairs, others: Pairs) -> Index:
    """The position of each of the pairs among the others, or -1. It is quickest for sorted pairs."""
    keys, known = pair_keys(pairs), pair_keys(others)
    order = np.argsort(known, kind="stable")
    position = np.append(order, -1)[known[order].searchsorted(keys)]
    return np.where(np.append(known, -1)[position] == keys, position, -1)


def among(pairs: Pairs, others: Pairs) -> Bools:
    """Which of the pairs are among the others."""
    return find_among(pairs, others) >= 0


def distinct(*parts: Pairs) -> Pairs:
    """The pairs of two different items, once each, sorted, with the lower item first."""
    pairs = np.hstack(parts)
    keys = np.sort(pair_keys(pairs)[pairs[0] != pairs[1]])
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return _pairs(keys)


def totals(pairs: Pairs, values: Floats) -> tuple[Pairs, Floats]:
    """The pairs as `distinct` gives them, and the sum of the values of each."""
    two = pairs[0] != pairs[1]
    keys, pair = np.unique(pair_keys(pairs)[two], return_inverse=True)
    return _pairs(keys), np.bincount(pair, values[two]).astype(float)


def _pairs(keys: Index) -> Pairs:
    return np.array([keys >> 32, keys & 0xFFFFFFFF])


def lengths(xy: Floats, pairs: Pairs) -> Floats:
    """Straight distance within each pair of points."""
    return graph.lengths(xy.take(pairs[0], axis=0) - xy.take(pairs[1], axis=0))


def cross(u: Floats, v: Floats) -> Floats:
    """Cross products of plane vectors: positive where `v` points to the left of `u`."""
    return u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]


def matrix(n: int, pairs: Pairs, weight: Floats | None = None) -> sparse.csr_array:
    """The graph of `n` items in the form that scipy takes. Repeated pairs add their weights."""
    weight = np.ones(pairs.shape[1]) if weight is None else weight
    return sparse.csr_array((weight, tuple(pairs.astype(np.int32))), (n, n))


def components(n: int, pairs: Pairs) -> Index:
    """Number the connected groups of `n` items from 0."""
    return graph.components(pairs.T, n).astype(np.intp)


def spanning(pairs: Pairs, length: Floats) -> Index:
    """Positions of the pairs that make a shortest spanning forest."""
    best = least(pair_keys(pairs), length)
    best = best[np.argsort(length[best], kind="stable")]
    # Ranks stand in for lengths, so that zeros count and the answer says which pairs it chose.
    ranked = matrix(int(pairs.max(initial=0)) + 1, pairs[:, best], np.arange(1.0, len(best) + 1))
    rank: Index = csgraph.minimum_spanning_tree(ranked).data.astype(np.intp)
    return best[rank - 1]
