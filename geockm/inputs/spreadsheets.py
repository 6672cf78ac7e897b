"""Find the table in a CSV file or a workbook: its header, its rows, and where it ends."""

import csv
import datetime as dt
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

from geockm.errors import InputError, first_few
from geockm.inputs.column_lookup import NUMBER_LIKE, as_text, fold
from geockm.inputs.numbers import Notation, find_notation, parse_numbers
from geockm.inputs.table import Request, Table, count_in_file, distinct_names, to_utf8

_HEAD = 50  # rows searched for the header, and from the end for totals and notes
_SEPARATORS = "\t;,|"
_FORMULA_GUARD = r"^'(\s*[-=+@])"
_NOTE = r"#\s|[*(©`]|\w[\w ]*:(\s|$)"
TOTAL = (
    r"(grand |sub ?)?(totals?|sum|summe|gesamt\w*|insgesamt|totale|totaal|totalt|somme|suma|summa|razem"
    r"|celkem|итого|всего|合計|合计|总计|총계|합계)\b"
)


def read_csv(path: Path, request: Request) -> Table:
    """Read delimited text, keeping every value as text."""
    request.check_size(count_in_file(path, b"\n") - 1)
    notices: list[str] = []
    data = to_utf8(path.read_bytes(), request.reading.encoding, notices)
    head = data[: 1 << 20].splitlines(keepends=True)[:_HEAD]
    with _long_fields():
        tries = [(row, separator) for row in range(len(head)) for separator in _SEPARATORS]
        splits = [
            next(csv.reader([head[row].decode(errors="ignore")], delimiter=mark)) for row, mark in tries
        ]
        found = _find_header(splits, request)
        top, separator = tries[found]
        request.check_size(0, len(splits[found]))
        spaced = len(splits[found]) > 1 and all(cell[:1].strip() == "" for cell in splits[found][1:])
        data = data[sum(map(len, head[:top])) :]
        cells = None if spaced else _regular_cells(data, separator, len(splits[found]))
        if cells is None:
            cells = _irregular_cells(data, separator, top, spaced=spaced)
    cells.index += top + 1
    table = _to_table(cells.mask(cells == ""), request, notices, semicolons=separator == ";")
    if any(fold(name) == "territory" for name in table.frame):  # a saved plan: undo its guard on formulas
        table.frame = table.frame.apply(lambda text: text.str.replace(_FORMULA_GUARD, r"\1", regex=True))
        table.frame.columns = table.frame.columns.str.replace(_FORMULA_GUARD, r"\1", regex=True)
    return table


def read_workbook(path: Path, request: Request) -> Table:
    """Read the sheet that holds the table, keeping each cell's own type."""
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        sheets = {name: _filled_rows(book, name) for name in book.sheet_names}
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    heads = {name: [_names(row) for row in islice(rows.values(), _HEAD)] for name, rows in sheets.items()}
    shown = [name for name in visible if heads[name]]
    likely = [name for name in shown if any(map(request.essentials, heads[name]))]
    name = request.choose(list(heads), likely or shown[:1] or list(heads)[:1], "sheet")
    rows = dict(islice(sheets[name].items(), _find_header(heads[name], request), None))
    request.check_size(len(rows), max(map(len, rows.values())))
    cells = pd.DataFrame([list(map(_plain, row)) for row in rows.values()], list(rows), dtype=object)
    return _to_table(cells, request, [], semicolons=False)


def _filled_rows(book: CalamineWorkbook, name: str) -> dict[int, Sequence[object]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    return {number: row for number, row in enumerate(rows, 1) if row.count(None) < len(row)}


def _plain(cell: object) -> object:
    """A cell as it shows. A workbook stores every number as a float, and an error as a type of its own."""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    if type(cell) is dt.date:  # midnight, in a column that may have other times
        return dt.datetime.combine(cell, dt.time())
    return cell.value if isinstance(cell, CellError) else None if cell == "" else cell


@contextmanager
def _long_fields() -> Iterator[None]:
    """Lift the csv module's limit on a field, which one polygon in WKT can pass."""
    before = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _regular_cells(data: bytes, separator: str, width: int) -> pd.DataFrame | None:
    """Parse text with one full row to a line, which Arrow does ten times as fast; else None."""
    names = [str(position) for position in range(width)]
    with suppress(pa.ArrowInvalid):
        cells = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        lines = data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n") + (data[-1:] not in b"\r\n")
        if cells.num_rows == lines:
            return cells.to_pandas()
    return None


def _irregular_cells(data: bytes, separator: str, top: int, *, spaced: bool) -> pd.DataFrame:
    """Parse text whose rows differ in length or span lines."""
    lines = io.StringIO(data.decode(), newline="").readlines()
    rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=spaced))
    if len(rows) < len(lines):  # a quote that is never closed swallows the rows below it
        number = top
        try:
            for _ in csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True):
                number += 1
        except csv.Error as error:
            raise InputError(f'Row {number + 1} has a quote (") that is not closed. Remove it.') from error
    width = len(rows[0])
    if long := [top + 1 + number for number, row in enumerate(rows) if "".join(row[width:]).strip()]:
        raise InputError(
            f"Row {first_few(long, len(long))} has more values than the header has names. "
            f"Put quotes around values that hold {separator!r}, or name every column."
        )
    return pd.DataFrame([row[:width] for row in rows], dtype="str")


