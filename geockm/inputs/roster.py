"""The postmen on a roster, each with a capacity of their own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geockm.errors import InputError
from geockm.inputs.column_lookup import Rows, find_column, fold, listing, match_column, to_keys
from geockm.inputs.numbers import to_amounts
from geockm.inputs.sources import read_table
from geockm.inputs.spreadsheets import TOTAL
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
        Shape (postmen, demands), all above zero.
    base
        The id of an area that the postman keeps, NA for none.
    group
        The group that the postman belongs to; None if the roster has no such column.
    """

    names: pd.Series
    capacity: NDArray[np.float64]
    base: pd.Series
    group: pd.Series | None
    notices: tuple[str, ...]


def read_roster(source: Source, demands: Sequence[str], by: str | None = None) -> Roster:
    """Read a table of ``name``, ``capacity`` or a column for each demand, and optionally ``base``."""
    wanted = {"capacity", *map(fold, demands), *(fold(f"capacity {demand}") for demand in demands)}

    def essentials(names: Sequence[str]) -> list[str]:
        return [name for name in names if fold(name) in wanted] if "name" in map(fold, names) else []

    table = read_table(source, Request(essentials, "roster"))
    frame = table.frame

    def keys(name: str | None) -> pd.Series | None:
        column = None if name is None else match_column(frame.columns, name)
        return None if column is None else to_keys(frame[column]).reset_index(drop=True)

    try:
        names = to_keys(frame[find_column(frame, "name")]).reset_index(drop=True)
        rows = Rows(frame.index.to_series(), numbered=True, names=names)
        _check_names(names, rows)
        capacity = np.column_stack([_capacity(table, demand, len(demands), rows) for demand in demands])
    except InputError as error:
        raise InputError(f"Cannot use the roster. {error}") from error
    base = keys("base")
    base = pd.Series(None, names.index, "str") if base is None else base
    return Roster(names, capacity, base, keys(by), tuple(f"Roster: {notice}" for notice in table.notices))


def _check_names(names: pd.Series, rows: Rows) -> None:
    for wrong, fault in (
        (names.isna(), "is empty"),
        (names.str.lower().duplicated(keep=False), "has duplicates"),
        (names.map(lambda name: bool(re.fullmatch(f"{TOTAL}:?", fold(name)))), "is that of a totals row"),
    ):
        if wrong.any():
            raise InputError(f"'name' {fault} in {rows.count(wrong.to_numpy())}. Give each postman one row.")


def _capacity(table: Table, demand: str, n_demands: int, rows: Rows) -> NDArray[np.float64]:
    names = [f"capacity_{demand}", demand]
    found = (match_column(table.frame.columns, name) for name in (["capacity"] * (n_demands == 1)) + names)
    if (column := next(filter(None, found), None)) is None:
        needed = "'capacity'" if n_demands == 1 else f"{demand!r}, since each demand has its own capacity"
        raise InputError(f"It needs a column {needed}. The columns are: {listing(list(table.frame))}.")
    capacity = to_amounts(table.frame[column], table.notation, rows)
    if (wrong := ~(capacity > 0)).any():
        raise InputError(f"{column!r} is empty or 0 in {rows.count(wrong)}. Fill it in, or remove the row.")
    return capacity
