"""What the core finds wrong, in the planner's terms: options, areas and names."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from geockm import core
from geockm.core.problem import TOLERANCE
from geockm.errors import InputError, NoPlanError, counted, figure, first_few
from geockm.options import Options
from geockm.pipeline.job import Job
from geockm.pipeline.split import Split

_GROUPS_IN_FULL = 5

# For each field of the core's problem, its option and how to loosen that.
_REMEDIES = {
    "capacity": ("--capacity", "a larger --capacity"),
    "territories": ("--territories", "another number of --territories"),
    "balance": ("--balance", "a wider --balance"),
    "max_radius": ("--max-radius", "a larger --max-radius"),
    "roster": ("--roster", "more or stronger postmen in --roster"),
    "lock": ("--lock", "fewer locks or bases"),
    "together": ("--together", "a finer --together"),
    "oversize_alone": ("--oversize", "splitting the largest areas"),
    "links": ("contiguity", "--no-contiguity"),
}


def refuse_oversize(job: Job, demand: pd.DataFrame, options: Options) -> None:
    """Stop at an area that no postman can take, unless the options provide for one."""
    if options.oversize == "alone":
        return
    for name, capacity in job.capacities(options).items():
        amounts = np.where(job.areas.located, demand[name], 0)
        over = np.flatnonzero(amounts > capacity * (1 + TOLERANCE))
        if len(over):
            over = over[np.argsort(-amounts[over], kind="stable")]
            listed = (f"{job.areas.describe([row])} has {figure(amounts[row])}" for row in over)
            raise InputError(
                f"{name!r} is above the capacity of {figure(capacity)} in {counted(len(over), 'area')}: "
                f"{first_few(listed, len(over))}. Raise the capacity to {figure(amounts.max())}, split such "
                "areas, or use --oversize alone to give each a territory with several postmen."
            )


def no_plan(split: Split, options: Options, failures: Mapping[int, core.UnsolvedError]) -> NoPlanError:
    """The error for groups that have no plan, which names each of them."""
    job = split.job
    groups = sorted(failures, key=lambda group: not failures[group].proven)
    lines = [
        job.within(group) + _unsolved(job, options, failures[group], split.rows[group])
        for group in groups[:_GROUPS_IN_FULL]
    ]
    if rest := groups[_GROUPS_IN_FULL:]:
        lines.append(f"There is no plan either for {job.by} {', '.join(job.groups[rest])}.")
    return NoPlanError("\n".join(lines), failures[groups[0]].proven)


def _unsolved(job: Job, options: Options, error: core.UnsolvedError, rows: np.ndarray) -> str:
    limits = [name for name in error.limits if name in _REMEDIES]
    named = " and ".join(dict.fromkeys(_as_given(name, job, options) for name in limits))
    verdict = "A valid plan is impossible" if error.proven else "No valid plan was found"
    areas = f" ({job.areas.describe(rows[error.areas])})" if len(error.areas) else ""
    remedies = [_REMEDIES[name][1] for name in limits]
    if "links" in limits and options.max_gap is not None:
        remedies.insert(-1, "a larger --max-gap")
    if not error.proven:
        remedies += ["--effort thorough"] * (options.effort != "thorough") + ["another --seed"]
    doubt = "" if error.proven else " One may exist, but there was none found."
    advice = f" Try {', or '.join(remedies)}." if remedies else ""
    return f"{verdict}{named and ' under ' + named}: {error.reason}{areas}.{doubt}{advice}"


def _as_given(limit: str, job: Job, options: Options) -> str:
    """The options that stand behind one of the core's limits."""
    flag, value = _REMEDIES[limit][0], getattr(options, limit, None)
    if limit == "links":
        causes = [f"--{name}" for name in job.layers] + ["--max-gap"] * (options.max_gap is not None)
        return f"{flag} (with {', '.join(causes)})" if causes else flag
    if limit in ("capacity", "lock") and value is None and job.roster is not None:
        return "--roster"
    if limit == "capacity":
        given = options.capacities.items()
        return " ".join(f"{flag} {name}{name and '='}{most:.12g}" for name, most in given) or flag
    return (
        flag
        if value is None or limit == "roster"
        else f"{flag} {value if isinstance(value, str) else f'{value:g}'}"
    )


def fault_message(breach: core.Breach, name: object, rows: np.ndarray, job: Job, options: Options) -> str:
    """A sentence on how territory `name` breaks a limit, at the areas in `rows`."""
    areas = job.areas.describe(rows) if len(rows) else ""
    value, limit = figure(breach.value), figure(breach.limit)
    match breach.kind:
        case "overloaded":
            demand, excess = list(job.demands)[breach.demand], figure(breach.value - breach.limit)
            return f"Territory {name} has {value} of {demand!r}, {excess} over its {limit}. It holds {areas}."
        case "split":
            return f"Territory {name} is in {value} pieces. Apart from the largest: {areas}."
        case "unassigned":
            return f"No territory is given to {counted(len(rows), 'area')}: {areas}."
        case "unbalanced":
            return f"Territory {name} has a load of {value}, and --balance stops at {limit}."
        case "too_wide":
            return (
                f"Territory {name} reaches {value} m from its centre, beyond --max-radius {limit}: {areas}."
            )
        case "lock":
            return f"A lock or a postman's base is not kept, at {areas}."
        case "together":
            return f"Areas with the same {options.together!r} are in different territories: {areas}."
        case "roster":
            return f"Territory {name} has no postman of that name on the roster."
    return f"The plan has {value} postmen, but --territories asks for {limit}."
