"""First boards: cut from nothing, or taken from an earlier plan."""

import heapq

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial import KDTree

from geockm.core import graph
from geockm.core.kernels.state import Board
from geockm.core.problem import NONE, Floats, Ints
from geockm.core.search.bisection import bisect
from geockm.core.search.load_limits import Crew
from geockm.core.search.states import Terrain, lay, slack, violation

_SAMPLE = 2000
"""The most areas that Ward's method sees, as its time grows with their square."""


def first_board(
    terrain: Terrain, crew: Crew, block: Ints, least: Ints, count: int, rng: np.random.Generator
) -> Board:
    """Cut the areas into `count` connected territories, at least `least` of them in each block."""
    weight = terrain.weight()
    counts = _apportion(graph.sums(block, weight[:, None])[:, 0], np.bincount(block), least, count)
    pinned = np.flatnonzero(terrain.area["pinned"])
    kept = terrain.area["home"][pinned]
    names = rng.permutation(np.r_[kept, crew.hire(counts.sum() - len(kept), kept)])
    high = crew.rows(names)[1]["high"]
    cell = bisect(terrain.xy, weight, block, counts, high.mean(axis=1), rng)
    fullness = (terrain.demand.sum(axis=0) / high.sum(axis=0)).max()
    for _ in range(2 if fullness < 0.97 else 0):
        weight = weight * _sprawl(terrain, cell, weight, fullness)[cell]
        cell = bisect(terrain.xy, weight, block, counts, high.mean(axis=1), rng)
    if len(pinned):
        claimed = _claim_cells(terrain, cell, np.arange(len(counts)).repeat(counts), pinned)
        names[np.setdiff1d(np.arange(len(names)), claimed)] = names[~np.isin(names, kept)]
        names[claimed] = kept
    return lay(terrain, terrain.main_pieces(cell), *crew.rows(names))


def natural_board(terrain: Terrain, crew: Crew, count: int, rng: np.random.Generator) -> Board | None:
    """Territories around the areas' own clusters, by k-means from Ward's centres, if they nearly fit.

    Where villages stand apart and there is room to spare, this beats straight cuts.
    """
    if count * 6 > min(len(terrain.xy), _SAMPLE) or crew.has_roster or terrain.area["pinned"].any():
        return None
    sample = terrain.xy[rng.permutation(len(terrain.xy))[: min(_SAMPLE, 30 * count)]]
    points, label = sample, fcluster(linkage(sample, "ward"), count, "maxclust") - 1
    for _ in range(3):
        points, label = terrain.xy, KDTree(graph.means(label, points)).query(terrain.xy)[1]
        if np.count_nonzero(np.bincount(label)) < count:
            return None
    label = terrain.flooded(terrain.main_pieces(label))
    if label.min() == NONE:
        return None
    board = lay(terrain, label, *crew.rows(crew.hire(count, label[:0])))
    return board if violation(board) < slack(board) else None


def board_from(terrain: Terrain, crew: Crew, names: Ints, block: Ints) -> Board:
    """A board close to a plan that may be split or incomplete, given as each area's territory's name."""
    known = (names != NONE) & (names < len(crew.capacity) if crew.has_roster else True)
    used, index = np.unique(names[known], return_inverse=True)
    label = np.full(len(names), NONE, np.int32)
    label[known] = index
    label = terrain.flooded(terrain.main_pieces(label))
    unreached = label == NONE
    bare, place = np.unique(block[unreached], return_inverse=True)
    hired = crew.hire(len(bare), used)
    if len(hired) < len(bare):
        # The whole roster is at work, so the smallest territory that its block can spare makes way.
        first = np.unique(label[~unreached], return_index=True)[1]
        home = block[~unreached][first]
        needed = (np.bincount(home)[home] == 1) | (
            np.bincount(label[~unreached], terrain.area["pinned"][~unreached]) > 0
        )
        leaving = used[np.argmin(np.bincount(label[~unreached]) + len(label) * needed)]
        return board_from(terrain, crew, np.where(names == leaving, NONE, names), block)
    label[unreached] = len(used) + place
    return lay(terrain, label, *crew.rows(np.r_[used, hired]))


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


def _sprawl(terrain: Terrain, cell: Ints, weight: Floats, fullness: float) -> Floats:
    """By what factor to reweigh each cell, so that spare territories go where they save most distance.

    Sharing a cell among k territories divides its distance by the root of k. The best k is therefore
    in proportion to the distance to the power 2/3, where the load does not ask for more.
    """
    size = terrain.area["size"]
    centre = graph.means(cell, terrain.xy, size)
    wanted = np.bincount(cell, size * graph.lengths(terrain.xy - centre[cell])) ** (2 / 3) + 1e-12
    needed = np.bincount(cell, terrain.weight())
    needed *= fullness / 0.98 / needed.mean()
    wanted /= wanted.mean()
    for _ in range(50):
        wanted /= np.maximum(wanted, needed).mean()
    return np.asarray(np.maximum(wanted, needed) / np.bincount(cell, weight))


def _claim_cells(terrain: Terrain, cell: Ints, cell_block: Ints, pinned: Ints) -> Ints:
    """Give each pinned area a cell: its own, or the nearest free one if another pinned area has that."""
    centre = graph.means(cell, terrain.xy)
    claimed = cell[pinned]
    free = ~np.isin(np.arange(len(centre)), claimed)
    for i in np.setdiff1d(np.arange(len(pinned)), np.unique(claimed, return_index=True)[1]):
        offered = np.flatnonzero(free & (cell_block == cell_block[claimed[i]]))
        claimed[i] = offered[graph.lengths(centre[offered] - terrain.xy[pinned[i]]).argmin()]
        free[claimed[i]] = False
    cell[pinned] = claimed
    return claimed
