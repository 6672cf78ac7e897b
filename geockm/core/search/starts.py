"""First states: cut from nothing, or taken from an earlier plan."""

import heapq

import numpy as np
from scipy.spatial import KDTree
lazy from scipy.cluster.hierarchy import fcluster, linkage

from geockm.core import graph
from geockm.core.kernels.state import SearchState
from geockm.core.problem import NONE, Floats, Ints
from geockm.core.search.bisection import bisect
from geockm.core.search.load_limits import LoadLimits
from geockm.core.search.parameters import DRAFTING
from geockm.core.search.states import AreaGraph, build_state, slack, violation


def bisected_state(
    area_graph: AreaGraph,
    limits: LoadLimits,
    block: Ints,
    least: Ints,
    count: int,
    rng: np.random.Generator,
    sprawl: bool = False,
    mix: Floats | None = None,
) -> SearchState:
    """Cut the areas into `count` connected territories, at least `least` of them in each block.

    With `sprawl`, spare territories go to sparse ground. `mix` is as in `bisect`.
    """
    weight = area_graph.weight()
    counts = _apportion(graph.sums(block, weight[:, None])[:, 0], np.bincount(block), least, count)
    pinned = np.flatnonzero(area_graph.area["pinned"])
    kept = area_graph.area["home"][pinned]
    names = rng.permutation(np.r_[kept, limits.hire(int(counts.sum()) - len(kept), kept)])
    high = limits.rows(names)[1]["high"]
    cell = bisect(area_graph.xy, weight, block, counts, high.mean(axis=1), rng, mix)
    fullness = (area_graph.demand.sum(axis=0) / high.sum(axis=0)).max()
    for _ in range(2 if sprawl and fullness < DRAFTING.fullest else 0):
        weight = weight * _sprawl(area_graph, cell, weight, fullness)[cell]
        cell = bisect(area_graph.xy, weight, block, counts, high.mean(axis=1), rng)
    if len(pinned):
        claimed = _claim_cells(area_graph, cell, np.arange(len(counts)).repeat(counts), pinned)
        names[np.setdiff1d(np.arange(len(names)), claimed)] = names[~np.isin(names, kept)]
        names[claimed] = kept
    return build_state(area_graph, area_graph.main_pieces(cell), *limits.rows(names))


def clustered_state(
    area_graph: AreaGraph, limits: LoadLimits, count: int, rng: np.random.Generator
) -> SearchState | None:
    """Territories around the areas' own clusters, by k-means from Ward's centres, if they nearly fit.

    Where villages stand apart and there is room to spare, this beats straight cuts.
    """
    if (
        count * 6 > min(len(area_graph.xy), DRAFTING.ward_sample)
        or limits.has_roster
        or area_graph.area["pinned"].any()
    ):
        return None
    sample = area_graph.xy[rng.permutation(len(area_graph.xy))[: min(DRAFTING.ward_sample, 30 * count)]]
    points, label = sample, fcluster(linkage(sample, "ward"), count, "maxclust") - 1
    for _ in range(3):
        points, label = area_graph.xy, KDTree(graph.means(label, points)).query(area_graph.xy)[1]
        if np.count_nonzero(np.bincount(label)) < count:
            return None
    label = area_graph.flooded(area_graph.main_pieces(label))
    if label.min() == NONE:
        return None
    state = build_state(area_graph, label, *limits.rows(limits.hire(count, label[:0])))
    return state if violation(state) < slack(state) else None


def state_from(area_graph: AreaGraph, limits: LoadLimits, names: Ints, block: Ints) -> SearchState:
    """A state close to a plan that may be split or incomplete, given as each area's territory's name."""
    known = (names != NONE) & (names < len(limits.capacity) if limits.has_roster else True)
    used, index = np.unique(names[known], return_inverse=True)
    label = np.full(len(names), NONE, np.int32)
    label[known] = index
    label = area_graph.flooded(area_graph.main_pieces(label))
    unreached = label == NONE
    bare, place = np.unique(block[unreached], return_inverse=True)
    hired = limits.hire(len(bare), used)
    if len(hired) < len(bare):
        # The whole roster is at work, so the smallest territory that its block can spare makes way.
        first = np.unique(label[~unreached], return_index=True)[1]
        home = block[~unreached][first]
        needed = (np.bincount(home)[home] == 1) | (
            np.bincount(label[~unreached], area_graph.area["pinned"][~unreached]) > 0
        )
        leaving = used[np.argmin(np.bincount(label[~unreached]) + len(label) * needed)]
        return state_from(area_graph, limits, np.where(names == leaving, NONE, names), block)
    label[unreached] = len(used) + place
    return build_state(area_graph, label, *limits.rows(np.r_[used, hired]))


def _apportion(load: Floats, size: Ints, least: Ints, count: int) -> Ints:
    """Give each block its `least` territories, and the others one by one to the most loaded block."""
    counts = np.minimum(least, size)
    heap = [(-load[b] / counts[b], b) for b in np.flatnonzero(counts < size)]
    heapq.heapify(heap)
    for _ in range(min(count, size.sum()) - counts.sum()):
        b = heapq.heappop(heap)[1]
        counts[b] += 1
        if counts[b] < size[b]:
            heapq.heappush(heap, (-load[b] / counts[b], b))
    return np.asarray(counts, np.int32)


def _sprawl(area_graph: AreaGraph, cell: Ints, weight: Floats, fullness: float) -> Floats:
    """By what factor to reweigh each cell, so that spare territories go where they save most distance.

    Sharing a cell among k territories divides its distance by the root of k. The best k is therefore
    in proportion to the distance to the power 2/3, where the load does not ask for more.
    """
    size = area_graph.area["mass"]
    centre = graph.means(cell, area_graph.xy, size)
    wanted = np.bincount(cell, size * graph.lengths(area_graph.xy - centre[cell])) ** (2 / 3) + 1e-12
    needed = np.bincount(cell, area_graph.weight())
    needed *= fullness / DRAFTING.fullest / needed.mean()
    wanted /= wanted.mean()
    for _ in range(50):
        wanted /= np.maximum(wanted, needed).mean()
    return np.asarray(np.maximum(wanted, needed) / np.bincount(cell, weight))


def _claim_cells(area_graph: AreaGraph, cell: Ints, cell_block: Ints, pinned: Ints) -> Ints:
    """Give each pinned area a cell: its own, or the nearest free one if another pinned area has that."""
    centre = graph.means(cell, area_graph.xy)
    claimed = cell[pinned]
    free = ~np.isin(np.arange(len(centre)), claimed)
    for i in np.setdiff1d(np.arange(len(pinned)), np.unique(claimed, return_index=True)[1]):
        offered = np.flatnonzero(free & (cell_block == cell_block[claimed[i]]))
        claimed[i] = offered[graph.lengths(centre[offered] - area_graph.xy[pinned[i]]).argmin()]
        free[claimed[i]] = False
    cell[pinned] = claimed
    return claimed
