"""A narrower problem, in which stretches stay whole and needless gaps are closed.

A search gains more from never seeing these choices than from their cost. It falls back on the whole
problem where the narrower one takes more postmen.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from geockm.core import graph
from geockm.core.bounds.lower_bounds import Bound
from geockm.core.problem import NONE, TOLERANCE, Floats, Ints, Problem
from geockm.core.search.bisection import bisect
from geockm.core.search.parameters import OBJECTIVE
from geockm.core.search.states import Links


def whole_stretches(problem: Problem, tie: Ints, territories: int, rng: np.random.Generator) -> Ints:
    """The ties, with one more for each stretch, or for each piece of one that is too large to move whole."""
    if problem.stretch is None or problem.links is None:
        return tie
    stretch = np.unique(problem.stretch, return_inverse=True)[1]
    doors = np.bincount(stretch)
    weight = (problem.demand / (problem.demand.sum(axis=0) + 1e-300)).max(axis=1) * territories + 1e-9
    size = np.bincount(stretch, weight)
    if problem.max_radius is not None:
        offset = graph.lengths(problem.xy - graph.means(stretch, problem.xy)[stretch])
        size = np.maximum(size, 2 * np.bincount(stretch, offset) / doors / problem.max_radius)
    pieces = np.clip(np.ceil(size / OBJECTIVE.stretch_piece).astype(np.int32), 1, doors)
    piece = bisect(problem.xy, weight, stretch, pieces, np.ones(pieces.sum()), rng)
    free = (problem.stretch != NONE) & (np.bincount(tie)[tie] == 1)
    if problem.lock is not None:
        free &= problem.lock == NONE
    a, b = problem.links.T
    whole = (piece[a] == piece[b]) & free[a] & free[b]
    if problem.home is not None:
        whole &= problem.home[a] == problem.home[b]
    return graph.components(tie[problem.links[whole]], int(tie.max()) + 1)[tie]


def closed_gaps(
    problem: Problem, links: Links, tie: Ints, bound: Bound, territories: int
) -> tuple[Links, Bound]:
    """The links less the widest gaps that so many territories can do without, and the blocks they leave."""
    gap, ends = problem.gap, links.ends
    if gap is None or not gap.any() or problem.roster is not None or problem.home is not None:
        return links, bound
    mass = graph.components(tie[ends[gap == 0]], int(tie.max()) + 1)[tie]
    mean = problem.demand.sum(axis=0) / territories
    room = np.minimum(problem.capacity, mean * (1 + OBJECTIVE.spread) + problem.demand.min(axis=0)) + 1e-300
    if np.ptp(problem.demand, axis=0).any():
        room -= np.clip((room - mean) / 2, 0, OBJECTIVE.packing_loss * room)
    load = graph.sums(mass, problem.demand / (room * (1 + TOLERANCE)))
    block = _cut_tree(mass[ends[gap > 0]], gap[gap > 0], load, territories)[mass]
    if block.max() == bound.block.max():
        return links, bound
    least = _needed(graph.sums(block[np.unique(mass, return_index=True)[1]], load))
    if problem.lock is not None:
        names, first = np.unique(problem.lock, return_index=True)
        least = np.maximum(least, np.bincount(block[first[names != NONE]], minlength=len(least)))
    parent = bound.block[np.unique(block, return_index=True)[1]]
    least = np.where(np.bincount(parent)[parent] == 1, bound.per_block[parent], least).astype(np.int32)
    if least.sum() > territories:
        return links, bound
    kept = np.equal(*block[ends.T])
    return Links(ends[kept], links.cut_cost[kept]), bound._replace(block=block, per_block=least)


def _needed(load: Floats) -> Ints:
    return np.asarray(np.maximum(np.ceil(load.max(axis=-1)), 1), np.int32)


def _cut_tree(pairs: Ints, gap: Floats, load: Floats, territories: int) -> Ints:
    """Group the land masses: join them at their narrowest gaps, then part them at the widest that can go."""
    n = len(load)
    order = np.argsort(gap, kind="stable")
    order = order[np.unique(np.sort(pairs[order]), axis=0, return_index=True)[1]]
    # An extra root, far from every mass, makes one tree of the forest.
    tails, heads = (
        np.r_[pairs[order].min(axis=1), np.arange(n)],
        np.r_[pairs[order].max(axis=1), np.full(n, n)],
    )
    widths = np.r_[gap[order], np.full(n, 2 * gap.max())]
    tree = minimum_spanning_tree(sparse.csr_matrix((widths, (tails, heads)), shape=(n + 1, n + 1)))
    downward, parent = breadth_first_order(tree, n, directed=False)
    width = np.asarray((tree + tree.T)[np.arange(n), parent[:n]]).ravel()
    below, is_top = np.vstack([load, 0 * load[:1]]), parent[:n] == n
    for mass in downward[:0:-1].tolist():
        below[parent[mass]] += below[mass]
    spare = territories - _needed(below[:n][is_top]).sum()
    candidates = np.flatnonzero(~is_top & (below[:n].max(axis=1) >= OBJECTIVE.lightest))
    for mass in candidates[np.argsort(-width[candidates], kind="stable")].tolist():
        path = [parent[mass]]
        while not is_top[path[-1]]:
            path.append(parent[path[-1]])
        sides = np.array([below[mass], below[path[-1]] - below[mass]])
        more = int(_needed(sides).sum() - _needed(below[path[-1]]))
        if more <= spare and sides.max(axis=1).min() >= OBJECTIVE.lightest:
            below[path] -= sides[0]
            is_top[mass], spare = True, spare - more
    joined = np.flatnonzero(~is_top)
    return graph.components(np.c_[joined, parent[joined]], n)
