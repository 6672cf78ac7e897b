"""What every reader is asked for and returns, and the limits that they share."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geockm.errors import InputError
from geockm.inputs.column_lookup import Rows, fold
from geockm.inputs.numbers import PLAIN, Notation, are_whole
from geockm.options import Reading
from geockm.phrases import first_few

MAX_AREAS = 10_000_000
MAX_GROUPED_AREAS = 100_000_000
MAX_COLUMNS = 2_000  # SQLite's limit, and so a GeoPackage's

_PLAN_LAYERS = {"areas", "routes", "streets", "barriers", "depots"}  # besides its territories
# Words in the name of a layer or file that show what it holds, as in Geofabrik's and OSMnx's downloads.
_ROLE_WORDS = {"streets": "streets|roads|edges|lines", "barriers": "barriers", "depot": "depots?"}


@dataclass(frozen=True)
class Request:
    """What to look for in a file.

    Attributes
    ----------
    essentials
        Given column names, those that every real row fills, or none if they are not there. A row
        or a sheet that has them is the header or the sheet wanted.
    role
        ``areas``, ``streets``, ``barriers``, ``depot``, ``roster`` or ``volumes``.
    """

    essentials: Callable[[Sequence[str]], Sequence[str]]
    role: str
    reading: Reading = field(default_factory=Reading)
    max_rows: int = MAX_AREAS

    def check_size(self, rows: int, columns: int = 0) -> None:
        """Refuse a table past the limits."""
        if rows > self.max_rows:
            by = f", or plan office by office with --by, which takes up to {MAX_GROUPED_AREAS:,} areas"
            raise InputError(
                f"There are {rows:,} rows, and the limit is {self.max_rows:,}. Split the file"
                f"{by if self.role == 'areas' and self.max_rows < MAX_GROUPED_AREAS else ''}."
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
            raise InputError(f"No single {noun} is called {asked!r}. {self.choosing}: {listed}.")
        if len(likely) == 1:
            return likely[0]
        stems = {_stem(name): name for name in likely}
        is_plan = "territories" in stems or stems.keys() <= _PLAN_LAYERS
        if self.role in stems and (self.role != "areas" or is_plan):
            return stems[self.role]
        words = _ROLE_WORDS.get(self.role)
        if words and len(named := [name for name in likely if re.search(rf"\b({words})\b", fold(name))]) == 1:
            return named[0]
        raise InputError(f"More than one {noun} could hold the {self.role}: {listed}. {self.choosing}.")

    @property
    def choosing(self) -> str:
        """How the user settles which layer, sheet or file is meant."""
        flag = {"areas": "--layer", "volumes": "--volumes-layer"}.get(self.role)
        return f"Choose one with {flag}" if flag else f"Save the {self.role} in a separate file"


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
    doubts
        What the reader had to assume, which any error about the table should mention.
    misread
        Columns of numbers in which GDAL made up a value, each with the text that stood there.
    """

    frame: pd.DataFrame
    notices: list[str] = field(default_factory=list)
    crs: object = None
    wgs84_by_default: bool = False
    notation: Notation = field(default_factory=lambda: PLAIN)
    typed: bool = True
    doubts: list[str] = field(default_factory=list)
    misread: dict[str, str] = field(default_factory=dict)

    def rows(self, names: pd.Series | None = None) -> Rows:
        """The rows by their numbers."""
        index = self.frame.index
        plain = index.is_unique and index.nlevels == 1
        return Rows(pd.Series(index if plain else range(1, len(index) + 1), name="row"), True, names)

    def store(self, column: str, numbers: NDArray[np.float64]) -> None:
        """Keep a column as the numbers that it was read as, unless it has a type of its own."""
        if not self.typed:
            self.frame[column] = pd.array(numbers, "Int64") if are_whole(numbers) else numbers

    def tolerate(self, fault: str, remedy: str, outcome: str, *, allowed: bool) -> None:
        """Refuse a fault, or with ``--allow-missing`` note it and its outcome."""
        if not allowed:
            raise InputError(f"{fault} {remedy} with --allow-missing.")
        self.notices.append(f"{fault} {outcome}")

    @contextmanager
    def explaining(self, opening: str = "") -> Iterator[None]:
        """Put the `opening` and the doubts before any error about this table."""
        try:
            yield
        except InputError as error:
            raise InputError(opening + " ".join([*self.doubts, str(error)])) from error


def distinct_names(names: Sequence[str], notices: list[str]) -> list[str]:
    """Number the columns that have no name or share one, so that none is picked by accident."""
    counts, distinct = Counter(names), list(names)
    for position, name in enumerate(names):
        if not name.strip() or counts[name] > 1:
            stem = name.strip() or "column"
            distinct[position] = free_name(stem, {stem, *distinct})
    if renamed := [new for old, new in zip(names, distinct, strict=True) if old != new]:
        listed = first_few(map(repr, renamed), len(renamed))
        notices.append(f"Columns with no name or the same name were renamed to {listed}.")
    return distinct


def with_shapes(frame: pd.DataFrame, shapes: NDArray[np.object_]) -> gpd.GeoDataFrame:
    """`frame` with these shapes as its geometry, under a name that no column has."""
    name = free_name("geometry", set(frame.columns))
    return gpd.GeoDataFrame(frame.assign(**{name: gpd.array.from_shapely(shapes)}), geometry=name)


def free_name(name: str, taken: set[str]) -> str:
    """`name`, with a number after it if it is taken."""
    numbered = (f"{name}_{number}" for number in count(1))
    return next(new for new in chain([name], numbered) if new not in taken)


def _stem(name: str) -> str:
    return (Path(name).stem if Path(name).suffix[1:].isalpha() else name).strip().casefold()
