"""A run's inputs, cut into groups."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import geopandas as gpd
import numpy as np
import pandas as pd

from geockm import geometry
from geockm.core.problem import NONE, Floats, Ints
from geockm.options import Options
from geockm.pipeline.group_steps import GroupAreas, GroupRules, Pace
from geockm.pipeline.named_territories import NamedTerritories, owners
from geockm.pipeline.run_inputs import RunInputs


@dataclass(frozen=True)
class Grouping:
    """The areas and named territories of each group. Within a group, both are numbered from 0.

    Attributes
    ----------
    group
        Per area, the group that it is planned or judged with.
    searching
        Whether territories are to be found, rather than judged as they are.
    """

    inputs: RunInputs
    named: NamedTerritories
    group: Ints
    searching: bool

    @cached_property
    def rows(self) -> dict[int, np.ndarray]:
        """The positions of each group's areas."""
        return _positions(self.group)

    def codes(self, group: int) -> np.ndarray:
        """The code of each label that has a name in this group. A roster's come first."""
        return self._codes.get(group, np.empty(0, int))

    def gathered(self, values: Mapping[int, np.ndarray | None]) -> Floats:
        """One value for each area, from those of each group; 0 where there is none."""
        every = np.zeros(len(self.group))
        for group, found in values.items():
            every[self.rows[group]] = 0 if found is None else found
        return every

    def areas(self, group: int, options: Options) -> GroupAreas:
        """The areas of one group, and what lies around them."""
        inputs, rows = self.inputs, self.rows[group]
        shapes = self._shapes.iloc[rows]
        around, depot = inputs.layers, inputs.depot(group)
        if len(self.rows) > 1:
            others = geometry.near({"others": self._shapes}, shapes, close=True)["others"]
            around = geometry.near(around, shapes if depot is None else pd.concat([shapes, depot]))
            around["others"] = others[self.group[others.index] != group]
        door = options.door if inputs.areas.door is None else inputs.areas.door[rows]
        return GroupAreas(
            prefix=inputs.within(group),
            shapes=shapes,
            around=around | {"depot": depot},
            contiguity=options.contiguity,
            max_gap=options.max_gap,
            demand=self._demand[rows],
            street_column=list(inputs.demands).index(inputs.measured) if inputs.measured else None,
            pace=Pace(cast(float | Floats | None, door), options.speed, options.depot_speed),
        )

    def rules(self, group: int, options: Options) -> GroupRules:
        """The limits on one group, and its named territories."""
        rows, roster, together = self.rows[group], self.inputs.roster, self.named.together
        capacity = np.array(list(self.inputs.capacities(options).values()))
        listed, days = None, None
        if roster is not None:
            codes = self.codes(group)[self.codes(group) < len(roster.names)]
            listed = np.minimum(roster.capacity[codes], capacity)
            days = None if roster.day is None else np.minimum(roster.day[codes], options.day or np.inf)
        home, stop = self._labels(self.named.home, group), self.named.stop
        return GroupRules(
            scale=self.inputs.factors(options),
            capacity=capacity if listed is None else listed.max(axis=0),
            territories=options.territories,
            balance=None if options.balance is None else options.balance / 100,
            max_radius=options.max_radius,
            roster=listed,
            lock=self._labels(self.named.lock, group),
            together=None if together is None else together[rows],
            home=home,
            home_stop=None if home is None or stop is None else np.where(home == NONE, NONE, stop[rows]),
            day=options.day,
            roster_day=days,
            oversize_alone=options.oversize == "alone",
        )

    @cached_property
    def _codes(self) -> dict[int, np.ndarray]:
        return _positions(self.named.owner)

    @cached_property
    def _demand(self) -> Floats:
        return np.asarray(self.inputs.demand(), float)

    @cached_property
    def _shapes(self) -> gpd.GeoSeries:
        return self.inputs.areas.frame.geometry.reset_index(drop=True)

    def _labels(self, codes: Ints | None, group: int) -> Ints | None:
        if codes is None:
            return None
        codes = codes[self.rows[group]]
        ours = owners(self.named.owner, codes) == group
        return np.where(ours, np.searchsorted(self.codes(group), codes), NONE).astype(np.int32)


def _positions(group: Ints) -> dict[int, np.ndarray]:
    found = pd.Series(group).groupby(group).indices
    return {int(key): found[key] for key in sorted(found) if key != NONE}
