"""Numbers as people write them: ``12``, ``3,5``, ``1 234,5`` or ``1,234.5``."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from geockm.errors import InputError
from geockm.inputs.columns import Rows, as_text


def _pattern(decimal: str, group: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{group} '\x{{2019}}]\d{{2,3}})*[{group} '\x{{2019}}]\d{{3}}"
    return rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"


_WITH_POINT, _WITH_COMMA = _pattern(".", ","), _pattern(",", ".")
_AMBIGUOUS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"


def to_amounts(values: pd.Series, decimals: str, rows: Rows) -> NDArray[np.float64]:
    """A demand or a capacity: finite numbers, none below zero, and NaN where the value is blank."""
    amounts = to_numbers(values, decimals, rows)
    if (negative := amounts < 0).any():
        raise InputError(f"{values.name!r} is negative in {rows.count(negative)}. Make it 0 or more.")
    return amounts


def to_numbers(values: pd.Series, decimals: str, rows: Rows) -> NDArray[np.float64]:
    """A column as finite numbers, NaN where it is blank. `decimals` is as in `Table`."""
    numbers, ambiguous, wrong = parse_numbers(values, decimals)
    if wrong.any():
        example = str(values.iloc[wrong.argmax()])[:40]
        raise InputError(
            f"{values.name!r} is not a finite number in {rows.count(wrong)}. The first holds {example!r}. "
            "Type a plain number there, or leave it empty and use --allow-missing."
        )
    if ambiguous.any():
        example = values.iloc[ambiguous.argmax()].strip()
        mark = "comma" if "," in example else "point"
        raise InputError(
            f"{values.name!r} is ambiguous in {rows.count(ambiguous)}. Nothing shows whether the {mark} in "
            f"{example!r} groups thousands or marks decimals. Save the column without thousands "
            "separators, or with another number of decimals than three."
        )
    return numbers


def parse_numbers(
    values: pd.Series, decimals: str
) -> tuple[NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_]]:
    """The numbers in a column, where they are ambiguous, and where a value is no finite number."""
    nowhere = np.zeros(len(values), bool)
    if values.dtype.kind in "iuf":
        numbers = values.to_numpy(float, na_value=np.nan, copy=True)
        return numbers, nowhere, np.isinf(numbers)
    text = as_text(values)
    with suppress(pa.ArrowInvalid):  # most columns need nothing but a cast
        if "." in decimals or not text.str.contains(".", regex=False).any():
            numbers = _cast(text)
            return numbers, nowhere, text.notna().to_numpy() & ~np.isfinite(numbers)

    if (wide := text.notna() & ~text.str.isascii()).any():
        text[wide] = text[wide].str.normalize("NFKC").str.replace("\N{MINUS SIGN}", "-")
    point, comma, unsure = (
        text.str.fullmatch(pattern).to_numpy(copy=True) for pattern in (_WITH_POINT, _WITH_COMMA, _AMBIGUOUS)
    )
    # A workbook's number cells are exact, and say nothing of how its text cells are written.
    exact = (
        ~values.map(lambda cell: isinstance(cell, str)).to_numpy(bool) if values.dtype == object else nowhere
    )
    shown = "." * bool((point & ~comma & ~exact).any()) + "," * bool((comma & ~point).any())
    unsure &= ~exact
    if len(shown) == 1 or (not shown and decimals == ","):
        divides, ambiguous = unsure & (shown in ("", ",")), nowhere
    else:
        divides = unsure & text.str.contains(",").to_numpy()
        ambiguous = unsure & (bool(shown) | np.where(divides, "," not in decimals, "." not in decimals))
    plain = text.mask((comma & ~point) | divides, text.str.replace(".", "").str.replace(",", "."))
    numbers = _cast(plain.str.replace(r"[, '\x{2019}+]", "", regex=True).where(point | comma))
    return numbers, ambiguous, text.notna().to_numpy() & ~np.isfinite(numbers)


def decimal_marks(cells: pd.DataFrame, *, semicolons: bool) -> str:
    """Which mark divides in a table of text, going by its columns of numbers; see `Table`."""
    for _, values in cells.head(200).items():
        text = as_text(values).dropna()
        # Lists such as "1,2" are text too, so without semicolons only coordinates' decimals count.
        telling = text.str.fullmatch(r"-?\d+,\d+" if semicolons else r"-?\d+,\d{4,}")
        if (telling & ~text.str.fullmatch(_AMBIGUOUS)).any() and text.str.fullmatch(_WITH_COMMA).all():
            return ","
    return "" if semicolons else "."


def typed_if_lossless(values: pd.Series) -> pd.Series:
    """A column of text or cells as numbers or dates, where that changes no value. ``007`` stays text."""
    if values.dtype == object:
        whole = pd.api.types.infer_dtype(values) == "integer" and values.dropna().abs().max() < 2**63
        return values.astype("Int64") if whole else values.infer_objects()
    # At most 15 digits, which spreadsheets and browsers keep.
    if values.dtype != "str" or not values.head(50).dropna().str.fullmatch(r"-?[\d.]+").all():
        return values
    filled = values.dropna()
    if len(filled) and filled.str.fullmatch(r"0|-?[1-9]\d{0,14}").all():
        return values.astype("int64[pyarrow]").astype("Int64")
    if len(filled) and filled.str.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?").all():
        numbers = pd.Series(_cast(values), values.index)
        written = numbers.dropna().astype("double[pyarrow]").astype("string[pyarrow]")
        if (filled.str.removesuffix(".0") == written).all() and filled.nunique() == numbers.nunique():
            return numbers
    return values


def _cast(text: pd.Series) -> NDArray[np.float64]:
    return np.array(pa.array(text).cast(pa.float64()), np.float64)
