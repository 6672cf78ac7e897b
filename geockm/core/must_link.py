"""Areas that must share a territory, through `together` or `lock`, and so move as one."""

import heapq
import time
from collections import defaultdict
from operator import add, le

import numpy as np

from geockm.core import graph
from geockm.core.problem import NONE, TOLERANCE, Bools, Floats, Ints, Problem, UnsolvedError

_ORDERS = 8
"""How many orders of joining the ties are tried."""

_STRANGER = 100
"""How many times dearer it is to lead a path through an area with another home, which must then move."""


def find_ties(problem: Problem) -> Ints:
    """Number the sets of areas that share a territory in every valid plan; refuse those that cannot."""
    n, pairs, given = len(problem.xy), [], _keys(problem)
    for key in given.values():
        _, first, group = np.unique(key, return_index=True, return_inverse=True)
        pairs.append(np.c_[np.arange(n), first[group]][key != NONE])
    tie = graph.components(np.concatenate(pairs), n) if pairs else np.arange(n, dtype=np.int32)

    def refuse(faulty: Bools, reason: str, *others: str) -> None:
        if faulty.any():
            areas = np.flatnonzero(tie == np.argmax(faulty))
            keys = [name for name, key in given.items() if key[areas].max() != NONE]
            subject = "an area" if len(areas) == 1 else "areas that must share a territory"
            raise UnsolvedError(f"{subject} {reason}", True, (*keys, *others), areas.tolist())

    loads = graph.sums(tie, problem.demand)
    room = problem.largest
    if problem.lock is not None:
        locked = problem.lock != NONE
        refuse(_spread(tie[locked], problem.lock[locked]) > 0, "are locked to different ones")
        if problem.roster is not None:
            unlisted = np.bincount(tie, problem.lock >= len(problem.roster)) > 0
            refuse(unlisted, "would go to nobody on the roster", "roster")
            room = np.tile(room, (len(loads), 1))
            room[tie[locked]] = problem.roster[problem.lock[locked]]
    capacity = "capacity" if problem.roster is None else "roster"
    refuse((loads - room * (1 + TOLERANCE)).max(axis=1) > 0, "would overload any postman", capacity)
    if pairs and problem.max_radius is not None:
        width = np.max([_spread(tie, column) for column in problem.xy.T], axis=0)
        refuse(width > 2 * problem.max_radius * (1 + TOLERANCE), "lie too far apart", "max_radius")
    if pairs and problem.links is not None:
        refuse(_spread(tie, graph.components(problem.links, n)) > 0, "cannot be joined in one piece", "links")
    return tie


def _keys(problem: Problem) -> dict[str, Ints]:
    return {name: key for name in ("together", "lock") if (key := getattr(problem, name)) is not None}


def _spread(tie: Ints, values: Floats | Ints) -> Floats:
    """Each tie's highest value less its lowest."""
    high, low = np.full((2, tie.max(initial=0) + 1), np.inf) * [[-1], [1]]
    np.maximum.at(high, tie, values)
    np.minimum.at(low, tie, values)
    return np.asarray(high - low)


def connect(problem: Problem, tie: Ints, rng: np.random.Generator, *, deadline: float | None = None) -> Ints:
    """Enlarge each tie that is in pieces by the lightest paths that join them.

    Where one cannot be joined, other orders are tried, but not past a `deadline` in `time.monotonic`.
    """
    if problem.links is None or tie.max() + 1 == len(tie):
        return tie
    piece = graph.pieces(problem.links, tie)
    order = rng.permutation(np.flatnonzero(_spread(tie, piece) > 0)).tolist()
    if not order:
        return tie
    blocked = NONE

    def is_late() -> bool:
        return blocked != NONE and deadline is not None and time.monotonic() > deadline

    for _ in range(_ORDERS):
        joiner = _Joiner(problem, problem.links, tie, piece)
        stuck = next((t for t in order if is_late() or not joiner.join(t)), None)
        if stuck is None:
            leaders = [joiner.leader(t) for t in joiner.tie]
            return np.unique(leaders, return_inverse=True)[1].astype(np.int32)[piece]
        if is_late():
            break
        blocked = stuck
        if blocked == order[0]:  # no other tie was in its way
            break
        order.insert(0, order.pop(order.index(blocked)))
    limits = (*_keys(problem), "links", "capacity")
    reason = "areas that must share a territory could not be joined in one piece without overloading it"
    raise UnsolvedError(reason, False, limits, np.flatnonzero(tie == blocked).tolist())


