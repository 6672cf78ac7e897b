"""All the work on one group, as one task for a thread or a cluster."""

from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np

from geockm import core
from geockm.core.problem import Floats, Ints
from geockm.core.settings import Stage
from geockm.options import Progress
from geockm.pipeline.group_steps import Drawing, GroupAreas, GroupEvaluation, GroupRules

SPARE_SHARE, SPARE_POSTMEN = 0.02, 0.75
"""What a repaired plan must have to spare for a fresh search to be worth its time.

Less than a whole postman may do, since a round fewer also saves its way to the depot.
"""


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


class Screening(NamedTuple):
    """What only the streets can tell of a group: each area's metres, and per rule the areas out of reach."""

    street_m: Floats | None
    out_of_reach: list[Ints]


type GroupOutcome = list[GroupPlan | core.UnsolvedError]
"""For each of a task's rules, a plan or the reason why there is none."""


def screen(task: GroupTask, progress: Progress) -> Screening:
    """Take the steps that can show the input to be bad."""
    progress("Finding neighbours", None)
    late = [core.out_of_reach(task.areas.problem(rules)) for rules in task.rules]
    return Screening(task.areas.prepare().street_m, late)


def work(task: GroupTask, progress: Progress) -> GroupOutcome:
    """Take every step. Each row of a sweep starts from the plan of the one before."""
    progress("Finding neighbours", None)
    plans: GroupOutcome = []
    start = None
    task.areas.prepare()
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
            start = evaluation
    return plans


def _settle(
    task: GroupTask, rules: GroupRules, start: GroupEvaluation | None, progress: Progress
) -> tuple[GroupEvaluation, GroupScore]:
    areas, spare = task.areas, 0
    if task.settings is None:
        progress("Checking the plan", None)
        evaluation = areas.evaluate(rules)
        found = core.Solution(evaluation.labels, core.lower_bound(areas.problem(rules)))
    else:
        found = areas.search(rules, replace(task.settings, progress=progress), start)
        evaluation = areas.evaluate(rules, found)
        if task.count_spare and _may_have_spare(rules, evaluation.verdict, found.lower_bound):
            quick = replace(
                task.settings,
                effort="fast",
                restarts=None,
                objective="distance",
                progress=lambda _stage, share: progress("Trying fewer postmen", share),
            )
            spare = _spare_postmen(areas, rules, len(evaluation.verdict.labels), quick)
    silhouette = core.silhouette(areas.prepare().xy, found.labels)
    return evaluation, GroupScore(found.lower_bound, *silhouette, found.statistics, spare)


def _may_have_spare(rules: GroupRules, verdict: core.Verdict, lower_bound: int) -> bool:
    """Whether a repaired plan has time to spare, and not just because postmen had to be added."""
    used = (verdict.load / verdict.capacity).max(axis=1)
    if verdict.rounds is not None:
        used = np.maximum(used, verdict.rounds.minutes / verdict.day)
    grew = len(used) > len(np.setdiff1d(cast(Ints, rules.home), core.NONE))
    slack = (1 - used).sum() >= max(SPARE_SHARE * len(used), SPARE_POSTMEN)
    return bool(slack and not grew and lower_bound < verdict.postmen.sum())


def _spare_postmen(areas: GroupAreas, rules: GroupRules, territories: int, settings: core.Settings) -> int:
    """How many fewer postmen a fresh plan needs. The lower bound would promise what no plan may keep."""
    try:
        fresh = areas.search(rules._replace(home=None, home_stop=None), settings, None)
    except core.UnsolvedError:
        return 0
    return max(territories - len(np.unique(fresh.labels)), 0)


def _as_row(progress: Progress, done: float) -> Progress:
    return lambda _stage, _share: progress("Planning each row", done)
