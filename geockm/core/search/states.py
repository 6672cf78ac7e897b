"""Building boards: from arrays, with other territories, for a region, and with areas merged."""

from typing import NamedTuple

import numpy as np

from geockm.core import graph
from geockm.core.kernels.state import AREA, AXIS, PARCEL, PARCELS, STRETCH, WAITING, Board, Records, tally
from geockm.core.kernels.traversals import flood
from geockm.core.problem import NONE, Floats, Ints

UNNAMED = -2
"""The name of a territory that the problem does not know, and that is therefore nobody's home."""


class Terrain(NamedTuple):
    """The part of a board that does not depend on the plan."""

    area: Records
    xy: Floats
    demand: Floats
    adjacent: Ints
    rules: Records

    @classmethod
    def of(cls, board: Board) -> "Terrain":
        """The terrain under a board."""
        return cls(board.area, board.xy, board.demand, board.adjacent, board.rules)

    @property
    def connected(self) -> bool:
        """Whether territories must be in one piece."""
        return bool(self.rules["connected"][0])

    def links(self) -> Ints:
        """Each link once."""
        tails = np.arange(len(self.area), dtype=np.int32).repeat(self.area["last"] - self.area["first"])
        once = tails < self.adjacent
        return np.column_stack((tails[once], self.adjacent[once]))

    def weight(self) -> Floats:
        """One number for each area's demands. Areas without any still weigh a little."""
        weight = self.demand.sum(axis=1)
        return np.asarray(weight + 1e-3 * (weight.mean() or 1))

    def main_pieces(self, label: Ints) -> Ints:
        """The labels, with NONE outside each territory's pinned or else largest piece."""
        if not self.connected:
            return label
        weight = self.area["size"] + self.area["pinned"] * self.area["size"].sum()
        return np.where(graph.in_main_piece(graph.pieces(self.links(), label), label, weight), label, NONE)

    def flooded(self, label: Ints) -> Ints:
        """The labels, with NONE replaced by that of the area fewest links away, where there is one."""
        label = label.astype(np.int32)
        if label.min() == NONE:
            flood(self.area, self.adjacent, label, np.empty_like(label))
        return label


def make_terrain(area: Records, xy: Floats, demand: Floats, links: Ints | None, rules: Records) -> Terrain:
    """Fill in the neighbours and spacing of `area`. Without links, areas trade with those nearby."""
    matrix = graph.as_matrix(graph.nearby_links(xy) if links is None else links, len(xy))
    area["first"], area["last"] = matrix.indptr[:-1], matrix.indptr[1:]
    terrain = Terrain(area, xy, demand, matrix.indices.astype(np.int32), rules)
    ends = terrain.links()
    # The mean of roots pays little heed to one long link.
    root = (graph.lengths(xy[ends[:, 0]] - xy[ends[:, 1]]) ** 0.5).repeat(2)
    spacing = (np.bincount(ends.ravel(), root, len(xy)) / np.maximum(np.diff(matrix.indptr), 1)) ** 2
    # Spacing only keeps a tiny territory, or a crowd on one spot, from having no scale at all.
    usual = spacing.mean() or 1.0
    area["spacing"] = 0.12 * area["size"] * np.maximum(spacing, 0.3 * usual)
    return terrain


def merge(
    old: Records, xy: Floats, demand: Floats, links: Ints | None, rules: Records, group: Ints
) -> Terrain:
    """A terrain with one area for each group, numbered from 0. Its home is a pinned member's, or any."""
    area = np.zeros(group.max() + 1, AREA)
    area["size"] = np.bincount(group, old["size"])
    centre = graph.means(group, xy, old["size"])
    np.maximum.at(area["extent"], group, graph.lengths(xy - centre[group]) + old["extent"])
    area["home"][group] = old["home"]
    pinned = np.flatnonzero(old["pinned"])
    area["home"][group[pinned]], area["pinned"][group[pinned]] = old["home"][pinned], True
    return make_terrain(
        area, centre, graph.sums(group, demand), None if links is None else group[links], rules
    )


def lay(terrain: Terrain, label: Ints, territory: Records, account: Records) -> Board:
    """A new board with this plan. Areas labelled NONE join a neighbour; territories left empty go."""
    area, label = terrain.area.copy(), terrain.flooded(label)
    used = np.bincount(label, minlength=len(territory)) > 0
    if not used.all():
        label = (np.cumsum(used, dtype=np.int32) - 1)[label]
    axis = np.zeros((used.sum(), terrain.xy.shape[1]), AXIS)
    rules = terrain.rules.copy()
    area["mark"] = rules["stamp"] = 0
    board = Board(
        area,
        terrain.xy,
        terrain.demand,
        terrain.adjacent,
        label,
        territory[used],
        account[used],
        axis,
        rules,
        np.empty((WAITING + 1, 4 * len(area)), np.int64),
        np.empty((len(area), 2, STRETCH + 1), np.int32),
        np.full(2 * PARCELS, np.array((NONE, NONE, 0, 0, 0), PARCEL)),
        np.zeros((2 * PARCELS, terrain.demand.shape[1])),
    )
    tally(board)
    return board


def relabel(board: Board, label: Ints) -> Board:
    """A copy of the board with another plan for the same territories."""
    return lay(Terrain.of(board), label, board.territory, board.account)


def cost(board: Board) -> float:
    """The plan's distance plus tolls."""
    return float(board.territory["cost"].sum())


def violation(board: Board) -> float:
    """How far the plan is from valid, in capacities; exactly 0 when it is valid."""
    return float(board.territory["violation"].sum())


def slack(board: Board) -> float:
    """The unused room for the tightest demand, in capacities."""
    return float((board.account["high"] - board.account["load"]).sum(axis=0).min())
