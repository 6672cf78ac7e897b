"""`cover`, and its plan as users get it."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from geockm import report
from geockm.address_runs import AddressBook
from geockm.api.reading import planner_of
from geockm.core.problem import TOLERANCE
from geockm.errors import InputError
from geockm.options import Source
from geockm.options.rules import listed
from geockm.phrases import counted, first_few
from geockm.pipeline.cover_plan import cover_plan
from geockm.plan import Plan


class Cover(Plan):
    """A plan for one day, without the absent. Their areas are `moved`, and overtime is no fault."""

    @property
    def is_minimal(self) -> bool:
        """False, since the number of postmen is not what a cover is about."""
        return False

    @cached_property
    def stand_ins(self) -> pd.DataFrame:
        """A row for each ``territory`` that takes areas: how many it ``takes``, ``from`` whom and ``where``.

        Each load that has a limit follows, with its ``over``: by how much it exceeds that, or 0.
        """
        moved, book = cast(pd.DataFrame, self.moved), AddressBook(self)
        table = self.territories[self.territories["territory"].isin(moved["after"].astype(self.labels.dtype))]
        pieces = [moved[moved["after"].astype("str") == str(name)] for name in table["territory"]]
        columns = {
            "territory": table["territory"],
            "takes": [len(piece) for piece in pieces],
            "from": [", ".join(piece["before"].astype("str").unique()) for piece in pieces],
        }
        loads = [(f"load{suffix}", f"capacity{suffix}", f"over{suffix}") for suffix in self.load_suffixes]
        for load, limit, over in [*loads, *[("minutes", "day", "over_minutes")] * ("minutes" in table)]:
            columns[load] = table[load]
            if table[limit].notna().any():
                excess = (table[load] - table[limit]).where(table[load] > table[limit] * (1 + TOLERANCE), 0)
                columns |= {limit: table[limit], over: excess}
        where = [book.where(piece.index.to_numpy()) for piece in pieces]
        return pd.DataFrame(columns).assign(where=where).reset_index(drop=True)

    def as_text(self) -> str:
        """Who takes what, and how far over their limit each goes."""
        table, worst = self.stand_ins, self.territories["utilisation"].max() - 1
        lines = [
            f"Covering for {first_few(self.absent, len(self.absent))}: "
            f"{counted(table['takes'].sum(), 'area')} for {counted(len(table), 'postman', 'postmen')}."
        ]
        if not np.isnan(worst):
            over = worst > TOLERANCE
            lines += [f"The worst overtime is {worst:.1%}." if over else "Nobody goes over their limit."]
        shown = table.round({"minutes": 1, "over_minutes": 1}).astype({"territory": "str"})
        faults = [f"Fault: {fault.message}" for fault in self.faults]
        return "\n\n".join([" ".join(lines), report.tabulate(shown), *faults])

    def to_dict(self) -> dict[str, Any]:
        """A plan's figures in JSON's types, with the ``absent`` and their ``stand_ins``."""
        return super().to_dict() | {"absent": self.absent, "stand_ins": report.records(self.stand_ins)}


def cover(areas: Source | Plan, absent: str | int | Iterable[str | int], **keywords: object) -> Cover:
    """Share out absent postmen's rounds for a day, so that the worst overtime is small.

    Parameters
    ----------
    areas
        A plan, or a file or frame with a column of territories.
    absent
        The name of a territory, or several.
    **keywords
        Those of `check`. Columns and limits that the plan remembers need not be repeated.

    Returns
    -------
    Cover
        Everyone else keeps their areas, and a few take a compact piece of an absent round as well.
    """
    if not (names := [str(name) for name in listed(absent)]):
        raise InputError("Say who is away with --absent NAME.")
    return Cover.of(cover_plan(*planner_of(areas, keywords), names, areas))
