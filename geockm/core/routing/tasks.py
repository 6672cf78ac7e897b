"""Tasks: stops that follow each other along a street or a round, and that the search moves as one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geockm.core import graph
from geockm.core.problem import NONE, Bools, Floats, Ints
from geockm.core.routing.street_map import street_map
from geockm.core.routing.travel import Travel
from geockm.core.routing.tuning import TASKS


@dataclass(frozen=True)
class Tasks:
    """Task t holds areas[start[t]:start[t + 1]], in their order; `of` is each area's task."""

    areas: Ints
    start: Ints
    of: Ints

    @property
    def count(self) -> int:
        """How many there are."""
        return len(self.start) - 1

    @property
    def ends(self) -> Ints:
        """Per port, its area: the first and the last of each task in turn."""
        return np.column_stack([self.first, self.areas[self.start[1:] - 1]]).ravel()

    @property
    def first(self) -> Ints:
        """Each task's first area."""
        return self.areas[self.start[:-1]]


def cut_streets(
    travel: Travel,
    share: Floats,
    keys: Sequence[Ints | None],
    orders: Sequence[Ints | None] = (),
    links: Ints | None = None,
) -> Tasks:
    """Gather the areas along each street into as few tasks as the arguments allow.

    Parameters
    ----------
    share
        Per area, how much of a task it fills.
    keys
        The areas of a task agree in each of these.
    orders
        Stops without holes, or NONE. A task follows each of these, forwards or backwards.
    links
        If given, each area of a task is linked to the next.
    """
    streets = street_map(travel.streets)
    given = [order for order in orders if order is not None]
    same = [key for key in keys if key is not None] + [order == NONE for order in given]
    post = streets.post[travel.node]
    areas = np.lexsort((*given, *same, post))
    post = streets.chains.post[post[areas]]

    joined = np.diff(post["chain"]) == 0
    joined &= np.diff(post["at"]) <= TASKS.gap * streets.chains.chain["metres"][post["chain"][1:]]
    for key in same:
        joined &= key[areas[1:]] == key[areas[:-1]]
    for order in given:
        joined &= np.abs(np.diff(order[areas])) <= 1
    if links is not None:
        place = np.argsort(areas)[links]
        joined &= np.bincount(place.min(axis=1), np.ptp(place, axis=1) == 1, len(areas))[:-1] > 0

    # Each run is cut into equal parts, and an area goes to the part that holds its middle.
    run, share = np.cumsum(np.r_[False, ~joined]), share[areas]
    total = np.bincount(run, share)
    middle = np.cumsum(share) - share / 2 - (np.cumsum(total) - total)[run]
    parts = np.ceil(total).clip(1)
    part = (middle * (parts / total.clip(1e-9))[run]).astype(int).clip(max=parts[run] - 1)
    return _cut(areas, np.r_[True, ~joined | (np.diff(part) != 0)])


def cut_rounds(
    travel: Travel, share: Floats, keys: Sequence[Ints | None], areas: Ints, links: Ints | None
) -> Tasks:
    """Cut rounds, whose `areas` are listed as they are served, into tasks that are each in one piece.

    A task that is too full is cut at a leg that is long and not too near its ends.
    """
    leg = np.r_[0, street_map(travel.streets).metres(travel.node[np.c_[areas[:-1], areas[1:]]])]
    begins = np.any([np.diff(key[areas], prepend=NONE - 1) != 0 for key in keys if key is not None], axis=0)
    share = share[areas]
    before = np.cumsum(share) - share
    while True:
        run, first = np.cumsum(begins) - 1, np.flatnonzero(begins)
        total, left = np.bincount(run, share)[run], before - before[first][run]
        merit = (leg + 1) * np.sqrt(np.minimum(left, total - left).clip(0)) * (total > 1)
        cuts = (merit > 0) & (merit == np.maximum.reduceat(merit, first)[run])
        if not cuts.any() and links is not None:
            cuts[1:] = np.diff(graph.pieces(links, _cut(areas, begins).of)[areas]) != 0
        if not (cuts & ~begins).any():
            return _cut(areas, begins)
        begins |= cuts


def _cut(areas: Ints, begins: Bools) -> Tasks:
    of = np.empty(len(areas), np.int64)
    of[areas] = np.cumsum(begins) - 1
    return Tasks(areas, np.r_[np.flatnonzero(begins), len(areas)], of)
