"""One PDF: an overview, then a page for each postman."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from geockm.errors import counted, figure
from geockm.geometry import Plane
from geockm.outputs.cartography import captions
from geockm.outputs.cartography.colours import FAULT, INK
from geockm.outputs.cartography.map_layers import POINT, MapLayers, middles
from geockm.outputs.printing.figure_files import save_pages
from geockm.outputs.printing.fonts import Fonts
from geockm.outputs.printing.page_layout import (
    BOTTOM,
    HEIGHT,
    LEFT,
    QUIET,
    RIGHT,
    RULE,
    Column,
    Listing,
    Page,
)
from geockm.outputs.printing.static_map import StaticMap, scale_bar, without_overlaps
from geockm.outputs.saving.safety import check_suffix, check_target

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from geockm.plan_data import PlanData

_TOP = 110
_MAP_HEIGHTS = (300, 560)
_LIST_ROOM = BOTTOM - _TOP - _MAP_HEIGHTS[0]
_NUMBER_SIZE = 6.5
_MOST_FAULTS = 4


def write_handouts(plan: PlanData, path: Path, *, force: bool = False) -> list[str]:
    """Write the handouts, and return the notices."""
    check_suffix(path, "handouts", [".pdf"])
    check_target(path, sources=plan.sources, force=force)
    handouts = _Handouts(plan)
    save_pages(path, handouts.pages())
    return handouts.fonts.notices


class _Handouts:
    def __init__(self, plan: PlanData) -> None:
        self.plan = plan
        self.layers = MapLayers(plan, Plane.fit(plan.territories.geometry).project, every_area=True)
        self.loads = captions.loads(plan)
        self.ids = np.array(captions.texts(plan.ids), dtype=object)
        self.names = np.array(
            [""] * len(self.ids) if plan.names is None else captions.texts(plan.names), dtype=object
        )
        self.demand = plan.demand.to_numpy(float)
        self.counts = set(plan.demand.columns[(self.demand == 1).all(axis=0)])  # not worth a column of ones
        messages = [fault.message for fault in plan.faults]
        demands = [demand.name for demand in self.loads]
        self.fonts = Fonts(
            [captions.title(plan), *self.layers.names, *self.ids, *self.names, *demands, *messages]
        )
        self.static_map = StaticMap(self.layers, self.fonts, paper=True)

    def pages(self) -> Iterator[Figure]:
        for count, page in enumerate(self._unnumbered(), start=1):
            page.write(LEFT, HEIGHT - 32, captions.title(self.plan), 7.5, QUIET)
            page.write(RIGHT, HEIGHT - 32, f"Page {count}", 7.5, QUIET, align=1)
            yield page.figure

    def _unnumbered(self) -> Iterator[Page]:
        yield from self._overview()
        members = pd.Series(self.layers.owner).groupby(self.layers.owner).indices
        for territory in range(self.plan.n_territories):
            yield from self._territory(territory, np.asarray(members[territory]))
        if -1 in members:
            yield from self._list_pages("Without a territory", self._area_listing(np.asarray(members[-1])))

    def _overview(self) -> Iterator[Page]:
        plan, layers = self.plan, self.layers
        page = Page(self.fonts)
        page.write(LEFT, 62, captions.headline(plan), 22, bold=True)
        page.write(RIGHT, 62, captions.verdict(plan), 11, FAULT if plan.faults else QUIET, align=1)
        x = LEFT
        for caption, text in captions.facts(plan).items():
            width = max(8 * self.fonts.width(caption), 10 * self.fonts.width(text, bold=True))
            if x + width <= RIGHT:
                page.write(x, 84, caption, 8, QUIET)
                page.write(x, 97, text, 10, bold=True)
            x += width + 20
        columns = [
            Column("Territory", layers.names),
            Column("Areas", [f"{size:,}" for size in plan.territories["areas"]], 1),
            *(
                Column(name if len(self.loads) > 1 else "Load", [figure(value) for value in load], 1)
                for name, load, _ in self.loads
            ),
        ]
        listing = Listing(columns, self.fonts, _LIST_ROOM)
        ax = self._lay_out(page, [fault.message for fault in plan.faults], listing)
        self.static_map.draw(ax, _window(ax, layers.bounds, 0.05))
        self.static_map.label(ax, np.arange(plan.n_territories), layers.anchors)
        self._finish_map(ax)
        yield page
        yield from self._list_pages("Territories, continued", listing)

    def _territory(self, territory: int, rows: NDArray[np.intp]) -> Iterator[Page]:
        layers = self.layers
        heading = f"Territory {layers.names[territory]}"
        page = Page(self.fonts)
        page.box(LEFT, 44, 20, 20, layers.colours[territory])
        page.write(LEFT + 30, 62, self.fonts.clean(heading, 16), 20, bold=True)
        postmen = self.plan.territories["postmen"].iloc[territory]
        crew = f"{postmen} postmen, " if postmen > 1 else ""
        page.write(RIGHT, 62, crew + counted(len(rows), "area"), 11, QUIET, align=1)
        self._load_bars(page, territory)
        listing = self._area_listing(rows)
        faults = [
            fault.message for fault in self.plan.faults if fault.territory == layers.territories[territory]
        ]
        ax = self._lay_out(page, faults, listing)

        window = _window(ax, shapely.total_bounds([layers.outlines[territory], *layers.areas[rows]]), 0.12)
        self.static_map.draw(ax, window, territory)
        # A neighbour is named within the part of it that shows.
        visible = shapely.clip_by_rect(layers.outlines, *_window(ax, window, -0.03))
        around = np.setdiff1d(
            np.flatnonzero(shapely.area(visible) > 0.004 * shapely.box(*window).area), territory
        )
        self.static_map.label(ax, around, middles(shapely.point_on_surface(visible[around])))
        self._number_areas(page, ax, rows)
        self._finish_map(ax)
        yield page
        yield from self._list_pages(f"{heading}, continued", listing)

    def _load_bars(self, page: Page, territory: int) -> None:
        pitch = (RIGHT - LEFT + 16) / len(self.loads)
        for column, (name, loads, capacities) in enumerate(self.loads):
            x, load, capacity = LEFT + column * pitch, loads[territory], capacities[territory]
            limited = np.isfinite(capacity)
            share = load / ((capacity if limited else loads.max()) or 1)
            text = f"{name if len(self.loads) > 1 else 'Load'} {figure(load)}"
            text += f" of {figure(capacity)} ({share:.0%})" if limited else ""
            page.write(x, 86, self.fonts.clean(text, (pitch - 16) / 10), 10)
            page.box(x, 93, pitch - 16, 5, RULE)
            page.box(x, 93, (pitch - 16) * min(share, 1), 5, FAULT if share > 1 + 1e-9 else INK)

    def _area_listing(self, rows: NDArray[np.intp]) -> Listing:
        names = [Column("Name", list(self.names[rows]))] if any(self.names[rows]) else []
        columns = [
            Column("No.", [str(count + 1) for count in range(len(rows))], 1, QUIET),
            Column("Id", list(self.ids[rows])),
            *names,
            *(
                Column(demand.name, [figure(value) for value in values], 1)
                for demand, values in zip(self.loads, self.demand[rows].T, strict=True)
                if demand.name not in self.counts
            ),
        ]
        return Listing(columns, self.fonts, _LIST_ROOM)

    def _number_areas(self, page: Page, ax: Axes, rows: NDArray[np.intp]) -> None:
        """Write the list's numbers on the map where there is room."""
        shapes = self.layers.areas[rows]
        spots = ax.transData.transform(middles(shapely.point_on_surface(shapes)))
        spots[shapely.get_dimensions(shapes) == POINT, 1] += _NUMBER_SIZE  # above the dot
        sizes = [
            (0.7 * _NUMBER_SIZE * len(str(count + 1)) + 1, _NUMBER_SIZE + 1) for count in range(len(rows))
        ]
        for count in without_overlaps(spots, sizes):
            x, y = spots[count]
            page.write(x, HEIGHT - y + 0.35 * _NUMBER_SIZE, str(count + 1), _NUMBER_SIZE, align=0.5)

    def _lay_out(self, page: Page, faults: list[str], listing: Listing) -> Axes:
        """Print the faults and the list, and return the axes of a map that takes the room they leave."""
        if len(faults) > _MOST_FAULTS:
            faults = [*faults[: _MOST_FAULTS - 1], f"And {len(faults) - _MOST_FAULTS + 1:,} more faults."]
        top = _TOP
        for message in faults:
            page.write(LEFT, top + 6, message, 8, FAULT)
            top += 13
        least, most = _MAP_HEIGHTS
        fits = listing.height <= _LIST_ROOM  # if not, the list takes another page anyway
        bottom = top + (min(max(BOTTOM - top - listing.height, least), most) if fits else most)
        listing.print_on(page, bottom)
        return page.frame(top, bottom)

    def _finish_map(self, ax: Axes) -> None:
        scale_bar(ax)
        if self.plan.areas.crs is not None:
            arrow = {"arrowstyle": "-|>", "color": INK}
            ax.annotate(
                "N", (0.965, 0.98), (0, -28), "axes fraction", "offset points", arrow, ha="center", size=8
            )
        if key := self.static_map.key(ax):
            ax.legend(handles=key, loc="lower right", fontsize=7, edgecolor=RULE, framealpha=1)

    def _list_pages(self, heading: str, listing: Listing) -> Iterator[Page]:
        while listing.remaining:
            page = Page(self.fonts)
            page.write(LEFT, 58, heading, 14, bold=True)
            listing.print_on(page, 70)
            yield page


def _window(ax: Axes, bounds: NDArray[np.float64], margin: float) -> NDArray[np.float64]:
    """The box of the axes' proportions around `bounds`, with a share of its size as a margin on each side."""
    size = np.array(ax.bbox.size)
    half = size * (((bounds[2:] - bounds[:2]) / size).max() or 0.2) * (0.5 + margin)
    middle = (bounds[:2] + bounds[2:]) / 2
    return np.concatenate([middle - half, middle + half])
