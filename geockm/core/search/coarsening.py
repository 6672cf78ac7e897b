"""Coarser boards, on which large territories take shape in few moves."""

import numpy as np

from geockm.core import graph
from geockm.core.kernels.state import Board
from geockm.core.kernels.traversals import match
from geockm.core.problem import Ints
from geockm.core.search.states import Terrain, lay, merge

GRAIN = 48
"""Territories of more areas than this are worth coarsening."""


def coarsened(board: Board) -> tuple[Board, Ints]:
    """The same plan with close, light areas merged in threes or so, and the clump of each area."""
    terrain = Terrain.of(board)
    links = terrain.links()
    ends = links[board.label[links[:, 0]] == board.label[links[:, 1]]]
    clump = np.arange(len(board.label), dtype=np.int32)
    xy, size, load = board.xy, board.area["size"], board.demand.max(axis=1)
    for _ in range(2):
        ends = ends[(ends[:, 0] != ends[:, 1]) & (load[ends[:, 0]] + load[ends[:, 1]] < 4 / GRAIN)]
        a, b = ends.T
        loss = graph.lengths(xy[a] - xy[b]) * size[a] * size[b] / (size[a] + size[b])
        own = np.arange(len(size), dtype=np.int32)
        mate = own.copy()
        # The dearest pairs are left apart, so that an outlier keeps its own say.
        match(ends[np.argsort(loss)], mate, int(0.42 * len(size)))
        pair = (np.cumsum(mate >= own, dtype=np.int32) - 1)[np.minimum(mate, own)]
        clump, ends = pair[clump], pair[ends]
        xy, size, load = graph.means(pair, xy, size), np.bincount(pair, size), np.bincount(pair, load)
    label = np.empty(len(size), np.int32)
    label[clump] = board.label
    coarse = merge(
        board.area, board.xy, board.demand, links if terrain.connected else None, board.rules, clump
    )
    return lay(coarse, label, board.territory, board.account), clump
