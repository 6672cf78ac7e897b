"""Making, judging and repairing plans."""

from collections.abc import Sequence

import pandas as pd

from geockm.api.keywords import keywords_of
from geockm.api.reading import limited, planner_of, read, source_of
from geockm.errors import NoPlanError
from geockm.options import Options, ReplanOptions, Source, SweepOptions
from geockm.pipeline import Planner, earlier, sweep_rows
from geockm.pipeline.saved_options import with_memory
from geockm.plan import Plan
from geockm.plan_data import PlanData


@keywords_of(Options)
def assign(areas: "Source | Plan", **keywords: object) -> Plan:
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
def check(areas: "Source | Plan", **keywords: object) -> Plan:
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
def replan(areas: "Source | Plan", **keywords: object) -> Plan:
    """Make an earlier plan valid again, moving few areas and keeping every name.

    Parameters
    ----------
    areas
        The areas as they are now. Their territories come from `from_`, or else from their own column.
        Columns and limits that the earlier plan remembers need not be repeated.

    Returns
    -------
    Plan
        A valid plan, with what has `moved`. One that was valid already comes back untouched.
    """
    options, said = with_memory(ReplanOptions, keywords, areas)
    inputs = read(areas, options, said)
    if options.from_ is None:
        before = earlier.own_territories(inputs.areas, options, ", or give the earlier plan with --from")
    else:
        inputs, before = earlier.joined_territories(inputs, source_of(options.from_), options)
    return _last(Planner(inputs, limited(options)).search(before=before))


@keywords_of(SweepOptions)
def sweep(areas: "Source | Plan", **keywords: object) -> pd.DataFrame:
    """Make a plan for each of several capacities, or numbers of territories.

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
    asked = sweep_rows.row_options(keywords)
    variants = sorted((limited(options) for _, options in asked), key=sweep_rows.tightness)
    made = Planner(read(areas, variants[0]), variants[0]).search(variants)
    plans = [plan if isinstance(plan, NoPlanError) else Plan.of(plan) for plan in made]
    if not any(isinstance(plan, Plan) for plan in plans):
        _last(plans)
    found = dict(zip(map(sweep_rows.tightness, variants), plans, strict=True))
    return sweep_rows.as_table(asked, [found[sweep_rows.tightness(options)] for _, options in asked])


def open_plan(areas: Source, **keywords: object) -> Plan:
    """Like `check`, for showing a plan rather than judging it: no limit is required."""
    planner, labels = planner_of(areas, keywords, strict=False)
    return Plan.of(planner.judge(labels))


def _last(plans: Sequence[PlanData | NoPlanError]) -> Plan:
    if isinstance(plans[-1], NoPlanError):
        raise plans[-1]
    return Plan.of(plans[-1])
