"""Find columns by the names that users type, read them as keys, and name their rows."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from geockm.errors import InputError
from geockm.phrases import first_few

NUMBER_LIKE = "[-+]?[0-9.,][0-9.,' \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]*([eE][-+]?[0-9]+)?"


def fold(name: object) -> str:
    """A name without what people vary: letter case, spaces and underscores."""
    text = unicodedata.normalize("NFKC", str(name)).casefold()
    return re.sub(r"[\s_\u200b\ufeff]+", " ", text).strip()


def match_column(columns: Iterable[str], name: str) -> str | None:
    """The column that `name` means, if there is one."""
    found = [column for column in columns if fold(column) == fold(name)]
    if name in found:
        return name
    if len(found) > 1:
        raise InputError(f"{name!r} could mean any of the columns {listing(found)}. Rename all but one.")
    return found[0] if found else None


def sole_match(frame: pd.DataFrame, name: str) -> str | None:
    """A column that nobody asked for by name, so that several candidates are no error."""
    found = [column for column in attributes(frame) if fold(column) == fold(name)]
    return name if name in found else found[0] if len(found) == 1 else None


def find_column(frame: pd.DataFrame, name: str) -> str:
    """The column that `name` means, or an error that lists them all."""
    if (column := match_column(attributes(frame), name)) is None:
        raise InputError(f"There is no column {name!r}. The columns are: {listing(attributes(frame))}.")
    return column


def attributes(frame: pd.DataFrame) -> list[str]:
    """The columns that do not hold shapes."""
    return [column for column, dtype in frame.dtypes.items() if dtype.name != "geometry"]


def numeric_columns(frame: pd.DataFrame) -> list[str]:
    """The columns whose first values are mostly numbers, stored as text or not."""
    texts = {column: as_text(frame[column].head(200)).dropna() for column in attributes(frame)}
    return [column for column, text in texts.items() if 2 * text.str.fullmatch(NUMBER_LIKE).sum() > len(text)]


def listing(columns: list[str]) -> str:
    """Column names for a message."""
    return first_few((repr(column)[:60] for column in columns), len(columns), 60) or "none"


def to_keys(values: pd.Series) -> pd.Series:
    """Values as text that compares across files: blanks are NA, stray spaces go, and 3.0 is 3."""
    if values.dtype.kind in "iu":
        exact = "int64[pyarrow]" if values.dtype.kind == "i" else "uint64[pyarrow]"  # also beside nulls
        return values.astype(exact).astype("str")
    text = as_text(values).str.replace("\N{NO-BREAK SPACE}", " ")
    return text.mask(text.str.fullmatch(r"-?[0-9]+\.0"), text.str.removesuffix(".0"))


def to_labels(values: pd.Series) -> pd.Series:
    """Keys that people type, with ``north`` and ``North`` both spelt as most rows spell it."""
    keys = to_keys(values)
    spellings = keys.value_counts().index.to_series()
    usual = spellings.groupby(spellings.str.normalize("NFKC").str.lower()).transform("first")
    return keys if usual.equals(spellings) else keys.map(usual).astype("str")


def natural_order(names: pd.Index) -> NDArray[np.intp]:
    """Positions that sort names as people do, with "Round 2" before "Round 10"."""
    padded = names.str.casefold().str.replace(r"\d+", lambda number: number[0].zfill(20), regex=True)
    return np.asarray(padded.argsort(stable=True))


def as_text(values: pd.Series) -> pd.Series:
    """Values as text with no spaces around it and its accents composed; blanks are NA."""
    text = values.astype("str").str.rstrip("\0").str.strip()  # fixed-width exports pad with NUL
    if (accented := text.notna() & ~text.str.isascii()).any():
        spellings = text[accented].drop_duplicates()  # normalising is slow, and streets repeat
        if not (composed := spellings.str.normalize("NFC")).equals(spellings):
            text[accented] = text[accented].map(composed.set_axis(spellings))
    return text.mask(text == "")


@dataclass(frozen=True)
class Rows:
    """What messages call the rows: their ids, or else their numbers, and their names if any."""

    ids: pd.Series
    numbered: bool
    names: pd.Series | None = None

    def describe(self, positions: ArrayLike) -> str:
        """The first few rows at these positions, as in ``id A7 (Mill Lane), id B2 and 4 more``."""
        listed = np.asarray(positions, np.intp).ravel()
        return first_few((self._label(int(position)) for position in listed), len(listed))

    def count(self, wrong: NDArray[np.bool_]) -> str:
        """How many rows a mask holds, and the first few."""
        return f"{wrong.sum():,} of {len(wrong):,} rows: {self.describe(np.flatnonzero(wrong))}"

    @cached_property
    def _cells(self) -> NDArray[np.object_]:
        """Each row's id and name, outside pandas, which is slow for a check with thousands of faults."""
        names = np.full(len(self.ids), None) if self.names is None else self.names.to_numpy(object)
        return np.column_stack([self.ids.to_numpy(object), names])

    def _label(self, position: int) -> str:
        key, name = self._cells[position]
        label = f"{'row' if self.numbered else 'id'} {key}"
        return f"{label} ({name[:60]})" if isinstance(name, str) else label
