"""A job cut into one task for each group."""

from dataclasses import dataclass
from functools import cached_property

import geopandas as gpd
import numpy as np
import pandas as pd

from geockm import core, geometry
from geockm.core.problem import NONE, Floats, Ints
from geockm.options import STREET_M, Options
from geockm.pipeline.named_territories import Ties, owners
from geockm.pipeline.run_inputs import Job
from geockm.pipeline.solve_group import Task, silent


@dataclass(frozen=True)
class Split:
    """The areas and named territories of each group. In its task, both are numbered from 0.

    Attributes
    ----------
    group
        Per area, the group that it is planned or judged with.
    searching
        Whether territories are to be found, rather than judged as they are.
    """

    job: Job
    ties: Ties
    group: Ints
    searching: bool

    @cached_property
    def rows(self) -> dict[int, np.ndarray]:
        """The positions of each group's areas."""
        return _positions(self.group)

    def codes(self, group: int) -> np.ndarray:
        """The code of each label that has a name in this group. A roster's come first."""
        return self._codes.get(group, np.empty(0, int))

    def task(self, group: int, variants: list[Options]) -> Task:
        """The task of one group, with a problem for each of the `variants`."""
        job, options, rows = self.job, variants[0], self.rows[group]
        shapes = self._shapes.iloc[rows]
        around = geometry.near(job.layers | ({"others": self._shapes} if len(self.rows) > 1 else {}), shapes)
        if (others := around.get("others")) is not None:
            around["others"] = others[self.group[others.index] != group]
        settings = core.Settings(
            effort=options.effort,
            restarts=options.restarts,
            select=options.select,
            seed=options.random_state,
            time_limit=options.time_limit,
            progress=silent,
        )
        measured = "streets" in job.layers and STREET_M in job.demands
        return Task(
            prefix=job.within(group),
            shapes=shapes,
            around=around,
            contiguity=options.contiguity,
            max_gap=options.max_gap,
            problems=[self._problem(group, variant) for variant in variants],
            street_column=list(job.demands).index(STREET_M) if measured else None,
            settings=settings if self.searching else None,
        )

    @cached_property
    def _codes(self) -> dict[int, np.ndarray]:
        return _positions(self.ties.owner)

    @cached_property
    def _demand(self) -> Floats:
        return np.asarray(self.job.demand(), float)

    @cached_property
    def _shapes(self) -> gpd.GeoSeries:
        return self.job.areas.frame.geometry.reset_index(drop=True)

    def _problem(self, group: int, options: Options) -> core.Problem:
        rows, roster, together = self.rows[group], self.job.roster, self.ties.together
        capacity = np.array(list(self.job.capacities(options).values()))
        crew = None
        if roster is not None:
            codes = self.codes(group)
            crew = np.minimum(roster.capacity[codes[codes < len(roster.names)]], capacity)
        return core.Problem(
            xy=np.empty((0, 2)),
            demand=self._demand[rows],
            capacity=capacity if crew is None else crew.max(axis=0),
            territories=options.territories,
            balance=None if options.balance is None else options.balance / 100,
            max_radius=options.max_radius,
            roster=crew,
            lock=self._labels(self.ties.lock, group),
            together=None if together is None else together[rows],
            home=self._labels(self.ties.home, group),
            oversize_alone=options.oversize == "alone",
        )

    def _labels(self, codes: Ints | None, group: int) -> Ints | None:
        if codes is None:
            return None
        codes = codes[self.rows[group]]
        ours = owners(self.ties.owner, codes) == group
        return np.where(ours, np.searchsorted(self.codes(group), codes), NONE).astype(np.int32)


def _positions(group: Ints) -> dict[int, np.ndarray]:
    found = pd.Series(group).groupby(group).indices
    return {int(key): found[key] for key in sorted(found) if key != NONE}
