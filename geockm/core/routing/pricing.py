"""The penalties that press rounds into their limits, and how they follow the loads from epoch to epoch."""

import numpy as np

from geockm.core import graph
from geockm.core.problem import TOLERANCE, Bools, Floats, Ints, Problem
from geockm.core.routing.layout import Layout
from geockm.core.routing.parameters import PRICES

_SAFE = 1 - 1e-6
"""Legs are remembered in single precision, so the search stays this far within a day."""


class Prices:
    """An augmented Lagrangian for each load of each round, which also evens out the days.

    A load pays a quadratic penalty beyond where it is wanted. While it stays there, its price rises, which
    moves the penalty's onset inwards. A round that is full thus sheds work to make room for its neighbours'.
    """

    def __init__(self, problem: Problem, labels: Ints, zone: Ints, day: float, even: float) -> None:
        self._problem, self._size, self._day = problem, problem.sizes(labels), day or 1.0
        self._zone = zone
        # Demands are scaled so that the largest capacity is a day, and one set of penalties serves all.
        limited = np.isfinite(problem.largest)
        scale = self._day / problem.largest[limited]
        self.demand = problem.demand[:, limited] * scale
        capacity = problem.capacities(labels)[:, limited] * scale * (1 + TOLERANCE / 2)
        self._limit = np.c_[problem.days(labels) * _SAFE, capacity]
        self._price, self._charge = np.zeros((2, *self._limit.shape))
        self._stray = np.ones(len(labels))
        # A replan evens out only the rounds that it adds, unless sharing the work is what it is for.
        settled = np.isin(labels, () if problem.home is None or problem.shares_work else problem.home)
        self._even = np.where(settled, np.inf, even)

    def adjust(self, layout: Layout, done: float) -> Bools:
        """Set the penalties for an epoch, so far into a cycle; return which rounds break a limit."""
        account, rules = layout.tours.account, layout.tours.rules
        rules["jump"], rules["steepest"] = PRICES.jump * self._day, 2 * PRICES.need
        stiffness = PRICES.stiffen**done / (PRICES.spread * self._day)
        load, limit, floor = account["load"], self._limit.copy(), np.zeros(self._limit.shape)
        # While it is hot all rounds are long, and are held to their share of that instead.
        bounded = np.isfinite(limit)
        room = np.where(bounded, limit, load)
        fair = room * (graph.sums(self._zone, load) / graph.sums(self._zone, room).clip(1e-12))[self._zone]
        high = np.where(
            bounded,
            np.maximum(room - PRICES.inner * done * (room - fair), fair * (1 + PRICES.margin * (1 - done))),
            np.inf,
        )
        low, mean = floor.copy(), load[:, 0].sum() / self._size.sum() * self._size
        if (balance := self._problem.balance) is not None:
            limit[:, 0] = np.minimum(limit[:, 0], mean * (1 + balance) * _SAFE)
            floor[:, 0], within = mean * (1 - balance) / _SAFE, balance * (1 - PRICES.inner)
            low[:, 0], high[:, 0] = mean * (1 - within), np.minimum(high[:, 0], mean * (1 + within))
        needed = (load > high - self._price / stiffness) | self._problem.shares_work
        low[:, 0] = np.maximum(low[:, 0], mean * (1 - self._even.clip(max=1)))
        high[:, 0] = np.minimum(high[:, 0], (mean + 1e-9) * (1 + self._even))

        rules["stiffness"] = stiffness
        most = np.where(needed, PRICES.need, PRICES.wish)
        self._price = (self._price + PRICES.gain * stiffness * (load - high)).clip(0, most)
        account["low"], account["high"] = low, high - self._price / stiffness
        breached = (load > limit) | (load < floor)
        if done > PRICES.firm:
            account["floor"], account["ceiling"] = floor, limit
            account["weight"] = self._charge = _charged(self._charge, breached)
        return np.asarray(self._too_wide(layout) | breached.any(axis=1))

    def _too_wide(self, layout: Layout) -> Bools:
        """Which rounds are; the charge for that follows."""
        radius, tours = self._problem.max_radius, layout.tours
        if radius is None:
            return np.zeros(len(self._stray), bool)
        row = tours.task["label"][layout.tasks.of]
        beyond = (
            graph.lengths(self._problem.xy - np.c_[tours.round["x"], tours.round["y"]][row]) > radius * _SAFE
        )
        tours.rules["radius"], pace = radius * (1 - PRICES.inside), tours.rules["pace"]
        self._stray = _charged(self._stray, wide := np.bincount(row, beyond) > 0).clip(1)
        tours.round["stray"] = self._stray * pace
        return wide


def _charged(weight: Floats, breached: Bools) -> Floats:
    return np.where(breached, weight * PRICES.growth + PRICES.first, weight * PRICES.decay).clip(
        max=PRICES.need
    )
