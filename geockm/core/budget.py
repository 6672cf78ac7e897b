"""How long a search goes on, on which threads, and what it reports."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_WORK_PER_AREA = {"fast": 8e3, "normal": 1e5, "thorough": 1e6}
_LARGE = 20_000
"""Beyond this many areas, the work grows only with the fourth root of their number."""

_SMALL = 400
"""Below this many areas, the work falls faster than their number, as there is little to find."""


def allowance(effort: str, areas: int) -> float:
    """The work for one search, in the kernels' unit: about one exchange considered."""
    scale = min(areas * min(1, areas / _SMALL) ** 0.5, _LARGE * (areas / _LARGE) ** 0.25)
    return float(_WORK_PER_AREA[effort] * scale)


@dataclass
class Budget:
    """Work that may be done, and the random numbers to do it with.

    Each thread has a budget of its own, so a plan never depends on how many threads there are.

    Attributes
    ----------
    period
        With a time limit: when the search began and must end. The clock then takes the place of `work`.
    report
        Told the stage and the share spent. It may raise, to end the search.
    """

    work: float
    rng: np.random.Generator
    report: Callable[[str, float | None], None]
    pool: Executor | None = None
    period: tuple[float, float] | None = None
    stage: str = ""
    spent: float = 0.0
    parent: "Budget | None" = None

    @property
    def used(self) -> float:
        """The share that is spent."""
        if self.period is None or self.parent is not None:
            return 1.0 if self.is_late else self.spent / self.work
        return (time.monotonic() - self.period[0]) / (self.period[1] - self.period[0])

    @property
    def is_late(self) -> bool:
        """Whether the time limit has passed, so that only what a valid plan needs is still done."""
        return self.period is not None and time.monotonic() > self.period[1]

    def spend(self, work: float) -> None:
        """Count work as done, and give the caller a chance to end the search."""
        self.spent += work
        whole = self
        while whole.parent is not None:
            whole = whole.parent
        self.report(whole.stage, min(whole.used, 1.0))

    def map(
        self, task: Callable[[_Item, "Budget"], _Result], items: Sequence[_Item], work: float
    ) -> list[_Result]:
        """Run a task on each item, on the pool's threads, each with a budget of `work`."""
        shares = [
            replace(self, work=work, rng=rng, pool=None, spent=0.0, parent=self)
            for rng in self.rng.spawn(len(items))
        ]
        results = list((map if self.pool is None else self.pool.map)(task, items, shares))
        self.spend(sum(share.spent for share in shares))
        return results
