"""The rows of a sweep: the options of each, and the table of their plans."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from geockm import report
from geockm.errors import InputError, NoPlanError
from geockm.options import Options
from geockm.options.rules import MAIN
from geockm.plan_data import PlanData

FIGURES = [
    "capacity",
    "territories",
    "postmen",
    "lower_bound",
    "min_load",
    "max_load",
    "distance",
    "silhouette",
]
_MOST_ROWS = 1000


def row_options(keywords: Mapping[str, Any]) -> list[tuple[float | None, Options]]:
    """For each value of the one keyword that has several, in its order: the row's capacity and options."""
    capacity = keywords.get("capacity")
    given = capacity if isinstance(capacity, Mapping) else {} if capacity is None else {MAIN: capacity}
    lists = {name: _listed(values) for name, values in given.items()}
    counts = _listed(keywords.get("territories"))
    lengths = [len(values) for values in (*lists.values(), counts)]
    if not 0 < min(lengths) <= max(lengths) <= _MOST_ROWS or sum(length > 1 for length in lengths) > 1:
        raise InputError(
            f"A sweep varies one limit over 1 to {_MOST_ROWS:,} values: give either --capacity 120,150,180 "
            "or --territories 10,12,14, and a single value for any other."
        )
    shown = max(lists, key=lambda name: len(lists[name]), default=None)
    rows = []
    for row in range(max(lengths)):
        capacities = {name: values[row % len(values)] for name, values in lists.items()}
        limits = {"capacity": capacities or None, "territories": counts[row % len(counts)]}
        options = Options.checked({**keywords, **limits})
        rows.append((None if shown is None else options.capacities[str(shown)], options))
    return list({tightness(options): (capacity, options) for capacity, options in rows}.values())


def row_names(keywords: Mapping[str, Any]) -> list[str]:
    """What to call each row's plan, as in ``capacity_150``."""
    rows = row_options(keywords)
    if rows[0][0] is None or len({options.territories for _, options in rows}) > 1:
        return [f"territories_{options.territories}" for _, options in rows]
    return [f"capacity_{capacity:.15g}" for capacity, _ in rows]


def tightness(options: Options) -> tuple[float, ...]:
    """What tells the rows apart. In rising order, each can start from the plan of the one before."""
    return (*options.capacities.values(), options.territories or 0)


def as_table(
    rows: Sequence[tuple[float | None, Options]], plans: Sequence[PlanData | NoPlanError]
) -> pd.DataFrame:
    """A line of figures for each row, with its ``plan`` or else its ``error``."""
    lines = [
        {"capacity": capacity, **report.figures(plan), "plan": plan}
        if isinstance(plan, PlanData)
        else {"capacity": capacity, "territories": options.territories, "error": str(plan)}
        for (capacity, options), plan in zip(rows, plans, strict=True)
    ]
    table = pd.DataFrame(lines, columns=[*FIGURES, "is_minimal", "error", "plan"])
    counts = dict.fromkeys(
        ["territories", "postmen", "lower_bound"], "Int64" if table["error"].any() else "int64"
    )
    table = table.astype(dict.fromkeys(FIGURES, float) | counts | {"error": "str"})
    plan = table["plan"].where(table["plan"].notna(), None)
    return table.assign(is_minimal=table["is_minimal"].eq(True), plan=plan)


def as_dict(table: pd.DataFrame) -> dict[str, Any]:
    """The table in JSON's types, with the whole summary of each plan."""
    lines = zip(report.records(table.drop(columns="plan")), table["plan"], strict=True)
    return {"rows": [line | (report.as_dict(plan) if plan else {"valid": False}) for line, plan in lines]}


def as_text(table: pd.DataFrame) -> str:
    """The table as the command prints it, and under it the reason for each row that has no plan."""
    shown = table[FIGURES].assign(proven=table["is_minimal"].map({True: "yes", False: "no"}))
    if shown["territories"].equals(shown["postmen"]):
        shown = shown.drop(columns="territories")
    errors = [f"Row {row + 1}: {error}" for row, error in table["error"].dropna().items()]
    return "\n\n".join([report.tabulate(shown.dropna(axis="columns", how="all")), *errors])


def _listed(values: object) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
