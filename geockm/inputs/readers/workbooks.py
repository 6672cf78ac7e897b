"""Find the sheet that holds the table in a workbook."""

import datetime as dt
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import pandas as pd
from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from geockm.errors import InputError
from geockm.inputs.column_lookup import listing
from geockm.inputs.positions import is_place
from geockm.inputs.readers.cells import HEAD, as_words, find_start, to_table
from geockm.inputs.table import Request, Table


def read_workbook(path: Path, request: Request) -> Table:
    """Read the sheet that holds the table, keeping each cell's own type."""
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = {name: _filled_rows(book, name) for name in book.sheet_names}
            visible = [
                sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
            ]
    except PasswordError as error:
        raise InputError("The workbook has a password. Save it without one.") from error
    heads = {
        name: [as_words(map(_plain, row)) for row in islice(rows.values(), HEAD)]
        for name, rows in sheets.items()
    }
    shown = [name for name in visible if heads[name]]
    likely = [name for name in shown if any(map(request.essentials, heads[name]))]
    likely = likely or [name for name in shown if any(is_place(cell) for row in heads[name] for cell in row)]
    name = request.choose(list(heads), likely or shown[:1] or list(heads)[:1], "sheet")
    top, headed = find_start(heads[name], request)
    rows = dict(islice(sheets[name].items(), top, None))
    request.check_size(len(rows), max(map(len, rows.values())))
    cells = pd.DataFrame([list(map(_plain, row)) for row in rows.values()], list(rows), dtype=object)
    table = to_table(cells, request, [], headed=headed, semicolons=False)
    if len(shown) > 1 and not likely and request.reading.layer is None:
        headers = {sheet: heads[sheet][find_start(heads[sheet], request)[0]] for sheet in shown}
        listed = "; ".join(
            f"{sheet!r} with {listing(list(filter(None, row)))}" for sheet, row in headers.items()
        )
        table.doubts.append(f"The sheets are: {listed}. {request.choosing}; the first was tried.")
    return table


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
