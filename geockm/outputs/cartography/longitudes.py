"""Keep a plan that straddles the antimeridian in one piece when it is drawn."""

import geopandas as gpd
import numpy as np
import shapely
from numpy.typing import NDArray

from geockm.geometry.arrays import Shapes


def western_edge(shapes: gpd.GeoSeries) -> float | None:
    """The longitude at which to cut the globe so as to miss `shapes`; None if they need no new cut."""
    if shapes.crs is None or not shapes.crs.is_geographic:
        return None
    longitudes = shapely.get_coordinates(shapes.to_numpy())[:, 0]
    if not longitudes.size or np.ptp(longitudes) <= 180:
        return None
    return next((west for west in (0.0, -180.0) if np.ptp((longitudes - west) % 360) <= 180), None)


def unwrapped(shapes: gpd.GeoSeries, west: float | None) -> Shapes:
    """Return flat `shapes` whose longitudes run east from `west`."""

    def shift(xy: NDArray[np.float64]) -> NDArray[np.float64]:
        return xy if west is None else np.column_stack([(xy[:, 0] - west) % 360 + west, xy[:, 1]])

    return np.asarray(shapely.transform(shapes.to_numpy(), shift))
