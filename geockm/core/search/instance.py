"""A problem as boards hold it, and the first plans for it."""

import numpy as np

from geockm.core import graph
from geockm.core.bounds.lower_bounds import Bound
from geockm.core.kernels.state import AREA, RULES, Board
from geockm.core.problem import NONE, TOLERANCE, Ints, Problem
from geockm.core.search.budget import Budget
from geockm.core.search.load_limits import Crew
from geockm.core.search.repair import resize
from geockm.core.search.starts import board_from, first_board, natural_board
from geockm.core.search.states import merge, relabel


class Job:
    """Tied areas merged, areas in spatial order, and demands in units of the capacity.

    Attributes
    ----------
    counts
        The numbers of territories that a plan may have.
    goal
        The number to aim for: the lowest, except that a replan keeps the territories that it has.
    """

    def __init__(self, problem: Problem, tie: Ints, bound: Bound, counts: range) -> None:
        self.problem, self._least = problem, bound.per_block
        centre = graph.means(tie, problem.xy)
        self._node = np.argsort(graph.spatial_order(centre)).astype(np.int32)[tie]
        self._block = np.empty(len(centre), np.int32)
        self._block[self._node] = bound.block

        mean = problem.demand.sum(axis=0) / counts.start
        self.unit = np.where(np.isfinite(problem.largest), problem.largest, mean + (mean == 0))
        self.crew = Crew.of(problem, self.unit)

        area = np.zeros(len(tie), AREA)
        area["size"], area["home"] = 1, NONE if problem.home is None else problem.home
        if problem.lock is not None:
            area["pinned"] = locked = problem.lock != NONE
            area["home"][locked] = problem.lock[locked]
        rules = np.zeros(1, RULES)
        rules["radius"] = (problem.max_radius or 1e300) * (1 + TOLERANCE / 2)
        rules["connected"] = problem.links is not None
        xy = problem.xy - problem.xy.mean(axis=0)
        self.terrain = merge(area, xy, problem.demand / self.unit, problem.links, rules, self._node)

        self.counts = range(counts.start, min(counts.stop, len(centre) + 1))
        self.goal = min(max(problem.present, counts.start), self.counts.stop - 1)

    def start(self, crew: Crew, count: int, budget: Budget, natural: bool = False) -> Board:
        """A plan with so many territories, each in one piece but not yet within its limits."""
        if self.problem.home is None:
            clusters = natural_board(self.terrain, crew, count, budget.rng) if natural else None
            return clusters or first_board(self.terrain, crew, self._block, self._least, count, budget.rng)
        board = board_from(self.terrain, crew, self.terrain.area["home"], self._block)
        hired = self.problem.territories is not None and count > len(board.territory)
        board = resize(board, crew, count, budget)
        if hired:
            # A postman who was asked for keeps the half territory given here, not just its last area.
            board.territory["name"] = self._names(board)
            new = ~np.isin(board.territory["name"], board.area["home"])[board.label]
            board.area["home"][new] = board.territory["name"][board.label[new]]
        # Keeping one area at home must outweigh any distance that moving it could save.
        board.rules["toll"] = (
            4 * (board.territory["cost"] / np.bincount(board.label, board.area["size"])).max() or 1
        )
        return relabel(board, board.label)

    def labels(self, board: Board) -> Ints:
        """The board's plan, in the problem's terms."""
        return self._names(board)[board.label[self._node]]

    def _names(self, board: Board) -> Ints:
        names = board.territory["name"]
        unused = max(self.problem.named, names.max() + 1)
        return np.asarray(np.where(names >= 0, names, unused + np.cumsum(names < 0) - 1), np.int32)
