"""A plan's map on matplotlib axes, for the stills and the handouts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import geopandas as gpd
import numpy as np
import shapely
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar  # type: ignore[import-untyped] # ships no types
from numpy.typing import NDArray

from geockm.outputs.cartography.colours import BARRIER, FAULT, INK, STREET, UNASSIGNED, mix
from geockm.outputs.cartography.longitudes import Shapes
from geockm.outputs.cartography.map_layers import LINE, POLYGON, MapLayers, simplified

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

    from geockm.outputs.printing.fonts import Fonts

_OTHERS = "#c7ccd0"
_LABEL_SIZE = 8.0
_MOST_LABELS = 200
_FINEST = 1 / 1800  # of a page's width: a tenth of a millimetre
_HATCH = "/////"
_LAYER = {"zorder": 1, "joinstyle": "round", "autolim": False}  # layers lie in the order of drawing


class StaticMap:
    """Draws any part of a map. On `paper`, where nobody zooms, detail too fine to print is left out."""

    def __init__(self, layers: MapLayers, fonts: Fonts, *, paper: bool = False) -> None:
        self._paper = paper
        self.layers = layers
        self.fonts = fonts
        self._areas = shapely.STRtree(layers.areas)
        self._outlines = shapely.STRtree(layers.outlines)
        self._streets = shapely.STRtree(layers.streets)
        self._barriers = shapely.STRtree(layers.barriers)

    def draw(self, ax: Axes, bounds: NDArray[np.float64], focus: int | None = None) -> None:
        """Draw `bounds`. With a `focus`, all other territories are grey."""
        layers = self.layers
        ax.set(xlim=bounds[[0, 2]], ylim=bounds[[1, 3]])
        ax.apply_aspect()
        territories, outlines = self._within(self._outlines, bounds)
        areas, shapes = self._within(self._areas, bounds)
        rows = layers.rows[areas]
        owner = layers.owner[rows]
        colours = np.array([*layers.colours, UNASSIGNED])  # an owner of -1 takes the last
        if focus is not None:
            colours = np.where(np.arange(len(colours)) == focus, colours, _OTHERS)
        fills = _tint(colours[owner], 1 if focus is None else 0.75)

        # Dots and lines are as heavy as the room between them allows, in points.
        side = np.sqrt(ax.bbox.width * ax.bbox.height) * 72 / ax.figure.dpi
        spacing = side / np.sqrt(len(areas) or 1)
        dot = float(np.clip(spacing / 4, 1.2, 6))
        border = float(np.clip(side / np.sqrt(len(territories) or 1) / 100, 0.3, 1.1))

        # Tiles show through their territory's fill; any other area needs a fill of its own.
        tile = layers.tiled & (owner >= 0) & (shapely.get_dimensions(shapes) == POLYGON)
        _add(ax, outlines, _tint(colours[territories], 0.6 if layers.tiled else 0.17))
        faint = tile & (owner != focus) & (spacing > 4)
        _add(ax, shapes[faint], edge="white", width=float(np.clip(spacing / 50, 0.2, 0.8)))
        _add(ax, shapes[tile & (owner == focus)], edge=INK, width=0.4)
        _add(ax, self._within(self._streets, bounds)[1], edge=STREET, width=dot / 6)
        _add(ax, outlines, edge=INK, width=border if layers.tiled else border / 2)
        _add(ax, shapes[~tile], fills[~tile], edge=INK, width=0.25 * (spacing > 6), dot=dot)
        _add(ax, self._within(self._barriers, bounds)[1], edge=BARRIER, width=1.5)
        _add(ax, layers.crossings, edge=INK, width=1.5, line=":")
        for marked, ink in ((layers.moved, INK), (layers.flagged, FAULT)):
            _add(ax, shapes[np.isin(rows, marked)], edge=ink, width=0.9, dot=dot + 2, hatch=_HATCH)
        _add(ax, outlines[np.isin(territories, layers.faulty)], edge=FAULT, width=1.8)
        _add(ax, outlines[territories == focus], edge=INK, width=1.8)

    def _within(self, tree: shapely.STRtree, bounds: NDArray[np.float64]) -> tuple[NDArray[np.int64], Shapes]:
        """The positions and the shapes of what reaches into `bounds`."""
        found = np.sort(tree.query(shapely.box(*bounds)))
        shapes = tree.geometries[found]
        return found, simplified(shapes, (bounds[2] - bounds[0]) * _FINEST) if self._paper else shapes

    def label(self, ax: Axes, territories: NDArray[np.intp], anchors: NDArray[np.float64]) -> None:
        """Name as many of `territories` as fit, the faulty and the largest first."""
        layers = self.layers
        spots = ax.transData.transform(anchors) * 72 / ax.figure.dpi
        corners = ax.transData.transform(shapely.bounds(layers.outlines[territories]).reshape(-1, 2))
        breadth = np.ptp(corners.reshape(-1, 2, 2), axis=1).max(axis=1) * 72 / ax.figure.dpi
        faulty = np.isin(territories, layers.faulty)
        ranked = np.lexsort((-breadth, ~faulty))
        wanted = ranked[(faulty | (breadth > 2.5 * _LABEL_SIZE) | (len(territories) < _MOST_LABELS))[ranked]]
        names = [self.fonts.clean(layers.names[territory], 14) for territory in territories[wanted]]
        sizes = [((self.fonts.width(name, bold=True) + 1) * _LABEL_SIZE, 2 * _LABEL_SIZE) for name in names]
        for at in without_overlaps(spots[wanted], sizes)[:_MOST_LABELS]:
            paper, ink = (FAULT, "white") if faulty[wanted[at]] else ("white", INK)
            ax.text(
                anchors[wanted[at], 0],
                anchors[wanted[at], 1],
                names[at],
                font=self.fonts.font(names[at], _LABEL_SIZE, bold=True),
                color=ink,
                ha="center",
                va="center_baseline",
                bbox={"boxstyle": "round,pad=0.25,rounding_size=0.6", "fc": paper, "ec": STREET, "lw": 0.4},
                parse_math=False,
                usetex=False,
                clip_on=True,
            )

    def key(self, ax: Axes) -> list[Artist]:
        """Legend entries for what is drawn within the axes' limits, besides the territories."""
        layers = self.layers
        moved = layers.areas[layers.drawn(layers.moved)]
        faults = np.concatenate([layers.outlines[layers.faulty], layers.areas[layers.drawn(layers.flagged)]])
        entries = [
            (layers.streets, Line2D([], [], color=STREET, lw=1, label="Streets")),
            (layers.barriers, Line2D([], [], color=BARRIER, lw=1.5, label="Barriers")),
            (layers.crossings, Line2D([], [], color=INK, lw=1.5, ls=":", label="Crossings")),
            (moved, Patch(fill=False, color=INK, hatch=_HATCH, label="Moved")),
            (faults, Patch(fill=False, color=FAULT, hatch=_HATCH, label="Faults")),
        ]
        window = shapely.box(*ax.viewLim.extents)
        return [entry for shapes, entry in entries if np.any(shapely.intersects(window, shapes))]


