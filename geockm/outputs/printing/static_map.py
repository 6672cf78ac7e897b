"""A plan's map on matplotlib axes, for the stills and the handouts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import geopandas as gpd
import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar  # type: ignore[import-untyped] # ships no types
from numpy.typing import NDArray

from geockm.geometry.arrays import Shapes
from geockm.outputs.cartography.colours import BARRIER, FAULT, GAINED, INK, LOST, STREET, UNASSIGNED, mix
from geockm.outputs.cartography.map_layers import LINE, POINT, POLYGON, MapLayers, middles, simplified
from geockm.outputs.printing.fonts import Fonts
from geockm.outputs.printing.label_space import LabelSpace

_OTHERS, _PAVEMENT = "#c7ccd0", "#a9b1b9"
_MOST_ROUNDS = 40  # more of them on one map are a tangle
_DEPOT: dict[str, Any] = {"marker": "s", "ms": 8, "ls": "", "color": INK, "mec": "white"}
_LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
_LAYER = {"aspect": None, "joinstyle": "round", "autolim": False}
_LABEL_SIZE = 8.0
_MOST_LABELS = 200
_FINEST = 1 / 1800  # of a page's width: a tenth of a millimetre


class _Mark(NamedTuple):
    """How some rows are singled out. Their shapes differ too, since most handouts are printed in grey."""

    word: str
    rows: NDArray[np.int64]
    ink: str
    hatch: str = "/////"
    marker: str = "o"


class StaticMap:
    """Draws any part of a map. On `paper`, where nobody zooms, detail too fine to print is left out."""

    def __init__(self, layers: MapLayers, fonts: Fonts, *, paper: bool = False) -> None:
        self._paper = paper
        self.layers = layers
        self.fonts = fonts
        moved = layers.plan.moved
        self._moved_from = np.array([] if moved is None else moved["before"].map(str), object)
        self._areas = shapely.STRtree(layers.areas)
        self._outlines = shapely.STRtree(layers.outlines)
        self._streets = shapely.STRtree(layers.streets)
        self._barriers = shapely.STRtree(layers.barriers)

    def draw(self, ax: Axes, bounds: NDArray[np.float64], focus: int | None = None) -> None:
        """Draw `bounds`. With a `focus`, all other territories are grey, and no round is drawn."""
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

        # Dots and lines are as heavy as the room between them allows, in points.
        side = np.sqrt(ax.bbox.width * ax.bbox.height) * 72 / ax.figure.dpi
        spacing = side / np.sqrt(len(areas) or 1)
        dot = float(np.clip(spacing / 4, 1.2, 6 if focus is None else 4))
        border = float(np.clip(side / np.sqrt(len(territories) or 1) / 100, 0.3, 1.1))

        # Tiles show through their territory's fill; any other area needs a fill of its own.
        tile = layers.tiled & (owner >= 0) & (shapely.get_dimensions(shapes) == POLYGON)
        _add(ax, outlines, _tint(colours[territories], 0.6 if layers.tiled else 0.17))
        faint = tile & (owner != focus) & (spacing > 4)
        _add(ax, shapes[faint], edge="white", width=float(np.clip(spacing / 50, 0.2, 0.8)))
        _add(ax, shapes[tile & (owner == focus)], edge=INK, width=0.4)
        if layers.tiled or focus is None:
            _add(ax, self.streets_within(bounds)[1], edge=STREET, width=dot / 6)
            _add(ax, outlines, edge=INK, width=border if layers.tiled else border / 2)
        else:  # here one goes by the streets, and a border must not look like one
            _add(ax, outlines, edge="white", width=1.5)
            _add(ax, self.streets_within(bounds)[1], edge=_PAVEMENT, width=dot / 2)
        if focus is None and len(territories) <= _MOST_ROUNDS:
            darker = np.array([mix(colour, INK, 0.3) for colour in colours[territories]])
            _add(ax, layers.routes[territories], darker, dot=min(dot, 2.4))
        own, top = owner == focus, 1 if focus is None else 2  # a postman's doors lie above the round
        rim = 0.25 * (spacing > 6 and focus is None)
        _add(ax, shapes[~tile & ~own], colours[owner[~tile & ~own]], edge=INK, width=rim, dot=dot)
        _add(ax, shapes[~tile & own], colours[owner[~tile & own]], edge=INK, width=0.4, dot=dot, zorder=top)
        _add(ax, self._within(self._barriers, bounds)[1], edge=BARRIER, width=1.5)
        _add(ax, layers.crossings, edge=INK, width=1.5, line=":")
        for _, marked, ink, hatch, marker in self._marks(focus):
            look: dict[str, Any] = {"dot": 1.6 * dot, "hatch": hatch, "marker": marker, "zorder": top}
            _add(ax, shapes[np.isin(rows, marked)], edge=ink, width=min(dot / 5, 0.9), **look)
        _add(ax, outlines[np.isin(territories, layers.faulty)], edge=FAULT, width=1.8)
        _add(ax, outlines[(territories == focus) & layers.tiled], edge=INK, width=1.8)
        if len(layers.depots):
            ax.plot(*middles(layers.depots).T, **_DEPOT, zorder=top)

    def streets_within(self, bounds: NDArray[np.float64]) -> tuple[NDArray[np.int64], Shapes]:
        """The positions and the lines of the streets that reach into `bounds`."""
        return self._within(self._streets, bounds)

    def lost_rows(self, territory: int) -> NDArray[np.int64]:
        """The rows that have moved away from a territory."""
        return np.asarray(self.layers.moved[self._moved_from == self.layers.names[territory]])

    def _marks(self, focus: int | None) -> list[_Mark]:
        layers, faults = self.layers, _Mark("Faults", self.layers.flagged, FAULT)
        if focus is None:
            return [_Mark("Moved", layers.moved, INK), _Mark("New", layers.new, GAINED, "....", "s"), faults]
        gained = np.concatenate([layers.moved, layers.new])
        gone = _Mark("Gone", self.lost_rows(focus), LOST, "xxxx", "X")
        return [_Mark("New", gained[layers.owner[gained] == focus], GAINED), gone, faults]

    def _within(self, tree: shapely.STRtree, bounds: NDArray[np.float64]) -> tuple[NDArray[np.int64], Shapes]:
        """The positions and the shapes of what reaches into `bounds`."""
        found = np.sort(tree.query(shapely.box(*bounds)))
        shapes = tree.geometries[found]
        return found, simplified(shapes, (bounds[2] - bounds[0]) * _FINEST) if self._paper else shapes

    def label(self, ax: Axes) -> None:
        """Name as many territories as fit, the faulty and the largest first."""
        layers = self.layers
        spots = (ax.transData.transform(layers.anchors) - ax.bbox.p0) * 72 / ax.figure.dpi
        corners = ax.transData.transform(shapely.bounds(layers.outlines).reshape(-1, 2))
        breadth = np.ptp(corners.reshape(-1, 2, 2), axis=1).max(axis=1) * 72 / ax.figure.dpi
        faulty = np.isin(np.arange(len(spots)), layers.faulty)
        ranked = np.lexsort((-breadth, ~faulty))
        space = LabelSpace([side * 72 / ax.figure.dpi for side in ax.bbox.size])
        for at in ranked[(faulty | (breadth > 2.5 * _LABEL_SIZE) | (len(spots) < _MOST_LABELS))[ranked]]:
            name = self.fonts.clean(layers.names[at], 14)
            width = (self.fonts.width(name, bold=True) + 1) * _LABEL_SIZE
            if len(ax.texts) < _MOST_LABELS and space.take(spots[at], width, 2 * _LABEL_SIZE):
                paper, ink = (FAULT, "white") if faulty[at] else ("white", INK)
                box = {"boxstyle": "round,pad=0.25,rounding_size=0.6", "fc": paper, "ec": STREET, "lw": 0.4}
                font = self.fonts.font(name, _LABEL_SIZE, bold=True)
                x, y = layers.anchors[at]
                ax.text(
                    x, y, name, font=font, color=ink, bbox=box, ha="center", va="center_baseline", **_LITERAL
                )

    def key(self, ax: Axes, focus: int | None = None) -> list[Artist]:
        """Legend entries for what is drawn within the axes' limits, besides the territories."""
        layers = self.layers
        entries: list[tuple[Shapes, Artist]] = [
            (layers.depots, Line2D([], [], **_DEPOT, label="Depot")),
            (layers.barriers, Line2D([], [], color=BARRIER, lw=1.5, label="Barriers")),
            (layers.crossings, Line2D([], [], color=INK, lw=1.5, ls=":", label="Crossings")),
        ]
        for word, rows, ink, hatch, marker in self._marks(focus):
            shapes = layers.areas[layers.drawn(rows)]
            entry: Artist = Patch(fill=False, color=ink, hatch=hatch, label=word)
            if len(shapes) and shapely.get_dimensions(shapes[0]) == POINT:
                entry = Line2D([], [], color=ink, ls="", marker=marker, fillstyle="none", label=word)
            entries.append((np.append(shapes, layers.outlines[layers.faulty if ink == FAULT else []]), entry))
        window = shapely.box(*ax.viewLim.extents)
        return [entry for shapes, entry in entries if np.any(shapely.intersects(window, shapes))]

    def furnish(self, ax: Axes, key: Sequence[Artist] = (), focus: int | None = None) -> None:
        """Give a map on paper its scale, an arrow to the north, and a key that starts with `key`."""
        scale_bar(ax)
        if self.layers.plan.areas.crs is not None:
            arrow = {"arrowstyle": "-|>", "color": INK, "shrinkA": 0}
            tip = 10, ax.bbox.height - 2
            ax.annotate("N", tip, (0, -20), "axes points", "offset points", arrow, ha="center", size=7)
        legend(ax, [*key, *self.key(ax, focus)])


