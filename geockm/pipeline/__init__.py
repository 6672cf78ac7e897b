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
from geockm.pipeline.assemble import Assembly, street_metres
from geockm.pipeline.job import Job
from geockm.pipeline.parallel import run_tasks
from geockm.pipeline.split import Split
from geockm.pipeline.task import Outcome, Part, silent
from geockm.pipeline.ties import owners, read_ties
from geockm.plan import Plan


def make_plans(
    job: Job, variants: list[Options], before: pd.Series | None = None
) -> list[Plan | NoPlanError]:
    """A valid plan for each of the `variants`, or why there is none.

    Parameters
    ----------
    variants
        Options that differ only in capacity or in the number of territories, the tightest first.
    before
        Per area, the name of the territory that it should keep if it can.
    """
    messages.refuse_oversize(job, job.demand(), variants[0])
    split = Split(job, read_ties(job, variants[0], before, handover=True), job.group)
    outcomes = _run(split, variants, search=True)
    if job.layers:
        messages.refuse_oversize(job, job.demand(street_metres(split, outcomes)), variants[0])
    plans: list[Plan | NoPlanError] = []
    for row, options in enumerate(variants):
        try:
            parts = _parts(split, options, outcomes, row)
            plans.append(
                Assembly(split, options, outcomes, parts, getattr(before, "name", None), searched=True).plan()
            )
        except NoPlanError as error:
            plans.append(error)
    return plans


def judge_plan(job: Job, options: Options, labels: pd.Series) -> Plan:
    """The plan in which each area has the territory that `labels` names, with all its faults."""
    ties = read_ties(job, options, labels, handover=False)
    # A territory that reaches into other groups is still judged as a whole, with the group that owns it.
    owner = job.group if ties.home is None else owners(ties.owner, ties.home)
    split = Split(job, ties, np.where(owner == NONE, job.group, owner))
    outcomes = _run(split, [options], search=False)
    plan = Assembly(
        split, options, outcomes, _parts(split, options, outcomes, 0), labels.name, searched=False
    ).plan()
    if plan.groups is None or np.array_equal(split.group, job.group):
        return plan
    # The lower bound, though, is that of the true groups.
    true = replace(split, group=job.group)
    parts = _parts(true, options, _run(true, [options], search=False), 0)
    bounds = pd.Series({job.groups[group]: part.lower_bound for group, part in parts.items()})
    return replace(plan, lower_bound=int(bounds.sum()), groups=plan.groups.assign(lower_bound=bounds))


def _run(split: Split, variants: list[Options], *, search: bool) -> dict[int, Outcome]:
    options, sizes = variants[0], {group: len(rows) for group, rows in split.rows.items()}
    return run_tasks(
        lambda group: split.task(group, variants, search=search), sizes, options, options.progress or silent
    )


def _parts(split: Split, options: Options, outcomes: dict[int, Outcome], row: int) -> dict[int, Part]:
    found = {group: outcome.parts[row] for group, outcome in outcomes.items()}
    if failures := {group: part for group, part in found.items() if isinstance(part, core.UnsolvedError)}:
        raise messages.no_plan(split, options, failures)
    return {group: part for group, part in found.items() if isinstance(part, Part)}
