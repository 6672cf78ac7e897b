"""How long a search goes on, on which threads, and what it reports."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Executor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from geockm.core.settings import Settings

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_WORK_PER_AREA = {"fast": 1e4, "normal": 1.7e5, "thorough": 1.7e6}
_WORK_PER_SECOND = 1.5e8
"""About what one core does. It only sizes the steps of a search that has a time limit."""


def allowance(settings: Settings, areas: int, territories: int) -> float:
    """The work for one search, in the kernels' steps."""
    if settings.time_limit is not None:
        return _WORK_PER_SECOND * settings.time_limit / (settings.restarts or 1) * min(settings.jobs, 2)
    # Small inputs have little to find, and large ones must not take all day.
    scale = min(
        areas * (areas / 200) ** 0.5, areas, 2500 * (areas / 2500) ** 0.85, 17_700 * (areas / 25_000) ** 0.08
    )
    if settings.effort == "fast":
        # It has nothing to spare, so it must follow the number of ways to place the areas more closely.
        scale *= np.clip((areas * territories / 2e5) ** 0.5, 0.65, 3.5)
    return float(_WORK_PER_AREA[settings.effort] * scale)


@dataclass
class Meter:
    """What all the threads of one search have in common.

    Attributes
    ----------
    report
        Told the stage and the share spent. It may raise, to end the search.
    period
        With a time limit: when the search began, and when it must end.
    """

    work: float
    report: Callable[[str, float], None]
    period: tuple[float, float] | None = None
    stage: str = ""
    spent: float = 0.0
    cancelled: bool = False

    @property
    def used(self) -> float:
        """The share of the time that has passed, or else of the work that is done."""
        if self.period is None:
            return self.spent / self.work
        return (time.monotonic() - self.period[0]) / max(self.period[1] - self.period[0], 1e-9)


@dataclass
class Budget:
    """Work that one thread may do, and the random numbers to do it with.

    Threads never decide by each other's progress, so a plan does not depend on how many there are.
    """

    work: float
    rng: np.random.Generator
    meter: Meter
    pool: Executor | None = None
    is_whole: bool = False
    spent: float = 0.0

    @property
    def used(self) -> float:
        """The share that is spent. Under a time limit, the whole search goes by the clock."""
        if self.meter.period is not None and (self.is_whole or self.is_late):
            return self.meter.used
        return self.spent / self.work

    @property
    def is_late(self) -> bool:
        """Whether the time limit has passed, so that only what a valid plan needs is still done."""
        return self.meter.period is not None and self.meter.used > 1

    def spend(self, work: float) -> None:
        """Count work as done, and give the caller a chance to end the search."""
        if self.meter.cancelled:
            raise CancelledError
        self.spent += work
        self.meter.spent += work
        self.meter.report(self.meter.stage, min(self.meter.used, 1.0))

    def map(
        self, task: Callable[[_Item, "Budget"], _Result], items: Sequence[_Item], work: float
    ) -> list[_Result]:
        """Run a task on each item, each with a budget of `work`. A lone task may use the threads itself."""
        alone = len(items) == 1
        shares = [
            Budget(work, rng, self.meter, self.pool if alone else None) for rng in self.rng.spawn(len(items))
        ]
        results = list((map if alone or self.pool is None else self.pool.map)(task, items, shares))
        self.spent += sum(share.spent for share in shares)
        return results

    def within(self, share: float, task: Callable[["Budget"], _Result]) -> _Result:
        """Run a task on a share of this budget."""
        return self.map(lambda _, budget: task(budget), [None], share * self.work)[0]
