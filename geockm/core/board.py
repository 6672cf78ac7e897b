"""Building boards: from arrays, with other territories, for a region, and with areas merged."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geockm.core import graph
from geockm.core.kernels import graphs
from geockm.core.kernels.state import AREA, AXIS, PARCEL, PARCELS, STRETCH, WAITING, Board, Records, tally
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
        return np.c_[tails[once], self.adjacent[once]]


def make_terrain(area: Records, xy: Floats, demand: Floats, links: Ints | None, rules: Records) -> Terrain:
    """Fill in the neighbours and spacing of `area`. Without links, areas trade with those nearby."""
    matrix = graph.as_matrix(graph.nearby_links(xy) if links is None else links, len(xy))
    area["first"], area["last"] = matrix.indptr[:-1], matrix.indptr[1:]
    terrain = Terrain(area, xy, demand, matrix.indices.astype(np.int32), rules)
    ends = terrain.links()
    # The mean of roots pays little heed to one long link.
    root = (np.linalg.norm(xy[ends[:, 0]] - xy[ends[:, 1]], axis=1) ** 0.5).repeat(2)
    spacing = (np.bincount(ends.ravel(), root, len(xy)) / np.maximum(np.diff(matrix.indptr), 1)) ** 2
    usual = np.median(spacing[spacing > 0]) if spacing.any() else 1.0
    area["spacing"] = area["size"] * np.maximum(spacing, 0.05 * usual)
    return terrain


def merge(
    old: Records, xy: Floats, demand: Floats, links: Ints | None, rules: Records, group: Ints
) -> Terrain:
    """A terrain with one area for each group, numbered from 0. A pinned member's home outranks the others'."""
    area = np.zeros(group.max() + 1, AREA)
    area["size"] = np.bincount(group, old["size"])
    centre = graph.sums(group, xy * old["size"][:, None]) / area["size"][:, None]
    np.maximum.at(area["extent"], group, np.linalg.norm(xy - centre[group], axis=1) + old["extent"])
    area["home"][group] = old["home"]
    pinned = np.flatnonzero(old["pinned"])
    area["home"][group[pinned]], area["pinned"][group[pinned]] = old["home"][pinned], True
    return make_terrain(
        area, centre, graph.sums(group, demand), None if links is None else group[links], rules
    )


def lay(terrain: Terrain, label: Ints, territory: Records, account: Records) -> Board:
    """A new board with this plan. Areas labelled NONE join a neighbour; territories left empty go."""
    area, label = terrain.area.copy(), label.astype(np.int32)
    if label.min() == NONE:
        graphs.flood(area, terrain.adjacent, label, np.empty_like(label))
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
        np.empty((WAITING + 1, 4 * len(area)), np.int32),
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


class Regions:
    """A board cut into groups of territories, each of which can be worked on as a board of its own."""

    def __init__(self, board: Board, region: Ints) -> None:
        self.board = board
        self.region = region.astype(np.int32)[board.label]
        self.territories, self.territory_place = _members(region)
        self.areas, self.area_place = _members(self.region)

    def __len__(self) -> int:
        return len(self.territories)

    def part(self, i: int) -> Board:
        """Region `i` alone."""
        board, areas, territories = self.board, self.areas[i], self.territories[i]
        area = board.area.take(areas)
        adjacent = np.empty((area["last"] - area["first"]).sum(), np.int32)
        end = graphs.restrict(area, board.adjacent, self.region, self.area_place, i, adjacent)
        terrain = Terrain(area, board.xy[areas], board.demand[areas], adjacent[:end], board.rules)
        label = self.territory_place[board.label[areas]]
        return lay(terrain, label, board.territory.take(territories), board.account.take(territories, axis=0))

    def join(self, parts: Sequence[Board]) -> Board:
        """The whole board, with the plans of all its parts."""
        label, offset = np.empty_like(self.board.label), 0
        for areas, part in zip(self.areas, parts, strict=True):
            label[areas] = part.label + offset
            offset += len(part.territory)
        territory = np.concatenate([part.territory for part in parts])
        return lay(Terrain.of(self.board), label, territory, np.concatenate([part.account for part in parts]))


def _members(group: Ints) -> tuple[list[Ints], Ints]:
    """The members of each group, and each member's place among them."""
    order = np.argsort(group, kind="stable").astype(np.int32)
    counts = np.bincount(group)
    starts = np.cumsum(counts) - counts
    place = np.empty_like(order)
    place[order] = np.arange(len(order)) - starts.repeat(counts)
    return np.split(order, starts[1:]), place
