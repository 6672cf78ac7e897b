"""Both coordinates in one column, as in ``52.5, 13.4`` or ``(52.5, 13.4)``."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from geockm.errors import InputError
from geockm.inputs.column_lookup import Rows, as_text, fold, listing
from geockm.inputs.crs import Positions

_POINT, _EITHER = r"[-+]?[0-9]+(?:\.[0-9]+)?", r"[-+]?[0-9]+(?:[.,][0-9]+)?"
# A comma marks decimals only where something else parts the two numbers. A height may follow them.
_PAIRS = (
    rf"^(?P<first>{_POINT})\s*,\s*(?P<second>{_POINT})$",
    rf"^(?P<first>[-+]?[0-9]+\.[0-9]+)\s*,\s*(?P<second>{_POINT})\s*,\s*{_POINT}$",
    rf"^(?P<first>{_EITHER})(?:\s*;\s*|\s*,\s+|\s+)(?P<second>{_EITHER})$",
)
_BRACKETS = "()[] "
_X, _Y = "lon|lng|länge|east|rechts|[経经經]", "lat|breite|north|hoch|[緯纬]"
_SAME_PLACE_DEGREES = 30  # rows farther from the middle are errors, and say nothing of the order


def is_pair(cell: str) -> bool:
    """Whether text can only be two coordinates, unlike ``3,5`` or ``1 234,5``."""
    found = next(filter(None, (re.match(pair, cell.strip(_BRACKETS)) for pair in _PAIRS)), None)
    return found is not None and all(re.search(r"[.,]|\d{6}", number) for number in found.groups())


def pair_column(frame: pd.DataFrame) -> str | None:
    """The column in which most values are pairs of coordinates."""
    heads = {column: as_text(frame[column].dropna().head(200)).dropna() for column in frame}
    found = [column for column, head in heads.items() if 2 * sum(map(is_pair, head)) > len(head)]
    if len(found) > 1:
        raise InputError(
            f"Several columns give coordinates: {listing(found)}. Name one with both --x and --y."
        )
    return found[0] if found else None


def parse_pairs(values: pd.Series) -> Positions:
    """The two numbers of each value in the order written; NaN where it is no pair."""
    text = as_text(values).str.replace("\N{MINUS SIGN}", "-").str.replace("\N{NO-BREAK SPACE}", " ")
    cells = pa.array(text.str.strip(_BRACKETS))
    found = compute.coalesce(*(compute.extract_regex(cells, pair) for pair in _PAIRS))
    numbers = (compute.replace_substring(compute.struct_field(found, axis), ",", ".") for axis in (0, 1))
    return np.column_stack([number.cast(pa.float64()) for number in numbers])


def read_pairs(values: pd.Series, rows: Rows) -> Positions:
    """A column of pairs, NaN where it is blank."""
    pairs = parse_pairs(values)
    if (wrong := np.isnan(pairs[:, 0]) & as_text(values).notna().to_numpy()).any():
        raise InputError(
            f"{values.name!r} is not two coordinates in {rows.count(wrong)}. The first holds "
            f"{str(values.iloc[wrong.argmax()])[:40]!r}. Type them as decimals, as in 52.5, 13.4."
        )
    return pairs


def named_order(column: str) -> bool | None:
    """Whether the column's name puts y or the latitude first; None if it does not say."""
    for y_first, words in ((False, rf"({_X}).*({_Y})|\bx\W*y\b"), (True, rf"({_Y}).*({_X})|\by\W*x\b")):
        if re.search(words, fold(column)):
            return y_first
    return None


def names_x_and_y(column: str) -> bool:
    """Whether the name speaks of x and y, which need not be degrees."""
    return re.search(r"\b(x\W*y|y\W*x)\b", fold(column)) is not None


def could_start_with_latitude(pairs: Positions) -> bool:
    """Whether every first number could be a latitude, but for stray rows."""
    pairs = pairs[~np.isnan(pairs[:, 0])]
    if len(pairs) == 0:
        return True
    near = np.abs(pairs - np.quantile(pairs, 0.5, axis=0, method="lower")).max(axis=1) < _SAME_PLACE_DEGREES
    return bool((np.abs(pairs[near, 0]) <= 90).all())
