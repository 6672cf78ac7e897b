"""What the core is asked, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int32]

NONE = -1
"""The label of an area that has no territory, lock, group or home."""

TOLERANCE = 1e-9
"""Relative error that a load or a radius may have beyond its limit."""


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
        Shape (areas, demands). `balance`, and sharing work without a capacity, look at the first.
    capacity
        The most that a territory may take of each demand; infinite where there is no limit.
    links
        Pairs of neighbours, shape (links, 2), or None when territories may be in pieces.
    territories
        The exact number of postmen, or None for the fewest.
    balance
        Every load lies within this fraction of the mean load.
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


@dataclass(frozen=True)
class Settings:
    """How much to search. Only `time_limit` makes the plan depend on the machine.

    Attributes
    ----------
    jobs
        Threads to use.
    progress
        Told the stage and its finished share, from any thread. What it raises ends the search.
    """

    effort: Literal["fast", "normal", "thorough"] = "normal"
    restarts: int | None = None
    select: Literal["distance", "silhouette"] = "distance"
    seed: int = 0
    time_limit: float | None = None
    jobs: int = 1
    progress: Callable[[str, float | None], None] = lambda _stage, _share: None


class Solution(NamedTuple):
    """A valid plan, and a number of postmen that no valid plan goes below."""

    labels: Ints
    lower_bound: int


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