def _names(row: Iterable[object]) -> list[str]:
    return ["" if pd.isna(cell) else str(cell) for cell in row]


def _find_header(rows: Sequence[Sequence[str]], request: Request) -> int:
    """The row that names the essential columns, or else the first that has most words and fewest numbers."""

    def likeness(position: int) -> tuple[bool, bool, int]:
        starts = [cell.strip()[:1] for cell in rows[position]]
        words = sum(start.isalpha() - start.isdigit() for start in starts)
        return bool(request.essentials(rows[position])), len(starts) > 1, words

    if not (filled := [position for position, row in enumerate(rows) if "".join(row).strip()]):
        raise InputError("The file is empty: it has no header and no rows.")
    return max(filled, key=likeness)


def _to_table(cells: pd.DataFrame, request: Request, notices: list[str], *, semicolons: bool) -> Table:
    """Name the columns after the first row; drop what is blank, and any totals and notes at the end."""
    header, body = _names(cells.iloc[0]), cells.iloc[1:]
    filled = pd.DataFrame({column: body[column].astype("str").str.strip() > "" for column in body})
    used = [bool(name.strip()) for name in header] | filled.any().to_numpy()
    body = body.loc[filled.any(axis="columns"), used]
    body.columns = distinct_names([name for name, keep in zip(header, used, strict=True) if keep], notices)

    notation = find_notation(body.iloc[: max(len(body) - 3, 3)], semicolons=semicolons)  # footer aside
    essentials = request.essentials(list(body))
    footer: list[str] = []
    while len(footer) < _HEAD and len(body) > 1 and _ends_in_footer(body, essentials, notation):
        footer.insert(0, f"row {body.index[-1]} ({as_text(body.iloc[-1]).dropna().iloc[0][:30]!r})")
        body = body.iloc[:-1]
    if footer:
        notices.append(f"Totals or notes under the table were left out: {first_few(footer, len(footer))}.")
    return Table(body, notices, notation=notation, typed=False)


def _ends_in_footer(body: pd.DataFrame, essentials: Sequence[str], notation: Notation) -> bool:
    """Whether the last row is a total or a note, and not just a row with values missing."""
    last = as_text(body.iloc[-1]).dropna()
    numbers = last[last.str.fullmatch(NUMBER_LIKE)]
    words = [fold(word) for word in last.drop(numbers.index)]
    labelled = any(re.match(TOTAL, word) for word in words)
    lacking = any(column not in last for column in essentials)
    # A note is one cell of text that stands apart: below an empty row, or below another line of text.
    apart = body.index[-1] - body.index[-2] > 1 or body.iloc[-2].count() == 1
    if lacking and (labelled or re.match(_NOTE, last.iloc[0]) or (apart and len(last) == len(words) == 1)):
        return True
    sums = (_ends_in_sum(body[column], notation) for column in numbers.index)
    if any(re.fullmatch(f"{TOTAL}:?", word) for word in words):
        return any(sums)
    if labelled and essentials:  # "Total Garage" is an area, unless its position too is a sum
        return all(_ends_in_sum(body[column], notation) for column in essentials)
    # With no label, every number must be a sum, and of enough rows to rule out chance.
    enough = (lacking or not words) if len(body) > 5 else (lacking and not words)
    return enough and not numbers.empty and all(sums)


def _ends_in_sum(values: pd.Series, notation: Notation) -> bool:
    numbers = np.nan_to_num(parse_numbers(values, notation)[0])
    return bool(np.count_nonzero(numbers[:-1]) > 1 and np.isclose(numbers[:-1].sum(), numbers[-1], rtol=1e-6))
