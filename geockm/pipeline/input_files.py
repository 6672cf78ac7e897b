"""Reading the areas of a run, and all that its options name."""

from dataclasses import replace

import geopandas as gpd
import numpy as np
import pandas as pd

from geockm import geometry
from geockm.core.problem import NONE, Ints
from geockm.errors import InputError
from geockm.inputs import Areas, Roster, read_areas, read_depots, read_layer, read_roster
from geockm.inputs.column_lookup import fold, natural_order
from geockm.options import COUNT, STREET_M, Options, Source, files_read
from geockm.options.rules import MAIN
from geockm.phrases import first_few
from geockm.pipeline.plan_columns import TERRITORY
from geockm.pipeline.run_inputs import RunInputs, spelt_as
from geockm.pipeline.stored_order import order_columns, read_order


def read_inputs(source: Source, options: Options, *, saved: bool) -> RunInputs:
    """Read and check the areas, and the files that the options name. `saved` says that they are a plan's."""
    areas, demands = _read_demands(source, options, saved=saved)
    named = {key: getattr(options, key) for key in ("id", "lock", "together", "by", "door")}
    columns = {key: areas.column(name) for key, name in named.items() if isinstance(name, str)}
    by, roster = columns.get("by"), None
    group, groups = _grouped(areas, by)
    if options.roster is not None:
        roster = _roster_here(options.roster, options, list(demands), by, groups)
    depots = None if options.depot is None else read_depots(options.depot, areas, by)
    layers, notices = _read_layers(options, areas, depots)
    if options.depot_speed is not None and depots is None:
        notices.append("--depot-speed has no effect, since there is no --depot.")
    if "door" in columns and options.scale != 1:
        notices.append(f"--scale leaves the seconds in {columns['door']!r} as they are.")
    order = read_order(areas.frame, saved=saved)
    inputs = RunInputs(
        areas=areas,
        demands=demands,
        roster=roster,
        layers=layers,
        depots=depots,
        order=order if fold(options.territory or TERRITORY) == TERRITORY else None,
        order_columns=order_columns(areas.frame, order),
        columns=columns,
        group=group,
        groups=groups,
        sources=files_read(source, vars(options)),
    )
    return inputs.noting(*(roster.notices if roster else ()), *notices)


def _read_demands(source: Source, options: Options, *, saved: bool) -> tuple[Areas, dict[str, str]]:
    """The areas, and `RunInputs.demands`."""
    typed, door = _typed_demands(options), options.door if isinstance(options.door, str) else None
    measured = [key for key, name in typed.items() if options.streets is not None and _is_street_m(name)]
    read = [name for key, name in typed.items() if key not in measured]
    # Where each area has its own seconds and nothing else is limited, there need be no demand.
    optional = door is not None and not (options.capacities or options.demand or options.count)
    # Failing a column "demand", the seconds at the door are for the first demand that has a capacity.
    implied = options.demand is None and not options.count and MAIN not in options.capacities and read[1:]
    try:
        areas = read_areas(source, options, None if optional else read, by=options.by, door=door, saved=saved)
    except InputError as error:
        if implied and "no column 'demand'" in str(error):
            return _read_demands(source, replace(options, demand=read[1]), saved=saved)
        if STREET_M in str(error) and any(map(_is_street_m, read)):
            raise InputError(f"{error} Or give --streets, and geockm measures {STREET_M}.") from error
        raise
    real = iter(areas.demand.columns)
    return areas, {STREET_M if key in measured else next(real): key for key in typed}


def _read_layers(
    options: Options, areas: Areas, depots: gpd.GeoDataFrame | None
) -> tuple[dict[str, gpd.GeoSeries | gpd.GeoDataFrame], list[str]]:
    """`RunInputs.layers`, and the notices of what was left out."""
    layers, notices, shapes = {}, list[str](), areas.frame.geometry[areas.located]
    if options.streets is not None:
        layers["streets"] = read_layer(options.streets, areas.frame.crs, "streets")
    if options.barriers is not None:
        layers["barriers"] = read_layer(options.barriers, areas.frame.crs, "barriers").geometry
    layers = geometry.near(layers, shapes if depots is None else pd.concat([shapes, depots.geometry]))
    if "streets" in layers:
        layers["streets"], notices = geometry.select_walkable(layers["streets"])
    return layers, notices


def _typed_demands(options: Options) -> dict[str, str]:
    """The demands as the user named them, under their keys in `Options.capacities`."""
    typed = {key: key for key in options.capacities if key != MAIN}
    main = COUNT if options.count else options.demand
    if main or MAIN in options.capacities or not typed or isinstance(options.door, float):
        main = main or "demand"
        same = [] if MAIN in options.capacities else [key for key in typed if fold(key) == fold(main)]
        typed = {same[0] if same else MAIN: main} | typed
    if len({fold(name) for name in typed.values()}) < len(typed):
        raise InputError(f"--capacity is given twice for one demand ({', '.join(typed.values())}). Drop one.")
    return typed


def _is_street_m(name: str) -> bool:
    return fold(name) == fold(STREET_M)


def _grouped(areas: Areas, by: str | None) -> tuple[Ints, pd.Index]:
    if by is None:
        return np.where(areas.located, 0, NONE).astype(np.int32), pd.Index([""])
    keys = areas.values(by).where(areas.located)
    if len(blank := np.flatnonzero(keys.isna() & areas.located)):
        raise InputError(
            f"--by needs a group for every area, but {by!r} is empty in {len(blank):,} of them "
            f"({areas.describe(blank)}). Fill it in; a value such as 'none' makes them a group of their own."
        )
    groups = pd.Index(keys.dropna().unique())
    groups = groups[natural_order(groups)]
    return groups.get_indexer(keys).astype(np.int32), groups


def _roster_here(
    source: Source, options: Options, demands: list[str], by: str | None, groups: pd.Index
) -> Roster:
    """The roster, less the postmen of groups that are not in this input."""
    limited = bool(options.capacities or options.day)
    roster = read_roster(source, demands, by, timed=options.door is not None, limited=limited)
    if roster.group is None:
        return roster
    group = spelt_as(groups, roster.group)
    here = group.isna() | group.isin(groups)
    absent = group[~here].unique()
    notice = f"The roster lists postmen for {by} {first_few(absent, len(absent))}, which no area has."
    if not here.any():
        raise InputError(f"{notice} It has nobody for {first_few(groups, len(groups))}. Spell them alike.")
    names, base, group = (
        column[here].reset_index(drop=True) for column in (roster.names, roster.base, group)
    )
    notices = roster.notices if here.all() else (*roster.notices, f"{notice} They are left out.")
    day = None if roster.day is None else roster.day[here]
    return Roster(names, roster.capacity[here], base, group, notices, day)
