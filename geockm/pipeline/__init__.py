"""The one way from inputs to plans, which every command takes.

job (read) -> ties (names) -> split (groups) -> parallel, task (geometry, search) -> assemble (plan)
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from geockm import core
from geockm.core.problem import NONE
from geockm.errors import NoPlanError
from geockm.options import Options
from geockm.pipeline import messages
from geockm.pipeline.assemble import assemble, street_metres
from geockm.pipeline.named_territories import owners, read_ties
from geockm.pipeline.parallel import Batch
from geockm.pipeline.run_inputs import Job
from geockm.pipeline.solve_group import Outcome, Part, silent
from geockm.pipeline.split import Split
from geockm.plan_data import PlanData


def make_plans(
    job: Job, variants: list[Options], before: pd.Series | None = None
) -> list[PlanData | NoPlanError]:
    """A valid plan for each of the `variants`, or why there is none.

    Parameters
    ----------
    variants
        Options that differ only in capacity or in the number of territories, the tightest first.
    before
        Per area, the name of the territory that it should keep if it can.
    """
    messages.refuse_oversize(job, job.demand(), variants[0])
    split = Split(job, read_ties(job, before, hand_over=True), job.group, searching=True)
    outcomes = _run(split, variants)
    if "streets" in job.layers:
        messages.refuse_oversize(job, job.demand(street_metres(split, outcomes)), variants[0])
    plans: list[PlanData | NoPlanError] = []
    for row, options in enumerate(variants):
        try:
            plans.append(_plan(split, options, outcomes, row))
        except NoPlanError as error:
            plans.append(error)
    return plans


def judge_plan(job: Job, options: Options, labels: pd.Series) -> PlanData:
    """The plan in which each area has the territory that `labels` names, with all its faults."""
    ties = read_ties(job, labels, hand_over=False)

    def judged(group: np.ndarray) -> PlanData:
        split = Split(job, ties, group, searching=False)
        return _plan(split, options, _run(split, [options]), 0)

    plan = judged(job.group)
    owner = job.group if ties.home is None else owners(ties.owner, ties.home)
    if plan.groups is None or not ((owner != NONE) & (owner != job.group)).any():
        return plan
    # A territory that reaches into other groups is judged whole, with the group that owns it. The lower
    # bound stays that of the true groups.
    whole = judged(np.where(owner == NONE, job.group, owner))
    groups = None if whole.groups is None else whole.groups.assign(lower_bound=plan.groups["lower_bound"])
    return replace(whole, lower_bound=plan.lower_bound, groups=groups)


def _run(split: Split, variants: list[Options]) -> dict[int, Outcome]:
    options, sizes = variants[0], {group: len(rows) for group, rows in split.rows.items()}
    return Batch(lambda group: split.task(group, variants), sizes, options.progress or silent).run(options)


def _plan(split: Split, options: Options, outcomes: dict[int, Outcome], row: int) -> PlanData:
    found = {group: outcome.parts[row] for group, outcome in outcomes.items()}
    if failures := {group: part for group, part in found.items() if isinstance(part, core.UnsolvedError)}:
        raise messages.no_plan(split, options, failures)
    parts = {group: part for group, part in found.items() if isinstance(part, Part)}
    return assemble(split, options, outcomes, parts)