def legend(ax: Axes, key: Sequence[Artist]) -> None:
    """Put a key beneath the map, in one line."""
    if key:
        place: dict[str, Any] = {"loc": "upper right", "bbox_to_anchor": (1, 0), "borderaxespad": 0}
        ax.legend(handles=key, ncols=len(key), fontsize=7.5, frameon=False, **place)


def scale_bar(ax: Axes, metres_per_unit: float = 1) -> None:
    """Add a bar of a round length in the lower left corner."""
    longest = np.ptp(ax.get_xlim()) * metres_per_unit / 4
    power = 10 ** np.floor(np.log10(longest))
    metres = max(step * power for step in (1, 2, 5) if step * power <= longest)
    length = f"{metres / 1000:,g} km" if metres >= 1000 else f"{metres:g} m"
    look = {"color": INK, "label_top": True, "pad": 0.3, "fontproperties": FontProperties(size=8)}
    bar = AnchoredSizeBar(ax.transData, metres / metres_per_unit, length, "lower left", **look)
    bar.patch.set(edgecolor="none")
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
    marker: str = "o",
    zorder: int = 1,
) -> None:
    """Draw shapes of any kind. A line has no inside, so its fill is a broad stroke. `zorder` is for dots."""
    dimension = np.where(shapely.is_empty(shapes), -1, shapely.get_dimensions(shapes))
    for kind in np.unique(dimension[dimension >= 0]):
        chosen = dimension == kind
        fill = "none" if fills is None else fills[chosen]
        fill = fill[0] if fills is not None and len(set(fill)) == 1 else fill  # far quicker to write
        look = {"color": fill, "edgecolor": edge, "linewidth": width}
        if kind == LINE:
            look = {"color": edge, "linewidth": width} if fills is None else {"color": fill, "lw": dot / 2}
        look |= {"hatch": hatch} if kind == POLYGON else {"markersize": dot**2, "marker": marker}
        gpd.GeoSeries(shapes[chosen]).plot(
            ax=ax, linestyle=line, zorder=zorder if kind == POINT else 1, **look, **_LAYER
        )
