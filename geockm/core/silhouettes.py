"""The silhouette: how much nearer areas lie to their own territory than to the next."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from geockm.core import graph
from geockm.core.problem import NONE, Bools, Floats, Ints

_EXACT_UP_TO = 5000
_SAMPLE = 3000
_RIVALS = 8
_MEMBERS = 64


def silhouette(xy: Floats, labels: Ints) -> tuple[float | None, bool]:
    """Rousseeuw's mean silhouette, None where it is undefined, and whether it is from a sample."""
    xy, labels = xy[labels != NONE], labels[labels != NONE]
    _, row, size = np.unique(labels, return_inverse=True, return_counts=True)
    if not 1 < len(size) < len(xy):
        return None, False
    order = np.random.default_rng(0).permutation(len(xy))
    order = order[np.argsort(row[order], kind="stable")]
    sampled = len(xy) > _EXACT_UP_TO
    own, other, alone = (_from_sample if sampled else _from_all)(xy[order], row[order], size)
    scores = (other - own) / np.maximum(np.maximum(own, other), 1e-300)
    return float(np.where(alone, 0.0, scores).mean()), sampled


def _from_all(xy: Floats, row: Ints, size: Ints) -> tuple[Floats, Floats, Bools]:
    """Each area's mean distance within its territory and to the nearest other; areas stand by territory."""
    starts = np.cumsum(size) - size
    blocks = np.array_split(xy, len(xy) // 500 + 1)
    totals = np.vstack([np.add.reduceat(cdist(block, xy), starts, axis=1) for block in blocks])
    at_home = np.arange(len(xy)), row
    own = totals[at_home] / np.maximum(size[row] - 1, 1)
    totals[at_home] = np.inf
    return own, (totals / size).min(axis=1), size[row] == 1


def _from_sample(xy: Floats, row: Ints, size: Ints) -> tuple[Floats, Floats, Bools]:
    """The same for evenly spread areas, against some members of the territories with the nearest centres."""
    asked = np.linspace(0, len(xy) - 1, _SAMPLE).astype(int)
    centres = KDTree(graph.means(row, xy))
    rivals = np.c_[row[asked], centres.query(xy[asked], min(_RIVALS, len(size)))[1]]
    # Each area meets another run of the shuffled members, so that the errors cancel.
    turn = np.arange(_MEMBERS)
    members = (np.cumsum(size) - size)[rivals, None] + (asked[:, None, None] * 7 + turn) % size[rivals, None]
    counted = (turn < size[rivals, None]) & (members != asked[:, None, None])
    distance = np.sqrt(sum((column[members] - column[asked, None, None]) ** 2 for column in xy.T))
    mean = (distance * counted).sum(axis=2) / np.maximum(counted.sum(axis=2), 1)
    other = np.where(rivals == rivals[:, :1], np.inf, mean).min(axis=1)
    return mean[:, 0], other, size[row[asked]] == 1
