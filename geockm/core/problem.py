"""What the core is asked, and what it answers."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from geockm.core.routing.travel import Travel
from geockm.core.settings import Stage

type Floats = NDArray[np.float64]
type Ints = NDArray[np.signedinteger[Any]]
type Bools = NDArray[np.bool_]

NONE = -1
"""The label of an area that has no territory, lock, group or home."""

TOLERANCE = 1e-9
"""Relative error that a load or a radius may have beyond its limit."""


class Places(NamedTuple):
    """Neighbours too many to list: all areas at one `place`, and all at the two places of any of `pairs`."""

    place: Ints
    pairs: Ints


class Borders(NamedTuple):
    """Pairs of areas, shape (pairs, 2), and the metres of border that each pair has in common."""

    pairs: Ints
    metres: Floats


@dataclass(frozen=True)
class Problem:
    """Areas and the limits on their territories.

    A territory is known by its label, from 0. `roster`, `lock` and `home` share these labels with
    the answer, where labels may therefore go unused; a new territory gets a label beyond them all.

    Attributes
    ----------
    xy
        Centroids, shape (areas, dimensions).
    demand
        Shape (areas, demands). `balance`, and sharing work without a capacity, look at the first, or at
        the minutes if door times are known.
    capacity
        The most that a territory may take of each demand; infinite where there is no limit.
    links
        Pairs of neighbours, shape (links, 2), or None when territories may be in pieces.
    territories
        The exact number of postmen, or None for the fewest.
    balance
        Every load lies within this fraction of the mean load; with a roster, as shares of `sizes`.
    max_radius
        No centroid lies farther than this from its territory's centre.
    roster
        Capacities of the only territories that exist, shape (postmen, demands); row t is label t.
    lock
        Per area, the label that it must have.
    together
        Per area, a group whose areas share one territory.
    home
        Per area, the label that it should keep if it can.
    oversize_alone
        Whether an area above the capacity makes a territory with several postmen.
    places
        All the neighbours, where `links` has only some. Verdicts and proofs go by these.
    border
        Per link, the metres of common border; for points, that of the ground nearest to each.
    other_borders
        Those of areas that have no link, such as gardens that lie back to back on different streets.
    gap
        Per link, the metres of water or open ground that it crosses; 0 for an ordinary link.
    stretch
        Per area, its stretch of street from one junction to the next, or NONE.
    travel
        The streets, if each territory is to have a round.
    day, roster_day
        The most minutes that a round may take; and each postman's own, NaN for those who have none.
    home_stop
        Per area, its place in the round of its home, or NONE. Areas that stay there keep this order.
    """

    xy: Floats
    demand: Floats
    capacity: Floats
    links: Ints | None = None
    territories: int | None = None
    balance: float | None = None
    max_radius: float | None = None
    roster: Floats | None = None
    lock: Ints | None = None
    together: Ints | None = None
    home: Ints | None = None
    oversize_alone: bool = False
    places: Places | None = None
    border: Floats | None = None
    other_borders: Borders | None = None
    gap: Floats | None = None
    stretch: Ints | None = None
    travel: Travel | None = None
    day: float | None = None
    roster_day: Floats | None = None
    home_stop: Ints | None = None

    @property
    def route(self) -> Travel:
        """`travel`, for those who know that there is some."""
        return cast(Travel, self.travel)

    @property
    def is_timed(self) -> bool:
        """Whether the minutes of the rounds count."""
        return self.travel is not None and self.travel.door is not None

    @property
    def longest_day(self) -> float:
        """The most minutes that any one postman may take."""
        return float(self.days(np.arange(1 if self.roster is None else len(self.roster))).max())

    @property
    def largest(self) -> Floats:
        """The most that any one postman may take of each demand."""
        return self.capacity if self.roster is None else self.roster.max(axis=0)

    @property
    def named(self) -> int:
        """The first label that `roster`, `lock` and `home` leave free."""
        highest = [int(labels.max()) for labels in (self.lock, self.home) if labels is not None]
        return max(NONE, NONE if self.roster is None else len(self.roster) - 1, *highest) + 1

    @property
    def limits(self) -> tuple[str, ...]:
        """The fields that restrict the plans."""
        names = ("roster", "territories", "balance", "max_radius", "lock", "together", "links")
        capacity = ("capacity",) if self.roster is None and np.isfinite(self.capacity).any() else ()
        day = ("day",) if np.isfinite(self.days(np.arange(max(self.named, 1)))).any() else ()
        return capacity + day + tuple(name for name in names if getattr(self, name) is not None)

    @property
    def present(self) -> int:
        """How many territories `home` has."""
        return 0 if self.home is None else len(np.unique(self.home[self.home != NONE]))

    @property
    def shares_work(self) -> bool:
        """Whether the aim is the lightest heaviest load: the postmen are counted, and no capacity."""
        return self.territories is not None and bool(np.isinf([*self.largest, self.longest_day]).all())

    @property
    def has_sizes(self) -> bool:
        """Whether postmen differ in what an even share of the work is for them."""
        return self.roster is not None and bool(np.ptp(self.sizes(np.arange(len(self.roster)))) > 0)

    def capacities(self, labels: Ints) -> Floats:
        """A row for each of these territories."""
        capacity = np.tile(self.largest.astype(float), (len(labels), 1))
        if self.roster is not None:
            listed = labels < len(self.roster)
            capacity[listed] = self.roster[labels[listed]]
        return capacity

    def days(self, labels: Ints) -> Floats:
        """The most minutes of each of these territories; infinite where there is no limit."""
        own = np.r_[() if self.roster_day is None else self.roster_day, np.nan].take(labels, mode="clip")
        return np.where(np.isnan(own), np.inf if self.day is None else self.day, own)

    def sizes(self, labels: Ints) -> Floats:
        """What the loads of these territories are in proportion to when they are even: days or capacities."""
        for size in (self.days(labels), self.capacities(labels)[:, 0]):
            if np.isfinite(size).all():
                return size
        return np.ones(len(labels))

    def kept_stops(self, labels: Ints) -> Ints:
        """The stored stops of the areas that a plan leaves at home, and NONE for the others."""
        if self.home_stop is None:
            return np.full(len(labels), NONE)
        return np.where(labels == self.home, self.home_stop, NONE)

    def untimed(self) -> Problem:
        """The problem without its rounds, and so without the limits on their minutes."""
        balance = None if self.is_timed else self.balance
        return replace(self, travel=None, day=None, roster_day=None, home_stop=None, balance=balance)

    def postmen_for(self, demand: Floats) -> Ints:
        """How many postmen each row of demands needs in a territory of its own."""
        needed = np.ceil((demand / (self.largest * (1 + TOLERANCE))).max(axis=1))
        return np.asarray(np.maximum(needed, 1), np.int32)

    def band(self, territories: int) -> Floats:
        """The lightest and heaviest first load that `balance` allows among so many territories."""
        if self.balance is None:
            return np.array([0.0, np.inf])
        mean = float(self.demand[:, 0].sum()) / territories
        return np.array([mean * (1 - self.balance), mean * (1 + self.balance)])

    def only(self, keep: Bools) -> Problem:
        """The same limits on some of the areas."""
        position = np.cumsum(keep, dtype=np.int32) - 1
        names = ("xy", "demand", "lock", "together", "home", "stretch", "home_stop")
        changed = {name: values[keep] for name in names if (values := getattr(self, name)) is not None}
        if self.travel is not None:
            changed["travel"] = self.travel.only(keep)
        if self.places is not None:
            place, pairs = self.places.place[keep], self.places.pairs
            changed["places"] = Places(place, pairs[np.isin(pairs, place).all(axis=1)])
        if self.other_borders is not None:
            pairs, metres = self.other_borders
            inner = keep[pairs].all(axis=1)
            changed["other_borders"] = Borders(position[pairs[inner]], metres[inner])
        if self.links is None:
            return replace(self, **changed)
        inner = keep[self.links[:, 0]] & keep[self.links[:, 1]]
        return replace(self.only_links(inner), links=position[self.links[inner]], **changed)

    def only_links(self, keep: Bools) -> Problem:
        """The same problem with some of its links."""
        given = {name: getattr(self, name) for name in ("links", "border", "gap")}
        return replace(self, **{name: values[keep] for name, values in given.items() if values is not None})


class Solution(NamedTuple):
    """A valid plan, a number of postmen that no valid plan goes below, and the stages of the search.

    With streets, `stop` is each area's place in its round, from 1.
    """

    labels: Ints
    lower_bound: int
    statistics: tuple[Stage, ...] = ()
    stop: Ints | None = None


@dataclass(eq=False)
class UnsolvedError(Exception):
    """No valid plan was found.

    Attributes
    ----------
    reason
        A clause for the user, such as "at least 2 territories are needed".
    proven
        Whether no valid plan exists.
    limits
        The fields of `Problem` that are at odds.
    areas
        Positions of the areas concerned, where some stand out.
    """

    reason: str
    proven: bool
    limits: tuple[str, ...]
    areas: list[int] = field(default_factory=list)
