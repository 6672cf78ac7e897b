"""Every option, declared once. The field names are the keywords of the Python API."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | PathLike[str] | pd.DataFrame"
"""A file, or a frame that is already in memory."""

Progress: TypeAlias = Callable[[str, float | None], None]
"""Told what is being done, and which share of it is finished where that is known."""

COUNT = "count"
"""Name of the demand that is 1 in every area."""

STREET_M = "street_m"
"""Name of the demand that is each area's share of the streets."""


@dataclass(frozen=True)
class Reading:
    """What a file does not say about itself."""

    demand: str | None = None
    count: bool = False
    id: str | None = None
    allow_missing: bool = False
    territory: str | None = None
    layer: str | None = None
    crs: object = None
    encoding: str | None = None
    x: str | None = None
    y: str | None = None


@dataclass(frozen=True)
class Limits:
    """What makes a plan valid."""

    capacity: float | Mapping[str, float] | None = None
    territories: int | None = None
    balance: float | None = None
    max_radius: float | None = None
    roster: Source | None = None
    lock: str | None = None
    together: str | None = None
    oversize: Literal["error", "alone"] = "error"
    contiguity: bool = True
    max_gap: float | None = None
    streets: Source | None = None
    barriers: Source | None = None
    by: str | None = None


@dataclass(frozen=True)
class Search:
    """How hard to look, and where."""

    effort: Literal["fast", "normal", "thorough"] = "normal"
    restarts: int | None = None
    select: Literal["distance", "silhouette"] = "distance"
    random_state: int = 0
    time_limit: float | None = None
    n_jobs: int | None = None
    scheduler: str | None = None