class _Joiner:
    """Ties as a union-find over the graph of their pieces. A tie that a path runs through is absorbed."""

    def __init__(self, problem: Problem, links: Ints, tie: Ints, piece: Ints) -> None:
        first = np.unique(piece, return_index=True)[1]
        matrix = graph.as_matrix(piece[links], len(first))
        # Plain lists, since numpy takes ten times as long over single numbers.
        self.first, self.adjacent = matrix.indptr.tolist(), matrix.indices.tolist()
        rooms = problem.largest if problem.roster is None else np.vstack([problem.roster, problem.largest])
        self.room = (np.atleast_2d(rooms) * (1 + TOLERANCE)).tolist()
        self.tie: list[int] = tie[first].tolist()
        self.home = [NONE] * len(first) if problem.home is None else problem.home[first].tolist()
        self.parent = list(range(tie.max() + 1))
        load, lock = graph.sums(tie, problem.demand), np.full(len(self.parent), NONE)
        # Every area weighs a little, so that paths through empty ground are short too.
        self.weight = ((load / problem.largest).sum(axis=1) + np.bincount(tie) / len(tie)).tolist()
        if problem.lock is not None:
            np.maximum.at(lock, tie, problem.lock)
        self.load, self.lock = load.tolist(), lock.tolist()
        self.pieces = defaultdict(list)
        for p, t in enumerate(self.tie):
            self.pieces[t].append(p)

    def leader(self, t: int) -> int:
        while self.parent[t] != t:
            self.parent[t] = self.parent[self.parent[t]]
            t = self.parent[t]
        return t

    def join(self, t: int) -> bool:
        """Connect the pieces of tie `t`, nearest first; False if one is out of reach."""
        start, *others = self.pieces[t]
        apart, t, home = set(others), self.leader(t), self.home[start]
        came_from, cost, heap = {start: start}, {start: 0.0}, [(0.0, start)]
        while heap and apart:
            so_far, p = heapq.heappop(heap)
            if p in apart:
                apart.remove(p)
                while cost[p] > 0:
                    if not self._absorb(t, self.leader(self.tie[p])):
                        return False
                    cost[p] = 0.0
                    heapq.heappush(heap, (0.0, p))
                    p = came_from[p]
            if so_far > cost[p]:
                continue
            for q in self.adjacent[self.first[p] : self.first[p + 1]]:
                if cost.get(q, np.inf) <= cost[p]:
                    continue
                other = self.leader(self.tie[q])
                step = self.weight[other] * (other != t) * (1 if self.home[q] == home else _STRANGER)
                if cost[p] + step < cost.get(q, np.inf) and (other == t or self._fits(t, other)):
                    cost[q], came_from[q] = cost[p] + step, p
                    heapq.heappush(heap, (cost[q], q))
        return not apart

    def _fits(self, t: int, other: int) -> bool:
        if self.lock[t] != NONE and self.lock[other] != NONE:
            return False
        # The last room is that of a territory which is on no roster, or not locked.
        room = self.room[min(max(self.lock[t], self.lock[other]), len(self.room) - 1)]
        return all(map(le, map(add, self.load[t], self.load[other], strict=True), room, strict=True))

    def _absorb(self, t: int, other: int) -> bool:
        if other != t:
            if not self._fits(t, other):
                return False
            self.parent[other] = t
            self.load[t] = list(map(add, self.load[t], self.load[other], strict=True))
            self.weight[t] += self.weight[other]
            self.lock[t] = max(self.lock[t], self.lock[other])
        return True
