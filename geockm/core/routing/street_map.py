"""The streets, made ready for searching ways."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from geockm.core.problem import NONE, Floats, Ints
from geockm.core.routing.kernels import paths
from geockm.core.routing.travel import StreetGraph, Travel


class Ways(NamedTuple):
    """Shortest ways in runs, each along one chain from the post `begin` to the post `end`."""

    leg: Ints
    begin: Ints
    end: Ints

    def total(self, so_far: Floats) -> Floats:
        """Per leg, the amount of something that is given per post as a running total."""
        return np.bincount(self.leg, np.abs(so_far[self.end] - so_far[self.begin])).astype(float)


class StreetMap:
    """A street graph as chains of posts from junction to junction.

    Attributes
    ----------
    post
        Per node, one of its posts.
    node, gap_m
        Per post, its node, and the running total of the metres that are gaps.
    """

    def __init__(self, streets: StreetGraph) -> None:
        self.node, edge = _follow(streets)
        begins = edge == NONE
        self.post = np.empty(len(streets.xy), np.int64)
        self.post[self.node] = np.arange(len(self.node))
        self.gap_m = np.cumsum(np.append(streets.metres * streets.gap, 0)[edge])
        self._graph = sparse.csr_array((streets.metres, tuple(streets.edges.T)), (len(streets.xy),) * 2)
        self._from_depot: dict[int, Floats] = {}

        post = np.zeros(len(self.node), paths.POST)
        post["x"], post["y"] = streets.xy[self.node].T
        post["chain"] = np.cumsum(begins) - 1
        so_far = np.cumsum(np.append(streets.metres, 0)[edge])
        post["at"] = so_far - so_far[begins][post["chain"]]

        chain = np.zeros(begins.sum(), paths.CHAIN)
        chain["first"], chain["last"] = np.flatnonzero(begins), np.flatnonzero(np.roll(begins, -1))
        chain["metres"] = post["at"][chain["last"]]
        ends = np.r_[chain["first"], chain["last"]]
        nodes, origin = np.unique(self.node[ends], return_inverse=True)
        chain["tail"], chain["head"] = origin.reshape(2, -1)

        arc = np.zeros(len(ends), paths.ARC)
        arc["origin"], arc["to"] = origin, np.roll(origin, len(chain))
        arc["begin"], arc["end"] = ends, np.roll(ends, len(chain))
        arc["metres"] = np.tile(chain["metres"], 2)
        junction = np.zeros(len(nodes), paths.JUNCTION)
        junction["x"], junction["y"] = streets.xy[nodes].T
        junction["last"] = np.cumsum(np.bincount(origin))
        junction["first"][1:] = junction["last"][:-1]
        self.chains = paths.Chains(post, chain, junction, arc[np.argsort(origin, kind="stable")])

    def frontier(self) -> paths.Frontier:
        """Scratch space for one thread."""
        visit, heap = len(self.chains.junction), len(self.chains.arc) + 3
        return paths.Frontier(
            np.zeros(visit, paths.VISIT), np.zeros(heap, paths.WAITING), np.zeros(1, paths.TALLY)
        )

    def ways(self, legs: Ints) -> Ways:
        """The shortest way between each pair of nodes."""
        room = 2 * len(legs) + len(self.chains.arc)
        while True:
            runs = np.empty((room, 3), np.int64)
            room = paths.find_ways(self.chains, self.frontier(), self.post[legs], runs)
            if room <= len(runs):
                return Ways(*runs[:room].T)

    def passed(self, ways: Ways) -> tuple[Ints, Ints]:
        """The nodes on the ways, in order and some twice running, and the leg of each."""
        run = np.arange(len(ways.leg)).repeat(np.abs(ways.end - ways.begin) + 1)
        steps = np.arange(len(run)) - np.searchsorted(run, run)
        return self.node[ways.begin[run] + steps * np.sign(ways.end - ways.begin)[run]], ways.leg[run]

    def metres(self, legs: Ints) -> Floats:
        """The metres of street between each pair of nodes."""
        return self.ways(legs).total(self.chains.post["at"])

    def metres_from(self, depot: int) -> Floats:
        """Per node, the metres of street from this one."""
        if depot not in self._from_depot:
            self._from_depot[depot] = dijkstra(self._graph, directed=False, indices=depot)
        return self._from_depot[depot]


_MAPS: WeakKeyDictionary[StreetGraph, StreetMap] = WeakKeyDictionary()


def street_map(streets: StreetGraph) -> StreetMap:
    """The map of these streets, which is made once."""
    if streets not in _MAPS:
        _MAPS[streets] = StreetMap(streets)
    return _MAPS[streets]


def depot_metres(travel: Travel) -> Floats:
    """Per area, the metres of street from the depot; 0 without one."""
    if not travel.has_depot:
        return np.zeros(len(travel.node))
    return street_map(travel.streets).metres_from(travel.depot).take(travel.node)


def _follow(streets: StreetGraph) -> tuple[Ints, Ints]:
    """The nodes of all chains, one after the other, each with the edge before it or NONE."""
    ends = streets.edges.astype(np.int64).ravel()
    if not len(ends):
        return np.zeros(1, np.int64), np.full(1, NONE)
    order, degree = np.argsort(ends, kind="stable"), np.bincount(ends)
    is_junction = degree != 2
    is_junction[0] |= not is_junction.any()  # a ring must begin somewhere
    node, edge = np.empty((2, len(ends)), np.int64)
    count = paths.follow_chains(
        np.r_[0, degree.cumsum()], ends[order ^ 1], order >> 1, is_junction, node, edge
    )
    return node[:count].copy(), edge[:count]
