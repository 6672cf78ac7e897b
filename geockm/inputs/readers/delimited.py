"""Split CSV and other delimited text into cells."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from geockm.errors import InputError
from geockm.inputs.column_lookup import fold
from geockm.inputs.readers.cells import HEAD, find_start, to_table
from geockm.inputs.readers.file_bytes import count_in_file, to_utf8
from geockm.inputs.table import Request, Table
from geockm.phrases import first_few

_SEPARATORS = "\t;|,"  # the likelier to occur within a value, the later
_FORMULA_GUARD = r"^'(\s*[-=+@])"


def read_csv(path: Path, request: Request) -> Table:
    """Read delimited text, keeping every value as text."""
    request.check_size(count_in_file(path, b"\n") - 1)
    notices: list[str] = []
    data = to_utf8(path.read_bytes(), request.reading.encoding, notices)
    lines = data[: 1 << 20].splitlines(keepends=True)
    with _long_fields():
        heads = {mark: _head(lines, mark) for mark in _SEPARATORS}
        separator = max(heads, key=lambda mark: _fit(list(heads[mark].values()), request))
        top, headed = find_start(list(heads[separator].values()), request)
        line, first = list(heads[separator].items())[top]
        request.check_size(0, len(first))
        spaced = len(first) > 1 and all(cell[:1].strip() == "" for cell in first[1:])
        data = data[sum(map(len, lines[:line])) :]
        cells = None if spaced else _regular_cells(data, separator, len(first))
        if cells is None:
            cells = _irregular_cells(data, separator, top, spaced=spaced)
    cells.index += top + 1
    table = to_table(cells.mask(cells == ""), request, notices, headed=headed, semicolons=separator == ";")
    if any(fold(name) == "territory" for name in table.frame):  # a saved plan: undo its guard on formulas
        table.frame = table.frame.apply(lambda text: text.str.replace(_FORMULA_GUARD, r"\1", regex=True))
        table.frame.columns = table.frame.columns.str.replace(_FORMULA_GUARD, r"\1", regex=True)
    return table


def _head(lines: Sequence[bytes], separator: str) -> dict[int, list[str]]:
    """The first rows, each under the position of the line on which it starts."""
    reader = csv.reader((line.decode(errors="ignore") for line in lines), delimiter=separator)
    rows, start = {}, 0
    for row in islice(reader, HEAD):
        rows[start], start = row, reader.line_num
    return rows


def _fit(rows: Sequence[Sequence[str]], request: Request) -> tuple[int, int]:
    """How well a separator splits: the widest row that could be the header, and how many rows are alike."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    header = max((len(row) for row in rows if request.essentials(row)), default=0)
    return header, max(widths.values(), default=0)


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
