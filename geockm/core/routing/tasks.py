"""Tasks: the stops that follow each other along a street, which the search moves as one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geockm.core.problem import NONE, Floats, Ints
from geockm.core.routing.parameters import TASKS
from geockm.core.routing.street_map import street_map
from geockm.core.routing.travel import Travel


class Tasks(NamedTuple):
    """Task t holds areas[start[t]:start[t + 1]], in their order along the street, and `of` is the reverse."""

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
        return self.areas[np.c_[self.start[:-1], self.start[1:] - 1].ravel()]

    @property
    def first(self) -> Ints:
        """Each task's first area."""
        return self.areas[self.start[:-1]]


def cut_tasks(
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
    begins = np.r_[True, ~joined | (np.diff(part) != 0)]
    of = np.empty(len(areas), np.int64)
    of[areas] = np.cumsum(begins) - 1
    return Tasks(areas, np.r_[np.flatnonzero(begins), len(areas)], of)
