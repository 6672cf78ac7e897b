"""Every option, declared once: its keyword, its flag, the values it takes and what it means."""

# ruff: noqa: RUF009 - `_option` returns a dataclass field, not a shared default

from __future__ import annotations  # or the dataclasses' fields would load the lazy imports

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, Self

lazy import pandas as pd

from geockm.errors import InputError
from geockm.options.rules import (
    ANYTHING,
    CAPACITY,
    COLUMN,
    COLUMNS,
    CORES,
    DOOR,
    FILE,
    FUNCTION,
    NAME,
    PLACE,
    POSITIVE,
    SEED,
    SIZE,
    SWITCH,
    WHOLE,
    Rule,
    choice,
    per_demand,
)
lazy from geockm.plan_data import PlanData

type Source = str | os.PathLike[str] | pd.DataFrame
"""A file, or a frame that is already in memory."""

type Progress = Callable[[str, float | None], None]
"""Told what is being done, and which share of it is finished where that is known."""

COUNT = "count"
"""Name of the demand that is 1 in every area."""

STREET_M = "street_m"
"""Name of the demand that is each area's share of the streets."""


def _option(rule: Rule, meaning: str, default: object = None, flag: str = "") -> Any:  # noqa: ANN401 - a field
    return field(default=default, metadata={"rule": rule, "help": meaning, "flag": flag})


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What a file does not say about itself."""

    demand: str | None = _option(COLUMN, "Column with each area's demand. Default: demand.")
    count: bool = _option(SWITCH, "Every area has demand 1.", False)
    volumes: Source | None = _option(FILE, "The demands are in this table (see --on), or these points.")
    on: str | None = _option(
        NAME.called("COL|COL=COL"), "Column that joins --volumes: the areas', then the table's."
    )
    volumes_layer: str | None = _option(NAME, "Layer or sheet of --volumes.")
    scale: float = _option(POSITIVE.called("F"), "Multiply every demand by F, as for a peak season.", 1.0)
    id: str | None = _option(COLUMN, "Column that names areas in messages, maps and joins.")
    label: str | Sequence[str] | None = _option(
        COLUMNS, "Column that names an area on maps and handouts. Repeat for several."
    )
    allow_far: bool = _option(SWITCH, "Rows far from all others are real, and no failed geocodes.", False)
    allow_missing: bool = _option(SWITCH, "Count an empty demand as 0; keep rows without geometry.", False)
    territory: str | None = _option(COLUMN, "Column with an existing plan's territories. Default: territory.")
    layer: str | None = _option(NAME, "Layer or sheet to read.")
    crs: object = _option(ANYTHING.called("CODE|planar"), "Coordinate system, such as EPSG:4326.")
    encoding: str | None = _option(NAME, "Text encoding, such as cp1252.")
    x: str | None = _option(COLUMN, "Column with the longitude or easting.")
    y: str | None = _option(COLUMN, "Column with the latitude or northing.")
    forget: bool = _option(SWITCH, "Ignore the columns and limits that a saved plan remembers.", False)


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What makes a plan valid."""

    capacity: float | Mapping[str, float] | None = _option(
        CAPACITY.called("N|COL=N"), "The most that one postman can take. Repeat COL=N for several demands."
    )
    territories: int | None = _option(WHOLE.called("K"), "Exactly K. Without a capacity, share the work.")
    balance: float | None = _option(SIZE.called("PCT"), "Every load within PCT percent of the mean.")
    max_radius: float | None = _option(POSITIVE.called("M"), "No area over M metres from its centre.")
    roster: Source | None = _option(FILE, "Table of the postmen: name, capacity and optionally base.")
    lock: str | None = _option(COLUMN, "An area with a value in COL belongs to the territory of that name.")
    together: str | None = _option(COLUMN, "Areas with the same value in COL stay in one territory.")
    oversize: Literal["error", "alone"] = _option(
        choice("error", "alone"), "An area above the capacity: stop, or give it several postmen.", "error"
    )
    contiguity: bool = _option(SWITCH, "Whether each territory must be in one piece. Default: yes.", True)
    max_gap: float | None = _option(SIZE.called("M"), "Areas over M metres apart are not neighbours.")
    streets: Source | None = _option(FILE, "Lines to walk along.")
    barriers: Source | None = _option(FILE, "Lines or polygons not to cross.")
    by: str | None = _option(COLUMN, "Plan each group, such as a delivery office, by itself.")

    @property
    def capacities(self) -> dict[str, float]:
        """The capacity of each demand that has one, under the name given or else MAIN."""
        return {} if self.capacity is None else per_demand(self.capacity)


@dataclass(frozen=True, kw_only=True)
class WorkingDay:
    """How long a round along the streets takes, and may take."""

    day: float | None = _option(
        POSITIVE.called("MIN"), "The most minutes for a round. Needs --streets and --door."
    )
    door: float | str | None = _option(DOOR, "Seconds for each unit of demand, or a column with each area's.")
    speed: float | None = _option(POSITIVE.called("KMH"), "From stop to stop. Default: 4.5.")
    depot: Source | Sequence[float] | None = _option(
        PLACE, "Where rounds start and end. With --by, a layer may have one for each group."
    )
    depot_speed: float | None = _option(POSITIVE.called("KMH"), "To and from the depot. Default: --speed.")


