"""What a plan holds: its frames, its figures and its faults. `geockm.Plan` adds the methods."""

from __future__ import annotations  # or the dataclasses' fields would load the lazy imports

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

lazy import geopandas as gpd
lazy import numpy as np
lazy import pandas as pd

lazy from geockm.core.settings import Stage


@dataclass(frozen=True)
class Fault:
    """One way in which a plan breaks a limit.

    Attributes
    ----------
    kind
        ``overloaded``, ``split``, ``unassigned``, ``unbalanced``, ``too_wide``, ``lock``,
        ``too_long``, ``together``, ``roster``, ``count`` or ``by``.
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
        The input's rows, index, columns and CRS (None if planar), plus ``territory``. With streets also
        ``stop``, from 1 in walking order, and with door times the ``minute`` of arrival.
    territories
        One outline each, with ``territory``, ``areas``, ``postmen``, ``load``, ``capacity``,
        ``utilisation``, ``radius_m``, ``centre_x`` and ``centre_y`` (in the CRS of `areas`). With
        several demands, ``load`` and ``capacity`` are those of the first, each has its own
        ``load_<name>`` and ``capacity_<name>``, and ``utilisation`` is the highest. With streets also
        ``walk_m`` and ``depot_m``; with door times ``minutes``, and ``day``, their limit or NaN.
    demand
        The demands as numbers, a column each, on the index of `areas`.
    ids, names
        What each area is called, on the index of `areas`; `names` only where the input has them.
    id_column
        The column that `ids` come from; None if they are row numbers.
    located
        Which areas have a usable position; None if all do.
        The others count in no territory, whatever their label.
    addresses
        The ``street`` and ``number`` of each area, where the input has them.
    stretches
        With streets: per area, a number for its stretch of street, or -1.
    lower_bound
        No valid plan has fewer postmen.
    distance
        Sum of the metres from each area's centroid to its territory's centre.
    border_m, split_stretches
        Metres of border between territories, and how many stretches of street several postmen share.
    silhouette
        None where it is undefined; from a sample of the areas if `silhouette_sampled`.
    crossings
        Lines across the gaps that hold a territory together, with ``territory`` and ``length_m``.
    moved
        After `replan`: ``before`` and ``after`` for each area that moved, indexed by its position.
    new, postmen_before
        After `replan`: which areas had no territory, and how many postmen there were.
    postmen_given
        Whether their number was asked for, so that there are none to save.
    spare_postmen
        After `replan`: how many fewer postmen a fresh plan was found to need.
    routes
        With streets: each ``territory``'s round as one line in walking direction, from and to the depot.
    crossing_minutes
        With streets: how long all rounds together spend crossing gaps between them.
    streets, barriers, depots
        Those in and around the areas, in their CRS. The streets can be walked, and have a ``name``.
    groups, group_column
        With ``by``: the figures of each group, on an index of their names, and the column of
        `territories` that holds those.
    free_postmen
        Those on the roster who are not needed.
    distance_error
        By which fraction a distance may be off, for areas so far apart that no plane fits them.
    notices
        What was assumed or left out on the way.
    options
        The columns and limits that a saved plan remembers, by their keywords.
    statistics
        The time and the gain of each stage of the search, over all groups.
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
    streets: gpd.GeoDataFrame | None = None
    barriers: gpd.GeoSeries | None = None
    notices: tuple[str, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    sources: tuple[Path, ...] = ()
    groups: pd.DataFrame | None = None
    free_postmen: tuple[str, ...] = ()
    distance_error: float = 0.0
    id_column: str | None = None
    located: np.ndarray | None = None
    addresses: pd.DataFrame | None = None
    stretches: np.ndarray | None = None
    border_m: float | None = None
    split_stretches: int | None = None
    new: np.ndarray | None = None
    postmen_before: int | None = None
    postmen_given: bool = False
    spare_postmen: int = 0
    crossing_minutes: float | None = None
    routes: gpd.GeoDataFrame | None = None
    depots: gpd.GeoDataFrame | None = None
    group_column: str | None = None
    statistics: tuple[Stage, ...] = ()

    @property
    def labels(self) -> pd.Series:
        """Each area's territory."""
        return self.areas["territory"]

    @property
    def absent(self) -> list[str]:
        """After `cover`, those whose rounds are shared out."""
        return list(self.options.get("absent", ()))

    @property
    def territory_groups(self) -> pd.Series | None:
        """With ``by``, each territory's group, in a series that is named after the input's column."""
        if self.groups is None:
            return None
        return self.territories[self.group_column].rename(self.groups.index.name)

    @property
    def load_suffixes(self) -> list[str]:
        """For each demand, what follows ``load`` and ``capacity`` in the names of its columns."""
        return [f"_{name}" for name in self.demand] if self.demand.shape[1] > 1 else [""]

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
