"""The work on one group: geometry, search, verdict and outlines. It runs in a thread or on a cluster."""

from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import geopandas as gpd
import numpy as np
import shapely

from geockm import core, geometry
from geockm.core.problem import Floats, Ints
from geockm.errors import InputError
from geockm.options import Progress


def silent(_stage: str, _share: float | None) -> None:
    """Report no progress."""


@dataclass(frozen=True)
class Task:
    """All that one group needs, and no more, since it may be sent to another machine.

    Attributes
    ----------
    prefix
        Names the group at the start of a message.
    around
        The streets, barriers and other groups' areas nearby, as keywords of `geometry.survey`.
    problems
        One for each row of a sweep, the tightest first. They lack what the geometry will tell.
    street_column
        The demand that is metres of street, if any.
    settings
        How to search, or None to judge the territories that the areas have.
    """

    prefix: str
    shapes: gpd.GeoSeries
    around: dict[str, gpd.GeoSeries]
    contiguity: bool
    max_gap: float | None
    problems: list[core.Problem]
    street_column: int | None
    settings: core.Settings | None


class Part(NamedTuple):
    """One group's share of a plan. Shapes are in the input's CRS, and in the order of the verdict."""

    labels: Ints
    verdict: core.Verdict
    lower_bound: int
    silhouette: float | None
    silhouette_sampled: bool
    order: np.ndarray
    outlines: gpd.GeoSeries
    centres: Floats
    crossings: gpd.GeoDataFrame


class Outcome(NamedTuple):
    """What became of a task: for each of its problems, a part or the reason why there is none."""

    parts: list[Part | core.UnsolvedError]
    street_m: Floats | None
    distance_error: float
    notices: tuple[str, ...]


def work(task: Task, progress: Progress = silent) -> Outcome:
    """Prepare the group's geometry once, and solve or judge each of its problems."""
    progress("Finding neighbours", None)
    try:
        ground = geometry.survey(
            task.shapes,
            contiguity=task.contiguity,
            max_gap=task.max_gap,
            labels=task.problems[0].home,
            **task.around,
        )
    except InputError as error:
        raise InputError(f"{task.prefix}{error}") from error
    parts: list[Part | core.UnsolvedError] = []
    start = None
    for row, bare in enumerate(task.problems):
        report = progress if len(task.problems) == 1 else _as_row(progress, row / len(task.problems))
        problem = replace(bare, xy=ground.xy, links=ground.links)
        if task.street_column is not None:
            problem = replace(problem, demand=problem.demand.copy())
            problem.demand[:, task.street_column] = ground.street_m
        try:
            solution, verdict = _settle(problem, ground, task.settings, start, report)
        except core.UnsolvedError as error:
            # Made anew without its traceback, and by position, so that it can be pickled.
            parts.append(core.UnsolvedError(error.reason, error.proven, error.limits, error.areas))
        else:
            report("Drawing outlines", None)
            parts.append(_measure(solution, verdict, ground))
            start = solution.labels
    return Outcome(parts, ground.street_m, ground.plane.error, tuple(ground.notices))


def _as_row(progress: Progress, done: float) -> Progress:
    return lambda _stage, _share: progress("Planning each row", done)


def _settle(
    problem: core.Problem,
    ground: geometry.Ground,
    settings: core.Settings | None,
    start: Ints | None,
    progress: Progress,
) -> tuple[core.Solution, core.Verdict]:
    if settings is None:
        progress("Checking the plan", None)
        labels = cast(Ints, problem.home)
        return core.Solution(labels, core.lower_bound(problem)), core.judge(problem, labels)
    # A radius is a hard limit, so with one the search must see the true positions.
    seen = replace(problem, xy=ground.search_xy()) if problem.max_radius is None else problem
    solution = core.solve(seen, replace(settings, progress=progress), start)
    verdict = core.judge(problem, solution.labels)
    if not verdict.valid:
        reason = f"the search ended on an invalid plan ({verdict.faults[0].kind}), which is a bug in geockm"
        raise core.UnsolvedError(reason, False, ())
    return solution, verdict


def _measure(solution: core.Solution, verdict: core.Verdict, ground: geometry.Ground) -> Part:
    labels, plane = solution.labels, ground.plane
    silhouette, sampled = core.silhouette(ground.xy, labels)
    lines, crossed, gaps = ground.crossings(labels)
    return Part(
        labels,
        verdict,
        solution.lower_bound,
        silhouette,
        sampled,
        order=geometry.geographic_order(verdict.centre),
        outlines=ground.outlines(labels),
        centres=shapely.get_coordinates(plane.restore(shapely.points(verdict.centre))),
        crossings=gpd.GeoDataFrame({"territory": crossed, "length_m": gaps}, geometry=plane.restore(lines)),
    )
