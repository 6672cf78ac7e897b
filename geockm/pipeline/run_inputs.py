"""Everything that one run reads, and the groups that it falls into."""

from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd

from geockm import geometry
from geockm.core.problem import NONE, Ints
from geockm.errors import InputError, first_few
from geockm.inputs import Areas, Roster, read_areas, read_layer, read_roster
from geockm.inputs.column_lookup import fold, natural_order
from geockm.options import COUNT, STREET_M, Options, Source, files_read
from geockm.options.rules import MAIN

LAYERS = ("streets", "barriers")


@dataclass(frozen=True)
class RunInputs:
    """The inputs of one run.

    Attributes
    ----------
    demands
        Each demand's real name, with the name under which the options give its capacity.
    layers
        The ``streets`` that can be walked and the ``barriers``, as far as they lie near the areas.
    columns
        The real names of the columns that ``id``, ``lock``, ``together`` and ``by`` give.
    group
        Per area, its group's position in `groups`, or NONE if it has no geometry.
    groups
        The groups' names, in order. A run without `by` is one group, with an empty name.
    """

    areas: Areas
    demands: dict[str, str]
    roster: Roster | None
    layers: dict[str, gpd.GeoSeries]
    columns: dict[str, str]
    group: Ints
    groups: pd.Index
    sources: tuple[Path, ...]

    @property
    def by(self) -> str | None:
        """The column that makes the groups."""
        return self.columns.get("by")

    @property
    def measured(self) -> str | None:
        """The demand that is each area's share of the streets, if there is one."""
        return STREET_M if "streets" in self.layers and STREET_M in self.demands else None

    def given(self, options: Options) -> dict[str, float]:
        """The options' capacity for each demand; infinite where they have none."""
        return {name: options.capacities.get(key, inf) for name, key in self.demands.items()}

    def capacities(self, options: Options) -> dict[str, float]:
        """The most that any postman can take of each demand, which a roster may lower."""
        given = np.array(list(self.given(options).values()))
        most = given if self.roster is None else np.minimum(given, self.roster.capacity.max(axis=0))
        return dict(zip(self.demands, most.tolist(), strict=True))

    def factors(self, options: Options) -> np.ndarray:
        """What each demand is multiplied by. The streets are no longer in a peak season."""
        return np.array([1.0 if name == self.measured else options.scale for name in self.demands])

    def demand(self, options: Options | None = None, street_m: float | np.ndarray = 0.0) -> pd.DataFrame:
        """Every demand of every area, scaled by any `options`. Metres of street are known only later."""
        demand = self.areas.demand.assign(**{self.measured: street_m} if self.measured else {})[
            list(self.demands)
        ]
        return demand if options is None else demand * self.factors(options)

    def ids(self, purpose: str) -> pd.Index:
        """The ids to join on. Row numbers will not do, as they change when rows are added or sorted."""
        if self.areas.id_column is None:
            raise InputError(
                f"{purpose} joins by id, but {self.areas.path or 'the frame'} has no column 'id' with a "
                "different value in every row. Name such a column with --id."
            )
        return pd.Index(self.areas.ids)

    def noting(self, *notices: str) -> "RunInputs":
        """The same inputs, with more notices for their plans."""
        return replace(self, areas=replace(self.areas, notices=(*self.areas.notices, *notices)))

    def within(self, group: int) -> str:
        """The start of a sentence about one group."""
        return f"In {self.by} {self.groups[group]}: " if self.by else ""


def read_inputs(source: Source, options: Options, *, saved: bool) -> RunInputs:
    """Read and check the areas, and the files that the options name. `saved` says that they are a plan's."""
    typed = _typed_demands(options)
    measured = [key for key, name in typed.items() if options.streets is not None and _is_street_m(name)]
    read = [name for key, name in typed.items() if key not in measured]
    try:
        areas = read_areas(source, options, read, by=options.by, saved=saved)
    except InputError as error:
        if STREET_M in str(error) and any(map(_is_street_m, read)):
            raise InputError(f"{error} Or give --streets, and geockm measures {STREET_M}.") from error
        raise
    real = iter(areas.demand.columns)
    demands = {STREET_M if key in measured else next(real): key for key in typed}
    columns = {
        key: areas.column(name) for key in ("id", "lock", "together", "by") if (name := getattr(options, key))
    }
    by = columns.get("by")
    group, groups = _grouped(areas, by)
    roster = None if options.roster is None else _roster_here(options.roster, list(demands), by, groups)
    layers = {}
    if options.streets is not None:
        layers["streets"] = geometry.walkable(read_layer(options.streets, areas.frame.crs, "streets"))
    if options.barriers is not None:
        layers["barriers"] = read_layer(options.barriers, areas.frame.crs, "barriers").geometry
    layers = geometry.near(layers, areas.frame.geometry[areas.located])
    inputs = RunInputs(
        areas, demands, roster, layers, columns, group, groups, files_read(source, vars(options))
    )
    return inputs if roster is None else inputs.noting(*roster.notices)


def spelt_as(names: pd.Index, keys: pd.Series) -> pd.Series:
    """The keys, with ``ann`` as ``Ann`` where that is among the `names` of another file."""
    if names.empty:
        return keys
    usual = pd.Series(names, names.str.lower())
    spelt = keys.str.lower().map(usual[~usual.index.duplicated()])
    return keys.where(keys.isin(names) | spelt.isna(), spelt)


def _typed_demands(options: Options) -> dict[str, str]:
    """The demands as the user named them, under their keys in `Options.capacities`."""
    typed = {key: key for key in options.capacities if key != MAIN}
    main = COUNT if options.count else options.demand
    if main or MAIN in options.capacities or not typed:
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


def _roster_here(source: Source, demands: list[str], by: str | None, groups: pd.Index) -> Roster:
    """The roster, less the postmen of groups that are not in this input."""
    roster = read_roster(source, demands, by)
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
