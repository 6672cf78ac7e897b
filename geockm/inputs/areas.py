"""Areas with their demands, and the layers of streets and barriers around them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pyproj import CRS

from geockm.errors import InputError
from geockm.inputs import crs as coordinates
from geockm.inputs.column_lookup import (
    Rows,
    as_text,
    attributes,
    find_column,
    fold,
    listing,
    match_column,
    numeric_columns,
    to_keys,
    to_labels,
)
from geockm.inputs.numbers import to_amounts, typed_if_lossless
from geockm.inputs.positions import add_shapes, location_columns
from geockm.inputs.sources import path_of, read_table
from geockm.inputs.table import MAX_AREAS, MAX_GROUPED_AREAS, Request, Table
from geockm.options import COUNT, Reading, Source


@dataclass(frozen=True, eq=False)
class Areas:
    """The input, validated.

    Attributes
    ----------
    frame
        Every row, column and value as given, on the caller's index. Its CRS is None if planar.
    demand
        A column of numbers for each demand, under its real name.
    ids
        What each area is called: the text of `id_column`, or else its row number.
    id_column
        Set only where a real column is unique, so that it can join two files.
    names
        The column ``name``, if there is one.
    located
        Which rows have a shape to plan with.
    """

    frame: gpd.GeoDataFrame
    demand: pd.DataFrame
    ids: pd.Series
    id_column: str | None
    names: pd.Series | None
    located: NDArray[np.bool_]
    notices: tuple[str, ...]
    path: Path | None

    def column(self, name: str) -> str:
        """The real name of a column, whatever its letter case or spaces."""
        return find_column(self.frame, name)

    def values(self, name: str) -> pd.Series:
        """A column as text that compares across files.

        Blanks are NA, stray spaces go, and 3.0 is 3. Only in ids does letter case make a difference.
        """
        column = self.column(name)
        return self.ids if column == self.id_column else to_labels(self.frame[column])

    def describe(self, positions: ArrayLike) -> str:
        """The first few areas at these positions, for a message."""
        return self._rows.describe(positions)

    @cached_property
    def _rows(self) -> Rows:
        return Rows(self.ids, self.id_column is None, self.names)


def read_areas(source: Source, reading: Reading, demands: Sequence[str], *, grouped: bool = False) -> Areas:
    """Read and validate areas.

    Parameters
    ----------
    source
        A file, or a frame, which is left unchanged.
    reading
        What the source does not say about itself.
    demands
        Column names as the user typed them. `COUNT` is 1 in every row unless it names a column.
    grouped
        Whether the areas will be planned group by group, which allows more of them.
    """
    limit = MAX_GROUPED_AREAS if grouped else MAX_AREAS
    table = read_table(source, Request(partial(location_columns, reading=reading), "areas", reading, limit))
    id_column, rows = _identify(table, reading.id)
    add_shapes(table, reading, rows)
    demand = dict(_read_demand(table, name, reading, rows) for name in demands)
    if len(demand) < len(demands):
        raise InputError(f"The demands {listing(list(demands))} name one column twice. Give each once.")
    crs, located = _locate(table, reading, rows)

    path, frame = path_of(source), table.frame
    if path is not None:
        frame = _settle_types(table).reset_index(drop=True)
    return Areas(
        frame=frame.set_crs(crs, allow_override=True),
        demand=pd.DataFrame(demand, index=frame.index),
        ids=rows.ids.set_axis(frame.index),
        id_column=id_column,
        names=None if rows.names is None else rows.names.set_axis(frame.index),
        located=located,
        notices=tuple(table.notices),
        path=path,
    )


def read_keys(source: Source, columns: Sequence[str]) -> pd.DataFrame:
    """An id column and others from any table, with or without shapes, as `Areas.values` gives them."""
    wanted = set(map(fold, columns))

    def essentials(names: Sequence[str]) -> list[str]:
        return [name for name in names if fold(name) in wanted] if wanted <= set(map(fold, names)) else []

    frame = read_table(source, Request(essentials, "areas", Reading(id=columns[0]))).frame
    ids, *others = (frame[find_column(frame, name)] for name in columns)
    return pd.concat([to_keys(ids), *map(to_labels, others)], axis="columns").reset_index(drop=True)


def read_layer(source: Source, crs_of_areas: CRS | None, role: str = "streets") -> gpd.GeoDataFrame:
    """Read ``streets`` or ``barriers``: the rows that have a shape, in the CRS of the areas."""
    table = read_table(source, Request(partial(location_columns, reading=Reading()), role))
    rows = Rows(table.frame.index.to_series(), numbered=True)
    try:
        add_shapes(table, Reading(), rows)
        xy = coordinates.positions(table)
        if np.isnan(xy).all():
            raise InputError("No row has a shape.")
        crs = None if crs_of_areas is None else _layer_crs(table, xy, crs_of_areas)
        coordinates.check_positions(xy, crs, rows, [])
    except InputError as error:
        raise InputError(f"Cannot use the {role}. {error}") from error
    layer = table.frame[~np.isnan(xy[:, 0])].reset_index(drop=True).set_crs(crs, allow_override=True)
    return layer if crs is None else layer.to_crs(crs_of_areas)


def _layer_crs(table: Table, xy: coordinates.Positions, crs_of_areas: CRS) -> CRS:
    """The layer's own CRS. With none, it shares that of the areas if its numbers allow."""
    if (crs := coordinates.stated_crs(table, xy)) is not None:
        return crs
    if coordinates.could_be_degrees(xy):
        return crs_of_areas if crs_of_areas.is_geographic else coordinates.WGS84
    if crs_of_areas.is_geographic:
        raise InputError("They state no CRS, and are not in degrees like the areas. Save them with a CRS.")
    return crs_of_areas


