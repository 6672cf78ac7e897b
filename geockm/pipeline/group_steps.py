"""The steps on one group: prepare, search, evaluate and draw."""

from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import geopandas as gpd
import numpy as np
import shapely

from geockm import core, geometry
from geockm.core.problem import NONE, Bools, Floats, Ints
from geockm.errors import InputError


class GroupRules(NamedTuple):
    """The factor on each demand, and the fields of `core.Problem` that options and named territories give."""

    scale: Floats
    capacity: Floats
    territories: int | None
    balance: float | None
    max_radius: float | None
    roster: Floats | None
    lock: Ints | None
    together: Ints | None
    home: Ints | None
    home_stop: Ints | None
    day: float | None
    roster_day: Floats | None
    oversize_alone: bool


class Pace(NamedTuple):
    """The seconds at the door, per unit of the first demand or per area, and the speeds in km/h."""

    door: float | Floats | None
    speed: float | None
    depot_speed: float | None


class GroupEvaluation(NamedTuple):
    """The verdict on a group's labels, their centres in the input's CRS, and what the geometry tells."""

    labels: Ints
    verdict: core.Verdict
    centres: Floats
    street_m: Floats | None
    distance_error: float
    notices: tuple[str, ...]
    oddities: dict[str, Ints]
    stretch: Ints | None

    @property
    def stop(self) -> Ints | None:
        """With streets, each area's place in its round."""
        return self.verdict.rounds and self.verdict.rounds.stop


class Drawing(NamedTuple):
    """Shapes in the input's CRS, each on the index of its territory: its label in a group, else its name."""

    outlines: gpd.GeoDataFrame
    crossings: gpd.GeoDataFrame
    routes: gpd.GeoDataFrame | None


@dataclass
class GroupAreas:
    """One group's areas and no other columns, since they may be sent to another machine.

    Attributes
    ----------
    prefix
        Names the group at the start of a message.
    around
        The depot and nearby streets, barriers and other groups' areas, as keywords of `geometry.prepare`.
    street_column
        The demand that is metres of street, if any.
    """

    prefix: str
    shapes: gpd.GeoSeries
    around: dict[str, gpd.GeoSeries | gpd.GeoDataFrame | None]
    contiguity: bool
    max_gap: float | None
    demand: Floats
    street_column: int | None
    pace: Pace
    _prepared: geometry.PreparedAreas | None = None

    def prepare(self) -> geometry.PreparedAreas:
        """Measure the areas and find their neighbours, once."""
        if self._prepared is None:
            try:
                self._prepared = geometry.prepare(
                    self.shapes, contiguity=self.contiguity, max_gap=self.max_gap, **self.around
                )
            except InputError as error:
                raise InputError(f"{self.prefix}{error}") from error
            if self.street_column is not None:
                self.demand[:, self.street_column] = self._prepared.street_m
        return self._prepared

    def problem(self, rules: GroupRules) -> core.Problem:
        """The areas as the core sees them, under these rules."""
        prepared, limits = self.prepare(), rules._asdict()
        demand = self.demand * limits.pop("scale")
        if (travel := prepared.travel) is not None:
            door, speed, depot_speed = self.pace
            door = door * demand[:, 0] if isinstance(door, float) else door
            travel = replace(travel, door=door, speed=speed or travel.speed, depot_speed=depot_speed)
        return replace(prepared.problem(demand, rules.capacity), travel=travel, **limits)

    def search(
        self, rules: GroupRules, settings: core.Settings, start: GroupEvaluation | None
    ) -> core.Solution:
        """Find a plan with no more territories than `start`."""
        problem = self.problem(rules)
        if rules.max_radius is None:  # that is a hard limit, for which the search must see true positions
            problem = replace(problem, xy=self.prepare().search_xy())
        return core.solve(problem, settings, *((start.labels, start.stop) if start else ()))

    def evaluate(self, rules: GroupRules, found: core.Solution | None = None) -> GroupEvaluation:
        """Judge the labels that a search has `found`, or else those that the areas have."""
        prepared, labels = self.prepare(), cast(Ints, rules.home) if found is None else found.labels
        problem = self.problem(rules)
        verdict = core.judge(problem, labels, found and found.stop)
        if found is not None and not verdict.valid:
            reason = (
                f"the search ended on an invalid plan ({verdict.faults[0].kind}), which is a bug in geockm"
            )
            raise core.UnsolvedError(reason, False, ())
        if len(prepared.others):
            verdict = replace(verdict, border=prepared.border_among_others(labels))
        centres = shapely.get_coordinates(prepared.plane.restore(shapely.points(verdict.centre)))
        return GroupEvaluation(
            labels,
            verdict,
            centres,
            prepared.street_m,
            prepared.plane.error,
            prepared.notices,
            prepared.oddities | _shared_spots(prepared.spot, labels),
            problem.stretch,
        )

    def draw(self, evaluation: GroupEvaluation, wanted: Bools | bool = True) -> Drawing:
        """The shapes of the territories whose areas are `wanted`."""
        prepared, labels = self.prepare(), np.where(wanted, evaluation.labels, NONE)
        lines, crossed, gaps = prepared.crossings(labels)
        crossings = gpd.GeoDataFrame({"length_m": gaps}, geometry=prepared.plane.restore(lines))
        used, routes = np.setdiff1d(labels, NONE), None
        if prepared.travel is not None and evaluation.stop is not None:
            paths = core.trace_rounds(prepared.travel, labels, evaluation.stop)
            routes = gpd.GeoDataFrame(index=used, geometry=prepared.route_lines(paths).array)
        outlines = gpd.GeoDataFrame(index=used, geometry=prepared.outlines(labels).array)
        return Drawing(outlines, crossings.set_axis(crossed), routes)


def _shared_spots(spot: Ints, labels: Ints) -> dict[str, Ints]:
    """The start of a notice, and the areas that lie on one spot with another territory's."""
    if spot.max() + 1 == len(spot):
        return {}
    highest = np.full(spot.max() + 1, NONE, labels.dtype)
    np.maximum.at(highest, spot, labels)
    shared = np.isin(spot, spot[(labels != NONE) & (labels != highest[spot])])
    start = "Several postmen serve one spot, such as a building, which --together COL would keep whole"
    return {start: np.flatnonzero(shared)} if shared.any() else {}
