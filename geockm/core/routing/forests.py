"""Held and Karp's lower bound on the travel of k rounds, without a table of all pairs."""

import numpy as np

from geockm.core.problem import Floats, Ints
from geockm.core.routing.kernels import spanning
from geockm.core.routing.street_map import depot_metres, street_map
from geockm.core.routing.travel import Travel
from geockm.core.routing.tuning import PROOFS


class Forests:
    """Shortest forests through some of the stops, under penalties that make them ever more like paths.

    Without their rides or closing legs, k rounds are a forest of at most k trees in which every stop has two
    legs or ends. So for any penalties t, with a leg from i to j costing its minutes + t[i] + t[j],

        travel >= the shortest forest of k trees + the 2k cheapest of (ride + t), each twice - 2 * sum(t)

    Attributes
    ----------
    steps
        How often the penalties are worth changing.
    """

    def __init__(self, travel: Travel) -> None:
        streets = street_map(travel.streets)
        post, chain = streets.chains.post, streets.chains.chain
        # Leaving stops out only shortens rounds, and those between close neighbours change little.
        stops, area = np.unique(streets.post[travel.node], return_index=True)
        same = np.diff(post["chain"][stops]) == 0
        part = (post["at"][stops] / chain["metres"][post["chain"][stops]].clip(1e-9) * PROOFS.parts).astype(
            int
        )
        kept = (
            np.r_[True, ~same | (np.diff(part) != 0)] | np.r_[~same, True] | (len(stops) <= PROOFS.all_stops)
        )
        self._ride = depot_metres(travel)[area[kept]] * min(travel.pace, travel.depot_pace)

        posts = np.unique(np.r_[stops[kept], chain["first"], chain["last"]])
        nodes, vertex = np.unique(streets.node[posts], return_inverse=True)
        joined = np.diff(post["chain"][posts]) == 0
        self._edges = np.c_[vertex[:-1], vertex[1:]][joined].astype(np.int64)
        self._minutes = np.diff(post["at"][posts])[joined] * travel.pace
        order = np.argsort(self._edges.ravel(), kind="stable")
        start = self._edges.ravel()[order].searchsorted(np.arange(len(nodes) + 1))
        self._arcs = spanning.Arcs(start, self._edges.ravel()[order ^ 1], self._minutes[order >> 1])
        self._vertex, self._vertices = nodes.searchsorted(streets.node[stops[kept]]), len(nodes)
        self._penalty, self._drift = np.zeros((2, len(self._vertex)))
        self._boldness, self._best, self._stalled = PROOFS.boldness, -np.inf, 0
        self.steps = int(np.clip(PROOFS.work / len(nodes), 1, PROOFS.most_steps))

    def bounds(self, rounds: int) -> tuple[Floats, Floats]:
        """For 1, 2, ... rounds under the present penalties, the least walking and the least travel."""
        penalty = self._penalty = self._penalty - self._penalty.min()
        self._legs, cost = self._tree()
        self._ends = np.argsort(self._ride + penalty, kind="stable").repeat(2)
        # Rounds beyond the number of stops kept serve none of them, and gain nothing.
        k = np.arange(rounds).clip(max=len(penalty) - 1)
        forest = np.r_[0, np.cumsum(cost)][::-1][k] - 2 * penalty.sum()
        ends = np.cumsum([np.sort(penalty).repeat(2), (self._ride + penalty)[self._ends]], axis=1)[
            :, 2 * k + 1
        ]
        # Some rounds may serve only stops that were left out, so fewer rounds' bounds count too.
        walking, self._travel = np.minimum.accumulate(forest + ends, axis=1)
        return walking, self._travel

    def tighten(self, rounds: int, goal: float) -> bool:
        """Move the penalties by Polyak's step towards a bound of `goal`; return whether there is hope."""
        count, value = len(self._penalty), self._travel[rounds - 1]
        used = np.r_[self._legs[: max(count - rounds, 0)].ravel(), self._ends[: 2 * rounds]]
        self._drift = PROOFS.memory * self._drift + np.bincount(used, minlength=count) - 2
        self._stalled = 0 if value > self._best else self._stalled + 1
        self._best = max(self._best, value)
        if self._stalled >= PROOFS.patience:
            self._boldness, self._stalled = self._boldness / 2, 0
        self._penalty += self._boldness * (goal - value) / max(self._drift @ self._drift, 1) * self._drift
        return bool(self._drift.any()) and self._boldness > PROOFS.timid

    def _tree(self) -> tuple[Ints, Floats]:
        """The legs of the shortest tree through the stops, with their costs, the cheapest first.

        By Mehlhorn's theorem, only stops whose nearest streets meet need be joined. A penalty is like a
        drive between a stop and its street.
        """
        stops, edges = np.arange(len(self._penalty)), self._edges
        minutes, owner = np.full(self._vertices, np.inf), np.zeros(self._vertices, np.int64)
        minutes[self._vertex], owner[self._vertex] = self._penalty, stops
        spanning.claim(
            self._arcs, minutes, owner, np.empty(self._vertices, np.int64), np.ones(self._vertices, bool)
        )
        legs = np.r_[owner[edges], np.c_[stops, owner[self._vertex]]]
        cost = np.r_[
            minutes[edges[:, 0]] + minutes[edges[:, 1]] + self._minutes, self._penalty + minutes[self._vertex]
        ]
        order = np.flatnonzero(legs[:, 0] != legs[:, 1])
        order = order[np.argsort(cost[order])]
        spanning.kruskal(legs, order, stops.copy())
        return legs[order[: len(stops) - 1]], cost[order[: len(stops) - 1]]
