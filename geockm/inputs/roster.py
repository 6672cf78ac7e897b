"""The postmen on a roster, each with a capacity of their own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geockm.errors import InputError
from geockm.inputs.column_lookup import (
    Rows,
    find_column,
    fold,
    listing,
    match_column,
    numeric_columns,
    to_keys,
)
from geockm.inputs.numbers import to_amounts
from geockm.inputs.readers.cells import is_total
from geockm.inputs.readers.sources import read_table
from geockm.inputs.table import Request, Table
from geockm.options import Source


@dataclass(frozen=True, eq=False)
class Roster:
    """A row for each postman. Text is as from `Areas.values`, so that it compares across files.

    Attributes
    ----------
    names
        Each postman's name, all different.
    capacity
        Shape (postmen, demands), all above zero; infinite where the roster gives none.
    base
        The id of an area that the postman keeps, NA for none.
    group
        The group that the postman belongs to; None if the roster has no such column.
    day
        The most minutes that each postman works; None if the roster has no such column.
    """

    names: pd.Series
    capacity: NDArray[np.float64]
    base: pd.Series
    group: pd.Series | None
    notices: tuple[str, ...]
    day: NDArray[np.float64] | None = None


def read_roster(
    source: Source,
    demands: Sequence[str],
    by: str | None = None,
    *,
    timed: bool = False,
    limited: bool = False,
) -> Roster:
    """Read a table of ``name``, ``capacity`` or a column for each demand, and optionally ``base``.

    If the work is `timed`, a column ``day`` holds each postman's minutes, and capacities are optional.
    If options have `limited` everyone already, names are enough.
    """
    wanted = {"capacity", *map(fold, demands), *(fold(f"capacity {demand}") for demand in demands)}
    wanted |= {"day"} if timed else set()

    def essentials(names: Sequence[str]) -> list[str]:
        return [name for name in names if fold(name) in wanted] if "name" in map(fold, names) else []

    table = read_table(source, Request(essentials, "roster"))
    frame = table.frame

    def keys(name: str | None) -> pd.Series | None:
        column = None if name is None else match_column(frame.columns, name)
        return None if column is None else to_keys(frame[column]).reset_index(drop=True)

    with table.explaining("Cannot use the roster. "):
        names = to_keys(frame[find_column(frame, "name")]).reset_index(drop=True)
        rows = table.rows(names)
        _check_names(names, rows)
        day = match_column(frame.columns, "day")
        if day is not None and not timed:
            table.notices.append(f"Its column {day!r} has no effect without --door.")
            day = None
        # A column of numbers under another name may be the capacities, which must not be passed over.
        known = set(map(fold, ["name", "base", "day", by]))
        optional = day is not None or (limited and set(map(fold, numeric_columns(frame))) <= known)
        columns = [_capacity_column(frame, demand, len(demands), needed=not optional) for demand in demands]
        unlimited = np.full(len(frame), np.inf)
        capacity = np.column_stack(
            [_limit(table, column, rows) if column else unlimited for column in columns]
        )
        minutes = None if day is None else _limit(table, day, rows)
    base = keys("base")
    base = pd.Series(None, names.index, "str") if base is None else base
    notices = tuple(f"Roster: {notice}" for notice in table.notices)
    return Roster(names, capacity, base, keys(by), notices, minutes)


def _check_names(names: pd.Series, rows: Rows) -> None:
    for wrong, fault in (
        (names.isna(), "is empty"),
        (names.str.lower().duplicated(keep=False), "has duplicates"),
        (names.map(lambda name: is_total(str(name))), "is that of a totals row"),
    ):
        if wrong.any():
            raise InputError(f"'name' {fault} in {rows.count(wrong.to_numpy())}. Give each postman one row.")


def _capacity_column(frame: pd.DataFrame, demand: str, n_demands: int, *, needed: bool) -> str | None:
    names = [*["capacity"] * (n_demands == 1), f"capacity_{demand}", demand]
    column = next(filter(None, (match_column(frame.columns, name) for name in names)), None)
    if column is None and (needed or match_column(frame.columns, "capacity")):
        wanted = "'capacity'" if n_demands == 1 else f"{demand!r}, since each demand has its own capacity"
        raise InputError(f"It needs a column {wanted}. The columns are: {listing(list(frame))}.")
    return column


def _limit(table: Table, column: str, rows: Rows) -> NDArray[np.float64]:
    limit = to_amounts(table.frame[column], table.notation, rows)
    if (wrong := ~(limit > 0)).any():
        raise InputError(f"{column!r} is empty or 0 in {rows.count(wrong)}. Fill it in, or remove the row.")
    return limit
