"""A comparison as data for programs, and in words for people. The screen and the PDF share the words."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from geockm import report
from geockm.comparison.differences import ComparisonData
from geockm.phrases import aligned, counted, figure

TextColumns = list[tuple[str, list[str]]]
"""Columns of text, each with its heading."""

_SHOWN = 100  # territories on the screen
_LONGEST_LINE = 110
_STYLES: dict[str, tuple[str, Callable[[float], str]]] = {
    "minutes": ("Minutes", "{:,.0f}".format),
    "walk_m": ("km", lambda metres: f"{metres / 1000:,.1f}"),
}


def as_dict(comparison: ComparisonData) -> dict[str, Any]:
    """All that a comparison holds, in JSON's types."""
    areas = comparison.areas
    gained, lost = (areas["id"].map(str).groupby(areas[end], sort=False).agg(list) for end in ("to", "from"))
    return {
        "postmen_before": comparison.old.postmen,
        "postmen_after": comparison.new.postmen,
        "moved_areas": comparison.moved_areas,
        "added_areas": int(areas["from"].isna().sum()),
        "removed_areas": int(areas["to"].isna().sum()),
        "paired_by": comparison.paired_by,
        "totals": report.records(comparison.totals.reset_index()),
        "per_territory": [
            row | {"gained": gained.get(row["territory"], []), "lost": lost.get(row["territory"], [])}
            for row in report.records(comparison.territories)
        ],
        "transfers": report.records(comparison.transfers),
        "notices": list(comparison.notices),
    }


def as_text(comparison: ComparisonData) -> str:
    """The report that the command prints."""
    postmen, changes = postmen_table(comparison), list(changes_by_territory(comparison))
    parts = ["\n".join(opening(comparison)), _aligned(totals_table(comparison)), _aligned(postmen)]
    blocks = ["\n".join([name, *(f"  {line}" for line in lines)]) for name, lines in changes[:_SHOWN]]
    lines = "\n".join(blocks).split("\n")
    parts.append(
        "\n".join(line[: _LONGEST_LINE - 3] + "..." if len(line) > _LONGEST_LINE else line for line in lines)
    )
    if len(comparison.territories) > _SHOWN or max(map(len, lines)) > _LONGEST_LINE:
        parts.append("This is shortened. The whole report is in -o FILE.xlsx or FILE.pdf.")
    return "\n\n".join(filter(None, parts))


def opening(comparison: ComparisonData) -> list[str]:
    """The first lines: the postmen saved, what moves, and how territories were paired."""
    lines = report.change_lines(comparison.new)
    for end, age in (("from", "new"), ("to", "old")):
        if only := int(comparison.areas[end].isna().sum()):
            lines.append(f"Only the {age} plan serves {counted(only, 'area')}.")
    if comparison.paired_by == "overlap":
        lines.append(
            "The names were dealt anew. Territories are paired by largest overlap, and go by the new names."
        )
    return lines


def totals_table(comparison: ComparisonData) -> TextColumns:
    """The totals as text."""
    totals = comparison.totals
    before, after = (totals[end].map(_rounded) for end in ("before", "after"))
    change = [
        "+" * bool(value > 0) + text
        for value, text in zip(after - before, _texts(after - before), strict=True)
    ]
    return [
        ("", list(totals.index)),
        ("Before", _texts(before)),
        ("After", _texts(after)),
        ("Change", change),
    ]


def postmen_table(comparison: ComparisonData) -> TextColumns:
    """Each territory's figures as text."""
    rows = comparison.territories
    names = [_captioned(*row) for row in rows[["territory", "territory_before", "status"]].to_numpy()]
    table = [("Territory", names), ("Gains", _texts(rows["gains"])), ("Loses", _texts(rows["loses"]))]
    for stem in rows.filter(regex="_after$").columns.str.removesuffix("_after"):
        ends = rows[[f"{stem}_before", f"{stem}_after"]]
        title, write = _STYLES.get(stem, (stem.removeprefix("load_").capitalize(), figure))
        if stem != "areas" or (ends != rows[["load_before", "load_after"]].to_numpy()).any(axis=None):
            before, after = (_texts(values, write) for _, values in ends.items())
            table += [(f"{title} before", before), ("after", after)]
    return table


def changes_by_territory(comparison: ComparisonData) -> Iterator[tuple[str, list[str]]]:
    """Each territory that changes, with a line for all that it gains from another or loses to one."""
    lines: dict[object, list[str]] = {name: [] for name in comparison.territories["territory"]}
    for verb, own, other, lacking in (
        ("Gains", "to", "from", "new"),
        ("Loses", "from", "to", "no longer served"),
    ):
        for transfer in comparison.transfers.dropna(subset=own).to_dict("records"):
            partner = f", {lacking}" if pd.isna(transfer[other]) else f" {other} {transfer[other]}"
            lines[transfer[own]].append(
                f"{verb} {counted(transfer['areas'], 'area')}{partner}: {transfer['where']}"
            )
    return ((f"Territory {name}", said) for name, said in lines.items() if said)


def _captioned(name: object, earlier: object, status: str) -> str:
    if status in ("new", "gone"):
        return f"{name} ({status})"
    return str(name) if str(name) == str(earlier) else f"{name} (was {earlier})"


def _rounded(value: float) -> float:
    return round(value, 1 if abs(value) >= 1 else 3)


def _texts(values: pd.Series, write: Callable[[float], str] = figure) -> list[str]:
    return ["-" if pd.isna(value) else write(value + 0.0) for value in values]


def _aligned(table: TextColumns) -> str:
    return aligned(([title, *cells[:_SHOWN]], at == 0) for at, (title, cells) in enumerate(table))
