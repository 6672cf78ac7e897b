"""Where each area is placed, and the steps that led there."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from geockm.outputs.cartography.captions import texts
from geockm.plan_data import PlanData

PLACE = np.dtype([("territory", object), ("stop", np.int32), ("by_hand", np.bool_)])
"""An area's territory or "", its stop or 0 if it is yet to be fitted in, and whether Repair must leave it."""

Places: TypeAlias = NDArray[np.void]


def places_of(plan: PlanData) -> Places:
    """The places of a plan's areas, none of them by hand."""
    places = np.zeros(len(plan.areas), PLACE)
    places["territory"] = texts(plan.labels)
    places["stop"] = stops_of(plan)
    return places


def stops_of(plan: PlanData) -> NDArray[np.int32]:
    """Each area's stop, or 0."""
    if plan.routes is None:
        return np.zeros(len(plan.areas), np.int32)
    return np.asarray(plan.areas["stop"].fillna(0), np.int32)


class Step(NamedTuple):
    """One change, with the places of only those `rows` that it touched."""

    caption: str
    rows: NDArray[np.intp]
    before: Places
    after: Places
    is_repair: bool


class History:
    """The present `places`, the steps that are `done`, and those that are `undone`, each the latest last."""

    def __init__(self, places: Places) -> None:
        self.places = places
        self.done: list[Step] = []
        self.undone: list[Step] = []

    def record(self, caption: str, places: Places, *, is_repair: bool = False) -> None:
        """Take a step to `places`."""
        rows = np.flatnonzero(places != self.places)
        self.done.append(Step(caption, rows, self.places[rows], places[rows], is_repair))
        self.undone.clear()
        self.places = places

    def beyond(self, *, back: bool) -> Places:
        """The places after an undo, or else after a redo."""
        step = (self.done if back else self.undone)[-1]
        places = self.places.copy()
        places[step.rows] = step.before if back else step.after
        return places

    def travel(self, *, back: bool) -> Step:
        """Undo the last step, or else redo it."""
        self.places = self.beyond(back=back)
        source, target = (self.done, self.undone) if back else (self.undone, self.done)
        target.append(source.pop())
        return target[-1]
