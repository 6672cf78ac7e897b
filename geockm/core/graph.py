"""Links between areas, as pairs of positions."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from geockm.core.problem import Bools, Floats, Ints

_NEAREST = 7
_THINNING = 6


def as_matrix(links: Ints, n: int, weight: Floats | None = None) -> sparse.csr_array:
    """The symmetric adjacency matrix, without loops. Repeated links add their weights."""
    proper = links[:, 0] != links[:, 1]
    a, b = links[:, 0][proper], links[:, 1][proper]
    values = np.ones(2 * len(a), bool) if weight is None else np.tile(weight[proper], 2)
    return sparse.csr_array((values, (np.r_[a, b], np.r_[b, a])), shape=(n, n))


def components(links: Ints, n: int) -> Ints:
    """Number the groups of areas that the links connect, from 0."""
    matrix = sparse.coo_array((np.ones(len(links), bool), tuple(links.T)), shape=(n, n))
    return np.asarray(connected_components(matrix, directed=False)[1], np.int32)


def pieces(links: Ints, label: Ints) -> Ints:
    """Number the connected pieces of all territories, from 0."""
    return components(links[label[links[:, 0]] == label[links[:, 1]]], len(label))


def in_main_piece(piece: Ints, label: Ints, weight: Floats | None = None) -> Bools:
    """Whether each area lies in the largest piece of its territory."""
    owner = np.empty(piece.max() + 1, np.int64)
    owner[piece] = label
    order = np.lexsort((-np.bincount(piece, weight), owner))
    main = np.zeros(len(owner), bool)
    main[order[np.r_[True, np.diff(owner[order]) != 0]]] = True
    return np.asarray(main[piece])


def sums(group: Ints, values: Floats, groups: int = 0) -> Floats:
    """Add up the rows of `values` by group."""
    return np.stack([np.bincount(group, column, groups) for column in values.T], axis=1).astype(float)


def means(group: Ints, xy: Floats, weight: Floats | None = None) -> Floats:
    """The centre of each group; none may be empty."""
    return sums(group, xy if weight is None else xy * weight[:, None]) / np.bincount(group, weight)[:, None]


def lengths(offsets: Floats) -> Floats:
    """The length of each row."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", offsets, offsets)))


def nearby_links(xy: Floats) -> Ints:
    """Links along which to trade areas when territories need not be in one piece.

    Each area links to its nearest. Ever thinner samples do the same, so that distant clusters are
    linked too.
    """
    links = [np.empty((0, 2), np.int32)]
    askers = sample = np.arange(len(xy), dtype=np.int32)
    count = _NEAREST + 1
    while len(askers) > 1:
        count = min(count, len(sample))
        nearest = KDTree(xy[sample]).query(xy[askers], count)[1]
        links.append(np.c_[askers.repeat(count), sample[nearest.ravel()]])
        askers, sample, count = sample, sample[::_THINNING], 2
    return np.concatenate(links)


def spatial_order(xy: Floats) -> Ints:
    """An order in which neighbours stand close together, which the processor's cache rewards."""
    return np.asarray(KDTree(xy, balanced_tree=False, compact_nodes=False).indices, np.int32)
