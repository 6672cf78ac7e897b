"""What the list on a handout says: the runs to serve, which of them are new, and what is gone."""

from itertools import groupby

import numpy as np
import pandas as pd

from geockm.address_runs import AddressBook, Run
from geockm.geometry.arrays import Index
from geockm.outputs.cartography.map_layers import MapLayers
from geockm.outputs.printing.fonts import Fonts
from geockm.outputs.printing.listing import LONGEST_NAME, Column
from geockm.phrases import figure

_LONGEST_WORD = 9  # times the font's size: of a demand's name, or of the territory that a run comes from


class RunLists:
    """The lists of one plan's territories.

    Attributes
    ----------
    origin
        For each row that is new to its territory, where it comes from; else blank.
    """

    def __init__(self, layers: MapLayers, book: AddressBook, fonts: Fonts) -> None:
        self._plan, self._layers, self._book, self._fonts = layers.plan, layers, book, fonts
        self._demand = self._plan.demand.loc[:, (self._plan.demand != 1).any()]  # ones would repeat the doors
        self.origin = np.full(len(self._plan.areas), "", object)
        self.origin[layers.new] = "new"
        if (moved := self._plan.moved) is not None:
            self.origin[moved.index] = [f"from {name}" for name in moved["before"]]

    def runs(self, rows: Index) -> list[Run]:
        """The lines of a list. What is new to the postman never shares one with what is not."""
        tell = self._book.in_order
        if self._plan.routes is None:
            tell, rows = self._book.by_street, rows[np.argsort(self.origin[rows], kind="stable")]
        parts = (np.fromiter(part, int) for _, part in groupby(rows, self.origin.__getitem__))
        return [run for part in parts for run in tell(part)]

    def columns(self, runs: list[Run]) -> list[Column]:
        """The list of these runs, without any column that would say nothing."""
        plan, firsts = self._plan, [run.rows[0] for run in runs]
        columns = [Column("No.", [str(count + 1) for count in range(len(runs))], 1, bold=True)]
        doors = any(len(run.rows) > 1 for run in runs)
        known_by_id = plan.id_column is not None and plan.addresses is None
        if known_by_id and not doors and self._book.has_names(firsts):
            columns.append(Column("Id", list(map(str, plan.ids.iloc[firsts]))))
        columns.append(Column("Where", [self._name(run) + run.numbers for run in runs], longest=np.inf))
        if doors:
            columns.append(Column("Doors", [f"{len(run.rows):,}" for run in runs], 1))
        for name, demand in zip(self._demand, self._demand.to_numpy().T, strict=True):
            sums = [figure(demand[run.rows].sum()) for run in runs]
            columns.append(Column(str(name), sums, 1, longest=_LONGEST_WORD))
        if "minutes" in plan.territories and (minutes := plan.areas["minute"].iloc[firsts]).notna().any():
            columns.append(
                Column("Min", ["" if pd.isna(minute) else f"{minute:.0f}" for minute in minutes], 1)
            )
        if any(self.origin[firsts]):
            columns.append(Column("New", list(self.origin[firsts]), bold=True, longest=_LONGEST_WORD))
        return columns

    def gone(self, lost: Index) -> list[str]:
        """A line for each territory that has taken some of the `lost` rows."""
        lines = []
        for taker, rows in pd.Series(lost).groupby(self._layers.owner[lost]):
            runs = self._book.by_street(rows.to_numpy())
            where = "; ".join(run._replace(name=self._name(run)).text for run in runs)
            lines.append(f"To {self._fonts.clean(self._layers.names[taker], LONGEST_NAME)}: {where}")
        return lines

    def _name(self, run: Run) -> str:
        """A name may be cut, though no house number ever is."""
        return self._fonts.clean(run.name, LONGEST_NAME)
