"""A problem as states hold it, and the first plans for it."""

import numpy as np

from geockm.core import graph
from geockm.core.bounds.lower_bounds import Bound
from geockm.core.kernels.state import AREA, RULES, SearchState
from geockm.core.problem import NONE, TOLERANCE, Ints, Problem
from geockm.core.search.budget import Budget
from geockm.core.search.load_limits import LoadLimits
from geockm.core.search.parameters import (
    DRAFTING,
)
from geockm.core.search.repair import resize
from geockm.core.search.starts import bisected_state, clustered_state, state_from
from geockm.core.search.states import merge, relabel


class Instance:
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
        self.limits = LoadLimits.of(problem, self.unit)

        area = np.zeros(len(tie), AREA)
        area["mass"], area["home"] = 1, NONE if problem.home is None else problem.home
        if problem.lock is not None:
            area["pinned"] = locked = problem.lock != NONE
            area["home"][locked] = problem.lock[locked]
        rules = np.zeros(1, RULES)
        rules["radius"] = (problem.max_radius or 1e300) * (1 + TOLERANCE / 2)
        rules["replan"] = problem.home is not None
        rules["connected"] = problem.links is not None
        xy = problem.xy - problem.xy.mean(axis=0)
        self.area_graph = merge(area, xy, problem.demand / self.unit, problem.links, rules, self._node)

        self.counts = range(counts.start, min(counts.stop, len(centre) + 1))
        self.goal = min(max(problem.present, counts.start), self.counts.stop - 1)

    def start(self, limits: LoadLimits, count: int, budget: Budget, natural: bool = False) -> SearchState:
        """A plan with so many territories, each in one piece but not yet within its limits."""
        if self.problem.home is None:
            clusters = clustered_state(self.area_graph, limits, count, budget.rng) if natural else None
            return clusters or bisected_state(
                self.area_graph, limits, self._block, self._least, count, budget.rng
            )
        state = state_from(self.area_graph, limits, self.area_graph.area["home"], self._block)
        hired = self.problem.territories is not None and count > len(state.territory)
        state = resize(state, limits, count, budget)
        if hired:
            # A postman who was asked for keeps the half territory given here, not just its last area.
            state.territory["name"] = self._names(state)
            new = ~np.isin(state.territory["name"], state.area["home"])[state.label]
            state.area["home"][new] = state.territory["name"][state.label[new]]
        mean_distance = state.territory["cost"] / np.bincount(state.label, state.area["mass"])
        state.rules["move_penalty"] = DRAFTING.move_penalty * mean_distance.max() or 1
        return relabel(state, state.label)

    def labels(self, state: SearchState) -> Ints:
        """The state's plan, in the problem's terms."""
        return self._names(state)[state.label[self._node]]

    def _names(self, state: SearchState) -> Ints:
        names = state.territory["name"]
        unused = max(self.problem.named, names.max() + 1)
        return np.asarray(np.where(names >= 0, names, unused + np.cumsum(names < 0) - 1), np.int32)
