"""What every reader is asked for and returns, and the limits that they share."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

import chardet
import geopandas as gpd
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geockm.errors import InputError, first_few
from geockm.inputs.numbers import PLAIN, Notation
from geockm.options import Reading

MAX_AREAS = 10_000_000
MAX_GROUPED_AREAS = 100_000_000
MAX_COLUMNS = 2_000  # SQLite's limit, and so a GeoPackage's
MAX_UNPACKED_BYTES = 8_000_000_000


@dataclass(frozen=True)
class Request:
    """What to look for in a file.

    Attributes
    ----------
    essentials
        Given column names, those that every real row fills, or none if they are not there. A row
        or a sheet that has them is the header or the sheet wanted.
    role
        ``areas``, ``streets``, ``barriers`` or ``roster``.
    """

    essentials: Callable[[Sequence[str]], Sequence[str]]
    role: str
    reading: Reading = field(default_factory=Reading)
    max_rows: int = MAX_AREAS

    def check_size(self, rows: int, columns: int = 0) -> None:
        """Refuse a table past the limits."""
        if rows > self.max_rows:
            raise InputError(
                f"There are {rows:,} rows, and the limit is {self.max_rows:,}. Split the file, or plan "
                f"office by office with --by, which takes up to {MAX_GROUPED_AREAS:,} areas."
            )
        if columns > MAX_COLUMNS:
            raise InputError(f"There are {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Delete some.")

    def choose(self, names: Sequence[str], likely: Sequence[str], noun: str) -> str:
        """The layer, sheet or file to read, out of `names`, of which `likely` could be meant."""
        listed = first_few(map(repr, names), len(names), 30)
        if (asked := self.reading.layer) is not None:
            found = [name for name in names if name == asked or _stem(name) == _stem(asked)]
            if asked in found or len(found) == 1:
                return asked if asked in found else found[0]
            raise InputError(f"No single {noun} is called {asked!r}. Give --layer one of {listed}.")
        if len(likely) == 1:
            return likely[0]
        stems = {_stem(name): name for name in likely}
        if self.role in stems and (self.role != "areas" or "territories" in stems):
            return stems[self.role]
        remedy = "Choose one with --layer" if self.role == "areas" else f"Save the {self.role} by themselves"
        raise InputError(f"More than one {noun} could hold the {self.role}: {listed}. {remedy}.")


@dataclass
class Table:
    """Rows as a source gave them.

    Attributes
    ----------
    frame
        A GeoDataFrame if the source has shapes. The index is what the user calls each row.
    crs
        The CRS that the source states.
    wgs84_by_default
        Whether the format means WGS 84 where it says nothing else, as GeoJSON does.
    notation
        How its text writes numbers.
    typed
        False where all values came as text or cells, so that columns have no type of their own.
    """

    frame: pd.DataFrame
    notices: list[str] = field(default_factory=list)
    crs: object = None
    wgs84_by_default: bool = False
    notation: Notation = field(default_factory=lambda: PLAIN)
    typed: bool = True

    def store(self, column: str, numbers: NDArray[np.float64]) -> None:
        """Keep a column as the numbers that it was read as, unless it has a type of its own."""
        if not self.typed:
            whole = np.all(np.isnan(numbers) | ((numbers == np.round(numbers)) & (np.abs(numbers) < 2**53)))
            self.frame[column] = pd.Series(numbers, self.frame.index, "Int64" if whole else float)


def count_in_file(path: Path, mark: bytes) -> int:
    """About how often `mark` occurs, without loading the file."""
    with path.open("rb") as file:
        return sum(block.count(mark) for block in iter(lambda: file.read(1 << 24), b""))


def to_utf8(data: bytes, encoding: str | None, notices: list[str]) -> bytes:
    """Text in the given encoding, or else in the detected one, as UTF-8 with no byte-order mark."""
    encoding = encoding or detect_encoding(data, notices)
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        raise InputError(f"The text is not {encoding}. Name its encoding with --encoding.") from error


def detect_encoding(data: bytes, notices: list[str], among: Sequence[str] | None = None) -> str:
    """The encoding of text that declares none; any but UTF-8 is reported."""
    encoding = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=sys.maxsize, include_encodings=among
    )["encoding"]
    if encoding is None:
        raise InputError("The file is not text. Save the table as CSV or .xlsx.")
    if encoding.lower() not in ("ascii", "utf-8", "utf-8-sig"):
        notices.append(f"The text was read as {encoding}. If names look garbled, set --encoding.")
    return encoding


def distinct_names(names: Sequence[str], notices: list[str]) -> list[str]:
    """Number the columns that have no name or share one, so that none is picked by accident."""
    counts, distinct = Counter(names), list(names)
    for position, name in enumerate(names):
        if not name.strip() or counts[name] > 1:
            stem = name.strip() or "column"
            distinct[position] = _free_name(stem, {stem, *distinct})
    if renamed := [new for old, new in zip(names, distinct, strict=True) if old != new]:
        listed = first_few(map(repr, renamed), len(renamed))
        notices.append(f"Columns with no name or the same name were renamed to {listed}.")
    return distinct


def with_shapes(frame: pd.DataFrame, shapes: NDArray[np.object_]) -> gpd.GeoDataFrame:
    """`frame` with these shapes as its geometry, under a name that no column has."""
    name = _free_name("geometry", set(frame.columns))
    return gpd.GeoDataFrame(frame.assign(**{name: gpd.array.from_shapely(shapes)}), geometry=name)


def _free_name(name: str, taken: set[str]) -> str:
    numbered = (f"{name}_{number}" for number in count(1))
    return next(new for new in chain([name], numbered) if new not in taken)


def _stem(name: str) -> str:
    return (Path(name).stem if Path(name).suffix[1:].isalpha() else name).strip().casefold()
