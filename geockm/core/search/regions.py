"""Working on regions of neighbouring territories, side by side."""

from collections.abc import Callable, Sequence

import numpy as np

from geockm.core.kernels.state import SearchState
from geockm.core.kernels.traversals import restrict
from geockm.core.problem import Ints
from geockm.core.search.bisection import bisect
from geockm.core.search.budget import Budget
from geockm.core.search.parameters import EFFORT
from geockm.core.search.states import AreaGraph, build_state, cost, relabel, violation

Step = Callable[[SearchState, Budget], SearchState]
"""Returns a plan for the areas of the state that it is given, which it may change."""


def across_regions(state: SearchState, size: float, step: Step, work: float, budget: Budget) -> SearchState:
    """Share `work` among regions of about `size` territories, at least two, and take the step in each.

    If one region covers the state, two attempts are made side by side, and the better is kept.
    """
    territories = len(state.territory)
    count = min(round(territories / size), territories // 2, int(work / EFFORT.per_region))
    if count < 2:
        return best(budget.map(lambda _, share: step(relabel(state, state.label), share), range(2), work))
    # Uneven shares, so that the borders of regions fall elsewhere each time.
    shares, block = budget.rng.uniform(0.5, 1.5, count), np.zeros(territories, np.int32)
    region = bisect(state.axis["centre"], np.ones(territories), block, np.array([count]), shares, budget.rng)
    regions = _Regions(state, region)

    def work_on(i: int, share: Budget) -> SearchState:
        part = regions.part(i)
        share.work *= len(part.label)
        share.spend(EFFORT.sweep * len(part.label))
        return step(part, share)

    return regions.join(budget.map(work_on, range(count), work / len(state.label)))


def best(states: Sequence[SearchState]) -> SearchState:
    """Of the plans that are most nearly valid, the cheapest with the fewest territories."""
    return min(states, key=lambda state: (violation(state), len(state.territory), cost(state)))


class _Regions:
    """A state cut into groups of territories, each of which can be worked on as a state of its own."""

    def __init__(self, state: SearchState, region: Ints) -> None:
        self.state = state
        self.region = region.astype(np.int32)[state.label]
        self.territories, self.territory_place = _members(region)
        self.areas, self.area_place = _members(self.region)

    def part(self, i: int) -> SearchState:
        """Region `i` alone."""
        state, areas, territories = self.state, self.areas[i], self.territories[i]
        area = state.area.take(areas)
        kept = np.empty((area["last"] - area["first"]).sum(), np.int32)
        kept = kept[: restrict(area, state.adjacent, self.region, i, kept)]
        links = self.area_place[state.adjacent[kept]], state.cut_cost[kept]
        area_graph = AreaGraph(area, state.xy[areas], state.demand[areas], *links, state.rules)
        label = self.territory_place[state.label[areas]]
        return build_state(
            area_graph, label, state.territory.take(territories), state.account.take(territories, axis=0)
        )

    def join(self, parts: Sequence[SearchState]) -> SearchState:
        """The whole state, with its parts' plans. Territories keep their rows if none came or went."""
        label, offset = np.empty_like(self.state.label), 0
        for areas, part in zip(self.areas, parts, strict=True):
            label[areas] = part.label + offset
            offset += len(part.territory)
        territory = np.concatenate([part.territory for part in parts])
        account = np.concatenate([part.account for part in parts])
        if [len(part.territory) for part in parts] == [len(rows) for rows in self.territories]:
            rows = np.concatenate(self.territories)
            label, back = rows[label], np.argsort(rows)
            territory, account = territory[back], account[back]
        return build_state(AreaGraph.of(self.state), label, territory, account)


def _members(group: Ints) -> tuple[list[Ints], Ints]:
    """The members of each group, and each member's place among them."""
    order = np.argsort(group, kind="stable").astype(np.int32)
    counts = np.bincount(group)
    starts = np.cumsum(counts) - counts
    place = np.empty_like(order)
    place[order] = np.arange(len(order)) - starts.repeat(counts)
    return np.split(order, starts[1:]), place
