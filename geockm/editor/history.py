"""Where each area is placed, and the steps that led there."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from geockm.outputs.cartography.captions import texts
from geockm.plan_data import PlanData

PLACEMENT = np.dtype([("territory", object), ("stop", np.int32), ("by_hand", np.bool_)])
"""An area's territory or "", its stop or 0 if it is yet to be fitted in, and whether Repair must leave it."""

type Placements = NDArray[np.void]


def placements_of(plan: PlanData) -> Placements:
    """The placements of a plan's areas, none of them by hand."""
    placements = np.zeros(len(plan.areas), PLACEMENT)
    placements["territory"] = texts(plan.labels)
    placements["stop"] = stops_of(plan)
    return placements


def stops_of(plan: PlanData) -> NDArray[np.int32]:
    """Each area's stop, or 0."""
    if plan.routes is None:
        return np.zeros(len(plan.areas), np.int32)
    return np.asarray(plan.areas["stop"].fillna(0), np.int32)


class Edit(NamedTuple):
    """One change, with the placements of only those `rows` that it touched."""

    caption: str
    rows: NDArray[np.intp]
    before: Placements
    after: Placements
    is_repair: bool


class History:
    """The present `placements`, and the steps that are `done` and `undone`, each the latest last."""

    def __init__(self, placements: Placements) -> None:
        self.placements = placements
        self.done: list[Edit] = []
        self.undone: list[Edit] = []

    def record(self, caption: str, placements: Placements, *, is_repair: bool = False) -> None:
        """Take a step to `placements`."""
        rows = np.flatnonzero(placements != self.placements)
        self.done.append(Edit(caption, rows, self.placements[rows], placements[rows], is_repair))
        self.undone.clear()
        self.placements = placements

    def beyond(self, *, back: bool) -> Placements:
        """The placements after an undo, or else after a redo."""
        step = (self.done if back else self.undone)[-1]
        placements = self.placements.copy()
        placements[step.rows] = step.before if back else step.after
        return placements

    def travel(self, *, back: bool) -> Edit:
        """Undo the last step, or else redo it."""
        self.placements = self.beyond(back=back)
        source, target = (self.done, self.undone) if back else (self.undone, self.done)
        target.append(source.pop())
        return target[-1]