def without_overlaps(spots: NDArray[np.float64], sizes: Sequence[tuple[float, float]]) -> list[int]:
    """Which boxes of these middles and sizes to keep so that none overlap; earlier ones win."""
    halves = np.reshape(sizes, (-1, 2)) / 2
    kept: list[int] = []
    for at in np.flatnonzero(np.isfinite(spots).all(axis=1)):
        if (np.abs(spots[kept] - spots[at]) >= halves[kept] + halves[at]).any(axis=1).all():
            kept.append(int(at))
    return kept


def scale_bar(ax: Axes, metres_per_unit: float = 1) -> None:
    """Add a bar of a round length in the lower left corner."""
    longest = np.ptp(ax.get_xlim()) * metres_per_unit / 4
    power = 10 ** np.floor(np.log10(longest))
    metres = max(step * power for step in (1, 2, 5) if step * power <= longest)
    length = f"{metres / 1000:,g} km" if metres >= 1000 else f"{metres:g} m"
    look = {"color": INK, "label_top": True, "pad": 0.3, "fontproperties": FontProperties(size=8)}
    bar = AnchoredSizeBar(ax.transData, metres / metres_per_unit, length, "lower left", **look)
    bar.patch.set(edgecolor="none", alpha=0.8)
    ax.add_artist(bar)


def _tint(colours: NDArray[np.str_], strength: float) -> NDArray[np.str_]:
    """Colours mixed with white paper, which prints more surely than transparency."""
    distinct, which = np.unique(colours, return_inverse=True)
    return np.array([mix("#ffffff", colour, strength) for colour in distinct], dtype=str)[which]


def _add(
    ax: Axes,
    shapes: Shapes,
    fills: NDArray[np.str_] | None = None,
    *,
    edge: str = "none",
    width: float = 0,
    dot: float = 3,
    line: str = "-",
    hatch: str | None = None,
) -> None:
    """Draw shapes of any kind. A line has no inside, so its fill is a broad stroke."""
    dimension = np.where(shapely.is_empty(shapes), -1, shapely.get_dimensions(shapes))
    for kind in np.unique(dimension[dimension >= 0]):
        chosen = dimension == kind
        fill = "none" if fills is None else fills[chosen]
        look = {"color": fill, "edgecolor": edge, "linewidth": width, "markersize": dot**2, "hatch": hatch}
        if kind == LINE:
            look = {"color": edge, "linewidth": width} if fills is None else {"color": fill, "lw": dot / 2}
        gpd.GeoSeries(shapes[chosen]).plot(ax=ax, aspect=None, linestyle=line, **look, **_LAYER)