@dataclass(frozen=True, kw_only=True)
class Search:
    """How hard to look, and where."""

    objective: Literal["practical", "distance"] = _option(
        choice("practical", "distance"),
        "After the fewest postmen: territories that people accept (default), or only the least distance.",
        "practical",
    )
    effort: Literal["fast", "normal", "thorough"] = _option(
        choice("fast", "normal", "thorough"), "How much to search. Default: normal.", "normal"
    )
    restarts: int | None = _option(WHOLE, "Independent searches.")
    select: Literal["objective", "distance", "silhouette"] = _option(
        choice("objective", "distance", "silhouette"),
        "What decides between restarts. Default: objective.",
        "objective",
    )
    random_state: int = _option(SEED, "The same seed gives the same plan. Default: 0.", 0, "--seed")
    time_limit: float | None = _option(POSITIVE.called("S"), "Search for S seconds instead.")
    n_jobs: int | None = _option(CORES, "Cores to use. Default: all.", flag="--jobs")
    scheduler: str | None = _option(NAME.called("ADDRESS"), "Dask cluster that plans the groups of --by.")


@dataclass(frozen=True, kw_only=True)
class Options(Reading, Limits, WorkingDay, Search):
    """The keywords of `assign` and `check`."""

    progress: Progress | None = _option(
        FUNCTION, "Called, from any thread, with the stage and its share or None."
    )
    on_read: Callable[[pd.DataFrame], None] | None = _option(
        FUNCTION, "Called with the areas before the search, which it can prevent by raising."
    )

    @classmethod
    def checked(cls, keywords: Mapping[str, Any]) -> Self:
        """Build the options from a caller's keywords, among which None means the default."""
        rules = {option.name: option.metadata["rule"] for option in fields(cls)}
        for name in keywords.keys() - rules.keys():
            flags = {option.metadata["flag"].lstrip("-"): option.name for option in fields(cls)}
            close = [flags[name]] if name in flags else get_close_matches(name, rules, n=1)
            hint = f"Did you mean {close[0]!r}?" if close else f"The keywords are {', '.join(rules)}."
            raise TypeError(f"There is no keyword {name!r}. {hint}")
        given = {
            name: rules[name].apply(name, value) for name, value in keywords.items() if value is not None
        }
        if given.get("count") and "demand" in given:
            raise InputError(
                "--count gives every area demand 1, so it cannot go with --demand. Leave one out."
            )
        if "volumes" not in given and (idle := given.keys() & {"on", "volumes_layer"}):
            raise InputError(f"{flag_of(min(idle))} is about --volumes. Give that file too.")
        return cls(**given)


@dataclass(frozen=True, kw_only=True)
class ReplanOptions(Options):
    """The keywords of `replan`."""

    from_: Source | PlanData | None = _option(
        FILE.called("PLAN"), "Earlier plan, joined by id. Default: the areas' own territories.", flag="--from"
    )


@dataclass(frozen=True, kw_only=True)
class SweepOptions(Options):
    """The keywords of `sweep`, for editors and help. Each of its rows has plain `Options`."""

    capacity: float | Iterable[float] | Mapping[str, float | Iterable[float]] | None = _option(  # type: ignore[assignment] # a list is the point
        CAPACITY.called("N,N,...|COL=N,N,..."), "Capacities to try. Repeat COL=N for further demands."
    )
    territories: int | Iterable[int] | None = _option(  # type: ignore[assignment] # likewise
        WHOLE.called("K,K,..."), "Numbers of territories to try."
    )
    day: float | Iterable[float] | None = _option(  # type: ignore[assignment] # likewise
        POSITIVE.called("MIN,MIN,..."), "Lengths of the day to try."
    )
    scale: float | Iterable[float] = _option(  # type: ignore[assignment] # likewise
        POSITIVE.called("F,F,..."), "Factors on every demand to try.", 1.0
    )


def files_read(areas: object, keywords: Mapping[str, Any]) -> tuple[Path, ...]:
    """The files that a run with these keywords reads, and must therefore never replace."""
    named = [
        keywords.get(o.name)
        for o in fields(ReplanOptions)
        if o.metadata["rule"].accepts in (FILE.accepts, PLACE.accepts)
    ]
    return tuple(
        Path(file).expanduser().absolute() for file in (areas, *named) if isinstance(file, str | os.PathLike)
    )


def flag_of(name: str) -> str:
    """The command line's name for a keyword."""
    declared = next(option.metadata["flag"] for option in fields(ReplanOptions) if option.name == name)
    return str(declared or f"--{name.replace('_', '-')}")


def as_typed(name: str, value: object) -> str:
    """A keyword and its value as one would type them on the command line, for a message."""
    flag = flag_of(name)
    if name == "capacity" and isinstance(value, Mapping):
        return " ".join(f"{flag} {demand}{demand and '='}{most:.12g}" for demand, most in value.items())
    if name == "label" and isinstance(value, list | tuple):
        return " ".join(f"{flag} {column}" for column in value)
    if name == "depot" and isinstance(value, list | tuple):
        return f"{flag} {value[0]:.12g},{value[1]:.12g}"
    if isinstance(value, bool):
        return flag if value else f"--no-{flag[2:]}"
    if isinstance(value, float):
        return f"{flag} {value:.12g}"
    return f"{flag} {value}".strip() if isinstance(value, str | int | os.PathLike) else flag
