"""What a plan holds: its frames, its figures and its faults. `geockm.Plan` adds the methods."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import geopandas as gpd
    import pandas as pd


@dataclass(frozen=True)
class Fault:
    """One way in which a plan breaks a limit.

    Attributes
    ----------
    kind
        ``overloaded``, ``split``, ``unassigned``, ``unbalanced``, ``too_wide``, ``lock``,
        ``together``, ``roster``, ``count`` or ``by``.
    territory
        The territory at fault, where there is one.
    rows
        Positions in `Plan.areas` of the areas concerned.
    message
        A sentence for the planner.
    """

    kind: str
    territory: int | str | None
    rows: tuple[int, ...]
    message: str


@dataclass(frozen=True, eq=False, repr=False)
class PlanData:
    """Every area with its territory.

    Attributes
    ----------
    areas
        The input's rows, index, columns and CRS (None if planar), plus ``territory``.
    territories
        One outline each, with ``territory``, ``areas``, ``postmen``, ``load``, ``capacity``,
        ``utilisation``, ``radius_m``, ``centre_x`` and ``centre_y`` (in the CRS of `areas`). With
        several demands, ``load`` and ``capacity`` are those of the first, each has its own
        ``load_<name>`` and ``capacity_<name>``, and ``utilisation`` is the highest.
    demand
        The demands as numbers, a column each, on the index of `areas`.
    ids, names
        What each area is called, on the index of `areas`; `names` only where the input has them.
    lower_bound
        No valid plan has fewer postmen.
    distance
        Sum of the metres from each area's centroid to its territory's centre.
    silhouette
        None where it is undefined; from a sample of the areas if `silhouette_sampled`.
    crossings
        Lines across the gaps that hold a territory together, with ``territory`` and ``length_m``.
    moved
        After `replan`: ``before`` and ``after`` for each area that moved, indexed by its position.
    streets, barriers
        The streets that can be walked and the barriers, where given, in the CRS of `areas`.
    groups
        With ``by``: the figures of each group, on an index of their names.
    free_postmen
        Those on the roster who are not needed.
    distance_error
        By which fraction a distance may be off, for areas so far apart that no plane fits them.
    notices
        What was assumed or left out on the way.
    options
        The columns and limits that a saved plan remembers, by their keywords.
    sources
        The files that were read, which are never replaced.
    """

    areas: gpd.GeoDataFrame
    territories: gpd.GeoDataFrame
    demand: pd.DataFrame
    ids: pd.Series
    names: pd.Series | None
    lower_bound: int
    distance: float
    silhouette: float | None
    silhouette_sampled: bool
    crossings: gpd.GeoDataFrame
    faults: tuple[Fault, ...] = ()
    moved: pd.DataFrame | None = None
    streets: gpd.GeoSeries | None = None
    barriers: gpd.GeoSeries | None = None
    notices: tuple[str, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    sources: tuple[Path, ...] = ()
    groups: pd.DataFrame | None = None
    free_postmen: tuple[str, ...] = ()
    distance_error: float = 0.0

    @property
    def labels(self) -> pd.Series:
        """Each area's territory."""
        return self.areas["territory"]

    @property
    def n_territories(self) -> int:
        """How many territories there are."""
        return len(self.territories)

    @property
    def postmen(self) -> int:
        """How many postmen the plan needs."""
        return int(self.territories["postmen"].sum())

    @property
    def valid(self) -> bool:
        """Whether the plan keeps every limit."""
        return not self.faults

    @property
    def is_minimal(self) -> bool:
        """Whether it is proven that no valid plan has fewer postmen."""
        return self.valid and self.postmen == self.lower_bound
