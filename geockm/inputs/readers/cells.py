"""Find the table among the cells of a CSV file or a sheet: its header, its rows, and where it ends."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from geockm.errors import InputError
from geockm.inputs.column_lookup import NUMBER_LIKE, as_text, fold
from geockm.inputs.numbers import Notation, find_notation, parse_numbers
from geockm.inputs.positions import is_place
from geockm.inputs.table import Request, Table, distinct_names
from geockm.phrases import first_few

HEAD = 50
"""Rows searched for the header, and from the end for totals and notes."""

_FEW = 5  # among so few rows, a sum or a mean may be chance
_NOTE = r"#\s|[*(©`]|\w[\w ]*:(\s|$)"
_TOTAL = (
    r"(grand |sub ?)?(totals?|sum|summe|gesamt\w*|insgesamt|totale|totaal|totalt|somme|suma|summa|razem"
    r"|celkem|итого|всего|合計|合计|总计|총계|합계)\b"
)


def is_total(text: str) -> bool:
    """Whether a cell holds just a word for a total."""
    return re.fullmatch(f"{_TOTAL}:?", fold(text)) is not None


def as_words(row: Iterable[object]) -> list[str]:
    """Each cell as text, empty where it is blank."""
    return ["" if pd.isna(cell) else str(cell) for cell in row]


def find_start(rows: Sequence[Sequence[str]], request: Request) -> tuple[int, bool]:
    """The table's first row, and whether that is a header.

    The header names the essential columns. Failing that, it has words above the columns of values.
    """
    cells = [{at: text for at, cell in enumerate(row) if (text := cell.strip())} for row in rows]
    if not (filled := [number for number, row in enumerate(cells) if row]):
        raise InputError("The file is empty: it has no header and no rows.")
    if named := [number for number in filled if request.essentials(rows[number])]:
        return max(
            named, key=lambda number: (len(request.essentials(rows[number])), _words(rows[number]))
        ), True

    # Names of columns may be numbers, such as years, but never places.
    is_value = is_place if any(is_place(cell) for row in rows for cell in row) else _is_number
    counts = Counter(at for row in cells for at, text in row.items() if is_value(text))
    valued = {at for at, count in counts.items() if 2 * count >= max(counts.values())}
    if not valued:
        return max(filled, key=lambda number: len(cells[number])), True
    kinds = [[is_value(row[at]) for at in valued & row.keys()] for row in cells]
    first = next((number for number in filled if kinds[number] and all(kinds[number])), len(rows))
    if worded := [number for number in range(first) if 2 * kinds[number].count(False) > len(valued)]:
        return max(worded, key=lambda number: (len(cells[number]) > 1, _words(rows[number]))), True
    return next(number for number in filled if len(cells[number]) > 1 or any(kinds[number])), False


def _words(row: Sequence[str]) -> int:
    """How many more cells start with a letter than with a digit."""
    return sum(start.isalpha() - start.isdigit() for start in (cell.strip()[:1] for cell in row))


def _is_number(text: str) -> bool:
    return re.fullmatch(NUMBER_LIKE, text) is not None


def to_table(
    cells: pd.DataFrame, request: Request, notices: list[str], *, headed: bool, semicolons: bool
) -> Table:
    """Name the columns; drop what is blank, and any totals and notes at the end."""
    first = as_words(cells.iloc[0])
    header, body = (first, cells.iloc[1:]) if headed else ([""] * len(first), cells)
    filled = pd.DataFrame({column: body[column].astype("str").str.strip() > "" for column in body})
    used = [bool(name.strip()) for name in header] | filled.any().to_numpy()
    body, kept = body.loc[filled.any(axis="columns"), used], np.flatnonzero(used)
    doubts = []
    if headed:
        body.columns = distinct_names([header[at] for at in kept], notices)
    else:
        body.columns = [f"column_{at + 1}" for at in kept]
        shown = first_few((f"column_{at + 1} ({first[at][:30]!r})" for at in kept), len(kept), 30)
        doubts.append(f"The table has no header, so its columns go by number: {shown}.")
        notices.append("The table has no header, so its first row counts like any other.")

    notation = find_notation(body.iloc[: max(len(body) - 3, 3)], semicolons=semicolons)  # footer aside
    essentials = request.essentials(list(body)) or [
        column for column in body if any(map(is_place, as_words(body[column].head(HEAD))))
    ]
    footer: list[str] = []
    while len(footer) < HEAD and len(body) > 1 and _ends_in_footer(body, essentials, notation):
        footer.insert(0, f"row {body.index[-1]} ({as_text(body.iloc[-1]).dropna().iloc[0][:30]!r})")
        body = body.iloc[:-1]
    if footer:
        notices.append(f"Totals or notes under the table were left out: {first_few(footer, len(footer))}.")
    return Table(body, notices, notation=notation, typed=False, doubts=doubts)


def _ends_in_footer(body: pd.DataFrame, essentials: Sequence[str], notation: Notation) -> bool:
    """Whether the last row is a total or a note, and not just a row with values missing."""
    last = as_text(body.iloc[-1]).dropna()
    numbers = last[last.str.fullmatch(NUMBER_LIKE)]
    words = [fold(word) for word in last.drop(numbers.index)]
    labelled = any(re.match(_TOTAL, word) for word in words)
    lacking = any(column not in last for column in essentials)
    # A note is one cell of text that stands apart: below an empty row, or below another line of text.
    apart = body.index[-1] - body.index[-2] > 1 or body.iloc[-2].count() == 1
    if lacking and (labelled or re.match(_NOTE, last.iloc[0]) or (apart and len(last) == len(words) == 1)):
        return True
    sums = (_ends_in_sum(body[column], notation) for column in numbers.index)
    if labelled and essentials:  # "Somme" and "Total Garage" are areas, unless their position is computed
        return all(_ends_in_sum(body[column], notation, or_mean=len(body) > _FEW) for column in essentials)
    if any(map(is_total, words)):
        return any(sums)
    # With no label, every number must be a sum, and of enough rows to rule out chance.
    enough = (lacking or not words) if len(body) > _FEW else (lacking and not words)
    return enough and not numbers.empty and all(sums)


def _ends_in_sum(values: pd.Series, notation: Notation, *, or_mean: bool = False) -> bool:
    numbers = np.nan_to_num(parse_numbers(values, notation)[0])
    above, last = numbers[:-1], numbers[-1]
    is_mean = or_mean and abs(above.mean() - last) < 1e-6 * np.ptp(above)
    return bool(np.count_nonzero(above) > 1 and (is_mean or np.isclose(above.sum(), last, rtol=1e-6)))
