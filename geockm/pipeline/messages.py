"""What the core finds wrong, in the planner's terms: options, areas and names."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from geockm import core
from geockm.core.problem import TOLERANCE
from geockm.errors import NoPlanError
from geockm.options import Options, as_typed
from geockm.phrases import counted, figure, first_few
from geockm.pipeline.group_steps import GroupEvaluation
from geockm.pipeline.grouping import Grouping
from geockm.pipeline.naming import Naming
from geockm.pipeline.run_inputs import LAYERS, RunInputs
from geockm.plan_data import Fault

_GROUPS_IN_FULL = 5

# How to loosen each limit of the core's problem.
_REMEDIES = {
    "capacity": "a larger --capacity",
    "day": "a longer --day",
    "territories": "another number of --territories",
    "balance": "a wider --balance",
    "max_radius": "a larger --max-radius",
    "roster": "more or stronger postmen in --roster",
    "lock": "fewer locks or bases",
    "together": "a finer --together",
    "oversize_alone": "splitting the largest areas",
    "links": "--no-contiguity",
}


def oversize(inputs: RunInputs, options: Options, street_m: float | np.ndarray = 0.0) -> str:
    """The message about areas that no postman can take, unless there are none or the options allow them."""
    if options.oversize == "alone":
        return ""
    demand = inputs.demand(options, street_m)
    scaled = "" if options.scale == 1 else f" times {options.scale:g}"
    remedy = "or split such areas"
    if inputs.roster is None:
        remedy = "split such areas, or use --oversize alone to give each a territory with several postmen"
    for name, capacity in inputs.capacities(options).items():
        amounts = np.where(inputs.areas.located, demand[name], 0)
        over = np.flatnonzero(amounts > capacity * (1 + TOLERANCE))
        if len(over):
            over = over[np.argsort(-amounts[over], kind="stable")]
            listed = (f"{inputs.areas.describe([row])} has {figure(amounts[row], capacity)}" for row in over)
            return (
                f"{name!r}{scaled} is above the capacity of {figure(capacity)} in "
                f"{counted(len(over), 'area')}: {first_few(listed, len(over))}. Raise the capacity to "
                f"{amounts.max():.12g}, {remedy}."
            )
    return ""


def out_of_reach(inputs: RunInputs, options: Options, rows: Sequence[int]) -> str:
    """The message about areas that the longest day is too short for even by themselves, if there are any."""
    if not rows:
        return ""
    day = as_typed("day", options.day) if options.day else "any day of the roster"
    way = " and the way from the depot and back" if options.depot is not None else ""
    return (
        f"{counted(len(rows), 'area')} cannot be served within {day} even alone, given the time at the "
        f"door{way}: {inputs.areas.describe(rows)}. Give a longer day, or check their positions, "
        "--door and the speeds."
    )


def no_plan(grouping: Grouping, options: Options, failures: Mapping[int, core.UnsolvedError]) -> NoPlanError:
    """The error for groups that have no plan, which names each of them."""
    inputs = grouping.inputs
    groups = sorted(failures, key=lambda group: not failures[group].proven)
    lines = [
        inputs.within(group) + _unsolved(inputs, options, failures[group], grouping.rows[group])
        for group in groups[:_GROUPS_IN_FULL]
    ]
    if rest := groups[_GROUPS_IN_FULL:]:
        lines.append(f"There is no plan either for {inputs.by} {', '.join(inputs.groups[rest])}.")
    return NoPlanError("\n".join(lines), failures[groups[0]].proven)


def _unsolved(inputs: RunInputs, options: Options, error: core.UnsolvedError, rows: np.ndarray) -> str:
    limits = dict.fromkeys(
        "roster" if {"capacity": not options.capacities, "day": not options.day}.get(name) else name
        for name in error.limits
    )
    named = ", ".join(dict.fromkeys(word for limit in limits for word in _behind(limit, options)))
    remedies = [_REMEDIES[limit] for limit in limits if limit in _REMEDIES]
    if "links" in limits and options.max_gap is not None:
        remedies.append("a larger --max-gap")
    if not error.proven:
        remedies.append("another --seed" if options.effort == "thorough" else "--effort thorough")
    verdict = (
        "A valid plan is impossible" if error.proven else "No valid plan (none found, though one may exist)"
    )
    areas = f" ({inputs.areas.describe(rows[error.areas])})" if error.areas else ""
    advice = f" Try {', or '.join(remedies)}." if remedies else ""
    return f"{verdict}{named and ' under ' + named}: {error.reason}{areas}.{advice}"


def _behind(limit: str, options: Options) -> list[str]:
    """The options that make one of the core's limits."""
    names = {"links": (*LAYERS, "max_gap"), "lock": ("lock", "roster"), "oversize_alone": ("oversize",)}
    values = vars(options) | {"capacity": options.capacities or None}
    typed = [
        as_typed(name, values[name]) for name in names.get(limit, [limit]) if values.get(name) is not None
    ]
    return ["contiguity", *typed] if limit == "links" else typed


def faults(
    grouping: Grouping, groups: Mapping[int, GroupEvaluation], naming: Naming, *, timed: bool
) -> Iterator[Fault]:
    """Every way in which a group breaks a limit, and every territory that is in several groups."""
    inputs, names = grouping.inputs, [*naming.names.tolist(), None]
    for group, found in groups.items():
        for breach in found.verdict.faults:
            name, rows = names[naming.code_of[group][breach.label]], grouping.rows[group][breach.areas]
            message = inputs.within(group) + _breach(breach, name, rows, inputs, timed=timed)
            yield Fault(breach.kind, name, tuple(rows.tolist()), message)
    strays = np.flatnonzero(grouping.group != inputs.group)
    for _, rows in pd.Series(strays).groupby(naming.after[strays]):
        name, owner = names[naming.after[rows.iloc[0]]], inputs.groups[grouping.group[rows.iloc[0]]]
        message = f"Territory {name} reaches outside its {inputs.by}, {owner}: {inputs.areas.describe(rows)}."
        yield Fault("by", name, tuple(rows.tolist()), message)


def _breach(breach: core.Breach, name: object, rows: np.ndarray, inputs: RunInputs, *, timed: bool) -> str:
    """A sentence on how territory `name` breaks a limit, at the areas in `rows`."""
    areas = inputs.areas.describe(rows) if len(rows) else ""
    value, limit = figure(breach.value, breach.limit), figure(breach.limit, breach.value)
    match breach.kind:
        case "overloaded":
            demand, excess = list(inputs.demands)[breach.demand], figure(breach.value - breach.limit)
            return f"Territory {name} has {value} of {demand!r}, {excess} over its {limit}. It holds {areas}."
        case "too_long":
            excess = figure(breach.value - breach.limit)
            return f"The round of territory {name} takes {value} minutes, {excess} over its day of {limit}."
        case "split":
            return f"Territory {name} is in {value} pieces. Apart from the largest: {areas}."
        case "unassigned":
            return f"No territory is given to {counted(len(rows), 'area')}: {areas}."
        case "unbalanced":
            load = f"takes {value} minutes" if timed else f"has a load of {value}"
            return f"Territory {name} {load}, and --balance stops at {limit}."
        case "too_wide":
            return f"Territory {name} has a radius of {breach.value:,.1f} m. Beyond {limit} m: {areas}."
        case "lock":
            return f"Territory {name} lacks areas that a lock or a base gives it: {areas}."
        case "together":
            return (
                f"Areas with the same {inputs.columns['together']!r} are in different territories: {areas}."
            )
        case "roster":
            return f"Territory {name} has no postman of that name on the roster."
    return f"The plan has {value} postmen, but --territories asks for {limit}."
