"""How a search is to run, and what it reports of itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple


def silent(_stage: str, _share: float | None) -> None:
    """Report no progress."""


@dataclass(frozen=True)
class Settings:
    """How much to search. Only `time_limit` makes the plan depend on the machine.

    Attributes
    ----------
    objective
        ``distance`` is that of k-means. ``practical`` adds borders, crossings, stretches and even loads.
    jobs
        Threads to use.
    progress
        Told the stage and its finished share, from any thread. What it raises ends the search.
    """

    effort: Literal["fast", "normal", "thorough"] = "normal"
    restarts: int | None = None
    objective: Literal["practical", "distance"] = "practical"
    select: Literal["objective", "distance", "silhouette"] = "objective"
    seed: int = 0
    time_limit: float | None = None
    jobs: int = 1
    progress: Callable[[str, float | None], None] = silent


class Stage(NamedTuple):
    """What one stage of the search took, over all its runs, and what that gained.

    Attributes
    ----------
    work
        In the kernels' steps, which unlike `seconds` do not depend on the machine.
    saved, gain
        By how much the number of territories fell, and the cost in metres.
    """

    name: str
    seconds: float
    work: float
    saved: int
    gain: float
