"""Building states: from arrays, with other territories, for a region, and with areas merged."""

from typing import NamedTuple

import numpy as np

from geockm.core import graph
from geockm.core.kernels.costs import measure_all
from geockm.core.kernels.state import (
    ACCOUNT,
    AREA,
    AXIS,
    BUNDLE,
    BUNDLES,
    SEATS,
    SEGMENT,
    TERRITORY,
    WAITING,
    Records,
    SearchState,
)
from geockm.core.kernels.traversals import flood
from geockm.core.problem import NONE, Floats, Ints
from geockm.core.search.parameters import DRAFTING, OBJECTIVE

UNNAMED = -2
"""The name of a territory that the problem does not know, and that is therefore nobody's home."""

_SPACING = 0.12
"""How much spacing adds to a territory's scale: enough that a tiny one, or a crowd on one spot, has any."""


class Links(NamedTuple):
    """Pairs of areas, and what it costs to cut each, or if negative to leave it whole."""

    ends: Ints
    cut_cost: Floats


class AreaGraph(NamedTuple):
    """The part of a state that does not depend on the plan."""

    area: Records
    xy: Floats
    demand: Floats
    adjacent: Ints
    cut_cost: Floats
    rules: Records

    @classmethod
    def of(cls, state: SearchState) -> AreaGraph:
        """The graph under a state."""
        return cls(state.area, state.xy, state.demand, state.adjacent, state.cut_cost, state.rules)

    @property
    def connected(self) -> bool:
        """Whether territories must be in one piece."""
        return bool(self.rules["connected"][0])

    def links(self) -> Ints:
        """Each link once."""
        return self.priced_links().ends

    def priced_links(self) -> Links:
        """Each link once, with the cost of cutting it."""
        tails = np.arange(len(self.area), dtype=np.int32).repeat(self.area["last"] - self.area["first"])
        once = tails < self.adjacent
        return Links(np.column_stack((tails[once], self.adjacent[once])), self.cut_cost[once])

    def weight(self) -> Floats:
        """One number for each area's demands. Areas without any still weigh a little."""
        weight = self.demand.sum(axis=1)
        return np.asarray(weight + 1e-3 * (weight.mean() or 1))

    def main_pieces(self, label: Ints) -> Ints:
        """The labels, with NONE outside each territory's pinned or else largest piece."""
        if not self.connected:
            return label
        weight = self.area["mass"] + self.area["pinned"] * self.area["mass"].sum()
        return np.where(graph.in_main_piece(graph.pieces(self.links(), label), label, weight), label, NONE)

    def flooded(self, label: Ints) -> Ints:
        """The labels, with NONE replaced by that of the area fewest links away, where there is one."""
        label = label.astype(np.int32)
        if label.min() == NONE:
            flood(self.area, self.adjacent, label, np.empty_like(label))
        return label


def make_area_graph(
    area: Records, xy: Floats, demand: Floats, links: Links | None, rules: Records
) -> AreaGraph:
    """Fill in the neighbours and spacing of `area`. Without links, areas trade with those nearby."""
    if links is None:
        links = Links(nearby := graph.nearby_links(xy), np.zeros(len(nearby)))
    matrix = graph.as_matrix(links.ends, len(xy), links.cut_cost)
    area["first"], area["last"] = matrix.indptr[:-1], matrix.indptr[1:]
    rules = rules.copy()
    rules["equal"], rules["light"] = (
        np.ptp(demand, axis=0).max() < 1e-12,
        DRAFTING.light * demand[:, 0].mean(),
    )
    rules["border_heat"] = OBJECTIVE.border_heat * matrix.data.any()
    area_graph = AreaGraph(area, xy, demand, matrix.indices.astype(np.int32), matrix.data, rules)
    ends = area_graph.links()
    # The mean of roots pays little heed to one long link.
    root = (graph.lengths(xy[ends[:, 0]] - xy[ends[:, 1]]) ** 0.5).repeat(2)
    spacing = (np.bincount(ends.ravel(), root, len(xy)) / np.maximum(np.diff(matrix.indptr), 1)) ** 2
    area["spacing"] = _SPACING * area["mass"] * np.maximum(spacing, (spacing.mean() or 1.0) / 3)
    return area_graph


def merge(
    old: Records, xy: Floats, demand: Floats, links: Links | None, rules: Records, group: Ints
) -> AreaGraph:
    """A graph with one area for each group, numbered from 0. Its home is a pinned member's, or any."""
    area = np.zeros(group.max() + 1, AREA)
    area["mass"] = np.bincount(group, old["mass"])
    centre = graph.means(group, xy, old["mass"])
    np.maximum.at(area["extent"], group, graph.lengths(xy - centre[group]) + old["extent"])
    area["home"][group] = old["home"]
    pinned = np.flatnonzero(old["pinned"])
    area["home"][group[pinned]], area["pinned"][group[pinned]] = old["home"][pinned], True
    links = links and links._replace(ends=group[links.ends])
    return make_area_graph(area, centre, graph.sums(group, demand), links, rules)


def build_state(area_graph: AreaGraph, label: Ints, territory: Records, account: Records) -> SearchState:
    """A new state with this plan. Areas labelled NONE join a neighbour; territories left empty go."""
    area, label = area_graph.area.copy(), area_graph.flooded(label)
    used = np.bincount(label, minlength=len(territory)) > 0
    if not used.all():
        label = (np.cumsum(used, dtype=np.int32) - 1)[label]
    axis = np.zeros((used.sum(), area_graph.xy.shape[1]), AXIS)
    rules = area_graph.rules.copy()
    area["mark"] = rules["stamp"] = 0
    state = SearchState(
        area,
        area_graph.xy,
        area_graph.demand,
        area_graph.adjacent,
        area_graph.cut_cost,
        label,
        territory[used].view(TERRITORY),
        account[used].view(ACCOUNT),
        axis,
        rules,
        np.empty((WAITING + 1, 4 * len(area)), np.int64),
        np.empty(len(area), SEGMENT),
        np.empty((len(area), 2 * SEATS), np.int32),
        np.zeros(2 * BUNDLES, BUNDLE),
        np.zeros((2 * BUNDLES + 1, area_graph.demand.shape[1])),
    )
    measure_all(state)
    return state


def relabel(state: SearchState, label: Ints) -> SearchState:
    """A copy of the state with another plan for the same territories."""
    return build_state(AreaGraph.of(state), label, state.territory, state.account)


def with_limits(state: SearchState, account: Records) -> SearchState:
    """A copy of the state with the same plan and prices, under the limits of `account`."""
    account = account.copy()
    account["price"] = state.account["price"]
    return build_state(AreaGraph.of(state), state.label, state.territory, account)


def cost(state: SearchState) -> float:
    """The plan's distance, borders and move penalties."""
    return float(state.territory["cost"].sum())


def violation(state: SearchState) -> float:
    """How far the plan is from valid, in capacities; exactly 0 when it is valid."""
    return float(state.territory["violation"].sum())


def slack(state: SearchState) -> float:
    """The unused room for the tightest demand, in capacities."""
    return float((state.account["high"] - state.account["load"]).sum(axis=0).min())
