"""One PDF: an overview, then for each postman a map and the list to walk by."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from geockm.address_runs import AddressBook, members
from geockm.core.problem import TOLERANCE
from geockm.geometry import Plane
from geockm.outputs.cartography import captions
from geockm.outputs.cartography.colours import FAULT, INK
from geockm.outputs.cartography.map_layers import MapLayers
from geockm.outputs.printing.enlargements import height_of
from geockm.outputs.printing.fonts import Fonts
from geockm.outputs.printing.listing import Column, Listing
from geockm.outputs.printing.page_layout import (
    BOTTOM,
    GUTTER,
    LEFT,
    PAGE,
    QUIET,
    RULE,
    Document,
    frame_width,
    saved_document,
)
from geockm.outputs.printing.run_lists import RunLists
from geockm.outputs.printing.static_map import StaticMap
from geockm.outputs.printing.territory_map import TerritoryMap, print_overview
from geockm.phrases import counted, figure
from geockm.plan_data import PlanData

_LOWEST_MAP, _LOW_MAP, _USUAL_MAP, _KEY = 280, 340, 520, 18  # in points
_GONE_HEADING, _GONE_SIZE = 20, 8.5
_MOST_FAULTS = 4
_DOT = "  ·  "
_LONGEST_FAULT = 115  # times the font's size: two lines
_SQUEEZED = 0.8  # a map with less than this share of the height that it could use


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
        self.plan, self.members, self.workloads = plan, members(plan), _workloads(plan)
        self.layers = layers = MapLayers(plan, Plane.fit(plan.territories.geometry).project, every_area=True)
        groups, book = plan.territory_groups, AddressBook(plan)
        self.groups = [] if groups is None else [f"{groups.name} {group}" for group in groups]
        texts = [*layers.names, *layers.street_names, *self.groups, *book.texts, *plan.ids, *plan.demand]
        texts += [captions.title(plan), captions.verdict(plan), *(fault.message for fault in plan.faults)]
        self.fonts = Fonts(map(str, [*texts, *([] if plan.moved is None else plan.moved["before"])]))
        self.static = StaticMap(layers, self.fonts, paper=True)
        self.lists = RunLists(layers, book, self.fonts)

    def print_overview(self, document: Document) -> None:
        plan, table = self.plan, self.plan.territories
        document.begin(captions.crew(plan), captions.verdict(plan))
        facts = captions.facts(plan)
        document.paragraph(_DOT.join(f"{caption}: {text}" for caption, text in facts.items()), 9)
        self._print_faults(document, [fault.message for fault in plan.faults])
        columns = [Column("Territory", self.layers.names)]
        if (groups := plan.territory_groups) is not None:
            columns.append(Column(str(groups.name), list(map(str, groups))))
        columns.append(Column("Areas", [f"{size:,}" for size in table["areas"]], 1))
        columns += [
            Column(name, list(map(figure, load, most, strict=True)), 1) for name, load, most in self.workloads
        ]
        if "walk_m" in table:
            columns.append(Column("km", [f"{metres / 1000:,.1f}" for metres in table["walk_m"]], 1))
        listing, height = _fitted(document, columns, _USUAL_MAP)
        print_overview(self.static, *document.frames(height))
        document.y += _KEY
        listing.print_in(document)

    def print_territory(self, document: Document, territory: int) -> None:
        plan, name, rows = self.plan, self.layers.names[territory], self.members[territory]
        aside = self.groups[territory : territory + 1]
        aside += [captions.verdict(plan)] if plan.absent else []
        document.begin(f"Territory {name}", ", ".join(aside), self.layers.colours[territory])
        self._print_workloads(document, territory)
        lost = self.static.lost_rows(territory)
        document.paragraph(self._facts(territory, len(lost)), 9, QUIET)
        own = self.layers.territories[territory]
        self._print_faults(document, [fault.message for fault in plan.faults if fault.territory == own])

        runs = self.lists.runs(rows)
        gone, drawn = self.lists.gone(lost), TerritoryMap(self.static, territory, runs)
        columns, useful = self.lists.columns(runs), drawn.useful_height
        after = sum(document.height_of(line, _GONE_SIZE) for line in gone) + _GONE_HEADING * bool(gone)
        listing, height = _fitted(document, columns, useful, after)
        if closer := drawn.enlargements(height):
            # These take a second page anyway, so the map need not be squeezed, and the list may join them.
            if height < _SQUEEZED * (tallest := _tallest(document, useful)):
                height, closer = tallest, drawn.enlargements(tallest)
            if listing.height + after > _room(document) - height:
                rooms = PAGE - after - height_of(closer), PAGE - after
                listing = Listing(columns, self.fonts, rooms, blocks=2)
        drawn.print_in(document, height, closer)
        document.y += _KEY
        listing.print_in(document)
        if gone:
            document.make_room(_GONE_HEADING + _GONE_SIZE)
            document.y += 4
            document.paragraph("Gone from this territory", 10, bold=True)
            for line in gone:
                document.paragraph(line, _GONE_SIZE)
        drawn.print_enlargements(document, closer)

    def print_unassigned(self, document: Document) -> None:
        if len(rows := self.members[-1]):
            document.begin("Without a territory", counted(len(rows), "area"))
            Listing(self.lists.columns(self.lists.runs(rows)), self.fonts).print_in(document)

    def _print_workloads(self, document: Document, territory: int) -> None:
        width = frame_width(len(self.workloads))
        for at, (name, loads, capacities) in enumerate(self.workloads):
            x, load, capacity = LEFT + at * (width + GUTTER), loads[territory], capacities[territory]
            limited = np.isfinite(capacity)
            share = load / ((capacity if limited else loads.max()) or 1)
            text = figure(load, capacity) + (f" of {figure(capacity, load)} ({share:.0%})" if limited else "")
            room = width / 10 - self.fonts.width(text) - 1
            document.write(x, 82, f"{self.fonts.clean(name, room)} {text}", 10)
            over = share > 1 + TOLERANCE and not self.plan.absent
            document.box(x, 88, width, 4, RULE)
            document.box(x, 88, width * min(share, 1), 4, FAULT if over else INK)
        document.y = 94

    def _facts(self, territory: int, lost: int) -> str:
        row = self.plan.territories.iloc[territory]
        facts = [counted(row["areas"], "stop" if "walk_m" in row else "area")]
        facts += [f"{row['postmen']} postmen"] * int(row["postmen"] > 1)
        if "minutes" in row:
            hours, minutes = divmod(round(self.workloads[0].load[territory]), 60)
            facts.append(f"a day of {hours} h {minutes:02} min")
        if "walk_m" in row:
            facts.append(f"{row['walk_m'] / 1000:,.1f} km on the round")
        if self.plan.depots is not None:
            facts.append(f"{row['depot_m'] / 1000:,.1f} km to and from the depot")
        if gained := np.count_nonzero(self.lists.origin[self.members[territory]]):
            facts.append(f"{gained:,} new")
        facts += [f"{lost:,} gone"] * bool(lost)
        return _DOT.join(facts)

    def _print_faults(self, document: Document, faults: list[str]) -> None:
        for message in faults[:_MOST_FAULTS]:
            document.paragraph(self.fonts.clean(message, _LONGEST_FAULT), 8, FAULT)
        if more := len(faults[_MOST_FAULTS:]):
            document.paragraph(f"And {counted(more, 'more fault')}, which 'geockm check' lists.", 8, FAULT)


def _workloads(plan: PlanData) -> list[captions.Loads]:
    """The day, if it is known, and each demand that has a limit or is more than a count of the areas."""
    loads, areas = captions.loads(plan), plan.territories["areas"]
    loads = [each._replace(name="Load") for each in loads] if len(loads) == 1 else loads
    if (day := captions.days(plan)) is None:
        return loads
    return [day, *(each for each in loads if np.isfinite(each.capacity).any() or (each.load != areas).any())]


def _fitted(
    document: Document, columns: list[Column], useful: float, after: float = 0
) -> tuple[Listing, float]:
    """A list, and the height of the map above it: less than `useful` if both then share the page."""
    room = _room(document) - after
    rooms = room - _LOW_MAP, room - _LOWEST_MAP, PAGE - after
    listing = Listing(columns, document.fonts, rooms, blocks=2)
    if (left := room - listing.height) >= _LOWEST_MAP:
        return listing, min(left, max(useful, _USUAL_MAP))
    return listing, _tallest(document, useful)


def _tallest(document: Document, useful: float) -> float:
    return min(_room(document), max(useful, _LOW_MAP))


def _room(document: Document) -> float:
    """What is left of the page for a map and its list."""
    return BOTTOM - document.y - GUTTER / 2 - _KEY
