"""The penalties that press rounds into their limits, and how they follow the loads from epoch to epoch."""

import numpy as np

from geockm.core import graph
from geockm.core.problem import TOLERANCE, Bools, Floats, Ints, Problem
from geockm.core.routing.layout import Layout
from geockm.core.routing.tuning import PRICES

_SAFE = 1 - 1e-6
"""Legs are remembered in single precision, so the search stays this far within a day."""


class Prices:
    """An augmented Lagrangian for each load of each round, which also evens out the days.

    A load pays a quadratic penalty beyond where it is wanted. While it stays there, its price rises, which
    moves the penalty's onset inwards. A round that is full thus sheds work to make room for its neighbours'.
    """

    def __init__(self, problem: Problem, labels: Ints, zone: Ints | None, day: float, even: float) -> None:
        self._problem, self._size, self._day = problem, problem.sizes(labels), day or 1.0
        self.zone = np.zeros(len(labels), int) if zone is None else zone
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

    def adjust(self, layout: Layout, pressing: float) -> Bools:
        """Set the penalties for an epoch, and return which rounds break a limit."""
        account, rules = layout.tours.account, layout.tours.rules
        load, stiffness = account["load"], PRICES.stiffen**pressing / (PRICES.spread * self._day)
        mean = load[:, 0].sum() / self._size.sum() * self._size
        floor, ceiling, low, high = self._bounds(load, mean, pressing)
        account["light"][:, 0] = mean * (1 - self._even.clip(max=1))
        account["heavy"][:, 0] = (mean + 1e-9) * (1 + self._even)

        # A price is positive for a load that must fall, and negative for one that must rise. Only the
        # differences between prices move work, and none would be left once all had reached their limit.
        fall, rise = self._price.clip(0), (-self._price).clip(0)
        fall -= (graph.means(self.zone, fall)[self.zone] - PRICES.common).clip(0)
        fall = (fall + PRICES.gain * stiffness * (load - high)).clip(0, PRICES.need)
        rise = (rise + PRICES.gain * stiffness * (low - load)).clip(0, PRICES.need)
        self._price, layout.tours.round["price"] = fall - rise, fall[:, 0]
        account["low"], account["high"] = low + rise / stiffness, high - fall / stiffness
        rules["stiffness"], rules["wish"], rules["jump"] = stiffness, PRICES.wish, PRICES.jump * self._day
        breached = (load > ceiling) | (load < floor)
        if pressing > PRICES.firm:
            account["floor"], account["ceiling"] = floor, ceiling
            account["weight"] = self._charge = _charged(self._charge, breached)
        return np.asarray(self._too_wide(layout) | breached.any(axis=1))

    def _bounds(self, load: Floats, mean: Floats, pressing: float) -> Floats:
        """The least and most that each load is allowed, and the least and most that it is held to."""
        bounds = floor, ceiling, low, high = np.array([0 * load, self._limit, 0 * load, self._limit])
        # While it is hot all rounds are too long, and are held to their share of their zone's load instead.
        room = np.where(np.isfinite(ceiling), ceiling, load)
        fair = room * (graph.sums(self.zone, load) / graph.sums(self.zone, room).clip(1e-12))[self.zone]
        spare = np.minimum(PRICES.inner * (room - fair), PRICES.most_spare * room)
        held = np.maximum(room - pressing * spare, fair * (1 + PRICES.margin * (1 - pressing)))
        np.copyto(high, held, where=np.isfinite(ceiling))
        if (balance := self._problem.balance) is not None:
            for least, most, band in (
                (floor, ceiling, balance * _SAFE),
                (low, high, balance * (1 - PRICES.inner)),
            ):
                least[:, 0], most[:, 0] = mean * (1 - band), np.minimum(most[:, 0], mean * (1 + band))
        if self._problem.shares_work:
            high[:, 0] = np.minimum(high[:, 0], mean * (1 + self._even))
        return bounds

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
