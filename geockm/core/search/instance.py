"""A problem as states hold it, and the first plans for it."""

from collections.abc import Iterator

import numpy as np

from geockm.core import graph
from geockm.core.bounds.lower_bounds import Bound
from geockm.core.kernels.state import AREA, RULES, SearchState
from geockm.core.problem import NONE, TOLERANCE, Ints, Problem
from geockm.core.search.budget import Budget
from geockm.core.search.load_limits import LoadLimits
from geockm.core.search.parameters import EFFORT, OBJECTIVE, REPLAN
from geockm.core.search.repair import resize
from geockm.core.search.special_starts import discs, mix_of
from geockm.core.search.starts import bisected_state, clustered_state, state_from
from geockm.core.search.states import Links, build_state, merge, relabel

_MOST_DISCS = 3000
"""Placing discs takes a pass over the areas for each, so it is left out for more territories than this."""


class Instance:
    """Tied areas merged, areas in spatial order, and demands in units of the usual capacity.

    Attributes
    ----------
    counts
        The numbers of territories that a plan may have.
    goal
        The number to aim for: the lowest, except that a replan keeps the territories that it has.
    care
        The share of the usual work that the shapes get.
    """

    def __init__(
        self, problem: Problem, links: Links | None, tie: Ints, bound: Bound, counts: range, practical: bool
    ) -> None:
        self.problem, self._least, self.practical = problem, bound.per_block, practical
        centre = graph.means(tie, problem.xy)
        self._node = np.argsort(graph.spatial_order(centre)).astype(np.int32)[tie]
        self.block = np.empty(len(centre), np.int32)
        self.block[self._node] = bound.block

        mean = problem.demand.sum(axis=0) / counts.start
        usual = problem.capacity if problem.roster is None else np.median(problem.roster, axis=0)
        self.unit = np.where(np.isfinite(usual) & (usual > 0), usual, mean + (mean == 0))
        self.limits = LoadLimits.of(problem, self.unit)

        self.counts = range(counts.start, min(counts.stop, len(centre) + 1))
        self.goal = min(max(problem.present, counts.start), self.counts.stop - 1)
        has_costs = links is not None and links.cut_cost.any()
        self.care = EFFORT.equal if has_costs and not np.ptp(problem.demand, axis=0).any() else 1.0
        self._turnover = abs(self.goal / max(problem.present, 1) - 1)

        area = np.zeros(len(tie), AREA)
        area["mass"], area["home"] = 1, NONE if problem.home is None else problem.home
        if problem.lock is not None:
            area["pinned"] = locked = problem.lock != NONE
            area["home"][locked] = problem.lock[locked]
        rules = np.zeros(1, RULES)
        rules["radius"] = (problem.max_radius or 1e300) * (1 + TOLERANCE / 2)
        rules["replan"] = problem.home is not None
        rules["keeps"] = problem.home is not None and not (practical and self._turnover >= REPLAN.growth)
        rules["connected"] = problem.links is not None
        xy = problem.xy - problem.xy.mean(axis=0)
        self.area_graph = merge(area, xy, problem.demand / self.unit, links, rules, self._node)

    def start(self, limits: LoadLimits, count: int, budget: Budget, natural: bool = False) -> SearchState:
        """A plan with so many territories, each in one piece but not yet within its limits."""
        if self.problem.home is None:
            clusters = clustered_state(self.area_graph, limits, count, budget.rng) if natural else None
            return clusters or bisected_state(
                self.area_graph, limits, self.block, self._least, count, budget.rng, sprawl=not self.practical
            )
        state = state_from(self.area_graph, limits, self.area_graph.area["home"], self.block)
        hired = not self.practical and self.problem.territories is not None and count > len(state.territory)
        state = resize(state, limits, count, budget)
        if hired:
            # A postman who was asked for keeps the half territory given here, not just its last area.
            state.territory["name"] = self._names(state)
            new = ~np.isin(state.territory["name"], state.area["home"])[state.label]
            state.area["home"][new] = state.territory["name"][state.label[new]]
        distance, mass = (
            state.territory["cost"] - state.territory["border"],
            np.bincount(state.label, state.area["mass"]),
        )
        if state.rules["keeps"][0]:
            state.rules["move_penalty"] = REPLAN.move_penalty * (state.territory["cost"] / mass).max() or 1
        else:
            state.rules["move_penalty"] = (
                REPLAN.redraw_penalty / self._turnover**0.5 * distance.sum() / mass.sum()
            )
        return relabel(state, state.label)

    def adopt(self, labels: Ints) -> SearchState:
        """The state of a valid plan that is given in the problem's terms."""
        names = np.empty_like(self.block)
        names[self._node] = labels
        return state_from(self.area_graph, self.limits, names, self.block)

    def special_starts(self, budget: Budget) -> Iterator[SearchState]:
        """Further starts, for limits that compact cells of equal load suit badly."""
        areas, limits, radius = self.area_graph, self.limits, self.problem.max_radius
        if self.problem.home is not None:
            return
        if (mix := mix_of(areas.demand, areas.weight())) is not None:
            yield bisected_state(areas, limits, self.block, self._least, self.goal, budget.rng, mix=mix)
        if (
            radius is not None
            and not (limits.has_roster or areas.area["pinned"].any())
            and self.goal < _MOST_DISCS
        ):
            label = discs(areas.xy, radius, budget.rng)
            if areas.connected:
                label = graph.pieces(areas.links(), label)
            if label.max() + 1 in self.counts:
                yield build_state(areas, label, *limits.rows(limits.hire(int(label.max()) + 1, label[:0])))

    def shortfall(self, state: SearchState) -> float:
        """By how much a valid plan misses the aim: in territories, or as a share of the heaviest load."""
        if not self.problem.shares_work:
            return max(len(state.territory) - self.goal, 0)
        load = state.account["load"][:, 0] * self.unit[0]
        least = max(load.mean(), self.problem.demand[:, 0].max())
        return float(max(load.max() / (least or 1) - 1 - OBJECTIVE.narrow_load, 0))

    def evens(self, state: SearchState) -> bool:
        """Whether the loads of this plan are to be made even."""
        if self.problem.home is not None:
            return self.practical and len(state.territory) > self.problem.present
        fullness = (state.account["load"].sum(axis=0) / state.account["high"].sum(axis=0)).max()
        return self.practical and fullness < OBJECTIVE.brimful

    def labels(self, state: SearchState) -> Ints:
        """The state's plan, in the problem's terms."""
        return self._names(state)[state.label[self._node]]

    def _names(self, state: SearchState) -> Ints:
        names = state.territory["name"]
        unused = max(self.problem.named, names.max() + 1)
        return np.asarray(np.where(names >= 0, names, unused + np.cumsum(names < 0) - 1), np.int32)
