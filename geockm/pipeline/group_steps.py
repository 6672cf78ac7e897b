"""The steps on one group: prepare, search, evaluate and draw. They run in a thread or on a cluster."""

from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import geopandas as gpd
import numpy as np
import shapely

from geockm import core, geometry
from geockm.core.problem import NONE, Bools, Floats, Ints
from geockm.core.settings import Stage
from geockm.errors import InputError
from geockm.options import Progress

SPARE = 0.02
"""Share of its postmen that a repaired plan must have to spare for a fresh search to be worth its time."""


def silent(_stage: str, _share: float | None) -> None:
    """Report no progress."""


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
    oversize_alone: bool


class GroupEvaluation(NamedTuple):
    """The verdict on a group's labels, their centres in the input's CRS, and what the geometry tells."""

    labels: Ints
    verdict: core.Verdict
    centres: Floats
    street_m: Floats | None
    distance_error: float
    notices: tuple[str, ...]


class Drawing(NamedTuple):
    """Shapes in the input's CRS, each on the index of its territory: its label in a group, else its name."""

    outlines: gpd.GeoDataFrame
    crossings: gpd.GeoDataFrame


@dataclass
class GroupAreas:
    """One group's areas and no other columns, since they may be sent to another machine.

    Attributes
    ----------
    prefix
        Names the group at the start of a message.
    around
        The streets, barriers and other groups' areas nearby, as keywords of `geometry.prepare`.
    street_column
        The demand that is metres of street, if any.
    """

    prefix: str
    shapes: gpd.GeoSeries
    around: dict[str, gpd.GeoSeries]
    contiguity: bool
    max_gap: float | None
    demand: Floats
    street_column: int | None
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
        return replace(prepared.problem(self.demand * limits.pop("scale"), rules.capacity), **limits)

    def search(self, rules: GroupRules, settings: core.Settings, start: Ints | None) -> core.Solution:
        """Find a plan with no more territories than `start`."""
        problem = self.problem(rules)
        if rules.max_radius is None:  # that is a hard limit, for which the search must see true positions
            problem = replace(problem, xy=self.prepare().search_xy())
        return core.solve(problem, settings, start)

    def evaluate(self, rules: GroupRules, found: core.Solution | None = None) -> GroupEvaluation:
        """Judge the labels that a search has `found`, or else those that the areas have."""
        prepared, labels = self.prepare(), cast(Ints, rules.home) if found is None else found.labels
        verdict = core.judge(self.problem(rules), labels)
        if found is not None and not verdict.valid:
            reason = (
                f"the search ended on an invalid plan ({verdict.faults[0].kind}), which is a bug in geockm"
            )
            raise core.UnsolvedError(reason, False, ())
        centres = shapely.get_coordinates(prepared.plane.restore(shapely.points(verdict.centre)))
        return GroupEvaluation(
            labels, verdict, centres, prepared.street_m, prepared.plane.error, prepared.notices
        )

    def draw(self, evaluation: GroupEvaluation, wanted: Bools | bool = True) -> Drawing:
        """The shapes of the territories whose areas are `wanted`."""
        prepared, labels = self.prepare(), np.where(wanted, evaluation.labels, NONE)
        lines, crossed, gaps = prepared.crossings(labels)
        crossings = gpd.GeoDataFrame({"length_m": gaps}, geometry=prepared.plane.restore(lines))
        outlines = gpd.GeoDataFrame(geometry=prepared.outlines(labels).array)
        return Drawing(outlines.set_axis(np.setdiff1d(labels, NONE)), crossings.set_axis(crossed))


@dataclass(frozen=True)
class GroupTask:
    """The work on one group.

    Attributes
    ----------
    rules
        For each row of a sweep, the tightest first.
    settings
        How to search, or None to judge the labels that the areas have.
    count_spare
        Whether to find out how many fewer postmen would do than a repaired plan has.
    """

    areas: GroupAreas
    rules: list[GroupRules]
    settings: core.Settings | None
    count_spare: bool = False


class GroupScore(NamedTuple):
    """The figures that take too long to work out after every edit."""

    lower_bound: int
    silhouette: float | None = None
    silhouette_sampled: bool = False
    statistics: tuple[Stage, ...] = ()
    spare_postmen: int = 0


class GroupPlan(NamedTuple):
    """One group's share of a plan."""

    evaluation: GroupEvaluation
    drawing: Drawing
    score: GroupScore


class GroupOutcome(NamedTuple):
    """What became of a task: for each of its rules, a plan or the reason why there is none."""

    plans: list[GroupPlan | core.UnsolvedError]
    street_m: Floats | None


def work(task: GroupTask, progress: Progress = silent) -> GroupOutcome:
    """Take every step. Each row of a sweep starts from the plan of the one before."""
    progress("Finding neighbours", None)
    prepared, start = task.areas.prepare(), None
    plans: list[GroupPlan | core.UnsolvedError] = []
    for row, rules in enumerate(task.rules):
        report = progress if len(task.rules) == 1 else _as_row(progress, row / len(task.rules))
        try:
            evaluation, score = _settle(task, rules, start, report)
        except core.UnsolvedError as error:
            # Made anew without its traceback, and by position, so that it can be pickled.
            plans.append(core.UnsolvedError(error.reason, error.proven, error.limits, error.areas))
        else:
            report("Drawing outlines", None)
            plans.append(GroupPlan(evaluation, task.areas.draw(evaluation), score))
            start = evaluation.labels
    return GroupOutcome(plans, prepared.street_m)


def _settle(
    task: GroupTask, rules: GroupRules, start: Ints | None, progress: Progress
) -> tuple[GroupEvaluation, GroupScore]:
    areas, spare = task.areas, 0
    if task.settings is None:
        progress("Checking the plan", None)
        evaluation = areas.evaluate(rules)
        found = core.Solution(evaluation.labels, core.lower_bound(areas.problem(rules)))
    else:
        found = areas.search(rules, replace(task.settings, progress=progress), start)
        evaluation = areas.evaluate(rules, found)
        if task.count_spare and found.lower_bound < evaluation.verdict.postmen.sum():
            quick = replace(
                task.settings,
                effort="fast",
                restarts=None,
                objective="distance",
                progress=lambda _stage, share: progress("Trying fewer postmen", share),
            )
            spare = _spare_postmen(areas, rules, evaluation.verdict, quick)
    silhouette = core.silhouette(areas.prepare().xy, found.labels)
    return evaluation, GroupScore(found.lower_bound, *silhouette, found.statistics, spare)


def _spare_postmen(
    areas: GroupAreas, rules: GroupRules, verdict: core.Verdict, settings: core.Settings
) -> int:
    """How many fewer postmen a fresh plan needs. The lower bound would promise what no plan may keep."""
    if (1 - (verdict.load / verdict.capacity).max(axis=1)).sum() < SPARE * len(verdict.labels):
        return 0
    try:
        fresh = areas.search(rules._replace(home=None), settings, None)
    except core.UnsolvedError:
        return 0
    return max(len(verdict.labels) - len(np.unique(fresh.labels)), 0)


def _as_row(progress: Progress, done: float) -> Progress:
    return lambda _stage, _share: progress("Planning each row", done)
