"""One postman's map: the streets by name, the round with its direction, and the list's numbers."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from geockm.address_runs import Run
from geockm.core.problem import Floats
from geockm.geometry.arrays import Index
from geockm.outputs.cartography.colours import INK, ROUND
from geockm.outputs.cartography.map_layers import POLYGON, middles
from geockm.outputs.printing.enlargements import AROUND, NUMBER_SIZE, PACE_M, SMALL, Detail, Window
from geockm.outputs.printing.label_space import LabelSpace
from geockm.outputs.printing.page_layout import HEIGHT, QUIET, Document, frame_width
from geockm.outputs.printing.static_map import StaticMap, scale_bar
from geockm.outputs.printing.street_names import NAME_SIZE, place_street_names

_FRAME = "#a1006b"  # of an enlargement: unlike any border, street or round

_SET_BACK_M = 40  # farther from the street, it is not plain where a door is served

# In points on the paper.
_ASIDE = 1.8  # of the round from the street's middle, so that the way there and the way back both show
_ARROW_EVERY = 42
_ARROW = np.array([4, -3 + 2.7j, -3 - 2.7j])
_FLAG = (30, 12)
_FLAG_STEPS = np.concatenate([AROUND * [1.5, 1] * reach for reach in (15, 24, 36, 50)])


class TerritoryMap:
    """The map of one territory, whose list has these `runs`."""

    def __init__(self, static: StaticMap, territory: int, runs: Sequence[Run]) -> None:
        layers = static.layers
        self._static, self._territory = static, territory
        shapes = layers.areas[np.concatenate([run.rows for run in runs])]
        doors = middles(shapely.point_on_surface(shapes))
        run = np.repeat(np.arange(len(runs)), [len(run.rows) for run in runs])
        located = np.isfinite(doors[:, 0])
        shapes, doors, run = shapes[located], doors[located], run[located]
        self._round, self._trips = _legs(layers.routes[territory], shapes[[0, -1]], len(layers.depots) > 0)
        self._flags = {"Start": doors[0], "End": doors[-1]} if len(self._round) and len(doors) > 1 else {}
        self._drives = np.empty((0, 2, 2))  # from each door that lies far back to where the round serves it
        if len(self._round) and not layers.tiled:
            metres, nearest = KDTree(self._round).query(doors)
            self._drives = np.stack([doors, self._round[nearest]], axis=1)[metres > _SET_BACK_M]
        self._extent = np.concatenate([shapely.total_bounds(shapes).reshape(2, 2), self._round])
        self._detail = Detail(
            *_numbers(doors, run),
            solid=bool(shapely.get_dimensions(shapes[0]) == POLYGON),
            doors=np.unique(doors.round(), axis=0),
            paces=_paces(self._round),
        )

    @property
    def useful_height(self) -> float:
        """The height beyond which a map across the page gains nothing in scale."""
        return self._view(HEIGHT).height_for(self._extent)

    def enlargements(self, height: float) -> list[Window]:
        """The closer views that a map of this `height` needs."""
        return self._detail.enlargements(self._view(height))

    def print_in(self, document: Document, height: float, enlargements: Sequence[Window]) -> None:
        """Print the whole territory, with a frame and a letter for each of its `enlargements`."""
        (ax,), view = document.frames(height), self._view(height)
        space, shown = view.label_space(), np.ones(len(self._detail.spots), bool)
        for letter, closer in zip(ascii_uppercase, enlargements, strict=False):
            west, south, east, north = closer.bounds
            size = east - west, north - south
            ax.add_patch(Rectangle((west, south), *size, fill=False, ec=_FRAME, lw=1.5, zorder=3))
            corners = view.points(np.array([(west, north), (east, north), (west, south), (east, south)]))
            if (corner := space.take_first(corners, 14, 14)) is not None:
                document.stamp(corner + ax.bbox.p0, letter, 10, ("white", _FRAME), bold=True)
            shown &= ~closer.holds(self._detail.spots)
        self._draw(document, ax, view, space, shown)
        key: list[Artist] = [Line2D([], [], color=ROUND, marker=">", ms=4, label="Round")] * bool(self._flags)
        key += [Line2D([], [], color=ROUND, lw=1, ls="--", label="To and from the depot")] * bool(self._trips)
        self._static.furnish(ax, key, self._territory)

    def print_enlargements(self, document: Document, enlargements: Sequence[Window]) -> None:
        """Print the closer views, the small ones in pairs."""
        frames: list[Axes] = []
        for at, view in enumerate(enlargements):
            across = 2 if view.size == SMALL else 1
            frames = frames or document.frames(view.size[1], across, min(across, len(enlargements) - at))
            ax = frames.pop(0)
            corner = ax.bbox.x0 + 12, ax.bbox.y1 - 12
            document.stamp(corner, ascii_uppercase[at], 12, ("white", _FRAME), bold=True)
            self._draw(document, ax, view, view.label_space(), view.holds(self._detail.spots))
            scale_bar(ax)

    def _view(self, height: float) -> Window:
        return Window.around(self._extent, (frame_width(1), height))

    def _draw(self, document: Document, ax: Axes, view: Window, space: LabelSpace, shown: np.ndarray) -> None:
        """Draw a view, and give its room to the numbers that are `shown`, and then to other labels."""
        self._static.draw(ax, view.bounds, self._territory)
        ax.plot(*_with_gaps(self._drives), color=ROUND, lw=0.4, ls=":", zorder=1)
        for trip in self._trips:
            _draw_way(ax, view, trip, "--")
        _draw_way(ax, view, self._round, "-")
        origin, detail, leaders = ax.bbox.p0, self._detail, []
        placed = detail.place_numbers(view, space, shown)
        for at in np.flatnonzero(np.isfinite(placed[:, 0])):
            leaders.append(origin + np.array([view.points(detail.spots[at]), placed[at]]))
            document.stamp(origin + placed[at], detail.numbers[at], NUMBER_SIZE, ("white", INK), bold=True)
        for word, door in self._flags.items():
            spot = view.points(door)
            if (
                view.holds(door[None])
                and (middle := space.take_first(spot + _FLAG_STEPS, *_FLAG)) is not None
            ):
                leaders.append(origin + np.array([spot, middle]))
                document.stamp(origin + middle, word, 8, ("white", ROUND), bold=True)
        # A label hides one end of its leader, and a dot at the other shows the spot.
        ax.add_line(
            Line2D(*_with_gaps(leaders), color=INK, lw=0.6, marker=".", ms=2.5, transform=None, zorder=3)
        )
        for name, middle, angle in place_street_names(self._static, view, space, detail.doors):
            document.stamp(origin + middle, name, NAME_SIZE, (INK, "#ffffffd0"), angle)
        self._name_neighbours(document, ax, view, space)

    def _name_neighbours(self, document: Document, ax: Axes, view: Window, space: LabelSpace) -> None:
        """Name each neighbour within the part of it that shows."""
        layers = self._static.layers
        visible = shapely.clip_by_rect(layers.outlines, *view.bounds)
        large = shapely.area(visible) > 0.01 * shapely.box(*view.bounds).area
        for other in np.setdiff1d(np.flatnonzero(large), self._territory):
            text = document.fonts.clean(f"Territory {layers.names[other]}", 14)
            (middle,) = view.points(middles(shapely.point_on_surface(visible[[other]])))
            if space.take(middle, 8 * (document.fonts.width(text) + 1), 11):
                document.stamp(middle + ax.bbox.p0, text, 8, (QUIET, "white"))


def print_overview(static: StaticMap, ax: Axes) -> None:
    """Fill a frame with the whole plan."""
    static.draw(ax, Window.around(static.layers.bounds.reshape(2, 2), tuple(ax.bbox.size)).bounds)
    static.label(ax)
    static.furnish(ax)


def _numbers(doors: Floats, run: Index) -> tuple[list[str], Floats]:
    """A number at the first door of each `run`. Those that follow each other on one spot share a label."""
    runs, first_door = np.unique(run, return_index=True)
    xy = doors[first_door]
    moves_on = np.flatnonzero(np.hypot(*np.diff(xy, axis=0).T) > 0.5) + 1
    shared = np.split(runs + 1, moves_on)
    return [f"{it[0]}-{it[-1]}" if len(it) > 1 else str(it[0]) for it in shared], xy[np.r_[0, moves_on]]


def _with_gaps(segments: ArrayLike) -> Floats:
    """The x and y of one line that draws all of these segments, and nothing between them."""
    ends = np.reshape(segments, (-1, 2, 2))
    return np.concatenate([ends, np.full_like(ends[:, :1], np.nan)], axis=1).reshape(-1, 2).T


def _paces(xy: Floats) -> Floats:
    if not len(xy):
        return xy
    so_far = np.r_[0, np.hypot(*np.diff(xy, axis=0).T).cumsum()]
    return np.column_stack([np.interp(np.arange(0, so_far[-1], PACE_M), so_far, axis) for axis in xy.T])


def _legs(route: shapely.Geometry | None, ends: np.ndarray, depot: bool) -> tuple[Floats, list[Floats]]:
    """A route's vertices from its first stop to its last, and those of the trips from and to the depot."""
    xy = shapely.get_coordinates(route)
    if not (depot and len(xy)):
        return xy, []
    first, last = (np.hypot(*(xy - end).T) for end in middles(shapely.centroid(ends)))
    start, end = first.argmin(), len(xy) - 1 - last[::-1].argmin()
    return xy[start : end + 1], [xy[: start + 1], xy[end:]]


