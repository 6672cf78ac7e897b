"""The rows of a sweep: the options of each, and the table of their plans."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import pandas as pd

from geockm import report
from geockm.errors import InputError, NoPlanError
from geockm.options import Options
from geockm.options.rules import MAIN, listed
from geockm.plan_data import PlanData

_FIGURES = ["territories", "postmen", "lower_bound", "min_load", "max_load", "distance", "silhouette"]
_ROUND_FIGURES = ["min_minutes", "max_minutes", "walk_m"]
_LISTS = ("day", "territories", "scale")
_MOST_ROWS = 1000


class Sweep:
    """The options of each row, for keywords of which one has several values.

    Attributes
    ----------
    rows
        In the order asked for.
    swept
        The keyword that varies.
    """

    def __init__(self, keywords: Mapping[str, Any]) -> None:
        capacity = keywords.get("capacity")
        given = capacity if isinstance(capacity, Mapping) else {} if capacity is None else {MAIN: capacity}
        lists = {("capacity", str(name)): listed(values) for name, values in given.items()}
        lists |= {(name, MAIN): listed(keywords[name]) for name in _LISTS if keywords.get(name) is not None}
        lengths = [1, *map(len, lists.values())]
        if not 0 < min(lengths) <= max(lengths) <= _MOST_ROWS or sum(length > 1 for length in lengths) > 1:
            raise InputError(
                f"A sweep varies one limit over 1 to {_MOST_ROWS:,} values: give a list such as --capacity "
                "120,150,180, --territories 10,12,14, --day 240,300 or --scale 1,1.2, and a single value "
                "for any other."
            )
        self.swept, demand = max(lists, key=lambda key: len(lists[key]), default=("scale", MAIN))
        self._demand = demand if self.swept == "capacity" else str(next(iter(given), MAIN))
        self._limits = [
            "capacity",
            *(name for name in _LISTS if (name, MAIN) in lists and name not in _FIGURES),
        ]

        def options(values: tuple[Any, ...]) -> Options:
            row = dict(zip(lists, values, strict=True))
            capacities = {demand: row.pop((name, demand)) for name, demand in lists if name == "capacity"}
            others = {name: value for (name, _), value in row.items()}
            return Options.checked({**keywords, **others, "capacity": capacities or None})

        self.rows = list({_tightness(row): row for row in map(options, product(*lists.values()))}.values())

    @property
    def tightest_first(self) -> list[Options]:
        """The rows in the order in which each can start from the plan of the one before."""
        return sorted(self.rows, key=_tightness)

    @property
    def names(self) -> list[str]:
        """What to call each row's plan, as in ``capacity_150``."""
        return [f"{self.swept}_{self._value(row, self.swept):.15g}" for row in self.rows]

    def table(self, plans: Sequence[PlanData | NoPlanError]) -> pd.DataFrame:
        """Each row's figures, with its ``plan`` or ``error``, from the plans of `tightest_first`."""
        found = dict(zip(map(_tightness, self.tightest_first), plans, strict=True))

        def line(row: Options) -> dict[str, object]:
            limits = {name: self._value(row, name) for name in (*self._limits, "territories")}
            plan = found[_tightness(row)]
            return limits | (
                report.figures(plan) | {"plan": plan} if isinstance(plan, PlanData) else {"error": str(plan)}
            )

        figures = [*self._limits, *_FIGURES, *(_ROUND_FIGURES if self.rows[0].streets is not None else [])]
        table = pd.DataFrame(map(line, self.rows), columns=[*figures, "is_minimal", "error", "plan"])
        counts = dict.fromkeys(
            ["territories", "postmen", "lower_bound"], "Int64" if table["error"].any() else "int64"
        )
        table = table.astype(dict.fromkeys(figures, float) | counts | {"error": "str"})
        plan = table["plan"].where(table["plan"].notna(), None)
        table = table.assign(is_minimal=table["is_minimal"].eq(True), plan=plan)
        table.attrs["swept"] = self.swept
        return table

    def _value(self, row: Options, name: str) -> float | None:
        return row.capacities.get(self._demand) if name == "capacity" else getattr(row, name)


def _tightness(options: Options) -> tuple[float, ...]:
    return (*options.capacities.values(), options.territories or 0, options.day or 0, -options.scale)


def as_dict(table: pd.DataFrame) -> dict[str, Any]:
    """The table in JSON's types, with the whole summary of each plan."""
    lines = zip(report.records(table.drop(columns="plan")), table["plan"], strict=True)
    return {"rows": [line | (report.as_dict(plan) if plan else {"valid": False}) for line, plan in lines]}


def as_text(table: pd.DataFrame) -> str:
    """The table as the command prints it, and under it the reason for each row that has no plan."""
    shown = table.drop(columns=["is_minimal", "error", "plan"]).assign(
        proven=table["is_minimal"].map({True: "yes", False: "no"})
    )
    if shown["territories"].equals(shown["postmen"]):
        shown = shown.drop(columns="territories")
    errors = [f"Row {row + 1}: {error}" for row, error in table["error"].dropna().items()]
    return "\n\n".join([report.tabulate(shown.dropna(axis="columns", how="all")), *errors])
