"""Numbers as people write them: ``12``, ``3,5``, ``1 234,5`` or ``1,234.5``."""

import re
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from geockm.errors import InputError
from geockm.inputs.column_lookup import NUMBER_LIKE, Rows, as_text

type Notation = Mapping[str, bool]
"""Whether the mark in ``1,234`` and in ``1.234`` divides or groups. It is left out where nothing shows."""

PLAIN: Notation = {".": True}
POINT: Notation = {".": True, ",": False}
COMMA: Notation = {",": True, ".": False}

_FLOAT32_DIGITS = 7
_WRITTEN_OUT = 1e-11  # relative error of a number that a shapefile has cut to 15 decimals
_SPACERS = " '\N{RIGHT SINGLE QUOTATION MARK}"
_AMBIGUOUS = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"


def _pattern(decimal: str, group: str) -> str:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}{_SPACERS}][0-9]{{2,3}})*[{group}{_SPACERS}][0-9]{{3}}"
    return rf"[-+]?(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"


_WITH_POINT, _WITH_COMMA = _pattern(".", ","), _pattern(",", ".")


def to_amounts(values: pd.Series, notation: Notation, rows: Rows) -> NDArray[np.float64]:
    """A demand or a capacity: finite numbers, none below zero, and NaN where the value is blank."""
    amounts = to_numbers(values, notation, rows)
    if (negative := amounts < 0).any():
        raise InputError(f"{values.name!r} is negative in {rows.count(negative)}. Make it 0 or more.")
    return _as_meant(amounts)


def are_whole(numbers: NDArray[np.float64]) -> bool:
    """Whether an integer can hold each number that is there."""
    return bool(np.all(np.isnan(numbers) | ((numbers == np.round(numbers)) & (np.abs(numbers) < 2**53))))


@np.errstate(all="ignore")
def _as_meant(amounts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Numbers that were once float32 as the decimals that they stood for, so that ten of 0.1 make 1.

    It goes by value and not by type, since most formats write such a 0.1 out as 0.10000000149.
    """
    single = amounts.astype(np.float32)
    if are_whole(amounts) or not np.allclose(single, amounts, rtol=_WRITTEN_OUT, atol=0, equal_nan=True):
        return amounts
    scale = 10 ** (_FLOAT32_DIGITS - 1 - np.floor(np.log10(amounts)))
    short = np.round(amounts * scale) / scale
    return np.where((scale >= 1) & (short.astype(np.float32) == single), short, amounts)


def to_numbers(values: pd.Series, notation: Notation, rows: Rows) -> NDArray[np.float64]:
    """A column as finite numbers, NaN where it is blank."""
    numbers, ambiguous = parse_numbers(values, notation)
    if (wrong := ~np.isfinite(numbers)).any():
        wrong[wrong] = as_text(values[wrong]).notna()
    if wrong.any():
        raise InputError(
            f"{values.name!r} is not a finite number in {rows.count(wrong)}. "
            f"The first holds {str(values.iloc[wrong.argmax()])[:40]!r}. Type a plain number there."
        )
    if ambiguous.any():
        example = values.iloc[ambiguous.argmax()].strip()
        mark = "comma" if "," in example else "point"
        raise InputError(
            f"{values.name!r} is ambiguous in {rows.count(ambiguous)}. Nothing shows whether the {mark} in "
            f"{example!r} groups thousands or marks decimals. Save the column without thousands "
            "separators, or with more than three decimals."
        )
    return numbers


def parse_numbers(values: pd.Series, notation: Notation) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The numbers in a column, NaN where there is none, and where they are ambiguous.

    The column's other values settle what ``1,234`` means if they can; else the file's `notation` does.
    """
    nowhere = np.zeros(len(values), bool)
    if values.dtype.kind in "iuf":
        return values.to_numpy(float, na_value=np.nan, copy=True), nowhere
    text = as_text(values)
    if notation.get(".") or not text.str.contains(".", regex=False).any():
        with suppress(pa.ArrowInvalid):  # most columns need nothing but a cast
            return _cast(text), nowhere

    if (wide := text.notna() & ~text.str.isascii()).any():
        text[wide] = text[wide].str.normalize("NFKC").str.replace("\N{MINUS SIGN}", "-")
    point, comma = (text.str.fullmatch(pattern).to_numpy() for pattern in (_WITH_POINT, _WITH_COMMA))
    # A workbook's number cells are exact, and say nothing of how its text cells are written.
    typed = values.map(lambda cell: isinstance(cell, str)).to_numpy(bool) if values.dtype == object else True
    shown = [
        marks for marks, only in ((POINT, point & ~comma), (COMMA, comma & ~point)) if (only & typed).any()
    ]
    if shown:
        notation = shown[0] if len(shown) == 1 else {}

    unsure = text.str.fullmatch(_AMBIGUOUS).to_numpy() & typed
    has_comma = text.str.contains(",", regex=False).to_numpy()
    ambiguous = unsure & np.where(has_comma, "," not in notation, "." not in notation)
    by_comma = (comma & ~point) | (
        unsure & np.where(has_comma, bool(notation.get(",")), not notation.get("."))
    )
    text = text.mask(by_comma, text.str.replace(".", "").str.replace(",", "."))
    return _cast(text.str.replace(f"[,{_SPACERS}]", "", regex=True).where(point | comma)), ambiguous


def find_notation(cells: pd.DataFrame, *, semicolons: bool) -> Notation:
    """How a table of text writes its numbers, going by the columns that hold nothing else."""
    # "1,2" may be a list, so it shows a decimal comma only where semicolons part the columns.
    comma = (
        r".*,([0-9]{1,2}|[0-9]{4,})|.*[0-9]{4},[0-9]+|-?0,[0-9]+|.*\..*[.,].*"
        if semicolons
        else r".*,[0-9]{4,}"
    )
    texts = [as_text(cells[column].head(200)).dropna() for column in cells]
    for notation, number, telling in ((COMMA, _WITH_COMMA, comma), (POINT, _WITH_POINT, r".*,.*[.,].*")):
        if any(text.str.fullmatch(number).all() and text.str.fullmatch(telling).any() for text in texts):
            return notation
    return {} if semicolons else PLAIN


def typed_if_lossless(values: pd.Series, notation: Notation) -> pd.Series:
    """A column of text or cells as numbers or dates, where that changes no value. ``007`` stays text."""
    if values.dtype == object:
        whole = pd.api.types.infer_dtype(values) == "integer" and values.dropna().abs().max() < 2**63
        return values.astype("Int64") if whole else values.infer_objects()
    filled = values.dropna()
    if values.dtype != "str" or filled.empty or not re.fullmatch(NUMBER_LIKE, filled.iloc[0]):
        return values
    whole = "-?(0|[1-9][0-9]{0,14})"  # spreadsheets and browsers keep no more digits
    if filled.str.fullmatch(rf"{whole}(\.[0-9]+)?" if notation.get(".") else whole).all():
        numbers = pd.Series(_cast(values), values.index)
        if not filled.str.contains(r"\.|^-0").any():
            return numbers.astype("Int64")
        written = pa.array(numbers.dropna()).cast(pa.string())
        if (pd.array(written, "str") == filled.str.removesuffix(".0").array).all():
            return numbers
    return values


def _cast(text: pd.Series) -> NDArray[np.float64]:
    return np.array(pa.array(text).cast(pa.float64()), np.float64)
