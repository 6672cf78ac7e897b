"""Fitting a table's names and values to a format. What a format has no type for becomes exact text."""

import datetime as dt
import json
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from itertools import count

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely
from pyarrow import types

from geockm.options import STREET_M

_OURS = ("territory", STREET_M)

EVERY_DECIMAL = 100
"""For WKT. GEOS writes only the digits that a number needs, but by default stops at 16 decimals."""

Holds = Callable[[pa.Array], bool]
"""Tells whether a format can store a column's values as they are."""


def without_shapes(
    frame: pd.DataFrame, *, ignore_case: bool, width: int | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """The frame without its geometry, under distinct names of at most `width` bytes, and the notices."""
    geometry = getattr(frame, "active_geometry_name", None)
    table = pd.DataFrame(frame).loc[:, frame.columns != geometry]
    # An index with a name, as after `set_index("id")`, is one of the caller's columns.
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    table = table.reset_index(levels or None, drop=not levels).reset_index(drop=True)

    given = [str(name) for name in table.columns]
    fold = str.lower if ignore_case else str
    names, taken = list(given), set[str]()
    # Ours choose first, then those that fit, so that as few as possible change.
    turns = [(name not in _OURS, _cut(name, width) != name) for name in given]
    for column in sorted(range(len(given)), key=turns.__getitem__):
        names[column] = unused_name(given[column] or "unnamed", taken, fold, width)
        taken.add(fold(names[column]))
    table.columns = pd.Index(names, dtype=object)
    changes = [f"{old!r} as {new!r}" for old, new in zip(given, names, strict=True) if old != new]
    why = "shortened to fit a shapefile" if width else "changed to tell them apart"
    return table, [f"Column names were {why}: {', '.join(changes)}."] if changes else []


def unused_name(
    name: str, taken: Container[str], fold: Callable[[str], str] = str.lower, width: int | None = None
) -> str:
    """`name`, or the first of ``name_2``, ``name_3``... that, once folded, is not taken."""
    endings = (f"_{number}" if number > 1 else "" for number in count(1))
    choices = (_cut(name, width and width - len(ending)) + ending for ending in endings)
    return next(choice for choice in choices if fold(choice) not in taken)


def to_arrow(table: pd.DataFrame, holds: Holds) -> pa.Table:
    """The table in the types of a flat format."""
    arrays = {}
    for name, column in table.items():
        array = exact_array(column)
        if array is not None and types.is_dictionary(array.type):
            array = array.dictionary_decode()
        if array is not None and types.is_uint64(array.type):
            with suppress(pa.ArrowInvalid):
                array = array.cast(pa.int64())
        arrays[name] = array if array is not None and holds(array) else pa.array(texts(column), pa.string())
    return pa.table(arrays)


def text_columns(frame: pd.DataFrame) -> Iterator[tuple[str, pa.Array]]:
    """The columns that can hold text, by name, with every value as text."""
    for name, column in frame.items():
        if column.dtype.kind in "OU" and column.dtype.name != "geometry":
            is_str = isinstance(column.dtype, pd.StringDtype)
            yield str(name), pa.array(column if is_str else texts(column), pa.large_string())


def is_plain(array: pa.Array) -> bool:
    """Whether these are texts, truth values or numbers of the kinds that every format has."""
    is_integer = types.is_integer(array.type) and array.type != pa.uint64()
    return is_integer or is_text(array) or array.type in (pa.bool_(), pa.float32(), pa.float64())


def is_text(array: pa.Array) -> bool:
    """Whether these are texts."""
    return array.type in (pa.string(), pa.large_string())


def exact_array(column: pd.Series) -> pa.Array | None:
    """The column in one Arrow type, or None if no single type has all its values."""
    if column.dtype.name == "geometry" or (column.dtype == object and not _is_of_one_kind(column.dropna())):
        return None
    try:
        array = pa.array(column, from_pandas=True)
    except pa.ArrowException, OverflowError:
        return None
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def texts(column: pd.Series) -> list[str | None]:
    """Every value as text, and None where there is none."""
    return [None if value is None else text(value) for value in values(column)]


def values(column: pd.Series) -> list[object]:
    """Every value as a Python object, and None where there is none."""
    objects = column.astype(object).tolist()
    return [
        None if missing else value for value, missing in zip(objects, column.isna().tolist(), strict=True)
    ]


def text(value: object) -> str:
    """A value in the notation that other programs read: ISO 8601, JSON, WKT or hexadecimal."""
    if isinstance(value, dt.date | dt.time):
        return value.isoformat()
    if isinstance(value, list | tuple | dict | np.ndarray):
        return json.dumps(value, ensure_ascii=False, default=_for_json)
    if isinstance(value, shapely.Geometry):
        return str(shapely.to_wkt(value, rounding_precision=EVERY_DECIMAL))
    return value.hex() if isinstance(value, bytes) else str(value)


def _for_json(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else text(value)


def _is_of_one_kind(objects: pd.Series) -> bool:
    """Arrow would make a mixed column fit its first value, and so drop times of day and time zones."""
    kinds = set(map(type, objects))
    if any(issubclass(kind, dt.datetime | dt.time) for kind in kinds):
        return len(kinds) == 1 and all(value.tzinfo is None for value in objects)
    return len(kinds) <= 1 or kinds == {int, float}


def _cut(name: str, width: int | None) -> str:
    """`name` as a shapefile can have it. GDAL would change a colon unasked, and takes OGC_FID for a key."""
    if width is None:
        return name
    short = name.encode()[:width].decode(errors="ignore").strip().replace(":", "_")
    return short.lower() if short == "OGC_FID" else short
