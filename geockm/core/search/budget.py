"""How long a search goes on, on which threads, and what it reports."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Executor
from dataclasses import dataclass, field

import numpy as np

from geockm.core.kernels.state import SearchState
from geockm.core.search.parameters import EFFORT
from geockm.core.search.states import cost
from geockm.core.settings import Settings, Stage


def allowance(settings: Settings, areas: int, territories: int) -> float:
    """The work for one search, in the kernels' steps."""
    if settings.time_limit is not None:
        return EFFORT.per_second * settings.time_limit / (settings.restarts or 1) * min(settings.jobs, 2)
    size = math.hypot(areas, EFFORT.least_areas) / math.hypot(1, areas / EFFORT.most_areas)
    choice = np.clip(math.sqrt(territories / EFFORT.territories), *EFFORT.choice)
    choice *= EFFORT.distance if settings.objective == "distance" else 1
    return float(getattr(EFFORT, settings.effort) * choice) * size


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
    stages: list[Stage] = field(default_factory=list)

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
    is_alone: bool = True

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

    def record(
        self, name: str, step: Callable[[SearchState], SearchState], state: SearchState
    ) -> SearchState:
        """Take a step, and note its time and gain for the statistics."""
        began, spent, count, before = time.monotonic(), self.spent, len(state.territory), cost(state)
        state = step(state)
        gains = count - len(state.territory), before - cost(state)
        self.meter.stages.append(Stage(name, time.monotonic() - began, self.spent - spent, *gains))
        return state

    def map[Item, Result](
        self, task: Callable[[Item, Budget], Result], items: Sequence[Item], work: float
    ) -> list[Result]:
        """Run a task on each item, each with a budget of `work`. A lone task may use the threads itself."""
        alone = len(items) == 1
        shares = [
            Budget(work, rng, self.meter, self.pool if alone else None, is_alone=alone and self.is_alone)
            for rng in self.rng.spawn(len(items))
        ]
        results = list((map if alone or self.pool is None else self.pool.map)(task, items, shares))
        self.spent += sum(share.spent for share in shares)
        return results

    def within[Result](self, share: float, task: Callable[[Budget], Result]) -> Result:
        """Run a task on a share of this budget."""
        return self.map(lambda _, budget: task(budget), [None], share * self.work)[0]
