"""Making, judging and repairing plans."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from geockm.api.keywords import keywords_of
from geockm.api.reading import limited, planner_of, read
from geockm.errors import NoPlanError
from geockm.options import Options, ReplanOptions, Source, SweepOptions
from geockm.pipeline import Planner, earlier, sweep_rows
from geockm.pipeline.cover_plan import as_saved
from geockm.pipeline.saved_options import with_memory
from geockm.plan import Plan
from geockm.plan_data import PlanData


@keywords_of(Options)
def assign(areas: Source | Plan, **keywords: object) -> Plan:
    """Split areas into as few contiguous, compact territories as the search can find.

    Parameters
    ----------
    areas
        A file or a frame with one row per area, in any CRS. It is left unchanged.

    Returns
    -------
    Plan
        A valid plan. Without `time_limit`, the same input, keywords and seed give the same one.

    Raises
    ------
    InputError
        The areas or a keyword cannot be used.
    NoPlanError
        No plan was found that keeps the limits.
    """
    options = limited(Options.checked(keywords))
    return _last(Planner(read(areas, options), options).search())


@keywords_of(Options)
def check(areas: Source | Plan, **keywords: object) -> Plan:
    """Judge the territories that areas have, whoever drew them.

    Parameters
    ----------
    areas
        A plan, or a file or frame with a column of territories. Columns and limits that a plan
        remembers need not be repeated.

    Returns
    -------
    Plan
        The same territories with fresh outlines and loads, their `faults`, and the `lower_bound`.
    """
    planner, labels = planner_of(areas, keywords)
    limited(planner.options)
    return Plan.of(planner.judge(labels))


@keywords_of(ReplanOptions)
def replan(areas: Source | Plan, **keywords: object) -> Plan:
    """Make an earlier plan valid again, moving few areas and keeping every name.

    Parameters
    ----------
    areas
        The areas as they are now. Their territories come from `from_`, or else from their own column.
        Columns and limits that the earlier plan remembers need not be repeated.

    Returns
    -------
    Plan
        A valid plan, with what has `moved`. One that was valid already comes back untouched, unless
        it only shares the work and does that unevenly.
    """
    options, said = with_memory(ReplanOptions, keywords, areas)
    inputs = read(areas, options, said)
    if options.from_ is None:
        hint = ", or give the earlier plan with --from"
        before, gone = earlier.own_territories(inputs.areas, options, hint), 0
    else:
        inputs, before, gone = earlier.joined_territories(inputs, options.from_, options)
    inputs, before = earlier.named_by_group(inputs, before)
    plan = _last(Planner(inputs, limited(options)).search(before=before))
    return replace(plan, postmen_before=(plan.postmen_before or 0) + gone)


@keywords_of(SweepOptions)
def sweep(areas: Source | Plan, **keywords: object) -> pd.DataFrame:
    """Make a plan for each of several capacities, numbers of territories, days or scales.

    Parameters
    ----------
    areas
        A file or a frame with one row per area. Its geometry is prepared once.

    Returns
    -------
    DataFrame
        A row for each value, with its figures and its ``plan``, or an ``error`` where it has none.
        Unless `balance` is set, a larger capacity never shows more postmen.

    Raises
    ------
    NoPlanError
        No row has a plan.
    """
    asked = sweep_rows.Sweep(keywords)
    variants = [limited(options) for options in asked.tightest_first]
    made = Planner(read(areas, variants[0]), variants[0]).search(variants)
    plans = [plan if isinstance(plan, NoPlanError) else Plan.of(plan) for plan in made]
    if not any(isinstance(plan, Plan) for plan in plans):
        _last(plans)
    return asked.table(plans)


def open_plan(areas: Source | Plan, *, like: Plan | None = None, **keywords: object) -> Plan:
    """Like `check`, for showing a plan: no limit is required, and what `replan` moved is known again.

    A file that remembers nothing is measured with the columns and limits of the plan that it is `like`.
    """
    planner, labels = planner_of(areas, keywords, strict=False, like=like)
    return Plan.of(as_saved(earlier.with_history(planner.judge(labels)), areas))


def _last(plans: Sequence[PlanData | NoPlanError]) -> Plan:
    if isinstance(plans[-1], NoPlanError):
        raise plans[-1]
    return Plan.of(plans[-1])
