"""One PDF: an overview, then for each postman a map and the list to walk by."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from geockm.address_runs import AddressBook, Rows, Run, members
from geockm.errors import counted, figure
from geockm.geometry import Plane
from geockm.outputs.cartography import captions
from geockm.outputs.cartography.colours import FAULT, INK
from geockm.outputs.cartography.map_layers import MapLayers
from geockm.outputs.printing.fonts import Fonts
from geockm.outputs.printing.listing import Column, Listing
from geockm.outputs.printing.page_layout import (
    BOTTOM,
    GUTTER,
    LEFT,
    QUIET,
    RIGHT,
    RULE,
    frame_width,
    saved_document,
)
from geockm.outputs.printing.static_map import StaticMap
from geockm.outputs.printing.territory_map import TerritoryMap, print_overview

if TYPE_CHECKING:
    from geockm.outputs.printing.page_layout import Document
    from geockm.plan_data import PlanData

_LOWEST_MAP, _USUAL_MAP, _KEY = 340, 520, 18  # in points
_MOST_FAULTS = 4
_DOT = "  ·  "
_LONGEST_NAME = 22  # times the font's size; one name must not decide how long a whole list is


def write_pages(plan: PlanData, path: Path, territories: Sequence[int]) -> list[str]:
    """Print the territories at these positions, or all after an overview, and return the notices."""
    handouts = _Handouts(plan)
    with saved_document(path, handouts.fonts, captions.title(plan)) as document:
        if not territories:
            handouts.print_overview(document)
        for territory in territories or range(plan.n_territories):
            handouts.print_territory(document, territory)
        if not territories:
            handouts.print_unassigned(document)
    return handouts.fonts.notices


class _Handouts:
    def __init__(self, plan: PlanData) -> None:
        self.plan, self.book = plan, AddressBook(plan)
        self.layers = MapLayers(plan, Plane.fit(plan.territories.geometry).project, every_area=True)
        self.members = members(plan)
        self.groups = [""] * plan.n_territories
        if (groups := plan.territory_groups) is not None:
            self.groups = [f"{groups.name} {group}" for group in groups]
        self.origin = np.full(len(plan.areas), "", object)  # of what is new to its territory
        self.origin[self.layers.new] = "new"
        if plan.moved is not None:
            self.origin[plan.moved.index] = [f"from {name}" for name in plan.moved["before"]]
        texts = [
            captions.title(plan),
            *self.layers.names,
            *self.groups,
            *self.layers.street_names,
            *self.origin,
        ]
        texts += [*self.book.texts, *map(str, plan.demand), *(fault.message for fault in plan.faults)]
        self.fonts = Fonts(texts)
        self.static = StaticMap(self.layers, self.fonts, paper=True)

    def print_overview(self, document: Document) -> None:
        plan, table = self.plan, self.plan.territories
        document.begin(captions.headline(plan), captions.verdict(plan))
        facts = captions.facts(plan)
        document.paragraph(_DOT.join(f"{caption}: {text}" for caption, text in facts.items()), 9)
        self._print_faults(document, [fault.message for fault in plan.faults])
        columns = [Column("Territory", [self.fonts.clean(name, _LONGEST_NAME) for name in self.layers.names])]
        if (groups := plan.territory_groups) is not None:
            columns.append(
                Column(str(groups.name), [self.fonts.clean(str(g), _LONGEST_NAME) for g in groups])
            )
        columns.append(Column("Areas", [f"{size:,}" for size in table["areas"]], 1))
        columns += [Column(name, list(map(figure, load, most)), 1) for name, load, most in self._workloads()]
        if "walk_m" in table:
            columns.append(Column("km", [f"{metres / 1000:,.1f}" for metres in table["walk_m"]], 1))
        listing, height = _fitted(document, columns, _USUAL_MAP)
        print_overview(self.static, *document.frames(height))
        document.y += _KEY
        listing.print_in(document)

    def print_territory(self, document: Document, territory: int) -> None:
        plan, name, rows = self.plan, self.layers.names[territory], self.members[territory]
        document.begin(f"Territory {name}", self.groups[territory], self.layers.colours[territory])
        self._print_workloads(document, territory)
        lost = self.static.lost_rows(territory)
        document.paragraph(self._facts(territory, len(lost)), 9, QUIET)
        own = self.layers.territories[territory]
        self._print_faults(document, [fault.message for fault in plan.faults if fault.territory == own])

        runs = self._runs(rows)
        gone, drawn = self._gone(lost), TerritoryMap(self.static, territory, runs)
        columns, useful = self._columns(runs), drawn.useful_height
        listing, height = _fitted(document, columns, useful, 12 * len(gone) + 30 * bool(gone))
        if (closer := drawn.enlargements(height)) and height < 0.8 * min(useful, BOTTOM - document.y):
            # These take a second page anyway, so the map need not be squeezed for the list's sake.
            listing, height = _fitted(document, columns, useful, BOTTOM)
            closer = drawn.enlargements(height)
        drawn.print_in(document, height, closer)
        document.y += _KEY
        listing.print_in(document)
        if gone:
            document.make_room(40)
            document.y += 4
            document.paragraph("Gone from this territory", 10, bold=True)
            for line in gone:
                document.paragraph(line, 8.5)
        drawn.print_enlargements(document, closer)

    def print_unassigned(self, document: Document) -> None:
        if len(rows := self.members[-1]):
            document.begin("Without a territory", counted(len(rows), "area"))
            Listing([Column("Where", list(map(self._text, self.book.by_street(rows))))], self.fonts).print_in(
                document
            )

    def _workloads(self) -> list[captions.Loads]:
        """The day, if it is known, and each demand that has a limit or is more than a count of the areas."""
        table, loads = self.plan.territories, captions.loads(self.plan)
        loads = [each._replace(name="Load") for each in loads] if len(loads) == 1 else loads
        if (day := captions.days(self.plan)) is None:
            return loads
        return [
            day,
            *(it for it in loads if np.isfinite(it.capacity).any() or (it.load != table["areas"]).any()),
        ]

    def _print_workloads(self, document: Document, territory: int) -> None:
        workloads = self._workloads()
        width = frame_width(len(workloads))
        for at, (name, loads, capacities) in enumerate(workloads):
            x, load, capacity = LEFT + at * (width + GUTTER), loads[territory], capacities[territory]
            limited = np.isfinite(capacity)
            share = load / ((capacity if limited else loads.max()) or 1)
            text = figure(load, capacity) + (f" of {figure(capacity, load)} ({share:.0%})" if limited else "")
            document.write(
                x, 82, f"{self.fonts.clean(name, width / 10 - self.fonts.width(text) - 1)} {text}", 10
            )
            over = share > 1 + 1e-9 and not captions.absent(self.plan)
            document.box(x, 88, width, 4, RULE)
            document.box(x, 88, width * min(share, 1), 4, FAULT if over else INK)
        document.y = 94

    def _facts(self, territory: int, lost: int) -> str:
        row = self.plan.territories.iloc[territory]
        facts = [counted(row["areas"], "stop" if "walk_m" in row else "area")]
        facts += [f"{row['postmen']} postmen"] * int(row["postmen"] > 1)
        if "minutes" in row:
            hours, minutes = divmod(round(self._workloads()[0].load[territory]), 60)
            facts.append(f"a day of {hours} h {minutes:02} min")
        if "walk_m" in row:
            facts.append(f"{row['walk_m'] / 1000:,.1f} km on the round")
        if self.plan.depots is not None:
            facts.append(f"{row['depot_m'] / 1000:,.1f} km to and from the depot")
        if gained := np.count_nonzero(self.origin[self.members[territory]]):
            facts.append(f"{gained:,} new")
        facts += [f"{lost:,} gone"] * bool(lost)
        return _DOT.join(facts)

    def _print_faults(self, document: Document, faults: list[str]) -> None:
        for message in faults[:_MOST_FAULTS]:
            document.paragraph(self.fonts.clean(message, 2 * (RIGHT - LEFT) / 9), 8, FAULT)
        if more := len(faults[_MOST_FAULTS:]):
            document.paragraph(f"And {counted(more, 'more fault')}, which 'geockm check' lists.", 8, FAULT)

    def _runs(self, rows: Rows) -> list[Run]:
        """The lines of a list. What is new to the postman never shares one with what is not."""
        walked = self.plan.routes is not None
        rows = rows if walked else rows[np.argsort(self.origin[rows], kind="stable")]
        parts = (np.fromiter(part, int) for _, part in groupby(rows, self.origin.__getitem__))
        return [
            run for part in parts for run in (self.book.in_order if walked else self.book.by_street)(part)
        ]

    def _text(self, run: Run) -> str:
        """A run in words. A name may be cut, but no house number is left out."""
        return run.text.replace(run.name, self.fonts.clean(run.name, _LONGEST_NAME), 1)

    def _columns(self, runs: list[Run]) -> list[Column]:
        plan, firsts = self.plan, [run.rows[0] for run in runs]
        columns = [Column("No.", [str(count + 1) for count in range(len(runs))], 1, bold=True)]
        if plan.id_column is not None and plan.addresses is None and self.book.has_names(firsts):
            columns.append(
                Column("Id", [self.fonts.clean(str(it), _LONGEST_NAME / 2) for it in plan.ids.iloc[firsts]])
            )
        columns.append(Column("Where", list(map(self._text, runs))))
        if len(runs) < sum(len(run.rows) for run in runs):
            columns.append(Column("Doors", [f"{len(run.rows):,}" for run in runs], 1))
        for name, values in plan.demand.items():
            if (demand := values.to_numpy()).min() != 1 or demand.max() != 1:
                heading = self.fonts.clean(str(name), _LONGEST_NAME / 3)
                columns.append(Column(heading, [figure(demand[run.rows].sum()) for run in runs], 1))
        if "minutes" in plan.territories:
            columns.append(
                Column("Min", [f"{minute:.0f}" for minute in plan.areas["minute"].iloc[firsts]], 1)
            )
        if any(self.origin[firsts]):
            columns.append(
                Column(
                    "New", [self.fonts.clean(it, _LONGEST_NAME / 3) for it in self.origin[firsts]], bold=True
                )
            )
        return columns

    def _gone(self, lost: Rows) -> list[str]:
        lines = []
        for taker, rows in pd.Series(lost).groupby(self.layers.owner[lost]):
            runs = self.book.by_street(rows.to_numpy())
            lines.append(f"To {self.layers.names[taker]}: {'; '.join(map(self._text, runs))}")
        return lines


def _fitted(
    document: Document, columns: list[Column], useful: float, after: float = 0
) -> tuple[Listing, float]:
    """A list, and the height of the map above it: less than `useful` if both then share the page."""
    room = BOTTOM - document.y - GUTTER / 2 - _KEY
    listing = Listing(columns, document.fonts, room - after - _LOWEST_MAP, blocks=2)
    if (left := room - after - listing.height) >= _LOWEST_MAP:
        return listing, min(left, max(useful, _USUAL_MAP))
    return listing, min(room, max(useful, _LOWEST_MAP))
