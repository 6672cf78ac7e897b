"""Shapes as the page holds them: small whole steps on a grid over the map."""

from collections.abc import Callable
from typing import Any

import geopandas as gpd
import numpy as np
import shapely
from numpy.typing import NDArray

from geockm.geometry import Plane
from geockm.geometry.arrays import Shapes
from geockm.outputs.cartography.longitudes import unwrapped, western_edge
from geockm.outputs.cartography.map_layers import runs, simplified
from geockm.plan_data import PlanData

MOST_VERTICES = 600_000
"""A layer with more is simplified."""

_EARTH_RADIUS = 6_378_137
_MERCATOR_LATITUDE = 85


def projection(plan: PlanData) -> tuple[Callable[[gpd.GeoSeries], Shapes], bool]:
    """How to put shapes on the map, and whether that is Web Mercator and so can have a background."""
    outlines = plan.territories.geometry
    if outlines.crs is None or outlines.crs.geodetic_crs is None:
        return lambda shapes: unwrapped(shapes, None), False
    degrees = outlines.to_crs(4326)
    if np.abs(degrees.total_bounds[[1, 3]]).max() > _MERCATOR_LATITUDE:
        return Plane.fit(outlines).project, False
    west = western_edge(degrees)
    return lambda shapes: shapely.transform(unwrapped(shapes.to_crs(4326), west), _mercator), True


def _mercator(degrees: NDArray[np.float64]) -> NDArray[np.float64]:
    # Not PROJ's, which would wrap the longitudes beyond 180 back.
    longitude, latitude = np.radians(degrees).T
    return np.column_stack([_EARTH_RADIUS * longitude, _EARTH_RADIUS * np.arcsinh(np.tan(latitude))])


class Grid:
    """Square cells, half a metre wide at most, counted from the south-west corner of `bounds`."""

    def __init__(self, bounds: NDArray[np.float64]) -> None:
        self.origin = bounds[:2]
        self.cell = min(0.5, float((bounds[2:] - bounds[:2]).max() or 100) / 2**15)

    def cells(self, xy: NDArray[np.float64]) -> NDArray[np.int64]:
        """The cell of each point."""
        return np.rint(np.nan_to_num((xy - self.origin) / self.cell, posinf=0, neginf=0)).astype(np.int64)

    def encode(self, shapes: Shapes) -> dict[str, Any]:
        """Each shape's dimension and number of runs, each run's size, and the steps between vertices."""
        dimension, shape, size, xy = runs(self._thinned(shapes))
        return {
            "dimensions": dimension.tolist(),
            "runs": np.bincount(shape, minlength=len(shapes)).tolist(),
            "sizes": size.tolist(),
            "steps": np.diff(self.cells(xy), axis=0, prepend=0).ravel().tolist(),
        }

    def _thinned(self, shapes: Shapes) -> Shapes:
        for tolerance in self.cell * 3.0 ** np.arange(4):
            if shapely.get_num_coordinates(shapes).sum() <= MOST_VERTICES:
                break
            shapes = simplified(shapes, tolerance)
        return shapes
