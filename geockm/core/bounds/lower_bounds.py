"""Numbers of territories that no valid plan goes below."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from geockm.core import graph
from geockm.core.bounds import exact
from geockm.core.problem import NONE, TOLERANCE, Bools, Floats, Ints, Problem

_FEW = (2, 3, 4)
"""Areas of which at most so many fit in a territory are counted; smaller ones pour nearly like a fluid."""

_NOISE = 1e-12
"""What rounding may add to a sum of shares."""

_EXACT_WORK = 5_000_000
"""Areas times the blocks solved exactly, since each such block costs a pass over the whole problem."""


class Bound(NamedTuple):
    """The fewest territories, in all and for each block: a group of areas that no territory leaves."""

    total: int
    block: Ints
    per_block: Ints
    limits: tuple[str, ...]  # the fields of the problem that force `total`


def bound(problem: Problem, tie: Ints) -> Bound:
    """Bound a problem as `contiguity.for_proofs` gives it. Areas with the same `tie` share a territory."""
    n = len(problem.xy)
    block = np.zeros(n, np.int32) if problem.links is None else graph.components(problem.links, n)
    tie_block = np.empty(tie.max() + 1, np.int32)
    tie_block[tie] = block
    shares = problem.demand / (problem.largest * (1 + TOLERANCE))
    items = graph.sums(tie, shares)
    forced: dict[str, Ints] = {"capacity": np.array([_bins(size, tie_block) for size in items.T]).max(axis=0)}
    if problem.links is not None:
        place = np.arange(n) if problem.places is None else problem.places.place
        matrix, listed = graph.as_matrix(problem.links, n), np.bincount(place)[place] == 1
        dead_ends = np.max([_dead_ends(matrix, listed, size, block) for size in shares.T], axis=0)
        forced["links"] = _small_blocks(problem, block, np.maximum(forced["capacity"], dead_ends))
    if problem.max_radius is not None:
        far = _far_apart(problem.xy, 2 * problem.max_radius * (1 + TOLERANCE))
        forced["max_radius"] = np.bincount(block[far], minlength=block.max() + 1)
    if problem.lock is not None:
        labels, first = np.unique(problem.lock, return_index=True)
        forced["lock"] = np.bincount(block[first[labels != NONE]], minlength=block.max() + 1)
    per_block = np.max(list(forced.values()), axis=0).astype(np.int32)
    total = int(per_block.sum())
    limits = ["capacity"] if np.isfinite(problem.largest).any() else []
    limits += [name for name, counts in forced.items() if (counts > forced["capacity"]).any()]
    limits += ["links"] * bool(block.any()) + ["together"] * (problem.together is not None)
    if problem.roster is not None:
        total = max(total, _postmen(problem, problem.roster))
        limits = ["roster" if name == "capacity" else name for name in limits]
    return Bound(total, block, per_block, tuple(dict.fromkeys(limits)))


def _fluid(size: Floats, block: Ints) -> Ints:
    """Per block, the bins of size 1 that would be needed if the items could be poured."""
    return np.asarray(np.maximum(np.ceil(np.bincount(block, size) - _NOISE), 1), np.int32)


def _bins(size: Floats, block: Ints) -> Ints:
    """Per block, the bins of size 1 that the items need."""
    bins = _fluid(size, block)
    order = np.argsort(block, kind="stable")
    starts = np.searchsorted(block[order], np.arange(len(bins) + 1))
    for b in np.unique(block[(size > 1 / (max(_FEW) + 1)) & (bins[block] > 1)]):
        bins[b] = max(bins[b], _large_items(np.sort(size[order[starts[b] : starts[b + 1]]])))
    return bins


def _large_items(size: Floats) -> int:
    """Martello and Toth's L2 for sorted items, or a count of those of which only a few fit in a bin."""
    filled = np.r_[0, np.cumsum(size)]
    small = np.r_[0, np.unique(size[size <= 0.5])]
    first, alone = np.searchsorted(size, small), np.searchsorted(size, 1 - small, "right")
    halves = np.searchsorted(size, 0.5, "right")
    shared = np.maximum(np.ceil(filled[alone] - filled[first] - TOLERANCE), alone - halves)
    few = [-(-np.count_nonzero(size > 1 / (fit + 1)) // fit) for fit in _FEW]
    return int(max((len(size) - alone + shared).max(), *few))


def _dead_ends(matrix: sparse.csr_array, listed: Bools, size: Floats, block: Ints) -> Ints:
    """Per block, the bins needed once its dead ends are cut up from their tips, which is exact for a tree.

    This is Kundu and Misra's rule: an area takes the lightest of what hangs on it, as long as that fits.
    Only an area whose neighbours are all `listed` can be known to be a tip.
    """
    degree, left = np.diff(matrix.indptr), size.copy()
    closed = np.zeros(block.max() + 1, np.int32)
    hanging: defaultdict[int, list[float]] = defaultdict(list)
    tips = np.flatnonzero((degree == 1) & listed).tolist()
    for a in tips:
        for load in sorted(hanging.pop(a, ())):
            if left[a] + load <= 1:
                left[a] += load
            else:
                closed[block[a]] += 1
        for b in matrix.indices[matrix.indptr[a] : matrix.indptr[a + 1]].tolist():
            if degree[a] and degree[b]:
                hanging[b].append(left[a])
                degree[a], left[a] = 0, 0.0
                degree[b] -= 1
                tips += [b] * int(degree[b] == 1 and listed[b])
    for a, loads in hanging.items():
        left[a] += sum(loads)
    return closed + _fluid(left, block)


def _small_blocks(problem: Problem, block: Ints, least: Ints) -> Ints:
    """Raise the bound of each block that is small enough to solve exactly."""
    counts = least.copy()
    plain = Problem(problem.xy, problem.demand, problem.largest, problem.links, places=problem.places)
    sizes = np.bincount(block)
    open_blocks = np.flatnonzero((least > 1) & (sizes > least) & (sizes <= exact.MOST_AREAS))
    for b in open_blocks[: _EXACT_WORK // len(block)]:
        counts[b] = exact.Subsets(plain.only(block == b)).fewest or least[b]
    return counts


def _far_apart(xy: Floats, span: float) -> list[int]:
    """Areas of which no two lie within `span`, picked greedily from one side."""
    tree, covered, picked = KDTree(xy), np.zeros(len(xy), bool), []
    for a in np.argsort(xy[:, 0]).tolist():
        if not covered[a]:
            picked.append(a)
            covered[tree.query_ball_point(xy[a], span)] = True
    return picked


def _postmen(problem: Problem, roster: Floats) -> int:
    """The postmen with locked areas, and enough of the strongest others to carry each demand."""
    tied = np.zeros(len(roster), bool)
    if problem.lock is not None:
        tied[problem.lock[problem.lock != NONE]] = True
    free = np.sort(roster[~tied], axis=0)[::-1]
    carried = np.cumsum(np.vstack([roster[tied].sum(axis=0), free]), axis=0) * (1 + TOLERANCE)
    return int(tied.sum() + (carried < problem.demand.sum(axis=0)).sum(axis=0).max())
