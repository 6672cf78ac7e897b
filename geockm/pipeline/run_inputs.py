"""Everything that one run reads, and the groups that it falls into."""

from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd

from geockm.core.problem import Ints
from geockm.errors import InputError
from geockm.inputs import Areas, Roster
from geockm.options import STREET_M, Options
from geockm.pipeline.stored_order import StoredOrder

LAYERS = ("streets", "barriers")


@dataclass(frozen=True)
class RunInputs:
    """The inputs of one run.

    Attributes
    ----------
    demands
        Each demand's real name, with the name under which the options give its capacity.
    layers
        The ``streets`` that can be walked and the ``barriers``, as far as they lie near the areas.
    depots
        One point, or one for each group, which a column then names.
    order, order_columns
        The walking order that the areas were saved with, and the columns that geockm wrote about it.
    columns
        The real names of the columns that ``id``, ``lock``, ``together``, ``by`` and ``door`` give.
    group
        Per area, its group's position in `groups`, or NONE if it has no geometry.
    groups
        The groups' names, in order. A run without `by` is one group, with an empty name.
    """

    areas: Areas
    demands: dict[str, str]
    roster: Roster | None
    layers: dict[str, gpd.GeoSeries | gpd.GeoDataFrame]
    depots: gpd.GeoDataFrame | None
    order: StoredOrder | None
    order_columns: list[str]
    columns: dict[str, str]
    group: Ints
    groups: pd.Index
    sources: tuple[Path, ...]

    @property
    def by(self) -> str | None:
        """The column that makes the groups."""
        return self.columns.get("by")

    @property
    def measured(self) -> str | None:
        """The demand that is each area's share of the streets, if there is one."""
        return STREET_M if "streets" in self.layers and STREET_M in self.demands else None

    def given(self, options: Options) -> dict[str, float]:
        """The options' capacity for each demand; infinite where they have none."""
        return {name: options.capacities.get(key, inf) for name, key in self.demands.items()}

    def capacities(self, options: Options) -> dict[str, float]:
        """The most that any postman can take of each demand, which a roster may lower."""
        given = np.array(list(self.given(options).values()))
        most = given if self.roster is None else np.minimum(given, self.roster.capacity.max(axis=0))
        return dict(zip(self.demands, most.tolist(), strict=True))

    def factors(self, options: Options) -> np.ndarray:
        """What each demand is multiplied by. The streets are no longer in a peak season."""
        return np.array([1.0 if name == self.measured else options.scale for name in self.demands])

    def demand(self, options: Options | None = None, street_m: float | np.ndarray = 0.0) -> pd.DataFrame:
        """Every demand of every area, scaled by any `options`. Metres of street are known only later."""
        demand = self.areas.demand.assign(**{self.measured: street_m} if self.measured else {})[
            list(self.demands)
        ]
        return demand if options is None else demand * self.factors(options)

    def depot(self, group: int) -> gpd.GeoSeries | None:
        """The one point where a group's rounds start."""
        if (depots := self.depots) is not None and self.by in depots:
            depots = depots[depots[self.by] == self.groups[group]]
        return None if depots is None else depots.geometry

    def ids(self, purpose: str) -> pd.Index:
        """The ids to join on. Row numbers will not do, as they change when rows are added or sorted."""
        if self.areas.id_column is None:
            raise InputError(
                f"{purpose} joins by id, but {self.areas.path or 'the frame'} has no column 'id' with a "
                "different value in every row. Name such a column with --id."
            )
        return pd.Index(self.areas.ids)

    def noting(self, *notices: str) -> RunInputs:
        """The same inputs, with more notices for their plans."""
        return replace(self, areas=replace(self.areas, notices=(*self.areas.notices, *notices)))

    def within(self, group: int) -> str:
        """The start of a sentence about one group."""
        return f"In {self.by} {self.groups[group]}: " if self.by else ""


def spelt_as(names: pd.Index, keys: pd.Series) -> pd.Series:
    """The keys, with ``ann`` as ``Ann`` where that is among the `names` of another file."""
    if names.empty:
        return keys
    usual = pd.Series(names, names.str.lower())
    spelt = keys.str.lower().map(usual[~usual.index.duplicated()])
    return keys.where(keys.isin(names) | spelt.isna(), spelt)
