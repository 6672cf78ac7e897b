"""The areas of a file or frame, with their demands and positions checked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from geockm.errors import InputError
from geockm.inputs.column_lookup import (
    Rows,
    attributes,
    find_column,
    fold,
    listing,
    numeric_columns,
    sole_match,
    to_keys,
    to_labels,
)
from geockm.inputs.demands import demand_column, read_amounts
from geockm.inputs.identity import identify, read_addresses, read_names
from geockm.inputs.numbers import typed_if_lossless
from geockm.inputs.positions import NoPositionsError, add_shapes, location_columns
from geockm.inputs.readers.sources import path_of, read_table
from geockm.inputs.strays import locate
from geockm.inputs.table import MAX_AREAS, MAX_GROUPED_AREAS, Request, Table
from geockm.inputs.volumes import join_volumes
from geockm.options import COUNT, Reading, Source


@dataclass(frozen=True, eq=False)
class Areas:
    """The input, validated.

    Attributes
    ----------
    frame
        Every row, column and value as given, on the caller's index, and the columns that volumes gave.
        Its CRS is None if planar.
    demand
        A column of numbers for each demand, under its real name.
    ids
        What each area is called: the text of `id_column`, or else its row number.
    id_column
        Set only where a real column is unique, so that it can join two files.
    names
        What people call each area: its values in the columns of ``label``, its ``name`` or its address.
    addresses
        Each area's ``street`` and house ``number`` as text, if a column holds streets.
    door
        Each area's seconds at the door, if a column was named for them.
    located
        Which rows have a shape to plan with.
    """

    frame: gpd.GeoDataFrame
    demand: pd.DataFrame
    ids: pd.Series
    id_column: str | None
    names: pd.Series | None
    addresses: pd.DataFrame | None
    door: NDArray[np.float64] | None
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


def read_areas(
    source: Source,
    reading: Reading,
    demands: Sequence[str] | None,
    *,
    by: str | None = None,
    door: str | None = None,
    saved: bool = False,
) -> Areas:
    """Read and validate areas.

    Parameters
    ----------
    source
        A file, or a frame, which is left unchanged.
    reading
        What the source does not say about itself.
    demands
        Column names as the user typed them. `COUNT` is 1 in every row unless it names a column.
        None is the column ``demand`` if there is one, and else `COUNT`.
    by
        The column of groups that are planned apart, which allows more areas and any distance between groups.
    door
        The column with each area's seconds at the door.
    saved
        Whether the source is a saved plan, whose rows have passed the test for strays.
    """
    limit = MAX_GROUPED_AREAS if by else MAX_AREAS
    joining = reading.volumes is not None
    # Points are added up in polygons, so --x and --y can only mean the columns of the volumes.
    own = replace(reading, x=None, y=None) if joining and reading.on is None else reading
    table = read_table(source, Request(partial(location_columns, reading=own), "areas", own, limit))
    with table.explaining():
        addresses = read_addresses(table.frame)
        names = read_names(table.frame, reading.label or (), addresses)
        id_column, rows = identify(table, reading.id, names)
        try:
            add_shapes(table, own, rows)
            crs, located = locate(table, reading, rows, by, saved=saved)
        except NoPositionsError as error:
            raise InputError(
                f"{error} Addresses need geocoding first. If the rows are volumes for areas in another file, "
                "plan on that file, and give this one as --volumes FILE --on COL."
            ) from error
        if reading.volumes is not None:
            join_volumes(table, crs, rows, reading, list(filter(None, [*(demands or ["demand"]), door])))
        if demands is None:
            demands = [sole_match(table.frame, "demand") or COUNT]
        count = reading.count and not joining
        demand = dict(_read_demand(table, name, reading, rows, count=count) for name in demands)
        seconds = None if door is None else read_amounts(table, find_column(table.frame, door), rows, reading)
    if len(demand) < len(demands):
        raise InputError(f"The demands {listing(list(demands))} name one column twice. Give each once.")

    path, frame = path_of(source), table.frame
    if path is not None:
        frame = _settle_types(table).reset_index(drop=True)
    return Areas(
        frame=frame.set_crs(crs, allow_override=True),
        demand=pd.DataFrame(demand, index=frame.index),
        ids=rows.ids.set_axis(frame.index),
        id_column=id_column,
        names=None if names is None else names.set_axis(frame.index),
        addresses=None if addresses is None else addresses.set_axis(frame.index),
        door=seconds,
        located=located,
        notices=tuple(table.notices),
        path=path,
    )


def read_keys(source: Source, columns: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
    """An id column and others from any table, with or without shapes, as `Areas.values` gives them.

    The `optional` columns follow where the table has them.
    """
    wanted = set(map(fold, columns))

    def essentials(names: Sequence[str]) -> list[str]:
        return [name for name in names if fold(name) in wanted] if wanted <= set(map(fold, names)) else []

    frame = read_table(source, Request(essentials, "areas", Reading(id=columns[0]))).frame
    present = [name for name in optional if sole_match(frame, name)]
    ids, *others = (frame[find_column(frame, name)] for name in (*columns, *present))
    return pd.concat([to_keys(ids), *map(to_labels, others)], axis="columns").reset_index(drop=True)


def _read_demand(
    table: Table, name: str, reading: Reading, rows: Rows, *, count: bool
) -> tuple[str, NDArray[np.float64]]:
    if (column := demand_column(table, name, count=count)) is not None:
        return column, read_amounts(table, column, rows, reading)
    if name == COUNT:
        return COUNT, np.ones(len(table.frame))
    raise InputError(
        f"There is no column {name!r}. The numeric columns are: {listing(numeric_columns(table.frame))}. "
        "Name one with --demand, take it from another file with --volumes, or use --count to give every area "
        "a demand of 1."
    )


def _settle_types(table: Table) -> gpd.GeoDataFrame:
    """Give each column of a file the plainest type that keeps its values."""
    frame = table.frame
    for column in attributes(frame):
        values = frame[column] if table.typed else typed_if_lossless(frame[column], table.notation)
        if values.dtype.kind in "iub" and not values.hasnans:
            values = values.astype(getattr(values.dtype, "numpy_dtype", values.dtype))
        frame[column] = values
    return frame
