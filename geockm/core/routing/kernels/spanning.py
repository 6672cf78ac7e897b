"""The two loops of a shortest tree through some nodes of a graph."""

from typing import NamedTuple

from geockm.core.kernels.compiling import inline, kernel
from geockm.core.problem import Bools, Floats, Ints


class Arcs(NamedTuple):
    """Those from node v are start[v]:start[v + 1]."""

    start: Ints
    to: Ints
    cost: Floats


@kernel
def claim(arcs: Arcs, cost: Floats, owner: Ints, queue: Ints, queued: Bools) -> None:
    """Give each node to the owner that reaches it at the least cost, from those that it has at first.

    Owners are many and close together, so a plain queue (Bellman, Ford and Moore) is faster than a heap.
    """
    nodes = waiting = len(queue)
    for node in range(nodes):
        queue[node] = node
    head = 0
    while waiting:
        node = queue[head]
        head, waiting, queued[node] = (head + 1) % nodes, waiting - 1, False
        for arc in range(arcs.start[node], arcs.start[node + 1]):
            other = arcs.to[arc]
            if cost[node] + arcs.cost[arc] < cost[other]:
                cost[other], owner[other] = cost[node] + arcs.cost[arc], owner[node]
                if not queued[other]:
                    queue[(head + waiting) % nodes], queued[other] = other, True
                    waiting += 1


@inline
def _leader(parent: Ints, member: int) -> int:
    while parent[member] != member:
        parent[member] = parent[parent[member]]
        member = parent[member]
    return member


@kernel
def kruskal(pairs: Ints, order: Ints, parent: Ints) -> None:
    """Move to the front of `order` the pairs that join two trees when they are taken in that order."""
    taken = 0
    for pair in order:
        one, other = _leader(parent, pairs[pair, 0]), _leader(parent, pairs[pair, 1])
        if one != other:
            parent[one], order[taken] = other, pair
            taken += 1
