"""Tables for spreadsheets, as CSV or xlsx. Users' text stays text in both, and geometry is WKT."""

import codecs
import datetime as dt
import io
import math
import re
import zipfile
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, csv
lazy from openpyxl import Workbook
lazy from openpyxl.cell import WriteOnlyCell
lazy from openpyxl.utils import get_column_letter

from geockm.errors import OutputError
from geockm.outputs.formats import column_types
from geockm.outputs.saving.fingerprint import MARK
from geockm.phrases import first_few

_FORMULA = r"^\s*[=+@-]"
_SIGNED_NUMBER = r"^\s*[+-]\d*[.,]?\d*([eE][+-]?\d+)?\s*$"

_MOST_ROWS, _MOST_COLUMNS, _MOST_LETTERS, _MOST_DIGITS = 1_048_575, 16_384, 32_767, 15
_MEASURED_ROWS, _WIDEST = 100, 60  # a column is made as wide as its first rows need, up to so many letters
_FIRST_DAY = dt.date(1900, 3, 1)  # spreadsheets disagree on the days before
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_REMEDY = "Write a GeoPackage (.gpkg) or CSV instead."


def write_csv(frame: pd.DataFrame, _layer: str, path: Path, _record: str) -> list[str]:
    """Write one table, and return the notices."""
    table, notices = _flat(frame)
    rows = column_types.to_arrow(table, column_types.is_plain)
    guarded = [_as_text(a) if column_types.is_text(a) else a for a in rows.columns]
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel takes the text for the local code page
        csv.write_csv(pa.table(guarded, names=_as_text(pa.array(rows.column_names)).to_pylist()), file)
    return notices


def check_xlsx(frame: pd.DataFrame) -> None:
    """Refuse a table that a sheet would cut."""
    if len(frame) > _MOST_ROWS or len(frame.columns) > _MOST_COLUMNS:
        raise OutputError(f"A sheet holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns. {_REMEDY}")
    for name, texts in column_types.text_columns(frame):
        sizes = compute.utf8_length(texts).fill_null(0).to_numpy()
        if len(cut := np.flatnonzero(sizes > _MOST_LETTERS)):
            raise OutputError(
                f"A cell holds {_MOST_LETTERS:,} letters, and would cut values of {name!r}, in rows "
                f"{first_few(cut + 1, len(cut))}. {_REMEDY}"
            )


def write_xlsx(frames: Mapping[str, pd.DataFrame], path: Path, record: str | None = None) -> list[str]:
    """Write a sheet for each table, and return the notices."""
    book, notices = Workbook(write_only=True), []
    book.properties.creator, book.properties.description = "geockm", record
    for title, frame in frames.items():
        table, renamed = _flat(frame, _MOST_LETTERS)
        notices += renamed
        check_xlsx(table)
        # A sheet that an error leaves open would print a traceback when it is collected.
        with closing(book.create_sheet(title)) as sheet:
            sheet.freeze_panes = "A2"
            for number, (name, column) in enumerate(table.head(_MEASURED_ROWS).items(), 1):
                letters = max(len(text or "") for text in [name, *column_types.texts(column)])
                sheet.column_dimensions[get_column_letter(number)].width = min(letters + 2, _WIDEST)
            sheet.append([_cell(sheet, name) for name in table.columns])
            for row in zip(*(column_types.values(column) for _, column in table.items()), strict=True):
                sheet.append([_cell(sheet, value) for value in row])
    book.save(content := io.BytesIO())
    with zipfile.ZipFile(content, "a") as archive:
        archive.comment = MARK.encode()
    path.write_bytes(content.getbuffer())
    return notices


def _as_text(array: pa.Array) -> pa.Array:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    is_formula, is_number = (
        compute.match_substring_regex(array, form) for form in (_FORMULA, _SIGNED_NUMBER)
    )
    guarded = compute.utf8_replace_slice(array, 0, 0, "'")
    return compute.if_else(compute.and_not(is_formula, is_number), guarded, array)


def _flat(frame: pd.DataFrame, most_letters: int | None = None) -> tuple[pd.DataFrame, list[str]]:
    """The frame with its shapes as text, and the notices. A long shape goes on in further columns."""
    table, notices = column_types.without_shapes(frame, ignore_case=False)
    if not isinstance(frame, gpd.GeoDataFrame):
        return table, notices
    name = column_types.unused_name(
        "WKT", {re.sub(r"_(crs|part_\d+)$", "", name.lower()) for name in table.columns}
    )
    wkt = pd.Series(
        frame.geometry.to_wkt(rounding_precision=column_types.EVERY_DECIMAL).to_numpy(), dtype="str"
    )
    parts = pd.DataFrame()
    if most_letters:
        # After commas, so that no part ends in a space or reads as a number.
        long = (
            wkt[wkt.str.len() > most_letters].astype(object).str.findall(f".{{1,{most_letters - 1}}}(?:,|$)")
        )
        parts = pd.DataFrame(long.tolist(), long.index)
        wkt.update(parts.pop(0) if len(long) else {})
    crs = "planar" if frame.crs is None else frame.crs.to_string()
    # A CRS without a code is a page of text, which is given once.
    stated = pd.Series(crs, index=table.index if len(crs) < 30 else [0], dtype="str")
    table = table.assign(**{name: wkt, f"{name}_CRS": stated})
    return table.join(parts.rename(columns=lambda part: f"{name}_PART_{part + 1}")), notices


def _cell(sheet: object, value: object) -> object:
    """What to append to `sheet` so that a spreadsheet shows exactly `value`."""
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if value is None or (isinstance(value, int) and abs(value) < 10**_MOST_DIGITS) or _is_plain_time(value):
        return value
    is_number = isinstance(value, float) and math.isfinite(value)
    text = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", column_types.text(value))
    if len(text) > _MOST_LETTERS:  # by its escapes alone, which openpyxl counts
        raise OutputError(f"A cell holds {_MOST_LETTERS:,} letters, and would cut {text[:30]!r}... {_REMEDY}")
    # Left to itself, openpyxl drops a number's last digit and makes a formula of text that starts with "=".
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "n" if is_number else "s"
    return cell


def _is_plain_time(value: object) -> bool:
    """Whether this is a date or time that a spreadsheet has: with no zone, to the millisecond."""
    if isinstance(value, dt.date) and value.toordinal() < _FIRST_DAY.toordinal():
        return False
    if isinstance(value, dt.datetime | dt.time):
        return value.tzinfo is None and not (value.microsecond % 1000 or getattr(value, "nanosecond", 0))
    return isinstance(value, dt.date)
