"""Working on regions of neighbouring territories, side by side."""

from collections.abc import Callable, Sequence

import numpy as np

from geockm.core.kernels.state import Board
from geockm.core.kernels.traversals import restrict
from geockm.core.problem import Ints
from geockm.core.search.bisection import bisect
from geockm.core.search.budget import Budget
from geockm.core.search.states import Terrain, cost, lay, relabel

Step = Callable[[Board, Budget], Board]
"""Returns a plan for the areas of the board that it is given, which it may change."""

_SMALLEST = 100_000
"""The least work that is worth making a region for."""


def across_regions(board: Board, size: float, step: Step, work: float, budget: Budget) -> Board:
    """Share `work` among regions of about `size` territories, and take the step in each.

    If one region covers the board, two attempts are made side by side, and the better is kept.
    """
    territories = len(board.territory)
    count = min(round(territories / size), int(work / _SMALLEST))
    if count < 2:
        return best(budget.map(lambda _, share: step(relabel(board, board.label), share), range(2), work))
    # Uneven shares, so that the borders of regions fall elsewhere each time.
    shares, block = budget.rng.uniform(0.6, 1.4, count), np.zeros(territories, np.int32)
    region = bisect(board.axis["centre"], np.ones(territories), block, np.array([count]), shares, budget.rng)
    regions = _Regions(board, region)

    def work_on(i: int, share: Budget) -> Board:
        part = regions.part(i)
        share.work *= len(part.label)
        share.spend(20 * len(part.label))
        return step(part, share)

    return regions.join(budget.map(work_on, range(count), work / len(board.label)))


def best(boards: Sequence[Board]) -> Board:
    """Of valid plans, the cheapest with the fewest territories."""
    return min(boards, key=lambda board: (len(board.territory), cost(board)))


class _Regions:
    """A board cut into groups of territories, each of which can be worked on as a board of its own."""

    def __init__(self, board: Board, region: Ints) -> None:
        self.board = board
        self.region = region.astype(np.int32)[board.label]
        self.territories, self.territory_place = _members(region)
        self.areas, self.area_place = _members(self.region)

    def part(self, i: int) -> Board:
        """Region `i` alone."""
        board, areas, territories = self.board, self.areas[i], self.territories[i]
        area = board.area.take(areas)
        adjacent = np.empty((area["last"] - area["first"]).sum(), np.int32)
        end = restrict(area, board.adjacent, self.region, self.area_place, i, adjacent)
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
