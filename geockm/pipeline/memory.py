"""The columns and limits that a plan remembers, so that later commands need not repeat them."""

from collections.abc import Mapping
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from geockm.errors import InputError
from geockm.options import MAIN, Limits, Options
from geockm.outputs.record import recall
from geockm.pipeline.job import LAYERS, Job
from geockm.plan import Plan

_KEPT = [
    option
    for option in fields(Options)
    if option.name in {"demand", "count", "id", "allow_missing", "crs", *(o.name for o in fields(Limits))}
]

# A keyword that is given displaces its remembered value, and also these.
_DISPLACES = {
    "demand": ("count",),
    "count": ("demand",),
    "capacity": ("territories",),
    "roster": ("territories",),
}


def remember(job: Job, options: Options, renamed: Mapping[str, str | None]) -> dict[str, Any]:
    """What a plan made with `options` remembers, in JSON's types and without any folder's name."""
    values = {option.name: getattr(options, option.name) for option in _KEPT}
    first, *further = job.demands
    capacities = {name: most for name, most in job.capacities(options).items() if most < float("inf")}
    if capacities or job.roster is not None:
        values["territories"] = None  # a later plan may need one postman more
    main = {MAIN if name == first else name: most for name, most in capacities.items()}
    values["capacity"] = main or None if further else main.get(MAIN)
    values["demand"] = None if options.count else first
    values["crs"] = "planar" if job.areas.frame.crs is None else None
    values["roster"] = _roster_table(job)
    for name in job.layers:
        values[name] = Path(values[name]).name if isinstance(values[name], str | PathLike) else ""
    for name in ("demand", "id", "lock", "together", "by"):
        column = values[name] if name == "demand" or not values[name] else job.areas.column(values[name])
        values[name] = renamed.get(column, column)
    return {option.name: values[option.name] for option in _KEPT if values[option.name] != option.default}


def recalled(plan: object, given: Mapping[str, Any], *, strict: bool = True) -> dict[str, Any]:
    """The keywords that `plan` remembers, as far as the `given` ones leave them standing.

    A plan knows its streets and barriers only by file name. One that is not found is an error if
    `strict`, since the plan would be judged by other neighbours than it was made with.
    """
    if given.get("forget") or not isinstance(plan, Plan | str | PathLike):
        return {}
    saved = plan.options if isinstance(plan, Plan) else recall(Path(plan).expanduser())
    displaced = {*given, *(other for name in given for other in _DISPLACES.get(name, ()))}
    if isinstance(given.get("capacity"), Mapping) and MAIN not in given["capacity"]:
        displaced |= {"demand", "count"}
    kept = {o.name: saved[o.name] for o in _KEPT if o.name in saved and o.name not in displaced}
    if "roster" in kept:
        kept["roster"] = pd.DataFrame(kept["roster"])
    for name in kept.keys() & LAYERS:
        kept[name] = (
            plan.layers[name] if isinstance(plan, Plan) else _beside(Path(plan).expanduser(), kept[name])
        )
        if kept[name] is None and strict:
            raise InputError(
                f"{plan} was made with --{name} {saved[name] or 'from Python'}, which is neither beside it "
                f"nor in this folder. Give --{name} again, or --forget to drop all that the plan remembers."
            )
    return kept


def in_words(saved: Mapping[str, Any]) -> str:
    """A notice of the keywords that were recalled, as they would be typed."""
    words = []
    for name, value in saved.items():
        flag = f"--{'no-' * (value is False)}{name.replace('_', '-')}"
        if isinstance(value, Mapping):
            words += [f"{flag} {demand}{demand and '='}{most:.12g}" for demand, most in value.items()]
        elif isinstance(value, bool | pd.DataFrame | None):
            words += [flag] * (value is not None)
        else:
            words.append(f"{flag} {value:.12g}" if isinstance(value, float) else f"{flag} {value}")
    return f"As the plan remembers: {' '.join(words)}." if words else ""


def _beside(plan: Path, name: object) -> Path | None:
    file = Path(str(name)).name
    return next(
        (folder / file for folder in (plan.parent, Path()) if file and (folder / file).is_file()), None
    )


def _roster_table(job: Job) -> dict[str, list[Any]] | None:
    if (roster := job.roster) is None:
        return None
    titles = ["capacity"] if len(job.demands) == 1 else job.demands
    columns = {"name": roster.names, **dict(zip(titles, roster.capacity.T, strict=True)), "base": roster.base}
    table = pd.DataFrame({**columns, job.by or "": roster.group})
    table = table.dropna(axis="columns", how="all").astype(object)
    return dict(table.where(table.notna(), None).to_dict("list"))
