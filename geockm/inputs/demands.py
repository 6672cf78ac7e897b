"""The columns of demands and door times, as numbers."""

import numpy as np
from numpy.typing import NDArray

from geockm.errors import InputError
from geockm.inputs.column_lookup import Rows, attributes, match_column
from geockm.inputs.numbers import to_amounts
from geockm.inputs.table import Table
from geockm.options import COUNT, Reading


def demand_column(table: Table, name: str, *, count: bool) -> str | None:
    """The column that a demand names, if any. With ``--count``, `COUNT` never names one."""
    return None if name == COUNT and count else match_column(attributes(table.frame), name)


def read_amounts(table: Table, column: str, rows: Rows, reading: Reading) -> NDArray[np.float64]:
    """A column of numbers from 0 up."""
    if column in table.misread:
        raise InputError(
            f"{column!r} is declared as numbers, but holds {table.misread[column]!r}. Correct it."
        )
    amounts = to_amounts(table.frame[column], table.notation, rows)
    if (blank := np.isnan(amounts)).any():
        fault = f"{column!r} is empty in {rows.count(blank)}."
        if not table.typed and table.frame[column].dtype == object:
            fault += " (So is a formula, until a spreadsheet program has saved its result.)"
        table.tolerate(
            fault, "Fill them in, or count them as 0", "They count as 0.", allowed=reading.allow_missing
        )
    table.store(column, amounts)
    return np.nan_to_num(amounts)