def _draw_way(ax: Axes, view: Window, xy: Floats, style: str) -> None:
    """Draw a line a little to the right of its course, with arrows."""
    points = view.points(xy) @ [1, 1j] + complex(*ax.bbox.p0)  # as complex numbers, which turn by a product
    points = points[np.abs(np.diff(points, prepend=np.inf)) > 1e-3]
    if len(points) < 2:
        return
    steps = np.diff(points)
    heading = steps / np.abs(steps)
    aside = np.column_stack([points[:-1], points[1:]]) - 1j * _ASIDE * heading[:, None]
    width, every = (1.1, _ARROW_EVERY) if style == "-" else (0.9, 2 * _ARROW_EVERY)
    x, y = aside.real.ravel(), aside.imag.ravel()
    ax.add_line(Line2D(x, y, color=ROUND, lw=width, ls=style, transform=None, zorder=1.5))
    so_far = np.cumsum(np.abs(steps))
    marks = np.arange(min(every, so_far[-1]) / 2, so_far[-1], every)
    step = np.searchsorted(so_far, marks)
    tips = (aside[step, 1] - (so_far[step] - marks) * heading[step])[:, None] + heading[step, None] * _ARROW
    tips = tips[np.abs(tips[:, 0] - complex(*ax.bbox.p0)) < sum(view.size)]
    arrows = PolyCollection(
        list(np.dstack([tips.real, tips.imag])), color=ROUND, lw=0, transform=None, zorder=1.5
    )
    ax.add_collection(arrows, autolim=False)
