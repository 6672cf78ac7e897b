"""The still picture of a plan."""

from functools import partial

import geopandas as gpd
import numpy as np
import shapely
from matplotlib.axes import Axes
from numpy.typing import NDArray
lazy import matplotlib.pyplot as plt

from geockm.geometry import Plane
from geockm.outputs.cartography import captions
from geockm.outputs.cartography.colours import INK, STREET
from geockm.outputs.cartography.longitudes import unwrapped, western_edge
from geockm.outputs.cartography.map_layers import MapLayers
from geockm.outputs.printing.fonts import Fonts
from geockm.outputs.printing.static_map import StaticMap, legend, scale_bar
from geockm.plan_data import PlanData

STILL_INCHES = (9, 9)
"""Of a new figure, in inches."""


def plot(plan: PlanData, ax: Axes | None = None) -> Axes:
    """Draw a plan with matplotlib.

    Parameters
    ----------
    plan
        Left unchanged.
    ax
        Where to draw; by default a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        In the coordinates of `plan.areas`, so that other layers can be drawn on top.
    """
    if ax is None:
        ax = plt.subplots(figsize=STILL_INCHES)[1]
    draw_still(plan, ax)
    return ax


def draw_still(plan: PlanData, ax: Axes) -> list[str]:
    """Draw a plan with its title, key and scale, and return the notices."""
    layers = MapLayers(plan, partial(unwrapped, west=western_edge(plan.territories.geometry)))
    fonts = Fonts(layers.names)
    static_map = StaticMap(layers, fonts)
    east, north = _metres_per_unit(layers.bounds, plan.areas.crs)
    ax.set_axis_off()
    ax.set_aspect(north / east)
    static_map.draw(ax, _padded(layers.bounds, np.array([east, north])))
    static_map.label(ax)
    scale_bar(ax, east)
    ax.set_title(f"{captions.crew(plan)}, {captions.verdict(plan)}", loc="left", color=INK, weight="bold")
    legend(ax, static_map.key(ax))
    if notes := layers.notes():
        ax.text(0, -0.05, " ".join(notes), transform=ax.transAxes, va="top", size=8, color=STREET)
    return fonts.notices


def _metres_per_unit(bounds: NDArray[np.float64], crs: object) -> tuple[float, float]:
    """How long a step along each axis is on the ground, in the middle of `bounds`."""
    middle, step = (bounds[:2] + bounds[2:]) / 2, 1e-3
    steps = gpd.GeoSeries(shapely.linestrings([[middle - way * step, middle] for way in np.eye(2)]), crs=crs)
    east, north = shapely.length(Plane.fit(steps).project(steps)) / step
    return float(east), float(north)


def _padded(bounds: NDArray[np.float64], metres_per_unit: NDArray[np.float64]) -> NDArray[np.float64]:
    """Leave a margin, and room below for the scale, also around a single point or a thin strip."""
    size = (bounds[2:] - bounds[:2]) * metres_per_unit
    longest = size.max() or 100
    margin = np.maximum(0.02 * longest, (0.5 * longest - size) / 2) / metres_per_unit
    return np.asarray(bounds + np.concatenate([-margin - [0, 0.04 * longest / metres_per_unit[1]], margin]))