def _identify(table: Table, asked: str | None) -> tuple[str | None, Rows]:
    """The column that tells the rows apart, if any, and what to call them."""
    frame = table.frame
    name_column = _sole_match(frame, "name")
    names = None if name_column is None else as_text(frame[name_column])
    plain = frame.index.is_unique and frame.index.nlevels == 1
    numbers = pd.Series(frame.index if plain else range(1, len(frame) + 1), name="row")
    numbered = Rows(numbers, numbered=True, names=names)
    column = _sole_match(frame, "id") if asked is None else find_column(frame, asked)
    if column is None:
        return None, numbered
    ids = to_keys(frame[column])
    if (blank := ids.isna().to_numpy()).any():
        fault = f"The id column {column!r} is empty in {numbered.count(blank)}."
    elif ids.nunique() < len(ids):
        repeats = ids.duplicated(keep=False).to_numpy()
        first = ids.iloc[repeats.argmax()]
        fault = f"The id column {column!r} has duplicates, such as {first!r}, in {numbered.count(repeats)}."
    else:
        return column, Rows(ids, numbered=False, names=names)
    if asked is not None:
        raise InputError(f"{fault} Give every row an id of its own, or name another column with --id.")
    if not blank.all():
        table.notices.append(f"{fault} Every row counts as an area, and goes by its row number.")
    return None, numbered


def _sole_match(frame: pd.DataFrame, name: str) -> str | None:
    """A column that nobody asked for by name, so that several candidates are no error."""
    found = [column for column in attributes(frame) if fold(column) == name]
    return name if name in found else found[0] if len(found) == 1 else None


def _read_demand(table: Table, name: str, reading: Reading, rows: Rows) -> tuple[str, NDArray[np.float64]]:
    frame = table.frame
    column = None if name == COUNT and reading.count else match_column(attributes(frame), name)
    if column is None and name == COUNT:
        return COUNT, np.ones(len(frame))
    if column is None:
        raise InputError(
            f"There is no column {name!r}. The numeric columns are: {listing(numeric_columns(frame))}. "
            "Name one with --demand, or use --count to give every area a demand of 1."
        )
    amounts = to_amounts(frame[column], table.notation, rows)
    if (blank := np.isnan(amounts)).any():
        fault = f"{column!r} is empty in {rows.count(blank)}."
        if not table.typed and frame[column].dtype == object:
            fault += " (So is a formula, until a spreadsheet program has saved its result.)"
        if not reading.allow_missing:
            raise InputError(f"{fault} Fill them in, or count them as 0 with --allow-missing.")
        table.notices.append(f"{fault} They count as 0.")
    table.store(column, amounts)
    return column, np.nan_to_num(amounts)


def _locate(table: Table, reading: Reading, rows: Rows) -> tuple[CRS | None, NDArray[np.bool_]]:
    """The CRS, and the rows that have a place in it."""
    xy = coordinates.positions(table)
    missing = np.isnan(xy[:, 0])
    if missing.all():
        raise InputError("No row has a geometry or coordinates. Export the areas again, with their shapes.")
    crs = coordinates.resolve_crs(table, reading.crs, xy)
    failed = coordinates.failed_geocodes(xy, crs)
    for wrong, cause in (
        (missing, "The geometry or a coordinate is missing"),
        (failed, "The position is (0, 0), far from all others, as a failed geocode leaves it,"),
    ):
        if wrong.any():
            fault = f"{cause} in {rows.count(wrong)}."
            if not reading.allow_missing:
                raise InputError(f"{fault} Correct them, or keep them out of the plan with --allow-missing.")
            table.notices.append(f"{fault} They get no territory.")
    xy[failed] = np.nan
    coordinates.check_positions(xy, crs, rows, table.notices)
    return crs, ~(missing | failed)


def _settle_types(table: Table) -> gpd.GeoDataFrame:
    """Give each column of a file the plainest type that keeps its values."""
    frame = table.frame
    for column in attributes(frame):
        values = frame[column] if table.typed else typed_if_lossless(frame[column], table.notation)
        if values.dtype.kind in "iub" and not values.hasnans:
            values = values.astype(getattr(values.dtype, "numpy_dtype", values.dtype))
        frame[column] = values
    return frame
