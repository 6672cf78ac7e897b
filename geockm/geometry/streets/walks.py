"""Walks between the stops of a street network: who is a neighbour, and whose street it is."""

from collections.abc import Iterator

import numpy as np
import shapely
from scipy.sparse.csgraph import dijkstra

from geockm.core.problem import Floats
from geockm.geometry.arrays import Index, Pairs, distinct, least, lengths, matrix, pair_keys, spanning
from geockm.geometry.streets.network import Network

SHARED = 100.05
"""Stops this many metres of street apart are neighbours whatever lies between; a little is for
the error of any projection."""

EMPTY = 500.0
"""A walk of more metres than this without a stop is a detour, unless it is the way to some stop."""

_BATCH = 256
"""Stops whose short walks are searched in one call."""


class Walks:
    """One search from all stops at once, which gives every node to the stop nearest along the streets."""

    def __init__(self, network: Network, stops: Index) -> None:
        self._xy, self._stops = network.xy, stops
        edges, length = network.edges, lengths(network.xy, network.edges)
        self._graph = matrix(len(network.xy), np.hstack([edges, edges[::-1]]), np.tile(length, 2))
        self._distance, self._parent, source = dijkstra(
            self._graph, indices=stops, min_only=True, return_predecessors=True
        )
        self._owner: Index = np.searchsorted(stops, source)
        # Where the streets of two stops meet lies a walk between them that passes no third.
        border = np.flatnonzero(np.not_equal(*source[edges]))
        walk = self._distance[edges[:, border]].sum(axis=0) + length[border]
        shortest = least(pair_keys(self._owner[edges[:, border]]), walk)
        self._meetings, self._walk = edges[:, border[shortest]], walk[shortest]

    def adjacent(self) -> Pairs:
        """Pairs of stops, by position, with a walk between them that passes no third."""
        return self._owner[self._meetings]

    def close(self, most: int) -> tuple[Pairs, Pairs]:
        """Pairs of stops within a short walk: for each stop the `most` nearest, and all."""
        nodes = shapely.STRtree(shapely.points(self._xy))
        position = np.full(len(self._xy), -1)
        position[self._stops] = np.arange(len(self._stops))
        nearest, every = [], []
        # A search answers with a row for every node, so each batch sees only the streets around it.
        for batch in self._batches(self._stops):
            low, high = self._xy[batch].min(axis=0) - SHARED, self._xy[batch].max(axis=0) + SHARED
            around = np.sort(nodes.query(shapely.box(*low, *high)))
            walk = dijkstra(self._graph[around][:, around], indices=around.searchsorted(batch), limit=SHARED)
            other = position[around]
            walk, other = walk[:, other >= 0], other[other >= 0]
            limit = np.full((len(batch), 1), SHARED)
            if most < len(other):
                limit = np.partition(walk, most, axis=1)[:, [most]].clip(max=SHARED)
            row, column = np.nonzero(walk <= SHARED)
            pairs = np.array([position[batch[row]], other[column]])
            nearest.append(pairs[:, walk[row, column] <= limit[row, 0]])
            every.append(pairs[:, pairs[0] < pairs[1]])
        return distinct(*nearest), np.hstack(every)

    def metres(self) -> Floats:
        """Each stop's share of the street that leads from stop to stop."""
        counted = self._walk <= EMPTY
        counted[spanning(self.adjacent(), self._walk)] = True
        meetings, walk = self._meetings[:, counted], self._walk[counted]
        used, nodes = np.zeros(len(self._xy), bool), meetings.ravel()
        while len(nodes := np.unique(nodes[~used[nodes] & (self._parent[nodes] >= 0)])):
            used[nodes] = True
            nodes = self._parent[nodes]
        steps = self._distance[used] - self._distance[self._parent[used]]
        halves = walk / 2 - self._distance[meetings]
        owner = np.r_[self._owner[used], self._owner[meetings].ravel()]
        return np.bincount(owner, np.r_[steps, halves.ravel()], len(self._stops)).clip(0.0)

    def _batches(self, nodes: Index) -> Iterator[Index]:
        """Split nodes into small groups that lie close together."""
        if len(nodes) <= _BATCH:
            yield nodes
            return
        xy = self._xy[nodes]
        for half in np.array_split(nodes[xy[:, np.ptp(xy, axis=0).argmax()].argsort()], 2):
            yield from self._batches(half)
