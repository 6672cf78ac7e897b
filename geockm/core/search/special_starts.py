"""Labels to start from where compact cells are the wrong idea: strips across a mix, and discs of a radius."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from geockm.core import graph
from geockm.core.problem import NONE, Floats, Ints

_MOST_PAIRS = 4_000_000
"""Discs are placed on a sample of the areas, small enough that no more pairs of them lie within a radius."""


def mix_of(demand: Floats, weight: Floats) -> Floats | None:
    """Per area, its surplus of what a territory can have only so much of, beside its weight.

    That is one demand against the others, or else being so large that two do not fit together.
    """
    scarce = demand[:, np.argmax(demand.sum(axis=0))] if demand.shape[1] > 1 else demand[:, 0] > 0.5
    return scarce - weight * scarce.sum() / weight.sum() if scarce.any() else None


def discs(xy: Floats, radius: float, rng: np.random.Generator) -> Ints:
    """Cover the areas greedily from the corners inward, each time with the fullest disc that reaches one."""
    tree = KDTree(xy)
    pairs = tree.query_ball_point(xy[:: len(xy) // 500 + 1], radius, return_length=True).mean() * len(xy)
    sample = np.flatnonzero(rng.random(len(xy)) < (_MOST_PAIRS / pairs) ** 0.5)
    near = sparse.csr_array(
        graph.as_matrix(KDTree(xy[sample]).query_pairs(radius, output_type="ndarray"), len(sample))
    )
    count, label = np.diff(near.indptr) + 1, np.full(len(sample), NONE, np.int32)
    centres: list[int] = []

    def around(a: int) -> Ints:
        return np.append(near.indices[near.indptr[a] : near.indptr[a + 1]], a)

    while (label == NONE).any():
        choices = around(int(np.where(label == NONE, count, len(xy) + 1).argmin()))
        centres.append(choices[count[choices].argmax()])
        covered = around(centres[-1])
        covered = covered[label[covered] == NONE]
        label[covered] = len(centres) - 1
        count -= np.bincount(np.r_[near[covered].indices, covered], minlength=len(count))
    labels = np.asarray(KDTree(xy[sample[centres]]).query(xy)[1], np.int32)
    labels[sample] = label
    return labels
