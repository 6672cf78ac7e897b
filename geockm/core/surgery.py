"""Changes to the set of territories: making the first ones, splitting and dissolving."""

import heapq

import numpy as np

from geockm.core import graph
from geockm.core.bisection import bisect
from geockm.core.board import Terrain, lay
from geockm.core.crew import Crew
from geockm.core.kernels.graphs import flood
from geockm.core.kernels.state import Board, Records
from geockm.core.problem import NONE, Bools, Floats, Ints


def first_board(
    terrain: Terrain, crew: Crew, block: Ints, least: Ints, count: int, rng: np.random.Generator
) -> Board:
    """Cut the areas into `count` connected territories of about equal load, `least` of them in each block."""
    weight = _weight(terrain)
    counts = _apportion(np.bincount(block, weight), np.bincount(block), least, count)
    pinned = np.flatnonzero(terrain.area["pinned"])
    kept = terrain.area["home"][pinned]
    names = rng.permutation(np.r_[kept, crew.hire(counts.sum() - len(kept), kept)])
    cell = bisect(terrain.xy, weight, block, counts, crew.rows(names)[1]["high"].mean(axis=1), rng)
    if len(pinned):
        claimed = _claim_cells(terrain, cell, np.arange(len(counts)).repeat(counts), pinned)
        names[np.setdiff1d(np.arange(len(names)), claimed)] = names[~np.isin(names, kept)]
        names[claimed] = kept
    return lay(terrain, _whole(terrain, cell), *crew.rows(names))


def board_from(terrain: Terrain, crew: Crew, names: Ints) -> Board:
    """A board close to a plan that may be in pieces and incomplete, given as each area's territory's name."""
    known = (names != NONE) & (names < len(crew.capacity) if crew.has_roster else True)
    used, index = np.unique(names[known], return_inverse=True)
    label = np.full(len(names), NONE, np.int32)
    label[known] = index
    label = _flooded(terrain, _whole(terrain, label))
    unreached = label == NONE
    block = np.unique(graph.components(terrain.links(), len(label))[unreached], return_inverse=True)[1]
    label[unreached] = len(used) + block
    used = np.r_[used, crew.hire(block.max(initial=NONE) + 1, used)].astype(np.int32)
    return lay(terrain, label, *crew.rows(used))


def split(board: Board, which: Ints, territory: Records, account: Records, rng: np.random.Generator) -> Board:
    """Give half of each territory in `which` to one of the new rows."""
    terrain, block = Terrain.of(board), np.full(len(board.territory), NONE, np.int32)
    block[which] = np.arange(len(which))
    areas = np.flatnonzero(block[board.label] != NONE)
    block = block[board.label[areas]]
    halves = np.full(len(which), 2, np.int32)
    moves = (
        bisect(board.xy[areas], _weight(terrain)[areas], block, halves, np.ones(2 * len(which)), rng) % 2 == 1
    )
    moves ^= np.bincount(block, moves * board.area["pinned"][areas])[block] > 0
    label = board.label.copy()
    label[areas[moves]] = len(board.territory) + block[moves]
    account["price"] = board.account["price"][which]
    return lay(
        terrain, _whole(terrain, label), np.r_[board.territory, territory], np.r_[board.account, account]
    )


def dissolve(board: Board, which: Ints) -> Board:
    """Share the areas of these territories among their neighbours. One without neighbours stays."""
    terrain = Terrain.of(board)
    label = _flooded(terrain, np.where(np.isin(board.label, which), NONE, board.label))
    return lay(terrain, np.where(label == NONE, board.label, label), board.territory, board.account)


def may_dissolve(board: Board) -> Bools:
    """Whether each territory has a neighbour, and no pinned area."""
    ends = board.label[Terrain.of(board).links()]
    may = np.zeros(len(board.territory), bool)
    may[ends[ends[:, 0] != ends[:, 1]]] = True
    may[board.label[board.area["pinned"] != 0]] = False
    return may


def _weight(terrain: Terrain) -> Floats:
    """One number for each area's demands. Areas without any still weigh a little."""
    weight = terrain.demand.sum(axis=1)
    return np.asarray(weight + 1e-3 * (weight.mean() or 1))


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


def _claim_cells(terrain: Terrain, cell: Ints, cell_block: Ints, pinned: Ints) -> Ints:
    """Give each pinned area a cell: its own, or the nearest free one if another pinned area has that."""
    centre = graph.sums(cell, terrain.xy) / np.bincount(cell)[:, None]
    claimed = cell[pinned]
    free = ~np.isin(np.arange(len(centre)), claimed)
    for i in np.setdiff1d(np.arange(len(pinned)), np.unique(claimed, return_index=True)[1]):
        offered = np.flatnonzero(free & (cell_block == cell_block[claimed[i]]))
        claimed[i] = offered[np.linalg.norm(centre[offered] - terrain.xy[pinned[i]], axis=1).argmin()]
        free[claimed[i]] = False
    cell[pinned] = claimed
    return claimed


def _whole(terrain: Terrain, label: Ints) -> Ints:
    """Take the labels from all but the main piece of each territory."""
    if not terrain.connected:
        return label
    weight = terrain.area["size"] + terrain.area["pinned"] * terrain.area["size"].sum()
    return np.where(graph.in_main_piece(graph.pieces(terrain.links(), label), label, weight), label, NONE)


def _flooded(terrain: Terrain, label: Ints) -> Ints:
    label = label.astype(np.int32)
    flood(terrain.area, terrain.adjacent, label, np.empty_like(label))
    return label
