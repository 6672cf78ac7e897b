"""The columns and limits that a plan remembers, so that later commands need not repeat them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from math import inf
from os import PathLike
from pathlib import Path
from typing import Any

import geopandas as gpd
import pandas as pd

from geockm.errors import InputError
from geockm.inputs import Roster
from geockm.inputs.column_lookup import fold
from geockm.options import COUNT, Limits, Options, Source, WorkingDay, as_typed
from geockm.options.rules import MAIN
from geockm.pipeline.run_inputs import LAYERS, RunInputs
from geockm.plan_data import PlanData
from geockm.record import carried, is_plan, recall

_KEPT = (
    *("demand", "count", "on", "scale", "id", "label", "allow_far", "allow_missing", "crs", "objective"),
    *(option.name for option in (*fields(Limits), *fields(WorkingDay))),
)

# A keyword that is given displaces its remembered value, and also one of these.
_DISPLACES = {"demand": "count", "count": "demand"} | dict.fromkeys(
    ("capacity", "day", "roster"), "territories"
)


@dataclass(frozen=True)
class _Carried:
    """A layer of a plan's own GeoPackage, and the name of the file that it first came from."""

    plan: Path
    file_name: str

    def __fspath__(self) -> str:
        return str(self.plan)

    def __str__(self) -> str:
        return self.file_name


def source_of(areas: Source | PlanData) -> Source:
    """A file or a frame, which for a plan is its areas."""
    return areas.areas if isinstance(areas, PlanData) else areas


def is_saved(areas: object) -> bool:
    """Whether the areas are those of a plan that geockm made."""
    return isinstance(areas, PlanData) or (
        isinstance(areas, str | PathLike) and is_plan(Path(areas).expanduser())
    )


def remember(inputs: RunInputs, options: Options, renamed: Mapping[str, str | None]) -> dict[str, Any]:
    """What a plan made with `options` remembers, in JSON's types and without any folder's name."""
    values = {name: getattr(options, name) for name in _KEPT}
    first = next(iter(inputs.demands))
    limited = {
        MAIN if name == first else name: most for name, most in inputs.given(options).items() if most < inf
    }
    values["capacity"] = limited if limited.keys() - {MAIN} else limited.get(MAIN)
    if limited or options.day or inputs.roster is not None:
        values["territories"] = None  # a later plan may need one postman more
    values["count"] = options.count and options.volumes is None  # counted volumes become a column
    values["label"] = options.label and [
        renamed.get(column, column) for column in map(inputs.areas.column, options.label)
    ]
    columns = inputs.columns | ({} if values["count"] else {"demand": first})
    values |= {name: renamed.get(column, column) for name, column in columns.items()}
    values["crs"] = "planar" if inputs.areas.frame.crs is None else None
    values["roster"] = inputs.roster and _roster_table(inputs.roster, list(inputs.demands), values["by"])
    values["depot"] = None if inputs.depots is None else _positions(inputs.depots, inputs.by, values["by"])
    values |= {name: _file_name(values[name]) if len(rows) else None for name, rows in inputs.layers.items()}
    return {name: value for name, value in values.items() if value != getattr(Options, name)}


def with_memory[AnyOptions: Options](
    kind: type[AnyOptions],
    keywords: Mapping[str, Any],
    areas: object,
    *,
    strict: bool = True,
    like: PlanData | None = None,
) -> tuple[AnyOptions, str]:
    """The options of a run that starts from a plan, and a notice of those that the plan supplied.

    They come from the first that remembers any of ``from_``, `areas` and the plan that those are `like`.
    Unless it carries its streets and barriers, a plan knows them only by file name, and without them it would
    be judged by other neighbours than it was made with. That is an error if `strict`; else contiguity goes
    unjudged.
    """
    options = kind.checked(keywords)
    given = {name: value for name, value in keywords.items() if value is not None}
    plans: tuple[Any, ...] = () if options.forget else (given.get("from_"), areas, like)
    for plan in plans:
        if saved := remembered(plan):
            break
    else:
        return options, ""
    kept = _still_standing(saved, given, options)
    if plan is not areas:
        kept.pop("crs", None)  # that is a fact about the plan's file, not about these areas
    on = kept.pop("on", None)  # for the next --volumes, if there are none now
    if "depot" in kept and not isinstance(plan, PlanData) and "depots" in carried(Path(plan).expanduser()):
        kept["depot"] = _Carried(Path(plan).expanduser(), "(its layer)")  # where one may have moved it
    typed = " ".join(as_typed(*option) for option in kept.items() if option != ("demand", "demand"))
    said = [f"As the plan remembers: {typed}."] if typed else []
    kept |= {
        name: pd.DataFrame(kept[name]) for name in ("roster", "depot") if isinstance(kept.get(name), dict)
    }
    for name in sorted(kept.keys() & LAYERS):
        kept[name] = _layer(plan, name, kept[name])
        if kept[name] is not None:
            continue
        lost = f"{plan} was made with --{name} {saved[name] or 'from Python'}, which is not beside it."
        if strict:
            raise InputError(f"{lost} Give --{name} again, or --forget to drop all that the plan remembers.")
        kept["contiguity"] = False
        if name == "streets":
            kept |= dict.fromkeys(option.name for option in fields(WorkingDay))
        said.append(f"{lost} So its territories are taken to be in one piece.")
    capacity = options.capacities | kept.get("capacity", {})
    options = kind.checked(kept | given | {"capacity": capacity or None})
    return replace(options, on=options.on or on), " ".join(said)


