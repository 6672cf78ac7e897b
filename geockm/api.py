"""The commands as functions. They take the options of `geockm.options` as keywords."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import Any, ParamSpec, Protocol, TypeVar, cast

import pandas as pd

from geockm import pipeline
from geockm.errors import InputError, NoPlanError
from geockm.options import Options, ReplanOptions, Source, SweepOptions
from geockm.pipeline import earlier, sweep_rows
from geockm.pipeline.run_inputs import Job, read_job
from geockm.pipeline.saved_options import AnyOptions, with_memory
from geockm.plan import Plan
from geockm.plan_data import PlanData

P = ParamSpec("P")
R_co = TypeVar("R_co", covariant=True)


class _Command(Protocol[P, R_co]):
    def __call__(self, areas: "Source | Plan", *args: P.args, **kwargs: P.kwargs) -> R_co: ...


def _keywords_of(options: Callable[P, Options]) -> Callable[[Callable[..., R_co]], _Command[P, R_co]]:
    """Show the fields of `options` as a function's keywords, to editors, type checkers and `help`."""

    def declare(function: Callable[..., R_co]) -> _Command[P, R_co]:
        signature = inspect.signature(function)
        parameters = [signature.parameters["areas"], *inspect.signature(options).parameters.values()]
        listed = "".join(f"\n{o.name}\n    {o.metadata['help']}" for o in fields(cast(Any, options)))
        function.__doc__ = f"{inspect.getdoc(function)}\n\nOther Parameters\n----------------{listed}"
        vars(function)["__signature__"] = signature.replace(parameters=parameters)
        return cast(_Command[P, R_co], function)

    return declare


@_keywords_of(Options)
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
    options = _limited(Options.checked(keywords))
    return _last(pipeline.make_plans(_read(areas, options), [options]))


@_keywords_of(Options)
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
    options, said = with_memory(Options, keywords, areas)
    job = _read(areas, options, said)
    labels = earlier.own_territories(job.areas, options)
    return Plan.of(pipeline.judge_plan(job, _limited(options), labels))


@_keywords_of(ReplanOptions)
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
    job = _read(areas, options, said)
    if options.from_ is None:
        before = earlier.own_territories(job.areas, options, ", or give the earlier plan with --from")
    else:
        job, before = earlier.joined_territories(job, _source(options.from_), options)
    return _last(pipeline.make_plans(job, [_limited(options)], before))


@_keywords_of(SweepOptions)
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
    variants = sorted((_limited(options) for _, options in asked), key=sweep_rows.tightness)
    made = pipeline.make_plans(_read(areas, variants[0]), variants)
    plans = [plan if isinstance(plan, NoPlanError) else Plan.of(plan) for plan in made]
    if not any(isinstance(plan, Plan) for plan in plans):
        _last(plans)
    found = dict(zip(map(sweep_rows.tightness, variants), plans, strict=True))
    return sweep_rows.as_table(asked, [found[sweep_rows.tightness(options)] for _, options in asked])


def open_plan(areas: Source, **keywords: object) -> Plan:
    """Like `check`, for showing a plan rather than judging it: no limit is required."""
    options, said = with_memory(Options, keywords, areas, strict=False)
    job = _read(areas, options, said)
    return Plan.of(pipeline.judge_plan(job, options, earlier.own_territories(job.areas, options)))


def _limited(options: AnyOptions) -> AnyOptions:
    if all(getattr(options, name) is None for name in ("capacity", "territories", "roster", "max_radius")):
        raise InputError(
            "Say how much one postman can take, as in --capacity 150. Or give the number of postmen with "
            "--territories, or a list of them with --roster."
        )
    return options


def _read(areas: "Source | Plan", options: Options, said: str = "") -> Job:
    if options.progress:
        options.progress("Reading", None)
    try:
        job = read_job(_source(areas), options)
    except InputError as error:
        if said:
            raise InputError(f"{error}\n{said} Give others, or --forget to drop them all.") from error
        raise
    if options.on_read:
        options.on_read(job.areas.frame)
    plans = [plan for plan in (areas, getattr(options, "from_", None)) if isinstance(plan, Plan)]
    job = replace(job, sources=job.sources + tuple(file for plan in plans for file in plan.sources))
    return job.noting(said) if said else job


def _source(areas: "Source | PlanData") -> Source:
    return areas.areas if isinstance(areas, PlanData) else areas


def _last(plans: Sequence[PlanData | NoPlanError]) -> Plan:
    if isinstance(plans[-1], NoPlanError):
        raise plans[-1]
    return Plan.of(plans[-1])