def remembered(plan: object) -> Mapping[str, Any]:
    """The keywords that a plan or its file remembers; none for anything else."""
    if isinstance(plan, PlanData):
        return plan.options
    return recall(Path(plan).expanduser()) if isinstance(plan, str | PathLike) else {}


def _still_standing(saved: Mapping[str, Any], given: Mapping[str, Any], options: Options) -> dict[str, Any]:
    """The remembered keywords that the `given` ones, which make `options`, do not replace."""
    displaced = {*given, *(_DISPLACES.get(name) for name in given if given[name] is not False)}
    standing = _standing_capacities(saved, options)
    timed = "door" in saved or "door" in given
    if options.capacities and MAIN not in options.capacities | standing and not timed:
        displaced |= {"demand", "count"}
    kept = {name: saved[name] for name in _KEPT if name in saved and name not in displaced}
    return kept | {"capacity": standing} if standing else kept


def _standing_capacities(saved: Mapping[str, Any], options: Options) -> dict[str, float]:
    """The remembered capacities of demands that are given none now. Raising one must not lift the others."""
    main = COUNT if options.count else options.demand or saved.get("demand", COUNT)
    named = {fold(name or main) for name in options.capacities}
    capacities = Options.checked({"capacity": saved.get("capacity")}).capacities
    return {name: most for name, most in capacities.items() if fold(name or main) not in named}


def _layer(plan: PlanData | str | PathLike[str], name: str, file_name: object) -> object:
    """A plan's streets or barriers: those that it holds, or else the file beside it, if there is one."""
    if isinstance(plan, PlanData):
        layer = getattr(plan, name)
        return layer if isinstance(layer, pd.DataFrame) else layer.to_frame()
    path, file = Path(plan).expanduser(), Path(str(file_name)).name
    if name in carried(path):
        return _Carried(path, file)
    return next((folder / file for folder in (path.parent, Path()) if (folder / file).is_file()), None)


def _file_name(source: object) -> str:
    if isinstance(source, _Carried):
        return source.file_name
    return Path(source).name if isinstance(source, str | PathLike) else ""


def _positions(depots: gpd.GeoDataFrame, column: str | None, by: str | None) -> object:
    """The depot's position, or a table of each group's, as ``depot`` takes them."""
    points = depots if depots.crs is None else depots.to_crs(4326)
    x, y = points.get_coordinates().round(9).to_numpy().T.tolist()  # to a tenth of a millimetre
    if column not in depots:
        return [x[0], y[0]]
    titles = ("x", "y") if depots.crs is None else ("lon", "lat")
    return {by: depots[column].tolist(), titles[0]: x, titles[1]: y}


def _roster_table(roster: Roster, demands: list[str], by: str | None) -> dict[str, list[object]]:
    titles = ["capacity"] if len(demands) == 1 else [f"capacity_{name}" for name in demands]
    limits = {title: most for title, most in zip(titles, roster.capacity.T, strict=True) if most[0] < inf}
    columns = {"name": roster.names, **limits, "day": roster.day, "base": roster.base, by or "": roster.group}
    table = pd.DataFrame(columns).dropna(axis="columns", how="all")
    return {
        title: [None if pd.isna(cell) else cell for cell in table[title].tolist()] for title in table.columns
    }
